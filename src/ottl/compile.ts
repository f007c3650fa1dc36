/** Turns syntax into closures. Whatever is the same for every item is worked out here, once. */
import { suggest } from "../../config/index.js";
import { getAt } from "./entries.js";
import { Failure, fail, OttlError } from "./errors.js";
import { type ContextName, constant, type Frame, type Operand } from "./frame.js";
import type { Reader } from "./functions/define.js";
import { findFunction } from "./functions/index.js";
import { COMPARE, calculate } from "./operators.js";
import { compilePath, enumValue } from "./paths.js";
import { type Call, type Node, walk } from "./syntax.js";
import { type Datum, expect, mapOf, storable } from "./values.js";

export function compileTest(node: Node, context: ContextName): Reader<boolean> {
  switch (node.type) {
    case "not": {
      const test = compileTest(node.operand, context);
      return (frame) => !test(frame);
    }
    case "logic": {
      const [left, right] = [compileTest(node.left, context), compileTest(node.right, context)];
      return node.operator === "and" ? (frame) => left(frame) && right(frame) : (frame) => left(frame) || right(frame);
    }
    case "comparison": {
      const { get: left } = compileValue(node.left, context);
      const { get: right, constant: known } = compileValue(node.right, context);
      if (typeof known === "string" || known === null) {
        if (node.operator === "==") return (frame) => left(frame) === known;
        if (node.operator === "!=") return (frame) => left(frame) !== known;
      }
      const compare = COMPARE[node.operator];
      return (frame) => compare(left(frame), right(frame));
    }
    default: {
      if (node.type !== "call" && !(node.type === "literal" && typeof node.value === "boolean"))
        throw new OttlError('a value alone is no condition; compare it, as with "== true" or "!= nil"');
      const { get } = compileValue(node, context);
      return (frame) => expect("bool", get(frame));
    }
  }
}

export function compileEditor(call: Call, context: ContextName): Reader<unknown> {
  return compileCall("editor", call, context);
}

function compileValue(node: Node, context: ContextName): Operand {
  if (node.type === "path")
    return compilePath(
      node.name,
      node.keys.map((key) => compileValue(key, context)),
      context,
    );
  const get = compileReader(node, context);
  const varies = [...walk(node)].some(
    (part) => part.type === "path" || (part.type === "call" && part.args.length === 0),
  );
  return varies ? { get } : constant(atCompileTime(() => get(undefined as never)));
}

function compileReader(node: Exclude<Node, { type: "path" }>, context: ContextName): Reader<Datum> {
  const reader = (inner: Node) => compileValue(inner, context).get;
  switch (node.type) {
    case "literal":
      return () => node.value;
    case "symbol":
      return constant(enumValue(node.name)).get;
    case "list": {
      const elements = node.elements.map(reader);
      return (frame) => elements.map((element) => storable(element(frame)));
    }
    case "map": {
      const entries = node.entries.map(([key, value]) => [key, reader(value)] as const);
      return (frame) => mapOf(entries.map(([key, value]) => [key, storable(value(frame))]));
    }
    case "arithmetic": {
      const [left, right] = [reader(node.left), reader(node.right)];
      return (frame) => calculate(node.operator, left(frame), right(frame));
    }
    case "call": {
      const call = compileCall("converter", node, context);
      const keys = node.keys.map(reader);
      if (keys.length === 0) return call;
      return (frame: Frame) => {
        const found = getAt(
          call(frame),
          keys.map((key) => key(frame)),
        );
        return found === undefined ? fail("a key is not in the map") : found;
      };
    }
    default:
      return compileTest(node, context);
  }
}

function compileCall(kind: "editor" | "converter", { name, args }: Call, context: ContextName): Reader<Datum> {
  const { parameters, build } = findFunction(kind, name);
  if (name === "IsRootSpan" && !context.startsWith("span")) throw new OttlError(`${name} needs the span context`);
  const names = parameters.map((parameter) => parameter.name);
  const signature = `${name}(${parameters.map(({ name, absent }) => (absent ? `[${name}]` : name)).join(", ")})`;
  const given: Node[] = [];
  for (const [position, argument] of args.entries()) {
    const index = argument.name ? names.indexOf(argument.name) : position;
    if (index < 0)
      throw new OttlError(`${name} has no parameter "${argument.name}"; ${suggest(argument.name ?? "", names)}`);
    if (index >= names.length || given[index]) throw new OttlError(`too many arguments for ${signature}`);
    given[index] = argument.value;
  }
  const readers = parameters.map((parameter, index) => {
    const node = given[index];
    if (!node && !parameter.absent) throw new OttlError(`${signature} lacks its ${parameter.name}`);
    if (!node) return parameter.absent as Reader<unknown>;
    const compile = (inner = node) => compileValue(inner, context);
    return atCompileTime(() => parameter.bind({ node, compile }), `argument ${index + 1} of ${name}: `);
  });
  return build(readers);
}

/** What would fail for every item is a config error. */
export function atCompileTime<T>(work: () => T, where = ""): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof Failure ? new OttlError(where + error.reason) : error;
  }
}
