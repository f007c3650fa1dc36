/** The systems under comparison. Each gives the ranges that it would hide in each text. */
import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pino } from "pino";
import { config } from "../../processors/redact/config.js";
import { Engine, type Finder } from "../../processors/redact/engine.js";
import { Reader } from "../../processors/redact/ner/reader.js";
import { Meter } from "../../src/index.js";
import { type Range, readLines } from "./score.js";

const root = join(import.meta.dirname, "../../..");
const peer = join(root, "test/peers/presidio");

export const TEST_MODEL = { name: "dslim/bert-base-NER", folder: join(root, ".cache/models/bert-base-NER") };

export const context = {
  id: "redact",
  log: pino({ level: "warn" }),
  meter: new Meter(),
  plugins: { recognizers: [], signatures: [] },
  deriveKey: () => Buffer.alloc(32),
};

export function installPeer(): void {
  execFileSync(join(peer, "install.sh"), { stdio: "inherit" });
}

export async function agentcol(
  texts: readonly string[],
  options: object = {},
  onLoaded = () => {},
): Promise<Range[][]> {
  const parsed = config.parse(options);
  const engine = new Engine(parsed, context);
  const findAll = (finder?: Finder) =>
    texts.map((text) => {
      const bytes = Buffer.from(text);
      const units = (offset: number) => bytes.toString("utf8", 0, offset).length;
      const edits = engine.edits(bytes, 0, bytes.length, engine.labels.none, finder);
      return edits.map(({ start, end, entity }) => ({ start: units(start), end: units(end), type: entity }));
    });
  if (!parsed.ner) return findAll();
  const reader = await Reader.open(parsed.ner, context);
  onLoaded();
  return findAll(await reader.read(findAll).finally(() => reader.close()));
}

export interface Analysis {
  readonly spans: Range[];
  /** CPU time. */
  readonly seconds: number;
}

/** `model` is `spacy` or a name on the hub. It runs on one thread; its answers are kept unless `fresh`. */
export function presidio(texts: readonly string[], model: string, fresh = false): Analysis[] {
  const input = texts.map((text) => `${JSON.stringify({ text })}\n`).join("");
  const script = join(peer, "analyze.py");
  const inputs = [model, input, readFileSync(script), readFileSync(join(peer, "requirements.txt"))];
  const answers = join(root, ".cache/pii", `${hash("sha1", inputs.join())}.jsonl`);
  if (fresh || !existsSync(answers)) {
    const env = {
      ...process.env,
      PYTHONPATH: join(root, ".cache/spacy-models"),
      OMP_NUM_THREADS: "1",
      HF_HUB_DISABLE_TELEMETRY: "1",
    };
    const output = execFileSync(join(root, ".cache/presidio/bin/python"), [script, model], {
      input,
      env,
      maxBuffer: 2 ** 30,
      stdio: "pipe",
    });
    mkdirSync(join(answers, ".."), { recursive: true });
    writeFileSync(answers, output);
  }
  return readLines<Analysis>(answers);
}
