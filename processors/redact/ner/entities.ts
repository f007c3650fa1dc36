/** Turns a model's labels for words into findings of our entity types. */
import type { NerConfig } from "../config.js";
import type { Finding } from "../finding.js";
import type { Word } from "./classifier.js";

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

/** What may stand between two words of one entity. A dot follows only an initial or an abbreviation. */
const JOINS = /^(?:[ +]|[-'’])$/;
const JOINS_INITIAL = /^\. ?$/;

export function entityOf(label: string, own: NerConfig["labels"]): string | null {
  if (Object.hasOwn(own, label)) return own[label] ?? null;
  const name = label.toUpperCase().replace(/[^A-Z\d]+/g, "_");
  const known = KNOWN_LABELS.find(([pattern]) => pattern.test(name.replaceAll("_", "")));
  return known ? known[1] : name;
}

/** A word is hidden when its labels to hide are likely enough together, whichever of them is right. */
export function findingsOf(passage: string, words: readonly Word[], { labels, threshold }: NerConfig): Finding[] {
  const found: { entity: string; start: number; end: number; lastLength: number }[] = [];
  for (const { start, end, labels: likely } of words) {
    const candidates = Object.entries(likely)
      .sort(([, a], [, b]) => b - a)
      .flatMap(([label, probability]) => {
        const entity = entityOf(label, labels);
        return entity ? [{ entity, probability }] : [];
      });
    const entity = candidates[0]?.entity;
    if (!entity || candidates.reduce((sum, { probability }) => sum + probability, 0) < threshold) continue;
    const last = found.at(-1);
    const gap = passage.slice(last?.end, start);
    if (
      last?.entity === entity &&
      (gap === "" || JOINS.test(gap) || (last.lastLength <= 2 && JOINS_INITIAL.test(gap)))
    ) {
      Object.assign(last, { end, lastLength: end - start });
    } else found.push({ entity, start, end, lastLength: end - start });
  }
  return found.map(({ entity, start, end }) => ({
    entity,
    start,
    end,
    value: passage
      .slice(start, end)
      .toLowerCase()
      .replace(/[\s+]+/g, " "),
    score: threshold,
  }));
}
