/** `include` and `exclude`: matching by properties, which the `attributes` and `filter` processors share. */
import { z } from "zod";
import { noEffect } from "../../config/index.js";
import { type Attributes, Item, LogRecord, Span, type Value } from "../otlp/index.js";
import { display } from "./convert.js";
import { fail } from "./errors.js";
import { SEVERITIES, SPAN_KINDS } from "./fields.js";
import { equal } from "./operators.js";
import { Pattern } from "./pattern.js";
import { checked } from "./schema.js";
import { expect, numeric, typeOf } from "./values.js";

const oneOf = (what: string) => z.array(z.string()).optional().describe(`${what} must match one of these.`);
const allOf = (whose: string) =>
  z
    .array(
      z.strictObject({
        key: z.string().min(1).describe("The attribute's key."),
        value: z.json().optional().describe("Its value. Without one, it only has to be present."),
      }),
    )
    .optional()
    .describe(`Attributes that ${whose} must all have.`);

const severity = z.preprocess(
  (given) => (typeof given === "number" ? SEVERITIES[given] : typeof given === "string" ? given.toUpperCase() : given),
  z.enum(SEVERITIES).meta({ shortForm: ["string", "integer"] }),
);

export const PROPERTIES = {
  match_type: z.enum(["strict", "regexp"]).optional().describe("Whether values are compared whole or are patterns."),
  regexp: noEffect,
  attributes: allOf("the item"),
  resources: allOf("its resource"),
  libraries: z
    .array(
      z.strictObject({
        name: z.string().describe("The scope's name."),
        version: z.string().optional().describe("The scope's version."),
      }),
    )
    .optional()
    .describe("What its instrumentation scope must match."),
  services: oneOf("A span's `service.name`"),
  span_names: oneOf("A span's name"),
  span_kinds: oneOf("A span's kind, such as `SPAN_KIND_CLIENT`,"),
  log_bodies: oneOf("A log record's body"),
  log_severity_texts: oneOf("A log record's severity text"),
  log_severity_number: z
    .strictObject({
      min: severity.describe("The lowest severity that matches, as a name or a number."),
      match_undefined: z.boolean().default(false).describe("Whether a record with no severity matches."),
    })
    .optional()
    .describe("A log record's severity."),
};

const shape = z.strictObject(PROPERTIES);
export type Properties = z.output<typeof shape>;

export function checkProperties(config: Properties, issues: z.RefinementCtx): void {
  const problem = (message: string) => issues.addIssue({ code: "custom", message });
  if (checked(issues, [], () => testsOf(config))?.length === 0) problem("name at least one property to match");
  const { services, span_names, span_kinds, log_bodies, log_severity_texts, log_severity_number } = config;
  if ((services ?? span_names ?? span_kinds) && (log_bodies ?? log_severity_texts ?? log_severity_number))
    problem("nothing has the properties of both a span and a log record");
  if (config.match_type !== "regexp" && span_kinds?.some((kind) => !SPAN_KINDS.includes(kind)))
    problem(`span_kinds takes ${SPAN_KINDS.join(", ")}`);
}

const properties = shape.superRefine(checkProperties).optional();

export const SELECTION = {
  include: properties.describe("Only items with all these properties are selected."),
  exclude: properties.describe("Items with all these properties are not selected."),
};

type Test = (item: Item) => boolean;

export function selector({
  include,
  exclude,
}: {
  include?: Properties | undefined;
  exclude?: Properties | undefined;
}): Test {
  const [included, excluded] = [include && testsOf(include), exclude && testsOf(exclude)];
  return (item) => (included?.every((test) => test(item)) ?? true) && !excluded?.every((test) => test(item));
}

function testsOf(config: Properties): Test[] {
  function matcher(choices: readonly string[]): (text: string) => boolean {
    if (!config.match_type) fail('match_type is missing; use "strict" or "regexp"');
    if (config.match_type === "strict") return (text) => choices.includes(text);
    const patterns = choices.map((source) => new Pattern(source));
    return (text) => patterns.some((pattern) => pattern.test(text));
  }

  function field<T extends Item>(
    Kind: abstract new (...args: never[]) => T,
    choices: string[] | undefined,
    read: (item: T) => string,
  ): Test[] {
    if (!choices?.length) return [];
    const matches = matcher(choices);
    return [(item) => item instanceof Kind && matches(read(item))];
  }

  function attribute({ key, value = null }: { key: string; value?: unknown }, of: (item: Item) => Attributes): Test {
    const wanted = value as Value;
    if (wanted === null) return (item) => of(item).has(key);
    const matches = config.match_type === "strict" ? undefined : matcher([expect("string", wanted)]);
    return (item) => {
      const found = of(item).getExact(key) ?? null;
      if (!matches) return typeOf(found) === typeOf(wanted) && equal(found, wanted);
      return (typeof found !== "object" || numeric(found) !== undefined) && matches(display(found));
    };
  }

  const least = config.log_severity_number;
  const minimum = SEVERITIES.indexOf(least?.min ?? "");
  const severe: Test = (item) =>
    item instanceof LogRecord &&
    (item.severityNumber ? item.severityNumber >= minimum : least?.match_undefined === true);

  return [
    ...field(Span, config.services, ({ resource }) =>
      display(resource.attributes.getExact("service.name") ?? "<nil-service-name>"),
    ),
    ...field(Span, config.span_names, ({ name }) => name),
    ...field(Span, config.span_kinds, ({ kind }) => SPAN_KINDS[kind] ?? ""),
    ...field(LogRecord, config.log_bodies, ({ exactBody }) => display(exactBody)),
    ...field(LogRecord, config.log_severity_texts, ({ severityText }) => severityText),
    ...(least ? [severe] : []),
    ...(config.libraries ?? []).flatMap(({ name, version }) => [
      ...field(Item, [name], ({ scope }) => scope.name),
      ...field(Item, version === undefined ? [] : [version], ({ scope }) => scope.version),
    ]),
    ...(config.resources ?? []).map((wanted) => attribute(wanted, ({ resource }) => resource.attributes)),
    ...(config.attributes ?? []).map((wanted) => attribute(wanted, (item) => (item as Span | LogRecord).attributes)),
  ];
}
