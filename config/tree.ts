import { isAlias, isMap, isScalar, isSeq, LineCounter, type Node, parseDocument } from "yaml";
import { ConfigError, type Location, type Path, type Problem } from "./problems.js";
import { type Environment, substitute } from "./substitute.js";

/** A config value that remembers where it was written. */
export type Tree = Location &
  (
    | { readonly kind: "map"; readonly entries: Map<string, Tree> }
    | { readonly kind: "list"; readonly elements: Tree[] }
    | { readonly kind: "scalar"; readonly value: unknown; readonly text: string | undefined }
  );

export interface Findings {
  readonly errors: Problem[];
  readonly warnings: Problem[];
  /** Likely causes, which are shown only along with errors. */
  readonly hints: Problem[];
}

/** Aliases can multiply a small file; real configs stay far below this. */
const MAX_NODES = 1_000_000;
const GROUPED_INTEGER = /^[-+]?\d+(_\d+)+$/;

/** Reads one YAML file and expands its references. Throws `ConfigError` if it is not YAML. */
export function readTree(file: string, yaml: string, environment: Environment, findings: Findings): Tree {
  const lineCounter = new LineCounter();
  const document = parseDocument(yaml.replace(/\r(?!\n)/g, "\n"), { lineCounter, prettyErrors: false });
  const locate = (offset = 0): Location => ({ file, line: lineCounter.linePos(offset).line || 1 });
  findings.hints.push(...typingFaults(file, yaml));
  if (document.errors.length > 0) {
    // Some of the parser's messages end by quoting the text, which may be a secret.
    const problems = document.errors.map(({ pos, message }) => ({
      ...locate(pos[0]),
      path: [],
      message: message.replace(/: ".*/s, ""),
    }));
    throw new ConfigError([...findings.hints, ...problems]);
  }
  let nodes = 0;

  function convert(node: unknown, path: Path, at: Location): Tree {
    const fail = (message: string) => new ConfigError([{ ...at, path: path.slice(0, 4), message }]);
    if (++nodes > MAX_NODES || path.length > 100) throw fail("aliases make this file too large or too deep");
    if (isAlias(node)) {
      const target = node.resolve(document);
      if (!target) throw fail("this alias names no anchor; quote a value that starts with *");
      return convert(target, path, at);
    }
    if (isSeq<Node>(node)) {
      const elements = node.items.map((item, index) => convert(item, [...path, index], locate(item.range?.[0])));
      return { ...at, kind: "list", elements };
    }
    if (isMap<Node, unknown>(node)) {
      const entries = new Map<string, Tree>();
      const inherited: Tree[] = [];
      for (const { key, value } of node.items) {
        const entry = convert(value, [...path, String(key)], locate(key.range?.[0]));
        if (String(key) === "<<") inherited.push(...(entry.kind === "list" ? entry.elements : [entry]));
        else {
          const [name = "", ...inner] = String(key).split("::");
          entries.set(name, merge(entries.get(name), nest(inner, entry)));
        }
      }
      for (const base of inherited) {
        if (base.kind !== "map") throw fail("<< takes a map, or a list of maps");
        for (const [key, entry] of base.entries) if (!entries.has(key)) entries.set(key, entry);
      }
      return { ...at, kind: "map", entries };
    }
    if (!isScalar(node) || node.value === null) return { ...at, kind: "scalar", value: null, text: undefined };
    const { value, source } = node;
    if (typeof value !== "string") return { ...at, kind: "scalar", value, text: source };
    if (node.type === "PLAIN" && GROUPED_INTEGER.test(value)) {
      return { ...at, kind: "scalar", value: Number(value.replaceAll("_", "")), text: value };
    }
    const expanded = substitute(value, environment, {
      error: (message) => findings.errors.push({ ...at, path, message }),
      warn: (message) => findings.warnings.push({ ...at, path, message }),
    });
    return { ...at, kind: "scalar", ...expanded };
  }

  return convert(document.contents, [], locate());
}

/** What copying from a page or a chat leaves in a file, and which the parser's own errors do not name. */
const TYPING_FAULTS: readonly [RegExp, string][] = [
  [/^ *\t/, "this line is indented with a tab; use spaces"],
  [
    /^[ -]*([\w/.]+:)?[\u00a0\u2000-\u200b\u202f\u3000]/,
    "this line holds a no-break or other unusual space; type a plain one",
  ],
  [/^```/, "this line is a Markdown fence; remove it"],
];

function typingFaults(file: string, yaml: string): Problem[] {
  const lines = yaml.split(/\r\n?|\n/);
  return TYPING_FAULTS.flatMap(([fault, message]) => {
    const line = lines.findIndex((text) => fault.test(text)) + 1;
    return line > 0 ? [{ file, line, path: [], message }] : [];
  });
}

/** Maps merge key by key. Anything else is replaced, but an empty value erases no map. */
export function merge(earlier: Tree | undefined, later: Tree): Tree {
  if (earlier?.kind !== "map") return later;
  if (later.kind !== "map") return later.kind === "scalar" && later.value === null ? earlier : later;
  const entries = new Map(earlier.entries);
  for (const [key, entry] of later.entries) entries.set(key, merge(entries.get(key), entry));
  return { ...earlier, entries };
}

function nest(keys: readonly string[], tree: Tree): Tree {
  const { file, line } = tree;
  return keys.reduceRight((inner: Tree, key) => ({ file, line, kind: "map", entries: new Map([[key, inner]]) }), tree);
}

export function plainValue(tree: Tree): unknown {
  if (tree.kind === "scalar") return structuredClone(tree.value);
  if (tree.kind === "list") return tree.elements.map(plainValue);
  return Object.fromEntries([...tree.entries].map(([key, entry]) => [key, plainValue(entry)]));
}

/** The deepest node on `path`, and how many of the path's keys lead to it. */
export function descend(tree: Tree, path: Path): { node: Tree; depth: number } {
  let node = tree;
  for (const [depth, key] of path.entries()) {
    const next =
      node.kind === "map"
        ? node.entries.get(String(key))
        : node.kind === "list"
          ? node.elements[Number(key)]
          : undefined;
    if (!next) return { node, depth };
    node = next;
  }
  return { node, depth: path.length };
}
