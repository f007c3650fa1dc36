import { alertOf } from "../../component/index.js";
import type { Tap, TapItem } from "../../console/api.js";
import { type ItemOf, LogRecord, Metric, type Signal } from "../../otlp/index.js";

import { detailOf } from "./detail.js";
import type { Recent, Sent } from "./recent.js";

/** A person reads no faster, so one answer holds only the newest items. */
const MAX_ITEMS = 50;
const MAX_BYTES = 4 << 20;

export function tap(recent: Recent, exporter: string, after: number): Tap {
  const items: TapItem[] = [];
  let bytes = 0;
  // A cursor from before a restart may lie ahead.
  for (const sent of recent.newestFirst(after > recent.newest ? 0 : after)) {
    if (sent.exporter !== exporter) continue;
    for (const item of sent.read().items.toReversed()) {
      bytes += item.byteLength;
      items.push(itemOf(sent, item));
      if (items.length === MAX_ITEMS || bytes > MAX_BYTES) return { cursor: recent.newest, items };
    }
  }
  return { cursor: recent.newest, items };
}

function itemOf({ time, signal, showsText, clearance }: Sent, item: ItemOf[Signal]): TapItem {
  const outline = { time, signal, traceId: item instanceof Metric ? undefined : item.traceId };
  const isAlert = item instanceof LogRecord && alertOf(item) !== undefined;
  if (!showsText || (isAlert && !clearance.showsAlertText)) return outline;
  const detail =
    item instanceof Metric ? { name: item.name, facts: {}, input: [], output: [], attributes: {} } : detailOf(item);
  return { ...outline, service: item.resource.serviceName, detail };
}
