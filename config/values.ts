/** Schemas for the kinds of value that Collector configs use. */
import { z } from "zod";

const MILLISECONDS: Readonly<Record<string, number>> = {
  ns: 1e-6,
  us: 1e-3,
  µs: 1e-3,
  ms: 1,
  s: 1e3,
  m: 6e4,
  h: 3.6e6,
};
const DURATION_PART = /(\d+(?:\.\d*)?|\.\d+)(ns|us|µs|ms|s|m|h)/g;
const DURATION = new RegExp(`^(?:0|(?:${DURATION_PART.source})+)$`);

/** A Go duration, such as `200ms` or `1m30s`, read as milliseconds. Give a default with `.prefault("5s")`. */
export const duration = z
  .string()
  .regex(DURATION, 'expected a duration with a unit, such as "200ms", "30s" or "1h30m"')
  .transform((text) =>
    [...text.matchAll(DURATION_PART)].reduce(
      (sum, [, amount, unit = ""]) => sum + Number(amount) * (MILLISECONDS[unit] ?? 0),
      0,
    ),
  );

/** A value that must never be printed. */
export const secret = z.string().meta({ secret: true });

export interface Address {
  /** "" stands for every interface. */
  readonly host: string;
  readonly port: number;
}

/** `host:port`, with an IPv6 host in brackets. */
export const address = z.string().transform((text, context): Address => {
  const [, bracketed, plain, port] = /^(?:\[([^\]]+)\]|([^:/\s]*)):(\d{1,5})$/.exec(text) ?? [];
  if (port === undefined || Number(port) > 65535) {
    context.addIssue({ code: "custom", message: 'expected host:port, such as "localhost:4318"' });
  }
  return { host: bracketed ?? plain ?? "", port: Number(port) };
});

export const httpUrl = z.url({ protocol: /^https?$/, error: "expected a URL that starts with http:// or https://" });

/** A list, where a single value may stand without brackets. */
export function oneOrMany<T extends z.ZodType>(element: T) {
  return z.preprocess(
    (value) => (Array.isArray(value) ? value : [value]),
    z.array(element).min(1).meta({ oneOrMany: true }),
  );
}

/** A Collector key that only tunes how Go does something, and so has nothing to change here. */
export const noEffect = z.unknown().optional().meta({ compatibility: "no effect" });

/** A Collector key for a feature that we lack. Setting it is an error that says what to do `instead`. */
export function lacking(instead: string) {
  return z
    .never({ error: `agentcol lacks this option; ${instead}` })
    .optional()
    .meta({ compatibility: "refused" });
}

const headerName = z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, "not a valid header name");
const headerValue = secret.trim().regex(/^[\t\x20-\x7e\x80-\xff]*$/, "holds a character that a header cannot carry");
const headerList = z.array(z.object({ name: z.string(), value: z.unknown() }));

/** Request headers as a map or as a list of `{name, value}`, read with lower-case names. */
export const headers = z
  .preprocess(
    (value) => {
      const list = headerList.safeParse(value).data;
      return list
        ? Object.fromEntries(list.map(({ name, value }) => [name, typeof value === "number" ? String(value) : value]))
        : value;
    },
    z.record(headerName, headerValue).meta({ secret: true, shortForm: "array" }),
  )
  .transform((map) => Object.fromEntries(Object.entries(map).map(([name, value]) => [name.toLowerCase(), value])))
  .prefault({});
