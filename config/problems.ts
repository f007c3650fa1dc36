import { closest, distance } from "fastest-levenshtein";

export type Path = readonly PropertyKey[];

export interface Location {
  readonly file: string;
  readonly line: number;
}

/** One thing wrong with a config. Its message names keys and never quotes a value, which may be a secret. */
export interface Problem extends Location {
  readonly path: Path;
  readonly message: string;
}

export class ConfigError extends Error {
  constructor(readonly problems: readonly Problem[]) {
    super(
      problems
        .toSorted((a, b) => a.file.localeCompare(b.file) || a.line - b.line)
        .map(formatProblem)
        .join("\n"),
    );
  }
}

export function formatProblem({ file, line, path, message }: Problem): string {
  const where = path.map((key, index) => (typeof key === "number" ? `[${key}]` : `${index ? "." : ""}${String(key)}`));
  return [line > 0 ? `${file}:${line}` : file, where.join(""), message].filter(Boolean).join(": ");
}

/** The likely fix for a name that is not among `known`. */
export function suggest(name: string, known: readonly string[]): string {
  if (known.length === 0) return "none is available here";
  const plain = name.normalize("NFKC").toLowerCase();
  const nearest = known.find((candidate) => candidate.toLowerCase() === plain) ?? closest(plain, known);
  const near = distance(plain, nearest.toLowerCase()) <= Math.max(2, name.length / 3);
  return near ? `did you mean "${nearest}"?` : `use one of: ${known.join(", ")}`;
}
