import { z } from "zod";
import { httpUrl, secret } from "../../../config/index.js";
import {
  type Alert,
  alertExporter,
  authReferences,
  cooldownOption,
  defineExporter,
  groupOf,
  headlineOf,
  httpClientKeys,
} from "../../component/index.js";

function eventFor(alert: Alert): object {
  const {
    severity,
    summary,
    service,
    signature,
    time,
    evidence,
    advice,
    trace_id,
    span_id,
    session_id,
    url,
    count = 1,
  } = alert;
  return {
    event_action: "trigger",
    // A retry, and the rest of a storm, join the incident that is open.
    dedup_key: groupOf(alert),
    client: "agentcol",
    payload: {
      summary: `${headlineOf(alert)}: ${summary}`.slice(0, 1024),
      source: service || "unknown_service",
      severity,
      timestamp: time,
      class: signature,
      custom_details: { count, evidence, check_first: advice, trace_id, span_id, session_id },
    },
    links: url ? [{ href: url, text: "Open the trace" }] : [],
  };
}

export default defineExporter({
  type: "pagerduty",
  config: z.strictObject({
    routing_key: secret.min(1).describe("The integration key of an Events API v2 integration."),
    endpoint: httpUrl.default("https://events.pagerduty.com/v2/enqueue").describe("The Events API's URL."),
    cooldown: cooldownOption("5m"),
    ...httpClientKeys,
  }),
  signals: ["logs"],
  references: (config) => authReferences(config),
  create(config, context) {
    const request = (alert: Alert) => ({
      body: JSON.stringify({ routing_key: config.routing_key, ...eventFor(alert) }),
    });
    return alertExporter({ url: new URL(config.endpoint), refusals: [400], request }, config, context);
  },
});
