import { z } from "zod";
import { headers, httpUrl } from "../../../config/index.js";
import { alertOf, defineExporter, HttpClient, requireSuccess } from "../../component/index.js";

const config = z.strictObject({
  endpoint: httpUrl.meta({ secret: true }).describe("Where each alert is posted, as one JSON object."),
  headers: headers.describe("Sent with every alert."),
});

export default defineExporter({
  type: "webhook",
  config,
  signals: ["logs"],
  async create(config) {
    const client = await HttpClient.create();
    const url = new URL(config.endpoint);
    return {
      batching: { maxItems: 1 },
      async send(batch, abort) {
        const alert = batch.signal === "logs" && batch.items[0] ? alertOf(batch.items[0]) : undefined;
        if (!alert) return undefined;
        const reply = await client.post(
          url,
          { ...config.headers, "content-type": "application/json" },
          JSON.stringify(alert),
          abort,
        );
        requireSuccess(reply, (status) => status !== 400 && status !== 410);
        return undefined;
      },
      stop: () => client.close(),
    };
  },
});
