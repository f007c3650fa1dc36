import { type Batch, type Entry, type Flow, type Logs, OverloadedError, type Traces, type Transaction } from "agentcol";
import { type Decision, isFinal } from "./decision.js";
import { encodeNote } from "./note.js";
import { join, stamp } from "./stamp.js";
import type { SamplerState } from "./state.js";
import { type Evidence, Summary } from "./summary.js";

type Sampled = Traces | Logs;
type Item = Sampled["items"][number];

/** The bytes that each request has put on shelves, over all of its pipelines. */
const heldBy = new WeakMap<Transaction, number>();

/** One request on its way through the sampler. What it changes in memory is undone, or not done, unless it commits. */
export class Intake<B extends Sampled> {
  /** By decision; none for log records that belong to no trace. */
  private readonly passing = new Map<Decision | undefined, Item[]>();
  private readonly discarded = new Map<Decision["outcome"] | "late", number>();
  private readonly held: [traceId: string, evidence: Evidence, entry: Entry][] = [];
  private readonly decided: [traceId: string, decision: Decision, earlier: Decision | undefined][] = [];
  private decidedForRoom = 0;

  constructor(
    private readonly state: SamplerState,
    private readonly batch: B,
    private readonly flow: Flow,
  ) {}

  /** Returns what goes on at once. */
  run(): B {
    const { transaction } = this.flow;
    transaction.onCommit(() => this.commit());
    transaction.onAbort(() => {
      for (const ruling of this.decided) this.state.memory.undo(...ruling);
    });
    const parts = (this.batch as Batch<Sampled["signal"]>).groupBy((item) => item.traceId) as Map<string, B>;
    for (const [id, part] of parts) {
      if (id === "") this.takeStrays(part);
      else this.take(id, part);
    }
    const rulings = this.decided.map(([id, decision]) => [id, decision] as const);
    this.state.memory.save(transaction, rulings);
    return this.output();
  }

  private take(id: string, part: B): void {
    const { memory, waiting, judge, context } = this.state;
    // Also if the request is then refused: its sender will be back.
    const trace = waiting.get(id);
    if (trace) waiting.touch(trace, context.clock.now());

    const earlier = memory.get(id);
    let decision = earlier;
    if (!earlier || !isFinal(earlier)) {
      const evidence = judge.reader.read(part);
      decision = judge.anticipate(new Summary(id).add(evidence), earlier) ?? this.hold(id, part, evidence);
    }
    if (!decision) return;
    if (decision !== earlier || memory.isFading(id, decision)) {
      memory.set(id, decision);
      this.decided.push([id, decision, earlier]);
    }
    if (decision.outcome === "sampled") this.pass(part, decision);
    else this.discard(part, earlier ? "late" : decision.outcome);
  }

  /** A span with no trace id is a trace of its own. */
  private takeStrays(part: Sampled): void {
    if (part.signal === "logs") {
      this.pass(part, undefined);
      return;
    }
    const { judge } = this.state;
    for (const span of part) {
      const alone = part.with([span]);
      const decision = judge.conclude(new Summary("").add(judge.reader.read(alone)));
      if (decision.outcome === "sampled") this.pass(alone, decision);
      else this.discard(alone, decision.outcome);
    }
  }

  /** Returns a decision only if the part can never be held. */
  private hold(id: string, part: B, evidence: Evidence): Decision | undefined {
    const { config, waiting, shelf, judge } = this.state;
    if (config.block_on_overflow && waiting.size >= config.num_traces && !waiting.get(id)) {
      throw new OverloadedError(`${config.num_traces} traces already wait for a sampling decision`);
    }
    const { pipeline, transaction } = this.flow;
    if (!waiting.get(id)) void this.state.replicas?.sharesTrace(id);
    const note = encodeNote([pipeline, id, judge.fingerprint, evidence]);
    try {
      const before = shelf.bytes;
      this.held.push([id, evidence, shelf.add(transaction, part, note)]);
      heldBy.set(transaction, (heldBy.get(transaction) ?? 0) + shelf.bytes - before);
      return undefined;
    } catch (error) {
      if (!(error instanceof OverloadedError)) throw error;
      // A request that is large beside the shelf might be refused for ever.
      const bytes = (heldBy.get(transaction) ?? 0) + part.encode().length;
      if (bytes > shelf.capacity / 2) return this.decideNow(id, evidence);
      this.state.wantedBytes = Math.max(this.state.wantedBytes, 2 * bytes, this.batch.encode().length);
      throw error;
    }
  }

  private decideNow(id: string, evidence: Evidence): Decision {
    this.decidedForRoom++;
    const { judge, waiting } = this.state;
    const whole = waiting.get(id)?.copy() ?? new Summary(id);
    return judge.conclude(whole.add(evidence));
  }

  private pass({ items }: Sampled, decision: Decision | undefined): void {
    const passing = this.passing.get(decision) ?? [];
    this.passing.set(decision, passing);
    for (const item of items) passing.push(item);
  }

  private discard({ count }: Sampled, reason: Decision["outcome"] | "late"): void {
    this.discarded.set(reason, (this.discarded.get(reason) ?? 0) + count);
  }

  private output(): B {
    const batch: Batch = this.batch;
    const shares = [...this.passing].map(([decision, items]) => {
      const share = (items.length === batch.count ? batch : batch.with(items)) as B;
      // Each decision needs scopes of its own to be written on.
      return decision ? stamp(this.passing.size > 1 ? (share.fork() as B) : share, decision) : share;
    });
    return (shares.length > 0 ? join(shares) : batch.with([])) as B;
  }

  private commit(): void {
    const { state } = this;
    const { waiting, metrics } = state;
    const now = state.context.clock.now();
    for (const [id, evidence, entry] of this.held) waiting.add(id, evidence, entry, now);
    for (const [id, decision, earlier] of this.decided) {
      waiting.stir(id);
      state.report(id, decision, earlier);
    }
    for (const [reason, count] of this.discarded) metrics.discarded(reason, { signal: this.batch.signal, count });
    if (this.decidedForRoom > 0) metrics.decidedEarly("store_full", this.decidedForRoom);
  }
}
