import { ExportError, type OtlpGrpcClient, type Shards } from "../../component/index.js";
import type { AnyBatch, Batch, Item } from "../../otlp/index.js";
import { chooser } from "./rendezvous.js";

/** Long enough for the requests in flight to a backend that has left. */
const CLOSE_DELAY = 2000;

/** The backends of the moment, with a client for each. */
export class Backends implements Shards {
  private readonly clients = new Map<string, OtlpGrpcClient>();
  private choose = chooser([]);
  private listener: (() => void) | undefined;

  constructor(
    private readonly keyOf: (item: Item) => string,
    private readonly connect: (endpoint: string) => OtlpGrpcClient,
  ) {}

  names(): string[] {
    return [...this.clients.keys()];
  }

  split(batch: AnyBatch): Iterable<[string, AnyBatch]> {
    const [only, other] = this.clients.keys();
    if (only !== undefined && other === undefined) return [[only, batch]];
    return (batch as Batch).groupBy((item) => this.choose(this.keyOf(item))) as Map<string, AnyBatch>;
  }

  watch(listener: () => void): void {
    this.listener = listener;
  }

  /** Says whether anything changed. */
  update(endpoints: readonly string[]): boolean {
    const left = [...this.clients].filter(([endpoint]) => !endpoints.includes(endpoint));
    const joined = new Set(endpoints.filter((endpoint) => !this.clients.has(endpoint)));
    if (left.length + joined.size === 0) return false;
    for (const endpoint of joined) this.clients.set(endpoint, this.connect(endpoint));
    for (const [endpoint, client] of left) {
      this.clients.delete(endpoint);
      setTimeout(() => client.close(), CLOSE_DELAY).unref();
    }
    this.choose = chooser(this.names());
    this.listener?.();
    return true;
  }

  clientFor(endpoint: string | undefined): OtlpGrpcClient {
    const client = endpoint === undefined ? undefined : this.clients.get(endpoint);
    if (!client) throw new ExportError("retry", "the resolver does not list this backend");
    return client;
  }

  close(): void {
    for (const client of this.clients.values()) client.close();
  }
}
