/** How each producer shows that a guardrail blocked something. A block often has status OK. */
import { type Attributes, type LogRecord, Span } from "../otlp/index.js";
import type { GuardrailVerdict, Step } from "./step.js";

/** Finish reasons of OpenAI, Azure, Anthropic, Bedrock and Gemini. */
const BLOCKING_FINISHES = new Set([
  "content_filter",
  "refusal",
  "guardrail_intervened",
  "content_filtered",
  "safety",
  "image_safety",
  "recitation",
  "blocklist",
  "prohibited_content",
  "spii",
]);

const isTrue = (value: unknown) => value === true || value === "true" || value === "True";
const isFalse = (value: unknown) => value === false || value === "false" || value === "False";
const enforces = (attributes: Attributes) => !/noop/i.test(attributes.getString("validator.on_fail") ?? "");

/** By the attribute that a guardrail library sets: the name of the sign, and whether it means a block. */
const ATTRIBUTE_SIGNS = new Map<string, [reason: string, blocks: (value: unknown, all: Attributes) => boolean]>([
  ["guardrail.triggered", ["tripwire", isTrue]],
  ["rail.stop", ["rail_stop", isTrue]],
  ["validation_passed", ["validation_failed", (value, all) => isFalse(value) && enforces(all)]],
  ["validator.validate.output.outcome", ["validation_failed", (value, all) => value === "fail" && enforces(all)]],
  [
    "validator_name",
    [
      "validation_failed",
      (_, all) =>
        /^"?fail"?$|outcome\W{1,4}fail\b/.test(all.getString("output.value") ?? "") &&
        !/noop/i.test(all.getString("validator_on_fail") ?? "") &&
        enforces(all),
    ],
  ],
  // A check that crashed is FAILED too.
  [
    "gen_ai.guardrail.status",
    ["guard_failed", (value, all) => value === "FAILED" && !all.has("gen_ai.guardrail.error.type")],
  ],
]);

/** What an error says when it is a block. */
const ERROR_SIGNS: readonly (readonly [reason: string, sign: RegExp])[] = [
  ["tripwire", /Guardrail tripwire triggered|GuardrailTripwireTriggered/i],
  ["content_filter", /ResponsibleAIPolicyViolation|\bcontent_filter\b|content management policy/],
];

/** What a provider's raw reply holds when the messages made from it are empty. */
const REPLY_SIGNS: readonly (readonly [reason: string, sign: RegExp])[] = [
  ["refusal", /"refusal": ?"[^"]/],
  ["prompt_blocked", /"block_?[rR]eason": ?"(?!BLOCK(?:ED)?_REASON_UNSPECIFIED)\w/],
];

/** A span that holds one message is smaller than this; larger ones hold a graph's state, and are not searched. */
const MAX_PARSER_BYTES = 8192;

/** Whether a span with this attribute comes from a guardrail library, even if it uses no GenAI vocabulary. */
export function isGuardrailKey(key: string): boolean {
  return ATTRIBUTE_SIGNS.has(key);
}

/** A block, a check that passed, or nothing if the item shows neither. It does not read `step.guardrail`. */
export function guardrailOf(item: Span | LogRecord, step: Step): GuardrailVerdict | undefined {
  const reason = step.kind === "llm" ? blockInReply(item, step) : blockAround(item, step);
  const failure = reason ?? (item instanceof Span && item.failed ? blockInError(item, step) : undefined);
  if (failure) return { blocked: true, reason: failure };

  if (!step.hasGuardrailSigns) return undefined;
  const { attributes } = item;
  let passed: GuardrailVerdict | undefined;
  for (const key of attributes.keys) {
    const sign = ATTRIBUTE_SIGNS.get(key);
    if (sign?.[1](attributes.get(key), attributes)) return { blocked: true, reason: sign[0] };
    if (sign) passed = { blocked: false, reason: sign[0] };
  }
  return passed;
}

function blockInReply(item: Span | LogRecord, step: Step): string | undefined {
  const finish = step.finishReasons?.find((reason) => BLOCKING_FINISHES.has(reason));
  if (finish) return finish;
  let empty = true;
  for (const { parts } of step.output ?? []) {
    for (const part of parts) {
      if (part.type === "refusal" && part.content !== "") return "refusal";
      empty &&= part.type === "text" && !part.content;
    }
  }
  return empty ? firstSign(REPLY_SIGNS, item.attributes.getString("output.value")) : undefined;
}

function blockAround(item: Span | LogRecord, step: Step): string | undefined {
  const { kind } = step;
  const { attributes } = item;
  if (kind === "guardrail" || kind === "agent") {
    const metadata = attributes.getString("metadata") ?? "";
    return /"intervening_guardrails": ?\[\s*[^\s\]]/.test(metadata) ? "guardrail_intervened" : undefined;
  }
  // Under Traceloop, a refusal survives only in the LangChain message that the output parser is given.
  if ((kind !== "workflow" && kind !== "task") || item.byteLength > MAX_PARSER_BYTES) return undefined;
  const input = step.inputValue;
  return input?.startsWith('{"lc":') ? firstSign(REPLY_SIGNS, input) : undefined;
}

function blockInError(span: Span, { kind }: Step): string | undefined {
  const exceptions = span.events.filter(({ name }) => name === "exception").map(({ attributes }) => attributes);
  const texts = [
    span.status.message,
    span.attributes.getString("error.type"),
    ...exceptions.flatMap((event) => [event.getString("exception.type"), event.getString("exception.message")]),
  ];
  // Bedrock marks an intervention as an error; an exception means that the check itself broke.
  const intervened =
    kind === "guardrail" && exceptions.length === 0 && !span.attributes.has("gen_ai.guardrail.error.type");
  return firstSign(ERROR_SIGNS, texts.join("\n")) ?? (intervened ? "guardrail_intervened" : undefined);
}

function firstSign(signs: typeof ERROR_SIGNS, text: string | undefined): string | undefined {
  return text ? signs.find(([, sign]) => sign.test(text))?.[0] : undefined;
}
