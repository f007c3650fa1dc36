import type { BaseContext } from "agentcol";
import RE2 from "re2";
import type { RedactConfig } from "./config.js";
import { type Finding, merge, UNREAD } from "./finding.js";
import type { Redacted } from "./memory.js";
import { Operators } from "./operators.js";
import { rulesOf } from "./rules.js";
import { Decoded } from "./scan/decode.js";
import { Echoes } from "./scan/echoes.js";
import { quoteLiterals } from "./scan/json.js";
import type { Label, Labels } from "./scan/labels.js";
import { Scanner } from "./scan/scanner.js";

/** Puts `text` in the place of the bytes at `[start, end)`. */
export interface Edit {
  readonly entity: string;
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

/** A second source of findings, such as a model. */
export type Finder = (text: string) => Finding[];

/** Redacts one text at a time, and knows nothing of spans. */
export class Engine {
  readonly labels: Labels;
  private readonly decoded = new Decoded();
  private readonly scanner: Scanner;
  private readonly operators: Operators;
  private readonly allowed: ReadonlySet<string>;
  private readonly allowedPatterns: readonly RE2[];

  constructor(config: RedactConfig, context: Pick<BaseContext, "plugins" | "deriveKey">) {
    this.scanner = new Scanner(
      rulesOf(config, context.plugins.recognizers),
      config.memory_mib > 0 ? new Echoes() : undefined,
    );
    this.labels = this.scanner.labels;
    this.operators = new Operators(config.operators, context.deriveKey("pseudonyms"));
    this.allowed = new Set(config.allow_list.map((value) => value.toLowerCase()));
    this.allowedPatterns = config.allow_patterns.map((pattern) => new RE2(`^(?:${pattern})$`, "iu"));
  }

  /** The edits that hide what `bytes[start..end]` holds, in order and without overlaps. */
  edits(bytes: Buffer, start: number, end: number, label: Label, finder?: Finder): Edit[] {
    try {
      return this.findEdits(bytes, start, end, label, finder);
    } catch {
      // Out of memory for a huge text, say. Refusing it would refuse its request for ever.
      return [{ entity: UNREAD, start, end, text: `<${UNREAD}>` }];
    }
  }

  private findEdits(bytes: Buffer, start: number, end: number, label: Label, finder?: Finder): Edit[] {
    const decoded = this.decoded.read(bytes, start, end);
    const { text } = decoded;
    let findings = this.scanner.scan(decoded, label);
    if (finder) findings = findings.concat(finder(text));
    if (findings.length === 0) return [];
    return quoteLiterals(decoded, merge(findings.filter((finding) => !this.stays(finding, text)))).map((finding) => {
      const { entity, quote = "" } = finding;
      const replacement = this.operators.replacement(finding, text.slice(finding.start, finding.end));
      return {
        entity,
        start: decoded.origin(finding.start),
        end: decoded.origin(finding.end),
        text: quote + replacement + quote,
      };
    });
  }

  /** `bytes[start..end]` with its edits made, or `null` if it needs none. */
  redact(bytes: Buffer, start: number, end: number, label: Label, finder?: Finder): Redacted | null {
    const edits = this.edits(bytes, start, end, label, finder);
    return edits.length > 0
      ? { bytes: applyEdits(bytes, start, end, edits), entities: edits.map(({ entity }) => entity) }
      : null;
  }

  private stays({ entity, start, end }: Finding, text: string): boolean {
    if (this.operators.keeps(entity)) return true;
    if (this.allowed.size + this.allowedPatterns.length === 0) return false;
    const found = text.slice(start, end);
    return this.allowed.has(found.toLowerCase()) || this.allowedPatterns.some((pattern) => pattern.test(found));
  }
}

export function applyEdits(bytes: Buffer, start: number, end: number, edits: readonly Edit[]): Buffer {
  // As Latin-1, each byte is one character, and the joins cost less than a native copy for each part.
  const source = bytes.toString("latin1", start, end);
  let result = "";
  let copied = 0;
  for (const edit of edits) {
    const text = /[^ -~]/.test(edit.text) ? Buffer.from(edit.text).toString("latin1") : edit.text;
    result += source.slice(copied, edit.start - start) + text;
    copied = edit.end - start;
  }
  return Buffer.from(result + source.slice(copied), "latin1");
}
