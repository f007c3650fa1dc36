import type { Batching, ExporterSettings } from "../../component/index.js";

/** Requests stay under gRPC's usual 4 MiB, and small ones wait a moment for company. */
const DEFAULTS = { wait: 50, minBytes: 256 << 10, maxBytes: 4_000_000 };

/**
 * Combines what the exporter, its queue's `batch` and the `batch` processors before it ask for.
 * The tightest of each limit holds.
 */
export function combineBatching(settings: ExporterSettings, others: readonly Batching[]): Required<Batching> {
  const { batch } = settings.sending_queue;
  const all = [...others];
  if (batch) {
    const [min, max] = batch.sizer === "bytes" ? ["minBytes", "maxBytes"] : ["minItems", "maxItems"];
    all.push({
      wait: batch.flush_timeout,
      [min]: batch.min_size ?? 8192,
      [max]: batch.max_size || undefined,
      metadataKeys: batch.partition.metadata_keys,
    });
  } else if (waitsForResult(settings)) all.push({ minItems: 1 });
  const least = (key: Exclude<keyof Batching, "metadataKeys">, otherwise: number) => {
    const given = all.flatMap((batching) => batching[key] ?? []);
    return given.length > 0 ? Math.min(...given) : otherwise;
  };
  const maxBytes = least("maxBytes", DEFAULTS.maxBytes);
  const maxItems = least("maxItems", Number.POSITIVE_INFINITY);
  const waitIsSet = all.some(({ wait }) => wait !== undefined);
  return {
    wait: least("wait", DEFAULTS.wait),
    minBytes: Math.min(maxBytes, least("minBytes", waitIsSet ? maxBytes : DEFAULTS.minBytes)),
    minItems: Math.min(maxItems, least("minItems", maxItems)),
    maxBytes,
    maxItems,
    metadataKeys: all.flatMap(({ metadataKeys = [] }) => metadataKeys.map((key) => key.toLowerCase())),
  };
}

export function waitsForResult({ sending_queue }: ExporterSettings): boolean {
  return sending_queue.wait_for_result || !sending_queue.enabled;
}
