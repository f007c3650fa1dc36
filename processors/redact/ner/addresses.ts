/** A model marks a street or a town. The house, the flat and the postcode around it are what find a person. */

interface Range {
  readonly start: number;
  readonly end: number;
}

const set = (words: string) => new Set(words.split(/\s+/));

const STREET_WORDS =
  set(`street st avenue ave rd boulevard blvd sq hwy parkway apt psc apo fpo dpo rue rua avenida calle
  viale piazza strada ul ulica út utca ул улица проспект пер переулок наб шоссе бульвар кв корп`);
/** These count only with a capital. */
const EVERYDAY_STREET_WORDS = set("road lane drive court square terrace highway way apartment suite flat box");
const STREET_ENDING = /.{3}(?:stra(?:ss|ß)e|straat|gasse|weg|laan|gatan?|vägen|vej|veien|vegur|katu|ntie)$/;
/** Lower-case words that an address may hold. */
const PARTICLES = set(
  "de del della des di do da dos du d la le el van von der am an u av tee г город обл д дом пр стр unit box suite uss usns usnv uscgc",
);
const CALENDAR =
  /^(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|january|february|march|april|may|june|july|august|september|october|november|december|i)$/;

const TOKEN = /[\p{L}\p{M}]+|[$€£]?\d+(?:[.,:/]\d+)*(?:\p{L}{1,2}(?!\p{L})|%)?/gu;
const NUMBER = /^\d{1,6}(?:\/\d{1,3}|\p{L}{1,2})?$/u;
const GAP = /^[\s,#'’()-]{0,4}$/;
const GAP_AFTER_ABBREVIATION = /^\.[\s,]{0,3}$/;

interface Token extends Range {
  readonly number: boolean;
  readonly year: boolean;
  readonly street: boolean;
  readonly place: boolean;
  readonly filler: boolean;
}

/** Runs of numbers and proper words that hold a number, and a street word or one of `places`. */
export function addresses(passage: string, places: readonly Range[]): Range[] {
  const runs: Token[][] = [[]];
  for (const { 0: text, index: start } of passage.matchAll(TOKEN)) {
    const word = text.toLowerCase();
    const capitalised = text !== word && !CALENDAR.test(word);
    const token = {
      start,
      end: start + text.length,
      number: NUMBER.test(text),
      year: /^(?:19|20)\d\d$/.test(text),
      street: EVERYDAY_STREET_WORDS.has(word) ? capitalised : STREET_WORDS.has(word) || STREET_ENDING.test(word),
      place: places.some((place) => place.start <= start && start < place.end),
      filler: PARTICLES.has(word),
    };
    const last = runs.at(-1)?.at(-1);
    const gap = passage.slice(last?.end, start);
    const abbreviated = last && last.end - last.start <= 4 && (!last.number || token.street || gap !== ". ");
    const belongs = capitalised || token.number || token.street || token.place || token.filler;
    if (last && !(belongs && (GAP.test(gap) || (abbreviated && GAP_AFTER_ABBREVIATION.test(gap))))) runs.push([]);
    if (belongs) runs.at(-1)?.push(token);
  }
  return runs.flatMap(addressIn);
}

function addressIn(run: readonly Token[]): Range[] {
  const street = run.some((token) => token.street);
  const numbered = run.some(({ number, year }) => number && (street || !year));
  if (!numbered || run.length < (street ? 2 : 3) || !(street || run.some(({ place }) => place))) return [];
  const anchor = run.findIndex(({ number, street, place }) => number || street || place);
  // In much of the world the street's name comes before the number.
  const before = run[anchor - 1];
  const named = before && before.start > 0 && (run[anchor] as Token).start - before.end === 1;
  const last = run.findLast(({ filler }) => !filler) as Token;
  return [{ start: (named ? before : (run[anchor] as Token)).start, end: last.end }];
}
