/** Picks the prose out of a text. A model is slow, and reads hex and identifiers as names. */

export interface Passage {
  readonly start: number;
  readonly text: string;
}

/** JSON's keys and punctuation, blank lines, pseudonyms, URLs and unbroken runs of code. */
const NOT_PROSE =
  /"[\w.$@-]{1,64}" ?:|(?<=^|[{[,:] ?|[{[,]\s{1,64})"|"(?=\s{0,64}(?:[,:}\]]|$))(?!, \p{L})|(?:true|false|null)(?=[,}\]]|\s{1,64}[}\]])|\n\s{0,64}\n|<[A-Z_]{2,64}:[\da-f]{12}>|[a-z]{2,16}:\/\/[^\s"?]+|[?&]\w{1,32}=|[\w+/=.-]{40,}/gu;
const TWO_WORDS = /\p{L}[^\p{L}\s]{0,16}\s[^\p{L}]{0,32}\p{L}/u;
const ONE_NAME = /^[^\p{L}\d]*\p{Lu}\p{Ll}+(?:[-+'’]\p{Lu}\p{Ll}+)*[^\p{L}\d]*$|\p{Lo}{2}/u;
/** Past this, a passage ends with its line, so that a text that grows at its end is not read anew. */
const ENOUGH = 300;
const MAX_LENGTH = 4000;
const OVERLAP = 100;

/** Values that name software and not people. */
const TECHNICAL_KEY =
  /(?:^|[._])(?:ids?|model|model_name|system|provider|role|type|kind|version|reasons?|json_schema|definitions|functions\.\d+\.\w+)$|(?:tool|function|agent|entity|operation|provider|workflow|service|event)[._](?:name|description)$|^agentcol\./;

export function holdsProse(key: string): boolean {
  return !TECHNICAL_KEY.test(key);
}

export function passagesOf(text: string): Passage[] {
  const passages: Passage[] = [];
  let from = 0;
  for (const { 0: gap, index } of [...text.matchAll(NOT_PROSE), { 0: "", index: text.length }]) {
    const stretch = text.slice(from, index);
    for (let start = 0; start < stretch.length; ) {
      const ahead = stretch.slice(start, start + MAX_LENGTH);
      const lineEnd = ahead.indexOf("\n", ENOUGH);
      const passage = lineEnd < 0 ? ahead : ahead.slice(0, lineEnd);
      if (TWO_WORDS.test(passage) || ONE_NAME.test(passage)) passages.push({ start: from + start, text: passage });
      start += passage.length === MAX_LENGTH ? MAX_LENGTH - OVERLAP : passage.length;
    }
    from = index + gap.length;
  }
  return passages;
}
