/** Scores agentcol and Presidio on a folder of labelled texts: JSON Lines of `{text, spans: [{start, end, type}]}`. */
import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { Command } from "commander";
import { type Range, type Row, readLines, type Score, score } from "./score.js";
import { type Analysis, agentcol, installPeer, presidio, TEST_MODEL } from "./systems.js";

/** Types that are no personal data by themselves, and that neither system is asked to hide. */
const UNSCORED = new Set(["ORGANIZATION", "DATE_TIME", "URL", "NRP", "TITLE", "AGE", "ZIP_CODE", "UUID"]);
const NEEDS_MODEL = new Set(["PERSON", "LOCATION"]);

const program = new Command("eval:pii")
  .argument("<folder>", "the labelled texts")
  .option("--model <model>", "our model, by name or folder", TEST_MODEL.folder)
  .option("--systems <pattern>", "run only the systems whose name matches", ".")
  .option("--files <pattern>", "score only the files whose name matches", ".")
  .option("--mistakes", "list each miss and false alarm")
  .parse();
const options = program.opts<{ model: string; systems: string; files: string; mistakes?: boolean }>();
const folder = program.args[0] as string;

const personal = ({ spans }: Analysis) => spans.filter(({ type }) => !UNSCORED.has(type));

const SYSTEMS: Record<string, (texts: string[]) => Range[][] | Promise<Range[][]>> = {
  patterns: (texts) => agentcol(texts),
  "with NER": (texts) => agentcol(texts, { ner: { model: options.model, timeout: "10m" } }),
  "Presidio, spaCy": (texts) => presidio(texts, "spacy").map(personal),
  "Presidio, BERT": (texts) => presidio(texts, TEST_MODEL.name).map(personal),
};
const systems = Object.entries(SYSTEMS).filter(([name]) => name.match(options.systems));
if (
  systems.some(([name]) => name.startsWith("Presidio") || (name === "with NER" && options.model === TEST_MODEL.folder))
)
  installPeer();

function column({ values, cleanRows, cleanRowsAltered, falseAlarms }: Score): Record<string, string> {
  const share = (part: number, whole: number) =>
    `${part}/${whole} (${((100 * part) / Math.max(1, whole)).toFixed(1)}%)`;
  const scored = [...values].filter(([type]) => !UNSCORED.has(type)).sort();
  const hidden = (entries: typeof scored) =>
    share(
      entries.reduce((sum, [, { hidden }]) => sum + hidden, 0),
      entries.reduce((sum, [, { total }]) => sum + total, 0),
    );
  return {
    ...Object.fromEntries(scored.map((entry) => [entry[0], hidden([entry])])),
    "identifiers hidden": hidden(scored.filter(([type]) => !NEEDS_MODEL.has(type))),
    "all hidden": hidden(scored),
    "clean rows altered": share(cleanRowsAltered, cleanRows),
    "false alarms": String([...falseAlarms.values()].reduce((sum, count) => sum + count, 0)),
    ...Object.fromEntries([...falseAlarms].map(([type, count]) => [`  as ${type}`, String(count)])),
  };
}

for (const file of readdirSync(folder).filter((name) => name.endsWith(".jsonl") && name.match(options.files))) {
  const rows = readLines<Row>(join(folder, file));
  const table: Record<string, Record<string, string>> = {};
  for (const [name, find] of systems) {
    const result = score(rows, await find(rows.map(({ text }) => text)));
    for (const [measure, value] of Object.entries(column(result)))
      table[measure] = { ...table[measure], [name]: value };
    for (const mistake of options.mistakes ? result.mistakes : []) console.log(`${name}: ${mistake}`);
  }
  console.log(basename(file, ".jsonl"));
  console.table(table);
}
