/** The entry point of the model's process. It answers each request once, in order. */
import type { Classifier } from "./classifier.js";
import type { Reply, Request } from "./model.js";

let classifier: Classifier;

async function answer(request: Request): Promise<Reply> {
  if ("passages" in request) return { words: await classifier.read(request.passages) };
  const module = await import("./classifier.js").catch((error: Error) => {
    throw new Error(`it needs the optional packages onnxruntime-node and tokenizers: ${error.message}`);
  });
  classifier = await module.Classifier.load(request.files, request.threads);
  return { words: [] };
}

process.on("message", async (request: Request) => {
  // Once it reads users' text, an error's message may quote that.
  const describe = (error: Error) => ("passages" in request ? `inference failed (${error.name})` : error.message);
  process.send?.(await answer(request).catch((error: Error) => ({ error: describe(error) })));
});
process.on("disconnect", () => process.exit());
// A terminal signals the whole group, and the collector still needs the model while it stops.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => {});
