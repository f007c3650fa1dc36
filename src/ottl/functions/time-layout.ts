/** Times as text, by the `strptime` directives that the Collector knows. */
import { fail } from "../errors.js";
import { Time } from "../values.js";

export const SECOND = 1_000_000_000n;

const MONTHS = "January February March April May June July August September October November December".split(" ");
const DAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");

export function fractionOf({ nanos }: Time): bigint {
  return ((nanos % SECOND) + SECOND) % SECOND;
}

/** A date whose UTC fields read as the clock in the time's zone does. */
export function wallClock(time: Time): Date {
  return new Date((Number((time.nanos - fractionOf(time)) / SECOND) + time.offset) * 1000);
}

/** Seconds east of UTC at a moment, in `zone` or else the machine's. */
export function offsetAt(milliseconds: number, zone?: Intl.DateTimeFormat): number {
  if (!zone) return -60 * new Date(milliseconds).getTimezoneOffset();
  return parseOffset(zone.format(milliseconds).split("GMT")[1] ?? "");
}

function parseOffset(text: string): number {
  const [, sign, hours = 0, minutes = 0] = /([-+])(\d\d):?(\d\d)?/.exec(text) ?? [];
  return (sign === "-" ? -60 : 60) * (Number(hours) * 60 + Number(minutes));
}

interface Parts {
  year: number;
  month: number;
  day: number;
  hour: number;
  minute: number;
  second: number;
  fraction: number;
  afternoon?: boolean;
  offset?: number;
}

interface Directive {
  readonly pattern: string;
  write(clock: Date, time: Time): string;
  read(text: string): Partial<Parts>;
}

const pad = (number: number | bigint, width: number, filler = "0") => String(number).padStart(width, filler);

const digits = (part: keyof Parts, of: (clock: Date) => number, width = 2, filler = "0"): Directive => ({
  pattern: width > 2 ? `\\d{${width}}` : " ?\\d{1,2}",
  write: (clock) => pad(of(clock), width, filler),
  read: (text) => ({ [part]: Number(text) }),
});

function word(
  names: readonly string[],
  of: (clock: Date) => number,
  read: (index: number) => Partial<Parts>,
): Directive {
  return {
    pattern: names.join("|"),
    write: (clock) => names[of(clock)] as string,
    read: (text) => read(names.findIndex((name) => name.toLowerCase() === text.toLowerCase())),
  };
}

/** As in Go, it takes in the dot before it, and is written without trailing zeros. */
const fraction = (width: number): Directive => ({
  pattern: "(?:[.,]\\d{1,9})?",
  write: (_, time) => `.${pad(fractionOf(time), 9).slice(0, width)}`.replace(/\.?0*$/, ""),
  read: (text) => ({ fraction: Number(text.slice(1).padEnd(9, "0")) }),
});

const zone = (separator: string, utc: string): Directive => ({
  pattern: "Z|[-+]\\d\\d(?::?\\d\\d)?",
  write(_, { offset }) {
    if (offset === 0) return utc;
    const minutes = Math.abs(offset) / 60;
    return `${offset < 0 ? "-" : "+"}${pad(Math.floor(minutes / 60), 2)}${separator}${pad(minutes % 60, 2)}`;
  },
  read: (text) => ({ offset: parseOffset(text) }),
});

const short = (names: readonly string[]) => names.map((name) => name.slice(0, 3));
const monthName = (names: readonly string[]) =>
  word(
    names,
    (clock) => clock.getUTCMonth(),
    (index) => ({ month: index + 1 }),
  );
const dayName = (names: readonly string[]) =>
  word(
    names,
    (clock) => clock.getUTCDay(),
    () => ({}),
  );
const half = (names: readonly string[]) =>
  word(
    names,
    (clock) => Number(clock.getUTCHours() >= 12),
    (index) => ({ afternoon: index === 1 }),
  );
const month = (clock: Date) => clock.getUTCMonth() + 1;
const day = (clock: Date) => clock.getUTCDate();
const hour12 = (clock: Date) => clock.getUTCHours() % 12 || 12;

const DIRECTIVES: Readonly<Record<string, Directive>> = {
  Y: digits("year", (clock) => clock.getUTCFullYear(), 4),
  y: {
    ...digits("year", (clock) => clock.getUTCFullYear() % 100),
    read: (text) => ({ year: Number(text) + (Number(text) < 69 ? 2000 : 1900) }),
  },
  m: digits("month", month),
  q: digits("month", month, 1),
  b: monthName(short(MONTHS)),
  B: monthName(MONTHS),
  d: digits("day", day),
  e: digits("day", day, 2, " "),
  g: digits("day", day, 1),
  a: dayName(short(DAYS)),
  A: dayName(DAYS),
  H: digits("hour", (clock) => clock.getUTCHours()),
  I: digits("hour", hour12),
  l: digits("hour", hour12, 1),
  p: half(["AM", "PM"]),
  P: half(["am", "pm"]),
  M: digits("minute", (clock) => clock.getUTCMinutes()),
  S: digits("second", (clock) => clock.getUTCSeconds()),
  L: fraction(3),
  f: fraction(6),
  s: fraction(9),
  z: zone("", "Z"),
  j: zone(":", "+00:00"),
  Z: { ...zone("", "UTC"), pattern: "UTC|GMT" },
};

const SHORTHANDS: Readonly<Record<string, string>> = {
  F: "%Y-%m-%d",
  T: "%H:%M:%S",
  X: "%H:%M:%S",
  R: "%H:%M",
  D: "%m/%d/%Y",
  h: "%b",
};

export class TimeLayout {
  private readonly pieces: readonly (string | Directive)[];
  private readonly regex: RegExp;

  constructor(layout: string) {
    const expanded = layout.replace(/%(.)/gs, (whole, letter) => SHORTHANDS[letter] ?? whole);
    this.pieces = expanded.split(/([.,]%[Lfs]|%.)/s).map((piece, index) => {
      if (index % 2 === 0) return piece;
      if (/^%[Lfs]/.test(piece)) fail(`${piece} must follow a dot or a comma`);
      const known = Object.keys({ ...DIRECTIVES, ...SHORTHANDS }).join(" %");
      return piece === "%%" ? "%" : (DIRECTIVES[piece.slice(-1)] ?? fail(`the format may use %${known}`));
    });
    const source = this.pieces.map((piece) =>
      typeof piece === "string" ? piece.replace(/\W/g, "\\$&") : `(${piece.pattern})`,
    );
    this.regex = new RegExp(`^${source.join("")}$`, "i");
  }

  format(time: Time): string {
    const clock = wallClock(time);
    return this.pieces.map((piece) => (typeof piece === "string" ? piece : piece.write(clock, time))).join("");
  }

  parse(text: string, location?: Intl.DateTimeFormat): Time {
    const match = this.regex.exec(text) ?? fail("the time does not fit the format");
    const parts: Parts = { year: 1970, month: 1, day: 1, hour: 0, minute: 0, second: 0, fraction: 0 };
    const directives = this.pieces.filter((piece) => typeof piece !== "string");
    for (const [index, directive] of directives.entries())
      Object.assign(parts, directive.read(match[index + 1] as string));
    const hour = parts.afternoon === undefined ? parts.hour : (parts.hour % 12) + (parts.afternoon ? 12 : 0);
    const wall = Date.UTC(parts.year, parts.month - 1, parts.day, hour, parts.minute, parts.second);
    const clock = new Date(wall);
    if (month(clock) !== parts.month || day(clock) !== parts.day || parts.minute > 59 || parts.second > 59)
      fail("no such time");
    const offset = parts.offset ?? offsetAt(wall - offsetAt(wall, location) * 1000, location);
    return new Time(BigInt(wall / 1000 - offset) * SECOND + BigInt(parts.fraction), offset);
  }
}
