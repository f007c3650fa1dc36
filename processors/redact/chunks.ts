/** A streamed answer is recorded as an event for each chunk, and a value may be cut anywhere between two. */
import type { Attributes, Span } from "agentcol";
import { applyEdits, type Edit } from "./engine.js";

const STREAMED = /chunk|token|delta|stream/i;
/** The new text within a chunk that is a provider's JSON. */
const DELTA = /"(content|text|delta|arguments|partial_json|token)": ?"((?:[^"\\]|\\.){1,4096})"/;

interface Chunk {
  readonly attributes: Attributes;
  readonly key: string;
  readonly before: string;
  readonly text: string;
  readonly after: string;
}

/** Finds values in each stream's joined text. A replacement goes in the chunk where its value began. */
export function redactChunks(span: Span, editsOf: (bytes: Buffer, key: string) => readonly Edit[]): void {
  for (const chunks of streamsOf(span)) {
    if (chunks.length < 2) continue;
    const joined = Buffer.concat(chunks.map(({ text }) => Buffer.from(text)));
    const edits = editsOf(joined, (chunks[0] as Chunk).key);
    let start = 0;
    let next = 0;
    for (const { attributes, key, before, text, after } of chunks) {
      const end = start + Buffer.byteLength(text);
      const own: Edit[] = [];
      for (let edit = edits[next]; edit && edit.start < end; edit = edits[++next]) {
        const part = { start: Math.max(edit.start, start), end: Math.min(edit.end, end) };
        own.push({ ...edit, ...part, text: edit.start >= start ? edit.text : "" });
        if (edit.end > end) break;
      }
      if (own.length > 0) attributes.set(key, before + applyEdits(joined, start, end, own).toString() + after);
      start = end;
    }
  }
}

function streamsOf({ events }: Span): Iterable<Chunk[]> {
  if (events.length < 2) return [];
  const streams = new Map<string, Chunk[]>();
  for (const { name, attributes } of events) {
    for (const [index, key] of attributes.keys.entries()) {
      const value = STREAMED.test(name) || STREAMED.test(key) ? attributes.valueAt(index) : undefined;
      if (typeof value !== "string" || /(?:^|[._])(?:id|index|model|role|type)$/.test(key)) continue;
      const delta = value.startsWith('{"') ? DELTA.exec(value) : null;
      if (!delta && /^\{".*\}$/s.test(value)) continue;
      const text = delta?.[2] ?? value;
      const end = delta ? delta.index + delta[0].length - 1 : value.length;
      const id = JSON.stringify([name, key, delta?.[1]]);
      const chunks = streams.get(id) ?? [];
      streams.set(id, chunks);
      chunks.push({ attributes, key, before: value.slice(0, end - text.length), text, after: value.slice(end) });
    }
  }
  return streams.values();
}
