import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { scratchFolder } from "../support/binary.js";
import { newTraceId } from "../support/otlp.js";
import { namesAt, queue, startOn, stored, switchedBackend } from "../support/stored.js";

test("a running collector's dead letters are listed, replayed and purged, however long the store's path", async () => {
  const backend = await switchedBackend(400);
  const folder = join(scratchFolder(), "long".repeat(40));
  mkdirSync(folder);
  const { run, send } = await startOn({ otlp_http: backend.exporter }, { folder });
  await send({ name: "a" }, { name: "b" });
  await expect.poll(() => run.stderr).toContain("kept as a dead letter");
  expect((await queue(folder, "ls")).stdout).toMatch(/^exporters\/otlp_http:dead +dead +2 .* HTTP 400$/m);

  backend.status = 200;
  expect((await queue(folder, "replay")).stdout).toContain("Moved 2 items");
  await expect.poll(() => namesAt(backend)).toEqual(["a", "b"]);

  backend.status = 503;
  await send({ name: "purged while it is being retried" });
  expect((await queue(folder, "purge", "otlp_http")).stdout).toContain("Deleted 1 item ");
  backend.status = 200;
  await send({ name: "c" });
  await expect.poll(() => namesAt(backend)).toEqual(["a", "b", "c"]);
});

test("drain has a running collector send what waits for a batch", async () => {
  const backend = await switchedBackend(200);
  const { folder, send } = await startOn({
    otlp_http: { ...backend.exporter, sending_queue: { batch: { flush_timeout: "1h" } } },
  });
  await send({ name: "waiting" });
  expect([(await queue(folder, "drain")).code, namesAt(backend)]).toEqual([0, ["waiting"]]);
});

test("a renamed exporter's queue is kept and reported, and is replayed and drained with no collector running", async () => {
  const backend = await switchedBackend(503);
  const { run, folder, send } = await startOn({ "otlp_http/old": backend.exporter });
  await send({ name: "orphan" });
  await run.stop();
  const renamed = await startOn({ "otlp_http/new": backend.exporter }, { folder });
  expect(renamed.run.stderr).toMatch(/^(?=.*orphaned)(?=.*exporters\/otlp_http\/old:queue)/m);
  await renamed.run.stop();
  expect(await stored(folder)).toEqual([["exporters/otlp_http/old:queue", "orphaned", 1]]);

  expect(await queue(folder, "replay", "otlp_http/old")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("--to"),
  });
  const move = ["replay", "otlp_http/old", "--to", "otlp_http/new"];
  const redacting = ["--set", "processors.redact={}", "--set", "exporters.otlp_http/new.processors=[redact]"];
  expect((await queue(folder, ...move, ...redacting)).stderr).toContain("without passing its processors (redact)");
  await queue(folder, ...move, ...redacting, "--as-stored");
  expect(await queue(folder, "drain", "--timeout", "100ms")).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/did not drain.*otlp_http\/new:queue/s),
  });
  backend.status = 200;
  expect([(await queue(folder, "drain")).code, namesAt(backend)]).toEqual([0, ["orphan"]]);
});

test("what a renamed sampler held goes to its successor, and never straight to an exporter", async () => {
  const backend = await switchedBackend(200);
  const exporters = { otlp_http: backend.exporter };
  const sampler = { policies: [{ name: "errors", type: "status_code", status_code: { status_codes: ["ERROR"] } }] };
  const { run, folder, send, config } = await startOn(exporters, { processors: { tail_sampling: sampler } });
  const traceId = newTraceId();
  await send({ name: "held", traceId });
  expect((await queue(folder, "purge", "processors/tail_sampling")).stderr).toContain("stop the collector first");
  await run.stop();

  const processors = { "tail_sampling/new": sampler };
  config.service.pipelines.traces.processors = Object.keys(processors);
  writeFileSync(join(folder, "config.yaml"), stringify({ ...config, processors }));
  const replayTo = async (id) => (await queue(folder, "replay", "processors/tail_sampling", "--to", id)).code;
  expect([await replayTo("otlp_http"), await replayTo("tail_sampling/new")]).toEqual([1, 0]);
  const renamed = await startOn(exporters, { folder, processors });
  await renamed.send({ name: "failed", traceId, status: { code: 2 } });
  await expect.poll(() => namesAt(backend)).toEqual(["failed", "held"]);
});
