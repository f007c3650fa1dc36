import type { Address } from "../../../config/index.js";
import { Link, type LinkOptions } from "./kafkajs.js";
import { metadataRequest, type TopicMetadata } from "./requests.js";

/** The brokers of one cluster, and connections to them that are opened on demand. It retries nothing. */
export class KafkaCluster {
  private readonly links = new Map<string, Link>();
  /** Whom to ask for metadata; the last to answer stands first. */
  private contacts: Address[];
  private closed = false;

  constructor(
    private readonly seeds: readonly Address[],
    private readonly options: () => LinkOptions,
  ) {
    this.contacts = [...seeds];
  }

  /** A broker answers a connection's requests in order, so those that it may hold go on a `lane` of their own. */
  link({ host, port }: Address, lane = "control"): Link {
    if (this.closed) throw new Error("the Kafka client is closed");
    const key = `${lane} ${host}:${port}`;
    const open = this.links.get(key);
    if (open && !open.closed) return open;
    const link = new Link(host, port, this.options());
    this.links.set(key, link);
    return link;
  }

  /** Asks one broker after another, until one can be reached. */
  async askAny<T>(ask: (link: Link) => Promise<T>): Promise<T> {
    let failure: unknown;
    for (const contact of this.contacts) {
      const link = this.link(contact);
      try {
        const answer = await ask(link);
        this.contacts = distinct([contact, ...this.contacts]);
        return answer;
      } catch (error) {
        if (!link.closed) throw error;
        failure ??= error;
      }
    }
    throw failure;
  }

  /** The present state of `topics`, or of all. With `create`, a broker that is set to do so creates missing ones. */
  async describe(topics: readonly string[] | undefined, create = false): Promise<TopicMetadata[]> {
    const metadata = await this.askAny((link) => link.send(metadataRequest(topics, create)));
    this.contacts = distinct([...this.contacts.slice(0, 1), ...(metadata?.nodes ?? []), ...this.seeds]);
    return metadata?.topics ?? [];
  }

  /** Fails every request under way at once. */
  close(): void {
    this.closed = true;
    for (const link of this.links.values()) link.close();
  }
}

function distinct(addresses: readonly Address[]): Address[] {
  return [...new Map(addresses.map((address) => [`${address.host}:${address.port}`, address])).values()];
}
