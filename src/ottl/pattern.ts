import { createRequire } from "node:module";
import type RE2 from "re2";
import { characterStart } from "./convert.js";
import { fail } from "./errors.js";

const require = createRequire(import.meta.url);

/** Keys and span names repeat endlessly, and looking one up is far cheaper than a call into RE2. */
const REMEMBERED_TEXTS = 4096;
const REMEMBERED_LENGTH = 128;

type Match = NonNullable<ReturnType<RE2["exec"]>>;

/** A regular expression in Go's syntax, run by RE2 in time linear in the text. */
export class Pattern {
  private readonly regex: RE2;
  private readonly verdicts = new Map<string, boolean>();
  /** The names of the groups that have one. */
  readonly names: readonly string[];
  readonly groupCount: number;

  constructor(source: string) {
    const Regex: typeof RE2 = require("re2");
    try {
      this.regex = new Regex(source, "gu");
    } catch (error) {
      // After the colon, RE2 quotes the pattern.
      fail(`not a valid RE2 pattern (${(error as Error).message.split(":")[0]})`);
    }
    const groups = new Regex(`|${source}`, "u").exec("");
    this.names = Object.keys(groups?.groups ?? {});
    this.groupCount = (groups?.length ?? 1) - 1;
  }

  /** A pattern for whole strings, with `*`, `?`, `[a-z]`, `[!a-z]` and `{one,other}`. */
  static glob(glob: string): Pattern {
    let depth = 0;
    const source = glob.replace(/\\(.)|\[(!?)([^\]]+)\]|[^\w]/gsu, (token, escaped, negated, members) => {
      if (members) return `[${negated && "^"}${members.replace(/[[^]/g, "\\$&")}]`;
      if (token === "*" || token === "?") return token === "*" ? ".*" : ".";
      if (token === "{" || (depth > 0 && token === "}")) {
        depth += token === "{" ? 1 : -1;
        return token === "{" ? "(?:" : ")";
      }
      return token === "," && depth > 0 ? "|" : `\\x{${(escaped ?? token).codePointAt(0).toString(16)}}`;
    });
    return new Pattern(`(?s)^(?:${source})$`);
  }

  test(text: string): boolean {
    if (text.length > REMEMBERED_LENGTH) return this.from(0).test(Buffer.from(text));
    let verdict = this.verdicts.get(text);
    if (verdict === undefined) {
      if (this.verdicts.size >= REMEMBERED_TEXTS) this.verdicts.clear();
      verdict = this.from(0).test(text);
      this.verdicts.set(text, verdict);
    }
    return verdict;
  }

  /** The named groups of the first match. One that took no part is empty. */
  extract(text: string): [name: string, value: string][] {
    const match = this.from(0).exec(text);
    return match ? this.names.map((name) => [name, match.groups?.[name] ?? ""]) : [];
  }

  /** Replaces every match by `template`, in which `$1`, `${1}` and `$name` stand for groups, passed through `finish`. */
  replace(text: string, template: string, finish?: (replacement: string) => string): string {
    if (text.length <= REMEMBERED_LENGTH && !this.test(text)) return text;
    const bytes = Buffer.from(text);
    let result = "";
    let copied = -1;
    for (let position = 0; position <= bytes.length; ) {
      const match = this.from(position).exec(bytes);
      if (!match) break;
      const end = match.index + match[0].length;
      // As in Go, an empty match right after another one does not count.
      if (end > copied) {
        const replacement = expand(template, match);
        result += bytes.toString("utf8", Math.max(copied, 0), match.index) + (finish?.(replacement) ?? replacement);
        copied = end;
      }
      position = Math.max(end, position + 1);
      while (characterStart(bytes, position) < position) position++;
    }
    return copied < 0 ? text : result + bytes.toString("utf8", copied);
  }

  private from(position: number): RE2 {
    this.regex.lastIndex = position;
    return this.regex;
  }
}

function expand(template: string, match: Match): string {
  if (!template.includes("$")) return template;
  return template.replace(/\$(?:\$|(\w+)|\{(\w+)\})/g, (_, bare, braced) => {
    const name: string | undefined = bare ?? braced;
    if (name === undefined) return "$";
    if (/^\d+$/.test(name)) return String((match as unknown as Buffer[])[Number(name)] ?? "");
    return match.groups && Object.hasOwn(match.groups, name) ? String(match.groups[name] ?? "") : "";
  });
}
