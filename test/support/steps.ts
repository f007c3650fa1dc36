import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { Batch, stepOf, translate } from "agentcol";
import { spansOf, tracesRequest } from "./otlp.js";

const folder = join(import.meta.dirname, "../fixtures/libraries");
export const libraryRun = (name) => gunzipSync(readFileSync(join(folder, `${name}.pb.gz`)));
export const LIBRARIES = readdirSync(folder).flatMap((file) => /^([\w-]+)\.pb\.gz$/.exec(file)?.[1] ?? []);

export const stepsOf = (bytes) => Batch.decode("traces", bytes).items.map(stepOf);
export const requestWith = (attributes, span = {}, options = {}) => tracesRequest([{ attributes, ...span }], options);
export const stepWith = (attributes, span = {}, options = {}) => stepsOf(requestWith(attributes, span, options))[0];
export const attributesOf = (bytes) => spansOf(bytes)[0].attributes;

export function translated(bytes, to, options = {}) {
  const batch = Batch.decode("traces", bytes);
  for (const span of batch) translate(span, to, options);
  return batch.encode();
}

/** A model call in the GenAI conventions. */
export const chat = (extra = {}) => ({
  "gen_ai.operation.name": "chat",
  "gen_ai.provider.name": "openai",
  "gen_ai.request.model": "gpt-5-mini",
  "gen_ai.usage.input_tokens": 1000,
  "gen_ai.usage.output_tokens": 100,
  ...extra,
});

export const says = (role, content) => ({ role, parts: [{ type: "text", content }] });
