/** How a function declares its parameters, so that its body gets plain, checked values. */
import { suggest } from "../../../config/index.js";
import { toText } from "../convert.js";
import { type Entries, MapEntries } from "../entries.js";
import { fail, OttlError } from "../errors.js";
import type { Frame, Operand } from "../frame.js";
import { Pattern } from "../pattern.js";
import type { Node } from "../syntax.js";
import { type Datum, expect, type TypeName } from "../values.js";

export type Reader<T> = (frame: Frame) => T;

/** An argument as written. It is compiled on demand, since a converter's name is no expression. */
export interface Argument {
  readonly node: Node;
  compile(node?: Node): Operand;
}

export interface Parameter<T> {
  readonly name: string;
  /** What stands for it when it is left out. It is required if it has none. */
  readonly absent?: Reader<T>;
  bind(argument: Argument): Reader<T>;
}

export interface Definition {
  readonly parameters: Parameters;
  build(readers: readonly Reader<unknown>[]): Reader<Datum>;
}
export type Library = Readonly<Record<string, Definition>>;

export type Parameters = readonly Parameter<unknown>[];
export type Arguments<P extends Parameters> = { -readonly [I in keyof P]: P[I] extends Parameter<infer T> ? T : never };

/** A converter's body returns a `Datum`, and an editor's nothing. */
export function define<const P extends Parameters>(
  parameters: P,
  body: (...args: Arguments<P>) => unknown,
): Definition {
  const run = body as unknown as (...args: unknown[]) => Datum;
  return {
    parameters,
    build(readers) {
      // Spelled out for the usual counts, which spares an array on each call.
      const [a, b] = readers;
      if (a && readers.length === 1) return (frame) => run(a(frame));
      if (a && b && readers.length === 2) return (frame) => run(a(frame), b(frame));
      return (frame) => run(...readers.map((read) => read(frame)));
    },
  };
}

/** A constant is converted once, so that a wrong one is a config error. */
export function parameter<T>(name: string, convert: (datum: Datum) => T): Parameter<T> {
  return {
    name,
    bind({ compile }) {
      const { get, constant } = compile();
      if (constant === undefined) return (frame) => convert(get(frame));
      const converted = convert(constant);
      return () => converted;
    },
  };
}

export function optional<T, D = undefined>(required: Parameter<T>, fallback?: D): Parameter<T | NoInfer<D>> {
  return { ...required, absent: () => fallback as D };
}

export const typed = <T extends TypeName>(type: T, name: string) => parameter(name, (datum) => expect(type, datum));
export const anything = (name: string) => parameter(name, (datum) => datum);
export const text = (name: string) => typed("string", name);
export const integer = (name: string) => parameter(name, (datum) => Number(expect("int", datum)));
export const textLike = (name: string) => parameter(name, (datum) => (datum === null ? null : toText(datum)));
export const pattern = (name: string) => parameter(name, (datum) => new Pattern(expect("string", datum)));
export const texts = (name: string) =>
  parameter(name, (datum) => expect("list", datum).map((element) => expect("string", element)));

export function count(name: string, least = 0): Parameter<number> {
  return parameter(name, (datum) => {
    const number = Number(expect("int", datum));
    return number >= least ? number : fail(`${name} must be at least ${least}`);
  });
}

export function choice<const T extends string>(name: string, choices: readonly T[]): Parameter<T> {
  return parameter(name, (datum) => choices.find((one) => one === datum) ?? fail(`${name}: ${suggest("", choices)}`));
}

/** A list that may also hold times, durations and ids, where it is written out. */
export function data(name: string): Parameter<readonly Datum[]> {
  return {
    name,
    bind(argument) {
      if (argument.node.type !== "list") return parameter(name, (datum) => expect("list", datum ?? [])).bind(argument);
      const elements = argument.node.elements.map((element) => argument.compile(element));
      return (frame) => elements.map((element) => element.get(frame));
    },
  };
}

/** A map to read. */
export function entries(name: string): Parameter<Entries> {
  return {
    name,
    bind: (argument) =>
      argument.compile().entries ?? parameter(name, (datum) => new MapEntries(expect("map", datum))).bind(argument),
  };
}

export function writable({ compile }: Argument): Operand & { set: NonNullable<Operand["set"]> } {
  const operand = compile();
  if (!operand.set) throw new OttlError("the first argument must be a path that can be written");
  return { ...operand, set: operand.set };
}

/** The frame itself, for a function that reads the item without a path. It takes no argument. */
export function ofFrame(read: Reader<Datum>): Definition {
  return { parameters: [], build: () => read };
}
