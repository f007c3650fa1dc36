import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { FORMAT_VERSION, openDatabases } from "#src/store/disk/format.js";
import { BINARY, scratchFolder } from "../support/binary.js";
import { namesAt, queue, spanOf, startOn, switchedBackend } from "../support/stored.js";

const [OLD, NEW] = ["an old secret, long enough", "a new secret, long enough"];
const dataIn = (folder) => join(folder, "agentcol-data");
const numbered = (count) => Array.from({ length: count }, (_, index) => `s${String(index).padStart(2, "0")}`);

test("a second collector on the same directory is refused, and the first carries on", async () => {
  const backend = await switchedBackend(200);
  const { folder, send } = await startOn({ otlp_http: backend.exporter });
  await expect(startOn({ otlp_http: backend.exporter }, { folder })).rejects.toThrow("in use by another agentcol");
  await send({ name: "first" });
  await expect.poll(() => namesAt(backend)).toEqual(["first"]);
});

test("a secret can be dropped once its data has left, and not before", async () => {
  const backend = await switchedBackend(503);
  const folder = scratchFolder();
  const start = (secret) => startOn({ otlp_http: backend.exporter }, { folder, service: { secret } });
  for (const [name, secret] of Object.entries({ generated: undefined, old: OLD })) {
    const { run, send } = await start(secret);
    await send({ name });
    await run.stop();
  }
  await expect(start(NEW)).rejects.toThrow("sealed with another secret");

  backend.status = 200;
  const { run } = await start([NEW, OLD]);
  await expect.poll(() => namesAt(backend)).toEqual(["generated", "old"]);
  await run.stop();
  await (await start(NEW)).send({ name: "new" });
  await expect.poll(() => namesAt(backend)).toEqual(["generated", "new", "old"]);
});

test.each([
  ["is cut short", (file) => file.subarray(0, file.length / 2), 5],
  ["is cut to nothing", (file) => file.subarray(0, 0), 0],
  ["has lost its first pages", (file) => file.fill(0, 0, 16_384), 20],
  ["has junk in its middle", (file) => file.fill(0xa5, file.length / 2, file.length / 2 + 60_000), 16],
])("when the data file %s, intact records are delivered and the rest are counted", async (_, damage, atLeast) => {
  const backend = await switchedBackend(503);
  const exporters = { otlp_http: backend.exporter };
  const first = await startOn(exporters);
  for (const name of numbered(20)) await first.send(spanOf(name, 50_000));
  await first.run.stop();
  const file = join(dataIn(first.folder), "store.mdb");
  writeFileSync(file, damage(readFileSync(file)));

  backend.status = 200;
  const { run, send, metric } = await startOn(exporters, { folder: first.folder });
  const lost = () => metric("agentcol_store_dropped_items", 'reason="damaged"');
  await expect.poll(async () => namesAt(backend).length + (await lost())).toBe(20);
  expect(new Set(namesAt(backend)).size).toBeGreaterThanOrEqual(atLeast);
  expect(backend.spans().filter(({ attributes }) => attributes.filler !== "x".repeat(50_000))).toEqual([]);
  expect(run.stderr).toContain("damaged");
  await send({ name: "after" });
  await expect.poll(() => namesAt(backend)).toContain("after");
});

test("a disk that takes no more has senders try again, loses nothing, and serves again once there is room", async () => {
  const backend = await switchedBackend(503);
  const { run, folder, send } = await startOn({ otlp_http: backend.exporter });
  await run.stop();
  const limited = ["-c", 'ulimit -f 4096; exec "$@"', "sh", process.execPath, BINARY, "--config", "config.yaml"];
  const child = spawn("sh", limited, { cwd: folder, stdio: "ignore" });
  const exited = once(child, "close");
  onTestFinished(() => child.kill("SIGKILL") && exited);
  await expect.poll(() => send({ name: "first" }).catch(() => 0)).toBe(200);

  const acknowledged = ["first"];
  const statuses = new Set();
  for (const name of numbered(60)) {
    const status = await send(spanOf(name, 100_000));
    statuses.add(status);
    if (status === 200) acknowledged.push(name);
  }
  expect([...statuses]).toEqual([200, 503]);
  backend.status = 200;
  await expect.poll(() => namesAt(backend)).toEqual(acknowledged);
  await expect.poll(() => send(spanOf("after", 100_000))).toBe(200);
});

test.each(Array.from({ length: FORMAT_VERSION }, (_, index) => index + 1))(
  "a store of format %i opens",
  async (version) => {
    const folder = scratchFolder();
    cpSync(join(import.meta.dirname, `../fixtures/stores/${version}`), dataIn(folder), { recursive: true });
    const backend = await switchedBackend(200);
    await startOn(
      { "otlp_http/down": backend.exporter, "otlp_http/refusing": backend.exporter },
      { folder, service: { secret: "the fixture's secret" } },
    );
    await queue(folder, "replay");
    await expect.poll(() => namesAt(backend)).toEqual(["stored", "stored"]);
    expect(readdirSync(dataIn(folder)).filter((name) => name.includes("damaged"))).toEqual([]);
  },
);

test("a store of a later format is refused, and not taken for a damaged one", async () => {
  const folder = scratchFolder();
  const { root, meta } = openDatabases(join(dataIn(folder), "store.mdb"));
  await meta.put("format", FORMAT_VERSION + 1);
  await root.close();
  await expect(startOn({ debug: {} }, { folder })).rejects.toThrow("written by a later version");
});
