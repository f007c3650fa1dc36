import { type LogRecord, type Message, Span, type Step, stepOf, type ToolCall, textOf } from "agentcol";
import { digest } from "./digest.js";

/** A tool call or a half of one, as a model's messages show it. */
export type Mention = { -readonly [Field in keyof ToolCall]: ToolCall[Field] };

const NO_MESSAGES: readonly Message[] = [];
const toMilliseconds = (nanos: bigint) => Number(nanos) / 1e6;
const isInstruction = ({ role }: Message) => role === "system" || role === "developer";

/** One step of a trace as the rules see it: a span, or the log records that one span left in a request. */
export class Activity {
  readonly spanId: string;
  readonly key: number;
  /** In milliseconds since the Unix epoch. */
  readonly start: number;
  readonly end: number;
  readonly failed: boolean;
  /** A model call's input from its last assistant message on: what no earlier call was sent. */
  readonly latest: readonly Message[] = NO_MESSAGES;
  readonly output: readonly Message[] | undefined;
  /** What the user wrote in `latest`. */
  readonly prompt: string | undefined;
  /** The text of a reply that asks for no tool. */
  readonly answer: string | undefined;
  /** The tool calls, or halves of them, that this step added to its trace's timeline. */
  readonly calls: Mention[] = [];
  private knownInstructions: string | undefined;

  /** @param records The steps of all the log records, of which `item` is the last. */
  private constructor(
    readonly item: Span | LogRecord,
    readonly step: Step,
    [start, end]: readonly [number, number],
    private readonly records?: readonly Step[],
  ) {
    this.spanId = item.spanId;
    this.key = digest(this.spanId);
    this.start = start;
    this.end = Math.max(start, end);
    this.failed = item instanceof Span && item.failed;
    if (step.kind !== "llm") return;
    this.latest = records ? latestOf(this.input ?? NO_MESSAGES) : (step.latestInput ?? NO_MESSAGES);
    this.output = records ? records.findLast(({ output }) => output)?.output : step.output;
    this.prompt = textOf(this.latest.filter(({ role }) => role === "user")) || undefined;
    const asksForTool =
      step.finishReasons?.includes("tool_call") ||
      this.output?.some(({ parts }) => parts.some(({ type }) => type === "tool_call"));
    this.answer = asksForTool ? undefined : textOf(this.output)?.trim();
  }

  static ofSpan(span: Span, step: Step): Activity {
    return new Activity(span, step, [toMilliseconds(span.startTime), toMilliseconds(span.endTime)]);
  }

  /** @param records GenAI log records with one span id. */
  static ofRecords(records: readonly LogRecord[]): Activity {
    const steps = records.map((record) => stepOf(record) as Step);
    const times = records.map((record) => toMilliseconds(record.time || record.observedTime));
    const period = [times.reduce((a, b) => Math.min(a, b)), times.reduce((a, b) => Math.max(a, b))] as const;
    const replyAt = steps.findLastIndex(({ output, finishReasons }) => output ?? finishReasons);
    return new Activity(records.at(replyAt) as LogRecord, steps.at(replyAt) as Step, period, steps);
  }

  get span(): Span | undefined {
    return this.item instanceof Span ? this.item : undefined;
  }

  /** A model call's whole history. It is costly to read: prefer `latest`. */
  get input(): readonly Message[] | undefined {
    return this.records ? this.records.flatMap(({ input }) => input ?? []) : this.step.input;
  }

  get instructions(): string | undefined {
    this.knownInstructions ??= (this.records?.find(({ instructions }) => instructions) ?? this.step).instructions;
    return this.knownInstructions;
  }

  /** The error of a failed span. */
  get error(): string | undefined {
    return (this.failed && this.span?.status.message) || undefined;
  }
}

function latestOf(input: readonly Message[]): readonly Message[] {
  const from = input.findLastIndex(({ role }) => role === "assistant");
  return from < 0 ? input.filter((message) => !isInstruction(message)) : input.slice(from);
}

/** The tool calls in the messages, each with its result if that is there too. Without ids, order pairs them. */
export function mentionsIn(messages: readonly Message[]): Mention[] {
  const mentions: Mention[] = [];
  let open: Mention[] = [];
  for (const { role, parts } of messages) {
    if (role === "assistant") open = [];
    for (const part of parts) {
      if (part.type === "tool_call") {
        const mention = { id: part.id, name: part.name, arguments: part.arguments, result: undefined };
        mentions.push(mention);
        open.push(mention);
      } else if (part.type === "tool_result") {
        const at = open.findIndex(({ id }) => id === part.id || id === undefined || part.id === undefined);
        const [call] = at < 0 ? [] : open.splice(at, 1);
        if (call) call.result = part.result;
        else mentions.push({ id: part.id, name: part.name, arguments: undefined, result: part.result });
      }
    }
  }
  return mentions;
}

/** The messages since the user last spoke. */
export function currentTurn(messages: readonly Message[]): readonly Message[] {
  const spoken = ({ role, parts }: Message) => role === "user" && !parts.some(({ type }) => type === "tool_result");
  return messages.slice(messages.findLastIndex(spoken) + 1);
}

/** Everything in the messages that could have supplied a value; `undefined` stands for what was hidden. */
export function textsIn(messages: readonly Message[]): (string | undefined)[] {
  return messages.flatMap(({ parts }) =>
    parts.map((part) => {
      if (part.type === "other") return undefined;
      if (part.type === "tool_call") return part.arguments ?? "";
      return part.type === "tool_result" ? part.result : part.content;
    }),
  );
}
