import { expect } from "vitest";
import { freePort, runBinary, scratchFolder } from "./binary.js";
import { QUICK_RETRIES, startForwarder } from "./forwarder.js";
import { httpBackend, post } from "./network.js";
import { tracesRequest } from "./otlp.js";

export const namesAt = (backend) =>
  backend
    .spans()
    .map(({ name }) => name)
    .sort();

export const spanOf = (name, bytes) => ({ name, attributes: { filler: "x".repeat(bytes) } });

/** A backend that answers with its `status`, which a test may change, and an exporter's config for it. */
export async function switchedBackend(status) {
  const backend = await httpBackend(() => ({ status: backend.status }));
  return Object.assign(backend, { status, exporter: { endpoint: backend.url, ...QUICK_RETRIES } });
}

/** A forwarder that stops without draining. `send` posts spans in one request and gives the status. */
export async function startOn(exporters, { service = {}, folder = scratchFolder(), ...options } = {}) {
  const port = await freePort();
  const telemetry = { metrics: { readers: [{ pull: { exporter: { prometheus: { host: "127.0.0.1", port } } } }] } };
  const started = await startForwarder(exporters, {
    ...options,
    folder,
    service: { shutdown_timeout: "0", telemetry, ...service },
  });
  /** The sum of the series whose line has all of `parts`. */
  const metric = async (...parts) =>
    (await (await fetch(`http://127.0.0.1:${port}/metrics`)).text())
      .split("\n")
      .filter((line) => !line.startsWith("#") && parts.every((part) => line.includes(part)))
      .reduce((sum, line) => sum + Number(line.split(" ").at(-1)), 0);
  const send = async (...spans) => (await post(started.url, "traces", tracesRequest(spans))).status;
  return { ...started, folder, send, metric };
}

/** Runs `agentcol queue` on the config that was last started in the folder. */
export const queue = (folder, ...args) => runBinary(["queue", ...args, "--config", "config.yaml"], { folder });

/** What `queue ls` lists, as `[name, state, items]`. */
export async function stored(folder) {
  const { stdout, stderr } = await queue(folder, "ls", "--json");
  expect(stderr).toBe("");
  return JSON.parse(stdout).map(({ name, state, items }) => [name, state, items]);
}
