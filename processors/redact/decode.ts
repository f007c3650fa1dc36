/** Text with its escapes undone, for detection only. */
export interface Decoded {
  readonly text: string;
  /** Where the character at `index` began in the original. */
  origin(index: number): number;
}

const ENCODED = /\\+(?:u[\da-fA-F]{4}|[nrtbf/])|%[2-7][\da-fA-F]|[\u00a0\u2000-\u200a\u202f\u2010-\u2015\u2212]/g;

/** Undoes JSON escapes at any depth and percent-encoding, and folds unusual spaces and dashes. */
export function decode(original: string): Decoded {
  const positions: number[] = [];
  const shifts: number[] = [];
  let shift = 0;
  const text = original.replace(ENCODED, (encoded, offset: number) => {
    positions.push(offset - shift);
    shift += encoded.length - 1;
    shifts.push(shift);
    return fold(unescapeOne(encoded));
  });
  return {
    text,
    origin(index) {
      let low = 0;
      for (let high = positions.length; low < high; ) {
        const middle = (low + high) >>> 1;
        if ((positions[middle] as number) < index) low = middle + 1;
        else high = middle;
      }
      return index + (shifts[low - 1] ?? 0);
    },
  };
}

function unescapeOne(encoded: string): string {
  if (encoded.length === 1) return encoded;
  const hex = /(?:\\u|%)(\w+)$/.exec(encoded)?.[1];
  return hex ? String.fromCharCode(Number.parseInt(hex, 16)) : encoded.endsWith("/") ? "/" : "\n";
}

function fold(character: string): string {
  return /[\u00a0\u2000-\u200a\u202f]/.test(character)
    ? " "
    : /[\u2010-\u2015\u2212]/.test(character)
      ? "-"
      : character;
}
