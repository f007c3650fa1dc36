import { setTimeout as sleep } from "node:timers/promises";
import type { Case } from "./case.js";
import { type Client, connectClient } from "./client.js";
import { configFor, type Side } from "./configs.js";
import type { Load } from "./load/index.js";
import { CollectorProcess } from "./process.js";
import { Sink, sparePort } from "./sink.js";

export interface Measurement {
  readonly spansPerCpuSecond: number;
  readonly megabytesPerCpuSecond: number;
  readonly p99Milliseconds: number;
  readonly peakMegabytes: number;
}

/** After the last span, a sampler needs this long to decide what is left. */
const SAMPLER_QUIET = 2300;
const DELIVERY_DEADLINE = 90_000;

/** One collector set up for one case, with its sender and its backends. */
export class Rig {
  private round = 0;

  private constructor(
    private readonly test: Case,
    private readonly load: Load,
    private readonly collector: CollectorProcess,
    private readonly client: Client,
    private readonly sinks: readonly Sink[],
  ) {}

  static async start(side: Side, command: readonly string[], test: Case, load: Load): Promise<Rig> {
    const sinks = Array.from({ length: test.backends ?? 1 }, () => new Sink(test));
    const sinkPorts = await Promise.all(sinks.map((sink) => sink.listen()));
    const port = await sparePort();
    const collector = await CollectorProcess.start(command, configFor(side, test, port, sinkPorts));
    return new Rig(test, load, collector, connectClient(test, port), sinks);
  }

  /** Sends whole rounds for at least `cpuSeconds` of the collector's time, and counts until the output is complete. */
  async measure(cpuSeconds: number): Promise<Measurement> {
    const { test, collector } = this;
    const began = collector.cpuSeconds;
    const firstRound = this.round;
    const latencies: number[] = [];
    let [spans, bytes, peakMegabytes] = [0, 0, 0];
    const watchMemory = () => {
      peakMegabytes = Math.max(peakMegabytes, collector.anonymousMegabytes);
    };
    const watching = setInterval(watchMemory, 50);
    for (const sink of this.sinks) sink.reset();
    try {
      while (test.holds ? spans < test.holds : collector.cpuSeconds - began < cpuSeconds) {
        const requests = this.load.round(this.round++);
        const sender = async () => {
          for (const request of requests) {
            latencies.push(await this.client.send(request));
            spans += request.count;
            bytes += request.bytes.length;
          }
        };
        await Promise.all(Array.from({ length: test.perRequest === 1 ? 32 : 4 }, sender));
      }
      if (test.holds) watchMemory();
      else await this.awaitOutput(spans, firstRound);
    } finally {
      clearInterval(watching);
    }
    const used = collector.cpuSeconds - began;
    const p99Milliseconds = latencies.sort((a, b) => a - b)[Math.floor(latencies.length * 0.99)] ?? 0;
    return {
      spansPerCpuSecond: spans / used,
      megabytesPerCpuSecond: bytes / 1e6 / used,
      p99Milliseconds,
      peakMegabytes,
    };
  }

  async stop(): Promise<void> {
    await this.client.close();
    await this.collector.remove();
    for (const sink of this.sinks) sink.close();
  }

  private async awaitOutput(sent: number, firstRound: number): Promise<void> {
    if (this.test.samples || this.test.filters) await sleep(SAMPLER_QUIET);
    for (const deadline = Date.now() + DELIVERY_DEADLINE; ; await sleep(20)) {
      const fault = this.sinks.map((sink) => this.faultIn(sink, sent, firstRound)).find(Boolean);
      if (!fault) return;
      if (Date.now() > deadline) throw new Error(`${this.test.name}: ${fault}`);
    }
  }

  private faultIn(sink: Sink, sent: number, firstRound: number): string | undefined {
    if (!sink.sawWanted || sink.sawUnwanted) return "the output does not hold what it should";
    if (this.test.filters) return undefined;
    if (!this.test.samples) return sink.count === sent ? undefined : `${sink.count} of ${sent} arrived`;
    for (let round = firstRound; round < this.round; round++) {
      for (const { id, spans, failed } of this.load.tracesOf(round)) {
        const arrived = sink.spansByTrace.get(id) ?? 0;
        if (arrived !== spans && (arrived > 0 || failed))
          return `${arrived} of ${spans} spans of the trace ${id} arrived`;
      }
    }
    return sink.count < sent / 2 ? undefined : "too little was sampled out";
  }
}
