import type { Context, Table, Transaction } from "agentcol";

export const DAY = 86_400_000;

/** A durable table whose rows lapse. */
export class ExpiringTable<T> {
  private readonly table: Table<[until: number, value: T]>;

  constructor(
    name: string,
    private readonly context: Context,
  ) {
    this.table = context.storage.table(name);
  }

  get(key: string): T | undefined {
    const row = this.table.get(key);
    return row && row[0] > this.context.clock.now() ? row[1] : undefined;
  }

  *entries(): Iterable<[string, T]> {
    const now = this.context.clock.now();
    for (const [key, [until, value]] of this.table.entries()) if (until > now) yield [key, value];
  }

  put(transaction: Transaction, key: string, value: T, lifetime = DAY): void {
    this.table.put(transaction, key, [this.context.clock.now() + lifetime, value]);
  }

  /** Deletes the rows that have lapsed. */
  sweep(transaction: Transaction): void {
    const now = this.context.clock.now();
    for (const [key, [until]] of this.table.entries()) if (until <= now) this.table.remove(transaction, key);
  }
}
