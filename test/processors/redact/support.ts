import { tracesRequest } from "../../support/otlp.js";
import { startPipeline } from "../../support/pipeline.js";

/** `redact(text)` gives what is exported for an attribute that holds `text`. */
export async function startRedact(config = null, options = {}) {
  const pipeline = await startPipeline({ redact: config }, options);
  async function redactAll(texts) {
    await pipeline.send(tracesRequest(texts.map((text) => ({ attributes: { text } }))));
    return (await pipeline.spans()).slice(-texts.length).map(({ attributes }) => attributes.text);
  }
  return { ...pipeline, redactAll, redact: async (text) => (await redactAll([text]))[0] };
}

/** Pseudonyms without their digests. */
export const shapeOf = (text) => text.replace(/<([A-Z_]+):[\da-f]{12}>/g, "<$1>");
