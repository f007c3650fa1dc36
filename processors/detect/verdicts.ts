import { type Context, sternest, type Transaction, type Verdict } from "agentcol";
import { DAY, ExpiringTable } from "./state/expiring-table.js";

/** The verdicts other than `continue`. They are stored for a restart, and shared with other replicas. */
export class Verdicts {
  readonly table: ExpiringTable<Verdict>;

  constructor(private readonly context: Context) {
    this.table = new ExpiringTable("verdicts", context);
  }

  /** Each degree has a key of its own, so that a milder verdict never overwrites a sterner one. */
  publish(key: string, verdict: Verdict | undefined, transaction: Transaction, lifetime = DAY): void {
    if (!verdict || verdict.verdict === "continue") return;
    const { shared, id } = this.context;
    const row = `${key}:${verdict.verdict}`;
    if (lifetime === DAY && this.table.get(row)) return;
    this.table.put(transaction, row, verdict, lifetime);
    if (shared.clustered)
      transaction.onCommit(() => void shared.set(`${id}:${row}`, JSON.stringify(verdict), lifetime));
  }

  async sternestOf(keys: readonly string[]): Promise<Verdict> {
    const rows = keys.flatMap((key) => [`${key}:stop`, `${key}:wrap_up`]);
    return sternest(await Promise.all(rows.map((row) => this.table.get(row) ?? this.fromReplicas(row))));
  }

  private async fromReplicas(row: string): Promise<Verdict | undefined> {
    const { shared, id } = this.context;
    const json = shared.clustered ? await shared.get(`${id}:${row}`) : undefined;
    return json === undefined ? undefined : (JSON.parse(json) as Verdict);
  }
}
