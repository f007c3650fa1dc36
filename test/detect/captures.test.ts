import { Batch } from "agentcol";
import fc from "fast-check";
import { expect, test } from "vitest";
import { captures } from "../support/captures.js";
import { startPipeline } from "../support/pipeline.js";

const SIGNATURES = { loop: "tool_loop", rag_starvation: "rag_starvation", guardrail: "guardrail_block" };
/** An empty answer that ends with `stop` is no sign of a block. */
const shows = ({ failure_evidence }) => failure_evidence !== "none" && failure_evidence !== "empty_output_only";

const asSent = ({ traces, logs }) => [
  ...traces.requests.map((bytes) => [bytes, "traces"]),
  ...(logs?.requests ?? []).map((bytes) => [bytes, "logs"]),
];

/** Each item in a request of its own, every third one twice, in a random order. */
function scrambled(capture) {
  const singles = asSent(capture).flatMap(([bytes, signal]) => {
    const batch = Batch.decode(signal, bytes);
    return batch.items.map((item) => [batch.with([item]).encode(), signal]);
  });
  const all = [...singles, ...singles.filter((_, index) => index % 3 === 0)];
  return fc.sample(fc.shuffledSubarray(all, { minLength: all.length }), { seed: 7, numRuns: 1 })[0];
}

test.each([
  ["as sent", asSent, {}],
  ["split, resent and shuffled", scrambled, {}],
  ["after redact and translate", asSent, { redact: null, translate: { to: "openinference" } }],
])("real captures raise their own signature once, and no other: %s", async (_, requestsOf, before) => {
  const pipeline = await startPipeline({
    ...before,
    detect: { notify: ["out/alerts"], signatures: { ungrounded_answer: { notify: true } } },
  });
  const [found, expected] = [{}, {}];
  for (const capture of captures) {
    const earlier = (await pipeline.alerts()).length;
    for (const [bytes, signal] of requestsOf(capture)) await pipeline.send(bytes, signal);
    await pipeline.wait(2000, 4);
    found[capture.name] = (await pipeline.alerts())
      .slice(earlier)
      .map(({ signature }) => signature)
      .join();
    expected[capture.name] = (shows(capture) && SIGNATURES[capture.truth.expected_failure]) || "";
  }
  const wrong = Object.entries(found).filter(([name, signatures]) => signatures !== expected[name]);
  expect(wrong).toEqual([]);
});
