/** What backends do wrong, and what becomes of acknowledged spans then. */
import { expect, test } from "vitest";
import { QUICK_RETRIES } from "../support/forwarder.js";
import { httpBackend, post } from "../support/network.js";
import { tracesRequest } from "../support/otlp.js";
import { namesAt, spanOf, startOn, stored, switchedBackend } from "../support/stored.js";

const SMALL_STORE = { storage: { max_size_mib: 2 } };
const named = (count) => Array.from({ length: count }, (_, index) => `s${index + 10}`);

test("while a backend hangs, the store levels off and senders are refused; flow resumes with no restart", async () => {
  let hangs = true;
  const backend = await httpBackend(() => (hangs ? new Promise(() => {}) : undefined));
  const { send, metric } = await startOn(
    { otlp_http: { endpoint: backend.url, timeout: "2s", ...QUICK_RETRIES } },
    { service: SMALL_STORE },
  );
  const answers = new Map();
  for (const name of named(30)) answers.set(name, await send(spanOf(name, 100_000)));
  expect([...new Set(answers.values())]).toEqual([200, 503]);
  expect(await metric("agentcol_store_bytes")).toBeLessThanOrEqual(2 * 2 ** 20);

  hangs = false;
  const acknowledged = named(30).filter((name) => answers.get(name) === 200);
  await expect.poll(() => [...new Set(namesAt(backend))]).toEqual(acknowledged);
  await expect.poll(() => send(spanOf("after", 100_000))).toBe(200);
});

test("one of three backends is down: the others get each span once, and drop_oldest counts what it drops", async () => {
  const [one, two, down] = [await switchedBackend(200), await switchedBackend(200), await switchedBackend(503)];
  const sending_queue = { on_full: "drop_oldest", queue_size: 4, num_consumers: 1, batch: { min_size: 1 } };
  const { send, metric } = await startOn({
    "otlp_http/one": one.exporter,
    "otlp_http/down": { ...down.exporter, sending_queue },
    "otlp_http/two": two.exporter,
  });
  for (const name of named(10)) expect(await send({ name })).toBe(200);
  await expect.poll(() => [namesAt(one), namesAt(two)]).toEqual([named(10), named(10)]);
  down.status = 200;
  await expect.poll(() => namesAt(down)).toEqual(["s10", "s17", "s18", "s19"]);
  expect(await metric("agentcol_store_dropped_items", "queue_full")).toBe(6);
});

test.each([
  [413, (body) => body.length > 50_000],
  [400, (body) => body.includes("odd one")],
])("after HTTP %i the span at fault becomes a dead letter, and its neighbours arrive", async (status, refuses) => {
  const backend = await httpBackend(({ body }) => (refuses(body) ? { status } : undefined));
  const { send, metric } = await startOn({ otlp_http: { endpoint: backend.url } });
  const spans = named(8).map((name) => spanOf(name, 20_000));
  await send(...spans.toSpliced(3, 0, spanOf("odd one", 90_000)));
  await expect.poll(() => metric("agentcol_exporter_dead_letter_items")).toBe(1);
  expect(namesAt(backend)).toEqual(named(8));
});

test("requests are cut to stay under 4 MiB", async () => {
  const backend = await switchedBackend(200);
  const { send } = await startOn({ otlp_http: backend.exporter });
  await send(...named(6).map((name) => spanOf(name, 1_000_000)));
  await expect.poll(() => namesAt(backend)).toEqual(named(6));
  expect(Math.max(...backend.attempts.map(({ body }) => body.length))).toBeLessThan(4 * 2 ** 20);
});

test("a span with invalid UTF-8 leaves valid, and its batch survives", async () => {
  const backend = await switchedBackend(200);
  const { url } = await startOn({ otlp_http: backend.exporter });
  const request = tracesRequest([{ name: "cut at ?" }, { name: "whole" }]);
  request[request.indexOf("cut at ?") + "cut at ".length] = 0xd0;
  expect((await post(url, "traces", request)).status).toBe(200);
  await expect.poll(() => namesAt(backend)).toEqual(["cut at \ufffd", "whole"]);
  expect(backend.bodies("traces")[0].includes("cut at \ufffd")).toBe(true);
});

test("SIGTERM during a backoff exits at the deadline, and reports and keeps what is left", async () => {
  const backend = await switchedBackend(503);
  const { run, send, folder } = await startOn(
    { otlp_http: { endpoint: backend.url, retry_on_failure: { initial_interval: "1h" } } },
    { service: { shutdown_timeout: "200ms" } },
  );
  await send({ name: "kept" });
  await expect.poll(() => backend.attempts.length).toBe(1);
  expect([await run.stop(), run.stderr]).toEqual([0, expect.stringContaining("not delivered")]);
  expect(await stored(folder)).toEqual([["exporters/otlp_http:queue", "queued", 1]]);
});

test("of partial success, junk, 500 and 429 with a date, only the last is sent again, after that date", async () => {
  const headers = { "content-type": "application/x-protobuf" };
  let date;
  const replies = [
    () => ({ headers, body: Buffer.from([0x0a, 0x02, 0x08, 0x01]) }),
    () => ({ headers, body: "<html>" }),
    () => ({ status: 500 }),
    () => {
      date = new Date(Date.now() + 2000).toUTCString();
      return { status: 429, headers: { "retry-after": date } };
    },
  ];
  const backend = await httpBackend(() => replies.shift()?.());
  const { send, metric } = await startOn({
    otlp_http: { endpoint: backend.url, ...QUICK_RETRIES, sending_queue: { wait_for_result: true } },
  });
  for (const name of ["partial", "junk", "error", "throttled"]) await send({ name });
  await expect.poll(() => metric("otelcol_exporter_sent_spans")).toBe(2);
  expect([namesAt(backend), backend.attempts.length]).toEqual([["junk", "partial", "throttled"], 5]);
  expect(backend.attempts[4].time).toBeGreaterThanOrEqual(Date.parse(date));
  expect([await metric("otelcol_exporter_send_failed_spans"), await metric("dead_letter_items")]).toEqual([2, 1]);
});

test("dead letters stay within their quota, and never refuse a span", async () => {
  const backend = await switchedBackend(500);
  const { send, metric } = await startOn(
    { otlp_http: { ...backend.exporter, sending_queue: { wait_for_result: true } } },
    { service: SMALL_STORE },
  );
  for (const name of named(10)) expect(await send(spanOf(name, 50_000))).toBe(200);
  expect([await metric("dead_letter_items"), await metric("store_dropped_items", "dead_letters_full")]).toEqual([3, 7]);
});
