/** CHAOS_KILLS sets the length of the run, and CHAOS_SEED its faults. */
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { freePort, otlpReceiver, scratchFolder, startBinary } from "../support/binary.js";
import { faultyBackend } from "./backends.js";
import { fillableDisk } from "./disk.js";
import { Ledger } from "./ledger.js";
import { randomStream } from "./random.js";
import { Traffic } from "./traffic.js";

const KILLS = Number(process.env.CHAOS_KILLS ?? 10);
const SEED = process.env.CHAOS_SEED ?? "1";
const KILLS_FOR_EACH_FULL_DISK = 25;
const PATIENT = { timeout: 120_000, interval: 100 };

const streamFor = (name) => randomStream(SEED, name);

/** One exporter takes everything as it comes; the other is behind a sampler that keeps every trace in the end. */
function configOf({ receiver, http, grpc, directory, metricsPort }) {
  const impatient = { timeout: "1s", retry_on_failure: { initial_interval: "20ms", max_interval: "200ms" } };
  const errors = { name: "errors", type: "status_code", status_code: { status_codes: ["ERROR"] } };
  const prometheus = { host: "127.0.0.1", port: metricsPort };
  return {
    receivers: { otlp: receiver.config },
    processors: { tail_sampling: { policies: [errors] } },
    exporters: {
      otlp_http: { endpoint: http.url, ...impatient },
      otlp_grpc: { endpoint: grpc.endpoint, tls: { insecure: true }, ...impatient },
    },
    service: {
      storage: { directory },
      telemetry: { metrics: { readers: [{ pull: { exporter: { prometheus } } }] } },
      pipelines: {
        traces: { receivers: ["otlp"], exporters: ["otlp_http"] },
        "traces/sampled": { receivers: ["otlp"], processors: ["tail_sampling"], exporters: ["otlp_grpc"] },
      },
    },
  };
}

test(`${KILLS} kills, faulty backends and a full disk lose nothing that was acknowledged (seed ${SEED})`, async () => {
  const ledger = new Ledger();
  const weather = { mode: "stormy" };
  const [disk, folder] = [fillableDisk(), scratchFolder()];
  const [receiver, metricsPort] = [await otlpReceiver(), await freePort()];
  const http = await faultyBackend("http", ledger.open("otlp_http"), weather, streamFor("http"));
  const grpc = await faultyBackend("grpc", ledger.open("otlp_grpc"), weather, streamFor("grpc"));
  const config = configOf({ receiver, http, grpc, directory: disk.folder, metricsPort });
  const random = streamFor("kills");

  let run = await startBinary(config, { folder });
  const traffic = new Traffic(receiver, ledger, streamFor);
  onTestFinished(() => {
    traffic.abandoned = true;
  });
  /** Fails at once, with the log, if the collector has died by itself. */
  const whileAlive = (promise) =>
    Promise.race([promise, run.exited.then(() => Promise.reject(new Error(`The collector died:\n${run.stderr}`)))]);
  const grows = (read) => whileAlive(expect.poll(read, PATIENT).toBeGreaterThan(read()));
  const flowResumes = () => grows(() => ledger.acknowledged.size);

  for (let kill = 0; kill < KILLS; kill++) {
    await flowResumes();
    if (kill % KILLS_FOR_EACH_FULL_DISK === 2) {
      weather.mode = "down";
      disk.fill(run.child.pid);
      await grows(() => traffic.refusals);
      weather.mode = "stormy";
      await whileAlive(sleep(1000));
      disk.free(run.child.pid);
      await flowResumes();
    }
    await whileAlive(sleep(random.below(700)));
    await run.stop("SIGKILL");
    run = await startBinary(config, { folder });
  }

  weather.mode = "calm";
  await flowResumes();
  await whileAlive(traffic.stop());
  const gauge = async (name, exporter) => {
    const text = await (await fetch(`http://127.0.0.1:${metricsPort}/metrics`)).text();
    return Number(new RegExp(`^${name}{exporter="${exporter}"} (.*)$`, "m").exec(text)?.[1]);
  };
  for (const [index, exporter] of [...ledger.accounts.keys()].entries()) {
    const account = () => ledger.balance()[index];
    await whileAlive(expect.poll(() => account().missing === 0 || account().altered > 0, PATIENT).toBe(true));
    await whileAlive(expect.poll(() => gauge("agentcol_exporter_queued_items", exporter), PATIENT).toBe(0));
    expect(account()).toMatchObject({ missing: 0, altered: 0 });
    expect(await gauge("agentcol_exporter_dead_letter_items", exporter)).toBeGreaterThanOrEqual(account().refused);
  }
  expect(traffic.finalErrors).toEqual([]);
  console.log(
    `Full disk by ${disk.kind}.\n${ledger
      .balance()
      .map((account) => JSON.stringify(account))
      .join("\n")}`,
  );
});
