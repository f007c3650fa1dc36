/** Turns a model's labels for words into findings of our entity types. */
import type { NerConfig } from "../config.js";
import { type Finding, foldWords } from "../finding.js";
import { addresses } from "./addresses.js";
import type { Word } from "./classifier.js";
import { russianNames } from "./russian-names.js";

/** Matched against a label in capitals, with no separators. Other labels are their own entity type. */
const KNOWN_LABELS: readonly [RegExp, string | null][] = [
  [/^(?:PRIVATE)?(?:PER|PERSON|(?:FIRST|LAST|MIDDLE|GIVEN|FAMILY|FULL|SUR)?NAME|PATRONYMIC)$/, "PERSON"],
  [
    /^(?:PRIVATE)?(?:LOC|LOCATION|GPE|GEOPOLIT|CITY|STREET\w*|ADDRESS|BUILDINGNUM\w*|HOUSE|ZIP\w*|POST\w*CODE)$/,
    "LOCATION",
  ],
  [/EMAIL/, "EMAIL_ADDRESS"],
  [/PHONE/, "PHONE_NUMBER"],
  [/^CREDIT\w*CARD/, "CREDIT_CARD"],
  [/^(?:PASSWORD|APIKEY|SECRET)$/, "SECRET"],
  [/^(?:DOB|DATEOFBIRTH|BIRTHDATE)$/, "DATE_TIME"],
  [
    /^(?:ORG\w*|COMPANY\w*|MISC|MEDIA|DATE|TIME|DATETIME|URL|TITLE|PRODUCT|EVENT|MONEY|PERCENT|CARDINAL|ORDINAL|QUANTITY)$/,
    null,
  ],
];

/** What may stand between two words of one entity: a space or a hyphen, an initial, or the dot after one. */
const JOINT = /(?: \p{L}\.? |(?<=(?<!\p{L})\p{L}{1,2})\. ?|[ +'’-]?)$/uy;

function joins(passage: string, end: number, start: number): boolean {
  JOINT.lastIndex = end;
  return start - end <= 4 && JOINT.test(passage.slice(0, start));
}

export function entityOf(label: string, own: NerConfig["labels"]): string | null {
  if (Object.hasOwn(own, label)) return own[label] ?? null;
  const name = label.toUpperCase().replace(/[^A-Z\d]+/g, "_");
  const known = KNOWN_LABELS.find(([pattern]) => pattern.test(name.replaceAll("_", "")));
  return known ? known[1] : name;
}

/** A word is hidden when its labels to hide are likely enough together, whichever of them is right. */
export function findingsOf(passage: string, words: readonly Word[], config: NerConfig): Finding[] {
  const found: { entity: string; start: number; end: number }[] = [];
  for (const word of words) {
    const { start, end } = word;
    const last = found.at(-1);
    const joined = last !== undefined && joins(passage, last.end, start);
    // A model often takes a rare surname for a company.
    const continuesName = joined && last.entity === "PERSON" && total(Object.values(word.labels)) >= config.threshold;
    const entity = continuesName ? "PERSON" : entityOfWord(word, config);
    if (entity && joined && last.entity === entity) last.end = end;
    else if (entity) found.push({ entity, start, end });
  }
  const places = found.filter(({ entity }) => entity === "LOCATION");
  if (entityOf("PER", config.labels) === "PERSON")
    found.push(...russianNames(passage).map((name) => ({ ...name, entity: "PERSON" })));
  if (entityOf("LOC", config.labels) === "LOCATION")
    found.push(...addresses(passage, places).map((address) => ({ ...address, entity: "LOCATION" })));
  return found.map((finding) => ({
    ...finding,
    value: foldWords(passage.slice(finding.start, finding.end)),
    score: 0,
  }));
}

const total = (numbers: readonly number[]) => numbers.reduce((sum, number) => sum + number, 0);

function entityOfWord(word: Word, { labels, threshold }: NerConfig): string | null {
  const toHide = Object.entries(word.labels)
    .filter(([label]) => entityOf(label, labels))
    .sort(([, a], [, b]) => b - a);
  return toHide[0] && total(toHide.map(([, probability]) => probability)) >= threshold
    ? entityOf(toHide[0][0], labels)
    : null;
}
