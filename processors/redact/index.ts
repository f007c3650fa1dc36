import { createHmac } from "node:crypto";
import { type Batch, defineProcessor, type TextEditor, z } from "agentcol";
import { RECOGNIZERS } from "./recognizers.js";
import { type Match, Scanner } from "./scanner.js";

/** A JSON key and its colon, just before a value. */
const AFTER_JSON_KEY = /(\\*")\s*:\s*$/;

export default defineProcessor({
  type: "redact",
  config: z.strictObject({}),
  signals: ["traces", "logs"],
  create(_, context) {
    const scanner = new Scanner(RECOGNIZERS);
    const key = context.deriveKey("pseudonyms");

    function replacement(text: string, { entity, value, start, end }: Match): string {
      const pseudonym = `<${entity}:${createHmac("sha256", key).update(`${entity}:${value}`).digest("hex").slice(0, 12)}>`;
      // A JSON number becomes a string, quoted as deeply as its key is.
      const quote = /^\s*[,}]/.test(text.slice(end, end + 8))
        ? AFTER_JSON_KEY.exec(text.slice(Math.max(0, start - 32), start))?.[1]
        : "";
      return quote ? quote + pseudonym + quote : pseudonym;
    }

    const editor: TextEditor = (source) => {
      if (source.end - source.start < 6 || !scanner.mayMatch(source.bytes.subarray(source.start, source.end)))
        return undefined;
      const text = source.toString();
      let redacted = "";
      let copied = 0;
      for (const match of scanner.scan(text)) {
        redacted += text.slice(copied, match.start) + replacement(text, match);
        copied = match.end;
      }
      return copied > 0 ? redacted + text.slice(copied) : undefined;
    };

    function redact<S extends "traces" | "logs">(batch: Batch<S>): Batch<S> {
      const known = batch.withoutUnknownFields();
      for (const view of [...known.resources, ...known.scopes, ...known.items]) view.rewriteText(editor);
      return known;
    }
    return { traces: redact, logs: redact };
  },
});
