import type { Attributes } from "../otlp/index.js";
import type { Dialect } from "./dialect.js";
import { isGuardrailKey } from "./guardrail.js";
import { type DialectName, type Field, NAMES } from "./names.js";
import { genAi } from "./readers/gen-ai.js";
import { langfuse } from "./readers/langfuse.js";
import { langSmith } from "./readers/langsmith.js";
import { logfire } from "./readers/logfire.js";
import { mlflow } from "./readers/mlflow.js";
import { openInference } from "./readers/openinference.js";
import { traceloop } from "./readers/traceloop.js";
import { vercel } from "./readers/vercel.js";
import type { Concept } from "./step.js";

/**
 * Where a span mixes dialects, each concept is taken whole from the first that has it. A library's
 * own keys say more than the standard ones it adds, and GenAI says more than the flattened forms.
 */
export const DIALECTS: readonly Dialect[] = [
  vercel,
  langfuse,
  langSmith,
  mlflow,
  genAi,
  logfire,
  traceloop,
  openInference,
];

/** A set of dialects is a number with these bits. */
export const BIT = Object.fromEntries(DIALECTS.map(({ name }, at) => [name, 1 << at])) as Record<DialectName, number>;

/** General OpenTelemetry attributes, which no vocabulary has to itself. */
export const GENERAL_KEYS: ReadonlySet<string> = new Set(["session.id", "user.id"]);

/** What a key's spelling tells. `a.3.b.0.c` is in list `a` at index 3, group `b` at subindex 0, field `c`. */
export interface KeyInfo {
  readonly marks: number;
  readonly owners: number;
  /** The vocabularies that write it, and those in which it is a stranger from another. */
  readonly native: number;
  readonly foreign: number;
  /** Bits of `CLUE_BIT`. */
  readonly clues: number;
  /** Bits of `TRAITS`. */
  readonly traits: number;
  /** "" for a key that is in no list. */
  readonly list: string;
  readonly index: number;
  readonly group: string;
  readonly subindex: number;
  readonly field: string;
}

/** Whole requests and responses, in which a reader may find any concept. */
const PAYLOAD = /^(langfuse|langsmith|mlflow)\./;

/** A span lacks each of these concepts unless it has one of its `NAMES`, a key like this, or a payload. */
const CLUES: readonly [Concept, RegExp?][] = [
  ["responseId"],
  ["toolDescription"],
  ["session"],
  ["user"],
  ["promptName"],
  ["promptVersion"],
  ["promptTemplate"],
  ["promptVariables", /variable/],
  ["cost"],
  ["provider", /^llm\.system$/],
  ["requestModel", /model_name$|invocation_parameters$/],
  ["responseModel", /model_name$/],
  ["parameters", /^(gen_ai\.(request\.|is_)|ai\.settings\.|llm\.(invocation_|top_k|chat\.|is_|\w+_penalty))/],
  ["usage", /usage|token/],
  ["toolDefinitions", /tool\.definitions$|\.(tools|functions)\b/],
];
export const CLUE_BIT: ReadonlyMap<Concept, number> = new Map(CLUES.map(([concept], at) => [concept, 1 << at]));

function cluesIn(key: string): number {
  if (PAYLOAD.test(key)) return -1;
  const isNamed = (concept: string) =>
    concept in NAMES &&
    Object.values(NAMES[concept as Field])
      .flat()
      .includes(key);
  return CLUES.reduce((set, [concept, like], at) => (isNamed(concept) || like?.test(key) ? set | (1 << at) : set), 0);
}

/** Families of keys that most spans lack, so that their readers need not look for each. */
const TRAITS = { tokenDetail: 1, variable: 2, guardrailSign: 4 };

const INDEXED = /^(.+?)\.(\d{1,9})\.(?:(.+?)\.(\d{1,9})\.)?(.+)$/;
const NONE: readonly number[] = [];
const MAX_KEY_LENGTH = 256;
const MAX_KNOWN_KEYS = 20_000;
const known = new Map<string, KeyInfo>();

const dialectsWhere = (test: (dialect: Dialect) => boolean | undefined) =>
  DIALECTS.reduce((set, dialect) => (test(dialect) ? set | BIT[dialect.name] : set), 0);

/** V8 compares property names with literals by identity. */
const interned = (text: string) => Object.keys({ [text]: true })[0] as string;

function classify(key: string): KeyInfo {
  const marks = dialectsWhere((dialect) => dialect.marks.test(key));
  const owners = marks | dialectsWhere((dialect) => dialect.owns?.test(key));
  const native = dialectsWhere((dialect) => dialect.writes?.test(key));
  const [, list = "", index = 0, group = "", subindex = 0, field = ""] = (owners && INDEXED.exec(key)) || [];
  return {
    marks,
    owners,
    native,
    foreign: owners && !GENERAL_KEYS.has(key) ? ~native : 0,
    clues: owners ? cluesIn(key) : 0,
    traits:
      (owners && /cache|reasoning|providerMetadata/.test(key) ? TRAITS.tokenDetail : 0) |
      (key.includes("variable") ? TRAITS.variable : 0) |
      (isGuardrailKey(key) ? TRAITS.guardrailSign : 0),
    list: interned(list),
    index: Number(index),
    group: interned(group),
    subindex: Number(subindex),
    field: interned(field),
  };
}

export function infoOf(key: string): KeyInfo {
  let info = known.get(key);
  if (!info) {
    if (key.length > MAX_KEY_LENGTH) return infoOf("");
    if (known.size >= MAX_KNOWN_KEYS) known.clear();
    info = classify(key);
    known.set(key, info);
  }
  return info;
}

/** What one pass over a span's keys shows. A position is an index into `attributes.keys`. */
export class KeyIndex {
  readonly infos: KeyInfo[] = [];
  readonly marks: number = 0;
  readonly owners: number = 0;
  readonly foreign: number = 0;
  readonly clues: number = 0;
  /** The vocabularies that have a flattened list here. */
  nativeLists = 0;
  /** Each run of neighbouring keys of one list. */
  private readonly lists: { readonly list: string; readonly positions: number[] }[] = [];
  private readonly traits: number = 0;
  private readonly unlisted: string[] = [];
  private readonly positions: number[] = [];

  constructor({ keys }: Attributes) {
    for (let position = 0; position < keys.length; position++) {
      const key = keys[position] as string;
      const info = infoOf(key);
      this.infos.push(info);
      this.marks |= info.marks;
      this.owners |= info.owners;
      this.foreign |= info.foreign;
      this.clues |= info.clues;
      this.traits |= info.traits;
      if (info.list !== "") this.addListed(info, position);
      else {
        this.unlisted.push(key);
        this.positions.push(position);
      }
    }
  }

  private addListed({ list, native }: KeyInfo, position: number): void {
    this.nativeLists |= native;
    if (this.lists.at(-1)?.list !== list) this.lists.push({ list, positions: [] });
    this.lists.at(-1)?.positions.push(position);
  }

  /** The positions of a list's keys. */
  listed(list: string): readonly number[] {
    let found: readonly number[] = NONE;
    for (const run of this.lists) {
      if (run.list !== list) continue;
      if (found !== NONE) return this.lists.flatMap((other) => (other.list === list ? other.positions : NONE));
      found = run.positions;
    }
    return found;
  }

  get hasTokenDetails(): boolean {
    return (this.traits & TRAITS.tokenDetail) !== 0;
  }

  get hasGuardrailSigns(): boolean {
    return (this.traits & TRAITS.guardrailSign) !== 0;
  }
  get hasVariables(): boolean {
    return (this.traits & TRAITS.variable) !== 0;
  }

  /** The position of a key that is in no list, or -1. */
  find(key: string): number {
    const { unlisted } = this;
    for (let at = 0; at < unlisted.length; at++) if (unlisted[at] === key) return this.positions[at] as number;
    return -1;
  }
}
