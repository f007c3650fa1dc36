import { z } from "zod";
import { httpUrl } from "../../../config/index.js";
import {
  type Alert,
  alertExporter,
  authReferences,
  cooldownOption,
  defineExporter,
  headlineOf,
  httpClientKeys,
} from "../../component/index.js";

/** With these three as entities, no text can forge a link or a mention. */
const escaped = (text: string) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const plain = (text: string, limit: number) => ({
  type: "plain_text",
  text: escaped(text).slice(0, limit),
  emoji: false,
});

function messageFor(alert: Alert): object {
  const { severity, summary, evidence, advice, url, trace_id, session_id } = alert;
  const facts = Object.entries({ severity, ...evidence, trace: trace_id, session: session_id })
    .filter(([, value]) => value !== null && value !== "")
    .map(([name, value]) => plain(`${name}: ${typeof value === "object" ? JSON.stringify(value) : value}`, 2000));
  const link = url && {
    type: "mrkdwn",
    verbatim: true,
    text: `<${escaped(url).replaceAll("|", "%7C")}|Open the trace>`,
  };
  return {
    text: escaped(`${headlineOf(alert)}: ${summary}`).slice(0, 3000),
    mrkdwn: false,
    blocks: [
      { type: "header", text: plain(headlineOf(alert), 150) },
      {
        type: "section",
        text: plain(advice ? `${summary}\nCheck first: ${advice}` : summary, 3000),
        fields: facts.slice(0, 10),
      },
      ...(link ? [{ type: "section", text: link }] : []),
    ],
  };
}

export default defineExporter({
  type: "slack",
  config: z.strictObject({
    endpoint: httpUrl.meta({ secret: true }).describe("The URL of an incoming webhook."),
    cooldown: cooldownOption("5m"),
    ...httpClientKeys,
  }),
  signals: ["logs"],
  references: (config) => authReferences(config),
  create(config, context) {
    const request = (alert: Alert) => ({ body: JSON.stringify(messageFor(alert)) });
    return alertExporter({ url: new URL(config.endpoint), refusals: [400, 403, 404, 410], request }, config, context);
  },
});
