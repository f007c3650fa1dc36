/** Plays labelled agent runs through `detect`, and prints hits and false alarms beside the 20-call rule. */

import { SIGNATURE_NAMES } from "agentcol";
import type { RunMessage } from "../load/runs.js";
import { readJsonLines } from "../load/runs.js";
import type { TraceSteps } from "../load/traces.js";
import { VOCABULARIES } from "../load/vocabularies.js";
import { requestOf, startDetector } from "./detector.js";

interface LabelledRun {
  readonly id: string;
  readonly outcome: string;
  readonly model_labels?: readonly string[];
  readonly messages: readonly RunMessage[];
}

const [folder] = process.argv.slice(2);
if (!folder) throw new Error("usage: npm run eval:detect -- FOLDER_OF_RUNS");
const runs = readJsonLines<LabelledRun>(folder);

const COUNT_RULE = "20 or more tool calls";

/** A span for each model call, with its whole history, one for each tool call, and the root. */
function stepsOf(messages: readonly RunMessage[]): TraceSteps {
  const { chat, tool, agent } = VOCABULARIES.gen_ai;
  const calls: { name: string; arguments: string }[] = [];
  const steps = messages.flatMap((message, index) => {
    calls.push(...(message.tool_calls ?? []));
    if (message.role === "assistant")
      return { name: "chat", attributes: chat(messages.slice(0, index), message, { input: 0, output: 0 }) };
    const call = message.role === "tool" ? calls.shift() : undefined;
    return call ? { name: call.name, attributes: tool(call.name, call.arguments, message.content) } : [];
  });
  return [...steps, { name: "agent", attributes: agent("session") }];
}

const flagged = new Map([COUNT_RULE, ...SIGNATURE_NAMES].map((name) => [name, new Set<LabelledRun>()]));
// The runs have no token counts, and come from many agents.
const { collector, clock } = await startDetector({
  signatures: { runaway: { enabled: false }, ungrounded_answer: { notify: true } },
});
collector.events.on("alert", ({ signature, trace_id }) =>
  flagged.get(signature)?.add(runs[Number.parseInt(trace_id, 16) - 1] as LabelledRun),
);
for (const [index, run] of runs.entries()) {
  const messages = run.messages.map((message) => ({ ...message, content: message.content ?? "" }));
  if (messages.filter(({ role }) => role === "tool").length >= 20) flagged.get(COUNT_RULE)?.add(run);
  await collector.consume("in", requestOf(stepsOf(messages), index));
  await clock.advance(1000);
}
await collector.stop();

const loops = (run: LabelledRun) => run.model_labels?.includes("loop") === true;
const groups: Record<string, (run: LabelledRun) => boolean> = {
  loops,
  "good runs": (run) => run.outcome === "success" && !loops(run),
  "failed runs": (run) => run.outcome === "failure",
};
const share = (hits: Set<LabelledRun>, belongs: (run: LabelledRun) => boolean) =>
  `${[...hits].filter(belongs).length} of ${runs.filter(belongs).length}`;
const UNMEASURED = ["guardrail_block", "budget_exceeded", "runaway", "prompt_cache_miss"];
const rows = [...flagged].filter(([name]) => !UNMEASURED.includes(name));
console.table(
  Object.fromEntries(
    rows.map(([name, hits]) => [
      name,
      Object.fromEntries(Object.entries(groups).map(([group, belongs]) => [group, share(hits, belongs)])),
    ]),
  ),
);
console.log(
  `Loops are model-labelled. Good runs succeeded and are not loops. The data cannot show ${UNMEASURED.join(", ")}.`,
);
for (const [name, hits] of rows.slice(1)) {
  for (const run of hits) if (groups["good runs"]?.(run)) console.log(`False alarm: ${name} on ${run.id}`);
}
for (const run of runs) if (loops(run) && !flagged.get("tool_loop")?.has(run)) console.log(`Missed loop: ${run.id}`);
