import { OttlError } from "./errors.js";

const KINDS = ["bytes", "double", "int", "string", "word", "symbol"] as const;

export interface Token {
  readonly kind: (typeof KINDS)[number] | "end";
  readonly text: string;
  readonly column: number;
}

/** One group for each of `KINDS`, and then one for anything else. */
const TOKEN =
  /(0x[\da-fA-F]+)|((?:\d+\.\d*|\.\d+)(?:[eE][-+]?\d+)?)|(\d+)|("(?:\\.|[^\\"])*")|([A-Za-z_]\w*)|([=!<>]=|=>|[-+*/<>=(){}[\]:,.])|(\S)/gs;

const HINTS: Readonly<Record<string, string>> = {
  '"': "a string is not closed",
  "'": "write strings in double quotes",
  "&": 'write "and"',
  "|": 'write "or"',
  "!": 'write "not"',
};

export function tokenize(source: string): Token[] {
  const tokens = [...source.matchAll(TOKEN)].map((match): Token => {
    const [text] = match;
    const column = match.index + 1;
    const kind = KINDS.find((_, group) => match[group + 1] !== undefined);
    if (!kind) throw new OttlError(`column ${column}: ${HINTS[text] ?? "unexpected character"}`);
    return { kind, text, column };
  });
  return [...tokens, { kind: "end", text: "", column: source.length + 1 }];
}

/** The source in a form that is safe to log: strings are left out, but for the keys of paths. */
export function withoutLiterals(source: string): string {
  return source.replace(/([\w\]]\[)?"(?:\\.|[^\\"])*"/gs, (whole, isKey) => (isKey ? whole : '"…"'));
}

const ESCAPE = /\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|U(00(?:0[\da-fA-F]|10)[\da-fA-F]{4})|([0-3][0-7]{2})|(.))/gs;
const ESCAPED: Readonly<Record<string, string>> = {
  a: "\x07",
  b: "\b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
  "\\": "\\",
  '"': '"',
};

/** The value of a string token, whose escapes are Go's. */
export function unquote({ text, column }: Token): string {
  return text.slice(1, -1).replace(ESCAPE, (_, byte, short, long, octal, letter) => {
    if (letter === undefined)
      return String.fromCodePoint(Number.parseInt(byte ?? short ?? long ?? octal, octal ? 8 : 16));
    const character = ESCAPED[letter];
    if (character) return character;
    throw new OttlError(`column ${column}: unknown escape in a string; double the backslash, as in "\\\\d"`);
  });
}
