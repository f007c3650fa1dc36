/** 32-bit digests of text. They are compared within one trace, and never leave the process with their text. */

/** The digest of what was not captured. It equals nothing, itself included. */
export const UNKNOWN = 0;

const SEED = 0x811c9dc5 | 0;
const mix = (hash: number, code: number) => Math.imul(hash ^ code, 0x01000193);

export function digest(text: string, seed = SEED): number {
  let hash = seed;
  for (let at = 0; at < text.length; at++) hash = mix(hash, text.charCodeAt(at));
  return hash || 1;
}

const [OTHER, LETTER, DIGIT, JOINER, BETWEEN_DIGITS] = [0, 1, 2, 3, 4];
const CLASSES = Uint8Array.from({ length: 128 }, (_, code) => {
  const character = String.fromCharCode(code);
  return [/[a-z]/i, /\d/, /[_-]/, /[:.]/].findIndex((kind) => kind.test(character)) + 1;
});
const classOf = (code: number) => (code < 128 ? (CLASSES[code] as number) : OTHER);

/** A word's digest ignores case and joiners, so `request_id`, `requestId` and `Request-ID` are one. */
export const wordDigest = (word: string) => digest(word.toLowerCase().replace(/[_-]/g, ""));
const wordSet = (words: string) => new Set(words.split(/\s+/).map(wordDigest));

/** Keys whose value differs each time, whether or not anything happened. */
const ID_KEYS = wordSet(`request_id x_request_id req_id trace_id span_id correlation_id message_id ray_id
  idempotency_key nonce`);
const NUMBER_KEYS = wordSet(`timestamp ts time now created_at updated_at sent_at checked_at fetched_at generated_at
  retrieved_at server_time took took_ms elapsed elapsed_ms duration_ms latency latency_ms response_time attempt
  retry retries retry_after request req`);
const ID = wordDigest("id");
const ID_OWNERS = wordSet("request trace correlation message");
/** By a digest's top bits, whether it may be one of those keys. Nearly every word is ruled out here. */
const MAY_BE_KEY = new Uint8Array(1 << 12);
for (const key of [...ID_KEYS, ...NUMBER_KEYS, ID]) MAY_BE_KEY[key >>> 20] = 1;
const VOLATILE_WORD = /\d:\d\d:\d\d|^req[_-]|^[\d.]+m?s$/;

/** Gets a word's digest and its place in the text. */
export type WordVisitor = (word: number, start: number, end: number) => void;

/**
 * A digest that ignores timestamps, timings and request ids. The same pass shows `visit` each word of
 * five or more characters that holds a digit, and so may be an identifier.
 */
export function fingerprint(text: string, visit?: WordVisitor): number {
  const { length } = text;
  let hash = SEED;
  let previous = 0;
  let beforePrevious = 0;
  let kept = 0;
  let keyIsNear = false;
  for (let at = 0; at < length; ) {
    let code = text.charCodeAt(at);
    let kind = classOf(code);
    if (kind !== LETTER && kind !== DIGIT) {
      hash = mix(hash, code);
      if (code >= 128 || code === 44 || code === 10) keyIsNear = false;
      at++;
      continue;
    }
    const start = at;
    const hashBefore = hash;
    let word = SEED;
    let hasDigit = false;
    let hasColon = false;
    for (;;) {
      hash = mix(hash, code);
      if (kind !== JOINER) word = mix(word, code | 32);
      if (kind === DIGIT) hasDigit = true;
      if (++at === length) break;
      const wasDigit = kind === DIGIT;
      code = text.charCodeAt(at);
      kind = classOf(code);
      if (kind === OTHER) break;
      if (kind !== BETWEEN_DIGITS) continue;
      if (!wasDigit || at + 1 === length || classOf(text.charCodeAt(at + 1)) !== DIGIT) break;
      hasColon ||= code === 58;
    }
    if (hasDigit && at - start >= 5) visit?.(word, start, at);
    const volatile =
      (keyIsNear &&
        (hasDigit || text.charCodeAt(start - 1) === 34) &&
        (ID_KEYS.has(previous) ||
          (hasDigit && (previous === ID ? ID_OWNERS.has(beforePrevious) : NUMBER_KEYS.has(previous))))) ||
      (hasDigit &&
        (hasColon || text.charCodeAt(at - 1) === 115 || text.charCodeAt(start) === 114) &&
        VOLATILE_WORD.test(text.slice(start, at)));
    if (volatile) hash = hashBefore;
    else kept++;
    beforePrevious = previous;
    previous = word;
    keyIsNear = MAY_BE_KEY[word >>> 20] === 1;
  }
  // A clock's whole answer is a timestamp, and that is news.
  return kept === 0 ? digest(text) : hash || 1;
}

/** Arguments that say how hard to try, not what to do. Growing one for the same result is no progress. */
const EFFORT_KEY =
  /^(?:limit|top_?k|k|max_?results|num_?results|timeout\w*|request_?id|idempotency_?key|nonce|attempt)$/i;

/** A digest of a call's arguments that ignores the order of keys and JSON's spacing. */
export function argumentsDigest(text: string): number {
  if (!text.startsWith("{")) return digest(text);
  try {
    return valueDigest(JSON.parse(text), 0) || 1;
  } catch {
    return digest(text);
  }
}

function valueDigest(value: unknown, depth: number): number {
  if (typeof value !== "object" || value === null) return digest(String(value));
  let sum = 0;
  for (const key in value) {
    if (depth === 0 && EFFORT_KEY.test(key)) continue;
    const entry = digest(key, valueDigest(value[key as keyof object], depth + 1));
    sum = (sum + Math.imul(entry ^ (entry >>> 15), 0x85ebca6b)) | 0;
  }
  return sum;
}
