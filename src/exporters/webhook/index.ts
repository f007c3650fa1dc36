import { createHmac } from "node:crypto";
import { z } from "zod";
import { httpUrl, oneOrMany, secret } from "../../../config/index.js";
import {
  type Alert,
  alertExporter,
  authReferences,
  cooldownOption,
  defineExporter,
  httpClientKeys,
} from "../../component/index.js";

const signingSecret = secret.regex(
  /^(?:whsec_)?[A-Za-z\d+/]{32,86}={0,2}$/,
  "expected whsec_ and 24 to 64 bytes in base64",
);

export default defineExporter({
  type: "webhook",
  config: z.strictObject({
    endpoint: httpUrl.meta({ secret: true }).describe("Where each alert is posted, as one JSON object."),
    secret: oneOrMany(signingSecret).optional().describe("Signs alerts by Standard Webhooks. Give two to rotate."),
    cooldown: cooldownOption("0"),
    ...httpClientKeys,
  }),
  signals: ["logs"],
  references: (config) => authReferences(config),
  create(config, context) {
    const keys = config.secret?.map((text) => Buffer.from(text.replace(/^whsec_/, ""), "base64"));

    function request(alert: Alert) {
      const body = JSON.stringify(alert);
      const timestamp = String(Math.floor(context.clock.now() / 1000));
      // A logs pipeline can bring alerts from elsewhere, with any text for an id.
      const id = encodeURIComponent(alert.id);
      const headers: Record<string, string> = { "webhook-id": id, "webhook-timestamp": timestamp };
      const sign = (key: Buffer) => createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64");
      if (keys) headers["webhook-signature"] = keys.map((key) => `v1,${sign(key)}`).join(" ");
      return { body, headers };
    }
    return alertExporter({ url: new URL(config.endpoint), refusals: [400, 410], request }, config, context);
  },
});
