import { hash, randomUUID } from "node:crypto";
import { LRUCache } from "lru-cache";
import { duration } from "../../config/index.js";
import { type Alert, alertOf, alertToLogs } from "./alert.js";
import type { Context } from "./context.js";
import type { Exporter } from "./exporter.js";
import { HttpClient, type HttpClientConfig, requireSuccess } from "./net/index.js";

export function cooldownOption(fallback: string) {
  return duration
    .prefault(fallback)
    .describe("After an alert, others of its service and signature are counted for this long; 0 sends each one.");
}

/** How one service wants an alert posted. */
export interface AlertChannel {
  readonly url: URL;
  /** Statuses after which the same alert will never be taken. */
  readonly refusals: readonly number[];
  /** Called for each attempt. The body is JSON. */
  request(alert: Alert): { body: string; headers?: Record<string, string> };
}

/** The same for all alerts of one service and signature. */
export function groupOf({ service, signature }: Alert): string {
  return hash("sha256", `${service}\0${signature}`).slice(0, 32);
}

/** The headline of an alert, or of the group that it stands for. */
export function headlineOf({ signature, service, count = 1 }: Alert): string {
  return `${signature} in ${service}${count > 1 ? ` (${count} alerts)` : ""}`;
}

/** An exporter that posts each alert to a channel, and groups storms if there is a cooldown. */
export async function alertExporter(
  channel: AlertChannel,
  config: HttpClientConfig & { cooldown: number },
  context: Context,
): Promise<Exporter> {
  const client = await HttpClient.create(config, context);
  const storms = config.cooldown > 0 ? new Storms(config.cooldown, context) : undefined;
  let stopTicking: (() => Promise<void>) | undefined;

  async function post(alert: Alert, abort: AbortSignal): Promise<void> {
    const { body, headers } = channel.request(alert);
    const all = { ...config.headers, "content-type": "application/json", ...headers };
    requireSuccess(await client.post(channel.url, all, body, abort), (status) => !channel.refusals.includes(status));
  }

  return {
    batching: { maxItems: storms ? 1000 : 1 },
    maxConcurrency: storms && 1,
    start() {
      stopTicking = storms && context.clock.every(1000, () => storms.reportEnded());
    },
    async send(batch, abort) {
      const alerts = batch.signal === "logs" ? batch.items.flatMap((record) => alertOf(record) ?? []) : [];
      if (storms) await storms.admit(alerts, (alert) => post(alert, abort));
      else for (const alert of alerts) await post(alert, abort);
      return undefined;
    },
    async stop() {
      await stopTicking?.();
      await client.close();
    },
  };
}

/** One group's cooldown, with the alerts that this replica has held back in it. */
interface Cooldown {
  readonly until: number;
  readonly held: number;
  readonly newest: Alert;
  /** This replica's name in the shared count, which a restart must keep. */
  readonly member: string;
}

/** Lets a group's first alert through, counts the rest, and queues one alert with the count when the cooldown ends. */
class Storms {
  private readonly table;
  /** By group and end time. */
  private readonly cooldowns: Map<string, Cooldown>;
  /** A request that is retried holds alerts that were dealt with the first time. */
  private readonly done = new LRUCache<string, true>({ max: 10_000 });

  constructor(
    private readonly length: number,
    private readonly context: Context,
  ) {
    this.table = context.storage.table<Cooldown>("cooldowns");
    this.cooldowns = new Map(this.table.entries());
  }

  async admit(alerts: readonly Alert[], post: (alert: Alert) => Promise<void>): Promise<void> {
    const groups = new Map<string, Alert[]>();
    for (const alert of alerts.filter(({ id }) => !this.done.has(id))) {
      // A graver finding is not kept waiting by a milder one, and a count is never counted again.
      const group = alert.count ? alert.id : `${groupOf(alert)}:${alert.severity}`;
      groups.set(group, [...(groups.get(group) ?? []), alert]);
    }
    for (const [group, members] of groups) {
      const [first] = members as [Alert];
      if (first.count) await post(first);
      else await this.admitGroup(group, members, post);
      for (const { id } of members) this.done.set(id, true);
    }
  }

  /** If the store cannot be written, the next call tries again. */
  async reportEnded(): Promise<void> {
    const now = this.context.clock.now();
    const ended = [...this.cooldowns].filter(([, { until }]) => until <= now);
    await Promise.allSettled(ended.map(([key, cooldown]) => this.report(key, cooldown)));
  }

  private async admitGroup(group: string, members: readonly Alert[], post: (alert: Alert) => Promise<void>) {
    const { clock, shared, storage, id } = this.context;
    const first = members[0] as Alert;
    const now = clock.now();
    let until = [...this.cooldowns].find(([key, known]) => key.startsWith(group) && known.until > now)?.[1].until;
    let held = members.length;
    if (until === undefined) {
      const claim = await shared.claim(`${id}:cooldown:${group}`, `${now + this.length} ${first.id}`, this.length);
      until = Number.parseInt(claim, 10);
      if (claim.endsWith(` ${first.id}`)) {
        await post({ ...first, count: held });
        held = 0;
      }
    }
    const key = `${group}:${until}`;
    const { held: before = 0, member = randomUUID() } = this.cooldowns.get(key) ?? {};
    const cooldown = { until, held: before + held, newest: members.at(-1) as Alert, member };
    await storage.transact((transaction) => this.table.put(transaction, key, cooldown));
    this.cooldowns.set(key, cooldown);
    await this.tally(key, cooldown);
  }

  private async report(key: string, cooldown: Cooldown): Promise<void> {
    const { shared, storage, id } = this.context;
    const [count = 0] = await this.tally(key, cooldown);
    const reporter = cooldown.held > 0 && (await shared.claim(`${id}:reporter:${key}`, cooldown.member, this.length));
    await storage.transact((transaction) => {
      this.table.remove(transaction, key);
      if (reporter === cooldown.member)
        this.context.notify(
          [id],
          alertToLogs({ ...cooldown.newest, id: `${cooldown.newest.id}-${count}`, count }),
          transaction,
        );
    });
    this.cooldowns.delete(key);
  }

  private tally(key: string, { held, member }: Cooldown): Promise<number[]> {
    return this.context.shared.tally(`${this.context.id}:held:${key}`, member, [held], 2 * this.length);
  }
}
