/** The real Go Collector, for integration tests. The first use on a machine builds it, which takes minutes. */
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { onTestFinished } from "vitest";
import { stringify } from "yaml";
import { freePort, scratchFolder, startBinary } from "./binary.js";
import { httpBackend, post } from "./network.js";

const BUILD = join(import.meta.dirname, "../peers/otelcol/build.sh");

/** The path of the binary. Call it in `beforeAll`, whose timeout allows for a build. `routing` names a second build. */
export async function buildOtelcol(name = "") {
  return (await promisify(execFile)(BUILD, name ? [name] : [], { maxBuffer: 2 ** 26 })).stdout.trim();
}

/** Like `startBinary`, for a config given as an object. Its own metrics are off, so it opens no other port. */
export async function startOtelcol(config, { folder = scratchFolder(), env = {}, build = "" } = {}) {
  const service = { ...config.service, telemetry: { metrics: { level: "none" } } };
  writeFileSync(join(folder, "otelcol.yaml"), stringify({ ...config, service }, { aliasDuplicateObjects: false }));
  const child = spawn(await buildOtelcol(build), ["--config", "otelcol.yaml"], {
    cwd: folder,
    env: { ...process.env, ...env },
    stdio: ["ignore", "ignore", "pipe"],
  });
  const exited = once(child, "close");
  const stop = (signal = "SIGTERM") => {
    child.kill(signal);
    return exited;
  };
  const run = { child, folder, stderr: "", exited, stop };
  onTestFinished(() => stop("SIGKILL"));
  await new Promise((resolve, reject) => {
    child.stderr.setEncoding("utf8").on("data", (text) => {
      run.stderr += text;
      if (run.stderr.includes("Everything is ready")) resolve(undefined);
    });
    exited.then(() => reject(new Error(`The Go Collector did not start:\n${run.stderr}`)));
  });
  // It says that it is ready just before it listens for SIGTERM, and a signal in between ends it without draining.
  await sleep(500);
  return run;
}

/**
 * Gives one config and the same requests to both collectors, and returns `{ours, theirs}`: for each
 * name in `outputs`, the `httpBackend` behind the exporter `otlp_http/NAME`. The receiver `otlp` and those
 * exporters are added to `config`. Without `service.pipelines`, traces and logs run through all its processors.
 *
 * A request is `{body, signal, headers}`, or the bytes of a traces request. Each collector is stopped,
 * which drains its queues, once the last is answered and `settled(backends, "ours" | "theirs")` has resolved.
 * `ourService` holds keys for the `service` section that only agentcol knows.
 */
export async function runBoth(
  config,
  requests,
  { outputs = ["out"], settled = async (_backends, _side) => {}, build = "", ourService = {} } = {},
) {
  async function run(side, start) {
    const backends = Object.fromEntries(await Promise.all(outputs.map(async (name) => [name, await httpBackend()])));
    const endpoint = `127.0.0.1:${await freePort()}`;
    const exporters = outputs.map((name) => [`otlp_http/${name}`, { endpoint: backends[name].url }]);
    const pipeline = {
      receivers: ["otlp"],
      processors: Object.keys(config.processors ?? {}),
      exporters: exporters.map(([id]) => id),
    };
    const collector = await start({
      ...config,
      receivers: { otlp: { protocols: { http: { endpoint, include_metadata: true } } } },
      exporters: Object.fromEntries(exporters),
      service: { pipelines: { traces: pipeline, logs: pipeline }, ...config.service },
    });
    for (const request of requests) {
      const { body, signal = "traces", headers } = Buffer.isBuffer(request) ? { body: request } : request;
      const reply = await post(`http://${endpoint}`, signal, body, headers);
      if (!reply.ok) throw new Error(`${side}: HTTP ${reply.status} ${await reply.text()}`);
    }
    await settled(backends, side);
    await collector.stop();
    return backends;
  }
  const [ours, theirs] = await Promise.all([
    run("ours", (whole) => startBinary({ ...whole, service: { ...whole.service, ...ourService } })),
    run("theirs", (whole) => startOtelcol(whole, { build })),
  ]);
  return { ours, theirs };
}
