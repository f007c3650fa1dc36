import { type LogRecord, Span } from "../otlp/index.js";
import { blockAmong } from "./finish-reasons.js";
import { genAi } from "./readers/gen-ai.js";
import { openInference } from "./readers/openinference.js";
import { traceloop } from "./readers/traceloop.js";
import { type Dialect, Source } from "./source.js";
import type { Concept, Concepts, Step } from "./step.js";

/** Where a span mixes vocabularies, each concept is taken whole from the first that has it. */
const DIALECTS = [openInference, genAi, traceloop];

export interface Found<C extends Concept> {
  readonly value: Concepts[C];
  /** The attributes that it was read from. */
  readonly keys: readonly string[];
}

export class Reading implements Step {
  readonly revision: number;
  private readonly found = new Map<Concept, Found<Concept> | undefined>();

  constructor(
    private readonly span: Span,
    private readonly spoken: readonly Dialect[],
  ) {
    this.revision = span.revision;
  }

  find<C extends Concept>(concept: C): Found<C> | undefined {
    if (!this.found.has(concept)) this.found.set(concept, this.search(concept));
    return this.found.get(concept) as Found<C> | undefined;
  }

  private search<C extends Concept>(concept: C): Found<C> | undefined {
    for (const dialect of this.spoken) {
      const source = new Source(this.span);
      const value = dialect.read[concept]?.(source) as Concepts[C] | undefined;
      if (value !== undefined) return { value, keys: source.used };
    }
    return undefined;
  }

  get dialects() {
    return this.spoken.map(({ name }) => name);
  }
  get kind() {
    return this.find("kind")?.value ?? "other";
  }
  get model() {
    return this.responseModel ?? this.requestModel;
  }
  get guardrail() {
    return this.find("guardrail")?.value ?? blockAmong(this.finishReasons);
  }
  get agent() {
    return this.find("agent")?.value;
  }
  get provider() {
    return this.find("provider")?.value;
  }
  get requestModel() {
    return this.find("requestModel")?.value;
  }
  get responseModel() {
    return this.find("responseModel")?.value;
  }
  get usage() {
    return this.find("usage")?.value;
  }
  get cost() {
    return this.find("cost")?.value;
  }
  get input() {
    return this.find("input")?.value;
  }
  get output() {
    return this.find("output")?.value;
  }
  get finishReasons() {
    return this.find("finishReasons")?.value;
  }
  get tool() {
    return this.find("tool")?.value;
  }
  get inputValue() {
    return this.find("inputValue")?.value;
  }
  get outputValue() {
    return this.find("outputValue")?.value;
  }
  get documents() {
    return this.find("documents")?.value;
  }
  get session() {
    return this.find("session")?.value;
  }
  get user() {
    return this.find("user")?.value;
  }
}

export function readingOf(span: Span): Reading | undefined {
  if (span.memo instanceof Reading && span.memo.revision === span.revision) return span.memo;
  const { keys } = span.attributes;
  const spoken = DIALECTS.filter((dialect) => keys.some(dialect.recognizes));
  const reading = spoken.length > 0 ? new Reading(span, spoken) : undefined;
  span.memo = reading;
  return reading;
}

/** The reading of a GenAI span, or nothing for any other. It is kept until the span is edited. */
export function stepOf(item: Span | LogRecord): Step | undefined {
  return item instanceof Span ? readingOf(item) : undefined;
}
