import { z } from "zod";
import { duration, httpUrl } from "../../../config/index.js";
import {
  type Alert,
  alertExporter,
  authReferences,
  cooldownOption,
  defineExporter,
  httpClientKeys,
} from "../../component/index.js";

export default defineExporter({
  type: "alertmanager",
  config: z.strictObject({
    endpoint: httpUrl.describe("Alertmanager's base URL, such as `http://localhost:9093`."),
    labels: z
      .record(z.string().regex(/^[a-zA-Z_]\w*$/), z.string())
      .default({})
      .describe("Added to every alert, for routing."),
    resolve_after: duration.prefault("15m").describe("How long an alert stays firing once no more like it come."),
    cooldown: cooldownOption("5m"),
    ...httpClientKeys,
  }),
  signals: ["logs"],
  references: (config) => authReferences(config),
  create(config, context) {
    const url = new URL(config.endpoint);
    url.pathname = url.pathname.replace(/(?:\/api\/v2\/alerts)?\/?$/, "/api/v2/alerts");

    function request(alert: Alert) {
      const {
        signature,
        service,
        severity,
        summary,
        advice,
        evidence,
        trace_id,
        span_id,
        session_id,
        count = 1,
      } = alert;
      const firing = {
        // Labels are an alert's identity, so what differs by trace is an annotation.
        labels: { ...config.labels, alertname: signature, service, severity },
        annotations: {
          summary,
          description: advice,
          evidence: JSON.stringify(evidence),
          count: String(count),
          trace_id,
          span_id,
          session_id: session_id ?? undefined,
        },
        startsAt: alert.time,
        endsAt: new Date(context.clock.now() + config.resolve_after).toISOString(),
        generatorURL: alert.url,
      };
      return { body: JSON.stringify([firing]) };
    }
    return alertExporter({ url, refusals: [400, 422], request }, config, context);
  },
});
