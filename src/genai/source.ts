import type { Span } from "../otlp/index.js";
import type { Concept, Concepts } from "./step.js";

/** What OpenInference and the `content` processor leave where content was hidden. */
export const HIDDEN = "__REDACTED__";

/** One vocabulary: how to recognise it, and how to read each concept that it has. */
export interface Dialect {
  readonly name: string;
  recognizes(key: string): boolean;
  readonly read: { readonly [C in Concept]?: (source: Source) => Concepts[C] | undefined };
}

/** A span's attributes as readers see them. It notes each key whose value was understood. */
export class Source {
  used: string[] = [];

  constructor(readonly span: Span) {}

  /** The first of the keys that holds text. */
  text(...keys: string[]): string | undefined {
    return this.first(keys, (value) => (typeof value === "string" && value !== HIDDEN ? value : undefined));
  }

  number(...keys: string[]): number | undefined {
    return this.first(keys, (value) => (typeof value === "number" ? value : undefined));
  }

  /** A structured value, or JSON text, as far as `convert` accepts it. */
  json<T>(key: string, convert: (value: unknown) => T | undefined): T | undefined {
    return this.first([key], (value) => convert(typeof value === "string" ? parseJson(value) : value));
  }

  /** The prefixes `prefix.N.` that the keys have, in the order of N. */
  indexed(prefix: string): string[] {
    const indices = new Set<number>();
    for (const key of this.span.attributes.keys) {
      if (key.startsWith(prefix) && key[prefix.length] === ".")
        indices.add(Number.parseInt(key.slice(prefix.length + 1), 10));
    }
    return [...indices]
      .filter((index) => index >= 0)
      .sort((a, b) => a - b)
      .map((index) => `${prefix}.${index}.`);
  }

  private first<T>(keys: string[], convert: (value: unknown) => T | undefined): T | undefined {
    let found: T | undefined;
    for (const key of keys) {
      const value = this.span.attributes.get(key);
      const converted = value === undefined ? undefined : convert(value);
      found ??= converted;
      if (converted !== undefined && converted === found) this.used.push(key);
    }
    return found;
  }
}

export function parseJson(text: string | undefined): unknown {
  try {
    return text === undefined ? undefined : JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The object, unless all its fields are unknown. */
export function ifKnown<T extends object>(fields: T): T | undefined {
  return Object.values(fields).some((value) => value !== undefined) ? fields : undefined;
}

export function ifAny<T>(list: T[]): T[] | undefined {
  return list.length > 0 ? list : undefined;
}
