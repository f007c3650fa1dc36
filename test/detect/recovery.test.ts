import { expect, test } from "vitest";
import { tracesRequest } from "../support/otlp.js";
import { startBackends, startDetecting } from "./breaker.js";
import { Run } from "./run.js";

const PATIENT = { settle: "1h", silence: "1h", max_hold: "1h" };
const idsOf = (spans) => [...new Set(spans.map(({ spanId }) => spanId))].sort();
const markedWith = (signature, spans) =>
  spans.filter(({ attributes }) => attributes["agentcol.signatures"]?.includes(signature));

test("spans held at a SIGKILL come out marked after the restart, with one alert though they are resent", async () => {
  const backends = await startBackends();
  const { traces, hook } = backends;
  const run = new Run().times(4, (run) => run.tool("get", {}, "x")).end();
  const held = [run.spans[3], run.spans[4]];
  const first = await startDetecting(backends, PATIENT);
  await first.send(run.request);
  await expect.poll(() => idsOf(traces.spans())).toEqual(idsOf(run.spans.slice(0, 3)));
  await first.stop("SIGKILL");
  expect(hook.requests).toEqual([]);

  const second = await startDetecting(backends, {}, { folder: first.folder });
  await expect.poll(() => idsOf(traces.spans())).toEqual(idsOf(run.spans));
  expect(markedWith("tool_loop", traces.spans())).toHaveLength(2);
  expect(idsOf(markedWith("tool_loop", traces.spans()))).toEqual(idsOf(held));
  expect(await second.ask({ trace_id: run.traceId })).toBe("stop");
  await expect.poll(hook.json).toHaveLength(1);
  await second.send(run.request);
  await second.stop();
  expect(hook.json()).toMatchObject([{ signature: "tool_loop", span_id: held[0].spanId }]);
});

test("a run that was waiting for its root at a SIGKILL is judged when the root comes", async () => {
  const backends = await startBackends();
  const run = new Run().tool("search_docs", { query: "warranty" }, []).chat("It lasts five years.").end();
  const first = await startDetecting(backends, PATIENT);
  await first.send(tracesRequest(run.spans.slice(0, 2)));
  await first.stop("SIGKILL");

  const second = await startDetecting(backends, { ...PATIENT, settle: "1s" }, { folder: first.folder });
  await second.send(tracesRequest(run.spans.slice(2)));
  await expect.poll(() => idsOf(backends.traces.spans())).toEqual(idsOf(run.spans));
  expect(idsOf(markedWith("rag_starvation", backends.traces.spans()))).toEqual(idsOf(run.spans.slice(1)));
  await expect.poll(backends.hook.json).toMatchObject([{ signature: "rag_starvation" }]);
});

test("trace and day budgets go on after a SIGKILL, and a resent request counts once", async () => {
  const backends = await startBackends();
  const detect = { budgets: { trace: { max_iterations: 10 }, day: { max_iterations: 15 } } };
  const [run, other] = [11, 5].map((count) => new Run().times(count, (run) => run.chat("Hi.")));
  const first = await startDetecting(backends, detect);
  await first.send(other.request);
  await first.send(tracesRequest(run.spans.slice(0, 6)));
  await first.stop("SIGKILL");

  const second = await startDetecting(backends, detect, { folder: first.folder });
  await second.send(tracesRequest(run.spans.slice(0, 6)));
  expect(await second.ask({ trace_id: run.traceId })).toBe("continue");
  await second.send(tracesRequest(run.spans.slice(6)));
  await expect
    .poll(() => Object.fromEntries(backends.hook.json().map(({ evidence }) => [evidence.level, evidence.used])))
    .toEqual({ trace: 11, day: 16 });
});
