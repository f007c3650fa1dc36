/** Cuts a JSON list of messages into its items. A history grows by a message at a time, so each is remembered by itself. */
import type { Text } from "agentcol";

/** The start of a message, or of a tool's definition. */
const MESSAGE = /\{"(?:role":|content":|parts":|lc":|type": ?"(?:function|message|human|ai|tool)[_"])/g;

const OPEN_LIST = 91;
const OPEN = 123;
const CLOSE = 125;
const QUOTE = 34;
const MIN_HISTORY = 256;
/** The part of a message that its length is guessed by. What comes before is much the same in all. */
const OPENING = { from: 40, to: 112 };
const GUESS_BITS = 14;

export function mayBeHistory({ bytes, start, end }: Text): boolean {
  return end - start >= MIN_HISTORY && (bytes[start] === OPEN_LIST || bytes[start] === OPEN);
}

export interface Pieces {
  /** Deals with the piece only if it was seen before, and says whether it was. */
  known(start: number, end: number): boolean;
  any(start: number, end: number): void;
}

export class HistoryCutter {
  /** By a hash of a message's opening, how long it was last time. A right guess saves searching for its end. */
  private readonly lengths = new Int32Array(1 << GUESS_BITS);

  /** Shows `pieces` all of the text but the punctuation between messages, in order. */
  cut({ bytes, words, start, end }: Text, pieces: Pieces): void {
    let json = "";
    let jsonStart = end;
    for (let from = skipPunctuation(bytes, start, end); from < end; ) {
      const slot = end - from >= OPENING.to ? slotOf(words, from) : 0;
      let to = from + (this.lengths[slot] as number);
      if (!(to > from && to <= end && endsMessage(bytes, to, end) && pieces.known(from, to))) {
        if (json === "") {
          json = bytes.toString("latin1", from, end);
          jsonStart = from;
        }
        to = jsonStart + endOfPiece(json, from - jsonStart);
        this.lengths[slot] = to - from;
        pieces.any(from, to);
      }
      from = skipPunctuation(bytes, to, end);
    }
  }
}

/** A cut falls only between the items of a list, where no key and no value can be split. */
function endOfPiece(json: string, from: number): number {
  for (MESSAGE.lastIndex = from + 1; ; ) {
    const next = MESSAGE.test(json) ? json.lastIndexOf("{", MESSAGE.lastIndex - 1) : json.length;
    let to = next;
    while (to > from + 1 && isPunctuation(json.charCodeAt(to - 1))) to--;
    if (next === json.length) return json.charCodeAt(to - 1) === CLOSE ? to : next;
    if (json.charCodeAt(to - 1) === CLOSE || json.charCodeAt(next - 1) === OPEN_LIST) return to;
  }
}

function endsMessage(bytes: Buffer, to: number, end: number): boolean {
  const next = skipPunctuation(bytes, to, end);
  return bytes[to - 1] === CLOSE && (next === end || (next > to && bytes[next] === OPEN && bytes[next + 1] === QUOTE));
}

/** Up to the next object. A list of anything else keeps its bracket, which tells that its numbers are values. */
function skipPunctuation(bytes: Buffer, from: number, end: number): number {
  let at = from;
  while (at < end && isPunctuation(bytes[at] as number)) at++;
  return at === end || bytes[at] === OPEN ? at : from;
}

/** A space, a comma or a square bracket. */
function isPunctuation(code: number): boolean {
  return code === 32 || code === 44 || code === OPEN_LIST || code === 93;
}

function slotOf(words: DataView, start: number): number {
  let hash = 0;
  for (let at = start + OPENING.from; at < start + OPENING.to; at += 4)
    hash = Math.imul(hash ^ words.getInt32(at, true), 0x9e3779b1) ^ (hash >>> 15);
  return hash >>> (32 - GUESS_BITS);
}
