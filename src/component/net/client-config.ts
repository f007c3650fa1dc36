import { z } from "zod";
import { headers } from "../../../config/index.js";

/** The keys that the two OTLP exporters share. */
export const otlpClientKeys = {
  headers: headers.describe("Sent with every request."),
  compression: z.enum(["gzip", "none"]).default("gzip").describe("How request bodies are compressed."),
};
