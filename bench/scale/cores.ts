/** The whole pipeline by wall time, on one core and on two. */
import { execFileSync } from "node:child_process";
import type { Case } from "../case.js";
import cases from "../cases/pipeline.js";
import { connectClient } from "../client.js";
import { configFor } from "../configs.js";
import { Load } from "../load/index.js";
import { AGENTCOL, CollectorProcess } from "../process.js";
import { Sink, sparePort } from "../sink.js";
import { median, readOptions, sendUntil, whole } from "./rig.js";

const { pattern, runs, seconds, repeats } = readOptions("cores");
const SENDERS = 8;

/**
 * The sender and the backend run in this process. On a machine with two cores they must share the
 * collector's two, so the like-for-like baseline has them share its one. The second row does not.
 */
const SETUPS = [
  { name: "one core, shared with the load", collector: "0", load: "0", workers: 1 },
  { name: "one core to itself", collector: "0", load: "1", workers: 1 },
  { name: "two cores, workers: 1", collector: "0,1", load: "0,1", workers: 1 },
  { name: "two cores, workers: 2", collector: "0,1", load: "0,1", workers: 2 },
];

async function measure(test: Case, load: Load, setup: (typeof SETUPS)[number]) {
  execFileSync("taskset", ["-a", "-p", "-c", setup.load, String(process.pid)]);
  const [sink, port] = [new Sink(test), await sparePort()];
  const threaded = { ...test, service: { ...test.service, workers: setup.workers } };
  const config = configFor("agentcol", threaded, port, [await sink.listen()]);
  const collector = await CollectorProcess.start(["taskset", "-c", setup.collector, ...AGENTCOL], config);
  const client = connectClient(test, port);
  async function phase() {
    const [began, cpuBefore] = [performance.now(), collector.cpuSeconds];
    const elapsed = () => (performance.now() - began) / 1000;
    const spans = await sendUntil(client, load, SENDERS, () => elapsed() > seconds);
    return { rate: spans / elapsed(), cores: (collector.cpuSeconds - cpuBefore) / elapsed() };
  }
  try {
    await phase();
    const phases = [];
    while (phases.length < repeats) phases.push(await phase());
    if (sink.count === 0 || !sink.sawWanted || sink.sawUnwanted) throw new Error("the output is not what it should be");
    return { rate: median(phases.map(({ rate }) => rate)), cores: median(phases.map(({ cores }) => cores)) };
  } finally {
    await client.close();
    await collector.remove();
    sink.close();
  }
}

console.log("| Case | Setup | Spans a second | Cores used | Times the first row |\n|---|---|--:|--:|--:|");
for (const test of cases.filter(({ name }) => name.startsWith("whole/") && pattern.test(name))) {
  const load = new Load(test.load, runs, 500);
  let baseline: number | undefined;
  for (const setup of SETUPS) {
    const { rate, cores } = await measure(test, load, setup);
    baseline ??= rate;
    console.log(
      `| ${test.name} | ${setup.name} | ${whole(rate)} | ${cores.toFixed(2)} | ${(rate / baseline).toFixed(2)} |`,
    );
  }
}
