import { Batch, stepOf } from "agentcol";
import { expect, test } from "vitest";
import { captures } from "../support/captures.js";
import { startPipeline } from "../support/pipeline.js";

const summary = (bytes) =>
  Batch.decode("traces", bytes).items.flatMap((span) => {
    const step = stepOf(span);
    return step?.kind === "llm"
      ? [[step.model, step.usage?.input, step.usage?.output, step.output?.flatMap(({ parts }) => parts).length]]
      : [];
  });

test.each(["gen_ai", "openinference", "traceloop"])("model calls read the same after translation to %s", async (to) => {
  const { send, bytes } = await startPipeline({ translate: { to } });
  const sent = Buffer.concat(
    captures.filter(({ scenario }) => scenario === "agent_healthy").map(({ traces }) => traces.whole),
  );
  await send(sent);
  expect(summary(sent).length).toBeGreaterThan(20);
  expect(summary(await bytes("traces"))).toEqual(summary(sent));
});
