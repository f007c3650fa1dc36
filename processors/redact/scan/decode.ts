/** Undoes what stands between a pattern and a value: UTF-8, escapes at any depth, percent-encoding, odd spaces. */

const BACKSLASH = 92;
const PERCENT = 37;
const AMPERSAND = 38;
const QUOTE = 34;
const REPLACEMENT = 0xfffd;
const INVISIBLE = -1;

/** Texts up to this size share one set of buffers. */
const SHARED_SIZE = 1 << 18;

const STARTS_ENCODING = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number(byte >= 0x80 || byte === BACKSLASH || byte === PERCENT || byte === AMPERSAND),
);
const HEX = Int8Array.from({ length: 256 }, (_, byte) =>
  "0123456789abcdef".indexOf(String.fromCharCode(byte).toLowerCase()),
);
const SHORT_ESCAPES = new Map(
  Object.entries({ n: "\n", r: "\r", t: "\t", b: "\b", f: "\f", "/": "/", "'": "'" }).map(([letter, character]) => [
    letter.charCodeAt(0),
    character.charCodeAt(0),
  ]),
);
const ENTITY = /^&(?:nbsp|#(\d{2,4}|x[\da-fA-F]{2,3}));/;

/** A copy of a text for detection only, with the way back to its bytes. It is valid until the next `read`. */
export class Decoded {
  text = "";
  /** The code units of `text`, and a zero after them. */
  units = new Uint16Array(0);
  private buffer = Buffer.alloc(0);
  /** Pairs of an index in `text` and its offset in the bytes. Up to the next pair, a unit is one byte. */
  private marks = new Int32Array(0);
  private markCount = 0;
  private bytes: Buffer = Buffer.alloc(0);
  private end = 0;
  /** Where the character that was read last ends. */
  private next = 0;

  read(bytes: Buffer, start: number, end: number): this {
    this.reserve(end - start);
    this.bytes = bytes;
    this.end = end;
    const { units, marks } = this;
    let length = 0;
    let marked = 2;
    marks[0] = 0;
    marks[1] = start;
    for (let at = start; at < end; ) {
      const plain = copyPlain(bytes, at, end, units, length);
      at += plain;
      length += plain;
      if (at === end) break;
      const byte = bytes[at] as number;
      const following = at + 1 < end ? (bytes[at + 1] as number) : 0;
      // The commonest by far: an escaped quote, and Cyrillic.
      const cyrillic = byte >> 1 === 0x68 && following >> 6 === 2;
      if (cyrillic || (byte === BACKSLASH && following === QUOTE)) {
        units[length++] = cyrillic ? ((byte & 0x1f) << 6) | (following & 0x3f) : QUOTE;
        at += 2;
        marks[marked++] = length;
        marks[marked++] = at;
        continue;
      }
      let code = this.character(byte, at);
      if (code >= 0xa0 && (code < 0x100 || code >= 0x2000)) code = fold(code);
      if (code > 0xffff) {
        units[length++] = 0xd7c0 + (code >> 10);
        units[length++] = 0xdc00 + (code & 0x3ff);
      } else if (code !== INVISIBLE) units[length++] = code;
      if (this.next > at + 1) {
        marks[marked++] = length;
        marks[marked++] = this.next;
      }
      at = this.next;
    }
    units[length] = 0;
    this.markCount = marked / 2;
    this.text = this.buffer.toString("utf16le", 0, length * 2);
    return this;
  }

  /** Where in the bytes the unit at `index` begins. */
  origin(index: number): number {
    const { marks } = this;
    let low = 0;
    for (let high = this.markCount; high - low > 1; ) {
      const middle = (low + high) >>> 1;
      if ((marks[middle * 2] as number) <= index) low = middle;
      else high = middle;
    }
    return (marks[low * 2 + 1] as number) + index - (marks[low * 2] as number);
  }

  /** How the unit at `index` was written. A quote is longer the deeper it is nested. */
  spelling(index: number): string {
    const start = this.origin(index);
    return this.bytes.toString("latin1", start, start + this.width(index));
  }

  width(index: number): number {
    // Read again, since what has no width may stand between this unit and the next.
    const start = this.origin(index);
    const byte = this.bytes[start] as number;
    if (STARTS_ENCODING[byte] === 0) return 1;
    this.character(byte, start);
    return this.next - start;
  }

  private reserve(size: number): void {
    const wanted = Math.max(size, SHARED_SIZE) + 2;
    if (this.units.length === wanted) return;
    this.units = new Uint16Array(wanted);
    this.buffer = Buffer.from(this.units.buffer);
    this.marks = new Int32Array(wanted);
  }

  private character(byte: number, at: number): number {
    if (byte >= 0x80) return this.utf8(byte, at);
    if (byte === BACKSLASH) return this.escaped(at);
    this.next = at + 1;
    return byte === PERCENT ? this.percentEncoded(at) : this.entity(at);
  }

  private utf8(lead: number, at: number): number {
    const following = continuations(lead);
    let code = lead & (0x3f >> following);
    this.next = at + 1;
    if (following === 0 || at + following >= this.end) return REPLACEMENT;
    for (let index = 1; index <= following; index++) {
      const byte = this.bytes[at + index] as number;
      if (byte >> 6 !== 2) return REPLACEMENT;
      code = (code << 6) | (byte & 0x3f);
    }
    this.next += following;
    return code;
  }

  /** A run of backslashes belongs to the escape that it ends in, so that no cut falls inside one. */
  private escaped(start: number): number {
    const { bytes, end } = this;
    let at = start + 1;
    while (at < end && bytes[at] === BACKSLASH) at++;
    const letter = at < end ? (bytes[at] as number) : 0;
    this.next = at + 1;
    if (letter === QUOTE) {
      // A quote at depth d has 2^d - 1 backslashes. Any others are text before it.
      const count = at - start;
      const own = count & ~(count + 1);
      if (own === count) return QUOTE;
      this.next = at - own;
      return BACKSLASH;
    }
    const digits = letter === 117 ? 4 : letter === 120 ? 2 : 0;
    const code = digits > 0 ? this.hex(at + 1, digits) : (SHORT_ESCAPES.get(letter) ?? -1);
    this.next = code < 0 ? at : at + 1 + digits;
    return code < 0 ? BACKSLASH : code;
  }

  private percentEncoded(start: number): number {
    const lead = this.percentByte(start);
    const following = continuations(lead);
    let code = lead < 0x80 ? lead : following > 0 ? lead & (0x3f >> following) : -1;
    for (let index = 0; index < following && code >= 0; index++) {
      const byte = this.percentByte(this.next);
      code = byte >> 6 === 2 ? (code << 6) | (byte & 0x3f) : -1;
    }
    // No encoder escapes a letter or digit, and SQL's '%4012…' is a wildcard before a number.
    const wildcard = this.bytes[start - 1] === 39 && this.origin(0) < start;
    if (code >= 9 && !wildcard && !isAlphanumeric(code)) return code;
    this.next = start + 1;
    return PERCENT;
  }

  /** Reads `%41`, or `%2541` from a URL inside a URL. */
  private percentByte(start: number): number {
    if (start >= this.end || this.bytes[start] !== PERCENT) return -1;
    let at = start + 1;
    while (at < start + 7 && this.hex(at, 2) === PERCENT && this.hex(at + 2, 2) >= 0) at += 2;
    this.next = at + 2;
    return this.hex(at, 2);
  }

  private entity(at: number): number {
    const following = this.bytes[at + 1];
    if (following !== 35 && following !== 110) return AMPERSAND;
    const match = ENTITY.exec(this.bytes.toString("latin1", at, Math.min(at + 7, this.end)));
    if (!match) return AMPERSAND;
    this.next = at + match[0].length;
    return match[1] ? Number(`0${match[1]}`) : 32;
  }

  private hex(start: number, digits: number): number {
    if (start + digits > this.end) return -1;
    let value = 0;
    // One digit of -1 leaves the whole negative.
    for (let at = start; at < start + digits; at++) value = (value << 4) | (HEX[this.bytes[at] as number] as number);
    return value;
  }
}

/** Copies bytes for as long as they stand for themselves, and returns how many did. A loop with no call in it runs much faster. */
function copyPlain(bytes: Buffer, start: number, end: number, units: Uint16Array, to: number): number {
  let count = 0;
  for (; start + count < end; count++) {
    const byte = bytes[start + count] as number;
    if (STARTS_ENCODING[byte] !== 0) break;
    units[to + count] = byte;
  }
  return count;
}

/** How many bytes follow this one in a UTF-8 sequence. */
function continuations(lead: number): number {
  return lead < 0xc2 || lead > 0xf4 ? 0 : lead < 0xe0 ? 1 : lead < 0xf0 ? 2 : 3;
}

function isAlphanumeric(code: number): boolean {
  return (code >= 48 && code <= 57) || ((code | 32) >= 97 && (code | 32) <= 122);
}

/** Spaces, dashes and full-width forms become their ASCII kin, and what has no width goes. */
function fold(code: number): number {
  if (code === 0xa0 || (code >= 0x2000 && code <= 0x200a) || code === 0x202f || code === 0x3000) return 32;
  if ((code >= 0x2010 && code <= 0x2015) || code === 0x2212) return 45;
  if (code === 0xad || (code >= 0x200b && code <= 0x200f) || code === 0x2060 || code === 0xfeff) return INVISIBLE;
  return code >= 0xff10 && code <= 0xff5a && code !== 0xff3c ? code - 0xfee0 : code;
}
