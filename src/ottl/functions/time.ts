/** Converters of times and durations. */
import { duration as goDuration } from "../../../config/index.js";
import { fail } from "../errors.js";
import { type Datum, Duration, double, expect, int, Time } from "../values.js";
import { define, type Library, ofFrame, optional, parameter, text, typed } from "./define.js";
import { fractionOf, offsetAt, SECOND, TimeLayout, wallClock } from "./time-layout.js";

const MILLISECOND = 1_000_000n;
/** From Go's zero time, the year 1, to the Unix epoch. `TruncateTime` counts from there. */
const BEFORE_EPOCH = 62_135_596_800n * SECOND;

const time = typed("time", "time");
const duration = typed("duration", "duration");
const layout = parameter("format", (datum) => new TimeLayout(expect("string", datum) || fail("the format is empty")));
const location = parameter("location", (datum) => {
  const timeZone = expect("string", datum);
  try {
    return timeZone === "Local" ? undefined : new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });
  } catch {
    return fail("unknown time zone");
  }
});

function parseDuration(source: string): Duration {
  const milliseconds =
    goDuration.safeParse(source.replace(/^[-+]/, "")).data ?? fail('expected a duration such as "1h30m"');
  return new Duration(BigInt(Math.round(milliseconds * 1e6)) * (source[0] === "-" ? -1n : 1n));
}

const local = (nanos: bigint) => new Time(nanos, offsetAt(Number(nanos / MILLISECOND)));
const sinceEpoch = (unit: bigint) => define([time], ({ nanos }) => int(nanos / unit));
const onClock = (read: (clock: Date) => Datum) => define([time], (moment) => read(wallClock(moment)));
const whole = (unit: bigint) => define([duration], ({ nanos }) => int(nanos / unit));
const fractional = (unit: bigint) =>
  define([duration], ({ nanos }) => double(Number(nanos / unit) + Number(nanos % unit) / Number(unit)));

export const TIME_CONVERTERS: Library = {
  Now: ofFrame(() => local(BigInt(Date.now()) * MILLISECOND)),
  Time: define([text("time"), layout, optional(location)], (source, format, zone) => format.parse(source, zone)),
  FormatTime: define([time, layout], (moment, format) => format.format(moment)),
  Unix: define([typed("int", "seconds"), optional(typed("int", "nanoseconds"), 0)], (seconds, nanos) =>
    local(BigInt(seconds) * SECOND + BigInt(nanos)),
  ),
  TruncateTime: define([time, duration], (moment, { nanos: unit }) =>
    unit > 0 ? new Time(moment.nanos - ((moment.nanos + BEFORE_EPOCH) % unit), moment.offset) : moment,
  ),
  UnixSeconds: sinceEpoch(SECOND),
  UnixMilli: sinceEpoch(MILLISECOND),
  UnixMicro: sinceEpoch(1000n),
  UnixNano: sinceEpoch(1n),
  Year: onClock((clock) => clock.getUTCFullYear()),
  Month: onClock((clock) => clock.getUTCMonth() + 1),
  Day: onClock((clock) => clock.getUTCDate()),
  Weekday: onClock((clock) => clock.getUTCDay()),
  Hour: onClock((clock) => clock.getUTCHours()),
  Minute: onClock((clock) => clock.getUTCMinutes()),
  Second: onClock((clock) => clock.getUTCSeconds()),
  Nanosecond: define([time], (moment) => int(fractionOf(moment))),

  Duration: define([text("duration")], parseDuration),
  Hours: fractional(3600n * SECOND),
  Minutes: fractional(60n * SECOND),
  Seconds: fractional(SECOND),
  Milliseconds: whole(MILLISECOND),
  Microseconds: whole(1000n),
  Nanoseconds: whole(1n),
};
