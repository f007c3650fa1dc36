import { createHash } from "node:crypto";
import { spansOf } from "../support/otlp.js";

/** Covers every field of a span, with its resource and scope, but for the sampler's mark on the scope. */
function digestOf(span) {
  const scope = { ...span.scope, attributes: span.scope.attributes.filter(({ key }) => key !== "tailsampling.policy") };
  return createHash("sha256")
    .update(JSON.stringify({ ...span, scope }))
    .digest("base64");
}

/** What was sent and acknowledged, against what each backend got. It takes nothing on the collector's word. */
export class Ledger {
  sent = new Map();
  acknowledged = new Set();
  accounts = new Map();

  /** Returns the function to call once the request is acknowledged. */
  send(request) {
    const spans = spansOf(request);
    for (const span of spans) this.sent.set(span.spanId, digestOf(span));
    return () => {
      for (const { spanId } of spans) this.acknowledged.add(spanId);
    };
  }

  open(exporter) {
    const account = { arrived: new Set(), refused: new Set(), duplicates: 0, altered: 0 };
    this.accounts.set(exporter, account);
    return {
      arrive: (spans) => {
        for (const span of spans) {
          if (this.sent.get(span.spanId) !== digestOf(span)) account.altered++;
          else if (account.arrived.has(span.spanId)) account.duplicates++;
          else account.arrived.add(span.spanId);
        }
      },
      refuse: ({ spanId }) => account.refused.add(spanId),
    };
  }

  /** For each exporter. A span is missing if it was acknowledged, and neither arrived nor was itself refused for good. */
  balance() {
    return [...this.accounts].map(([exporter, { arrived, refused, duplicates, altered }]) => {
      let missing = 0;
      for (const id of this.acknowledged) if (!arrived.has(id) && !refused.has(id)) missing++;
      const acknowledged = this.acknowledged.size;
      return { exporter, acknowledged, arrived: arrived.size, refused: refused.size, duplicates, altered, missing };
    });
  }
}
