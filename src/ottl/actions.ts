/** The list of actions that the `attributes` and `resource` processors share. */
import { hash } from "node:crypto";
import { z } from "zod";
import type { Attributes, Metadata, Value } from "../otlp/index.js";
import { display, toBytes, toDouble, toInt } from "./convert.js";
import { OttlError } from "./errors.js";
import { headerValues } from "./fields.js";
import { Pattern } from "./pattern.js";
import { checked, regex } from "./schema.js";

const key = z.string().min(1).describe("The attribute to act on.");
const value = z
  .json()
  .transform((json) => json as Value)
  .optional();

const write = z
  .strictObject({
    action: z
      .enum(["insert", "update", "upsert"])
      .describe("Write the key if it is absent, if it is present, or always."),
    key,
    value: value.describe("The value to write."),
    from_attribute: z.string().optional().describe("Copy the value of this attribute."),
    from_context: z
      .string()
      .refine(
        (name) => !/^(auth\.|client\.address$)/.test(name),
        'only request headers are available, as "metadata.NAME"',
      )
      .optional()
      .describe("Copy a request header, named as `metadata.NAME`. The receiver needs `include_metadata`."),
    default_value: value.describe("The value to write when the source has none."),
  })
  .refine((action) => {
    const given = [action.value ?? undefined, action.from_attribute, action.from_context].filter(
      (source) => source !== undefined,
    );
    return given.length === 1 || (given.length === 0 && (action.default_value ?? null) !== null);
  }, "give one of value, from_attribute and from_context");

const scrub = z
  .strictObject({
    action: z.enum(["delete", "hash"]).describe("Remove the attribute, or replace its value by its SHA-256."),
    key: key.optional(),
    pattern: regex.optional().describe("Also act on every key that matches."),
  })
  .refine(({ key, pattern }) => key || pattern, "give a key or a pattern");

const extract = z.strictObject({
  action: z.literal("extract").describe("Write parts of a string to other attributes."),
  key,
  pattern: z
    .string()
    .superRefine((source, issues) => {
      checked(issues, [], () => {
        const { names, groupCount } = new Pattern(source);
        if (names.length < Math.max(1, groupCount)) throw new OttlError("name every group, as in (?P<user_id>\\d+)");
      });
    })
    .describe("Each named group becomes an attribute."),
});

const convert = z.strictObject({
  action: z.literal("convert").describe("Change the value's type, where that is possible."),
  key,
  converted_type: z.enum(["int", "double", "string"]).describe("The new type."),
});

function withLowerCaseAction(given: unknown): unknown {
  const action = (given as { action?: unknown } | null)?.action;
  return typeof action === "string" ? { ...(given as object), action: action.toLowerCase() } : given;
}

export const actions = z
  .array(z.preprocess(withLowerCaseAction, z.discriminatedUnion("action", [write, scrub, extract, convert])))
  .min(1, "list at least one action")
  .describe("What to do to the attributes, in order.");

export type Edit = (attributes: Attributes, metadata: Metadata | undefined) => void;

export function compileActions(list: z.output<typeof actions>): Edit {
  const edits = list.map(compileAction);
  return (attributes, metadata) => {
    for (const edit of edits) edit(attributes, metadata);
  };
}

function compileAction(config: z.output<typeof actions>[number]): Edit {
  switch (config.action) {
    case "delete":
    case "hash": {
      const { key, action } = config;
      const pattern = config.pattern ? new Pattern(config.pattern) : undefined;
      const matches = (name: string) => name === key || pattern?.test(name);
      return (attributes) => {
        if (!(pattern ? attributes.keys.some(matches) : attributes.has(key as string))) return;
        if (action === "delete") return attributes.retain((name) => !matches(name));
        for (const name of new Set(attributes.keys.filter(matches))) {
          attributes.set(name, digest(attributes.getExact(name) ?? null));
        }
      };
    }
    case "extract": {
      const pattern = new Pattern(config.pattern);
      return (attributes) => {
        const text = attributes.getString(config.key);
        if (text !== undefined) for (const [key, part] of pattern.extract(text)) attributes.set(key, part);
      };
    }
    case "convert": {
      const to = { int: toInt, double: toDouble, string: display }[config.converted_type];
      return (attributes) => {
        const before = attributes.getExact(config.key);
        const after = before === undefined ? before : to(before);
        if (after !== undefined && after !== before) attributes.set(config.key, after);
      };
    }
    default:
      return compileWrite(config);
  }
}

function compileWrite({
  action,
  key,
  value,
  from_attribute,
  from_context,
  default_value,
}: z.output<typeof write>): Edit {
  const header = from_context?.replace(/^metadata\./, "");
  const fallback = value ?? default_value ?? undefined;
  return (attributes, metadata) => {
    if (action !== "upsert" && attributes.has(key) !== (action === "update")) return;
    let found: Value | undefined;
    if (from_attribute) found = attributes.getExact(from_attribute);
    else if (header) found = headerValues({ metadata }, header)?.join(";");
    if (found === undefined) found = fallback;
    if (found !== undefined) attributes.set(key, found);
  };
}

/** As in Go, numbers are hashed least significant byte first, and lists, maps and bytes become "". */
function digest(value: Value): string {
  if (typeof value === "string") return hash("sha256", value);
  const bytes = value instanceof Uint8Array ? undefined : toBytes(value);
  return bytes ? hash("sha256", bytes.reverse()) : "";
}
