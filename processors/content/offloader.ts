import { hash } from "node:crypto";
import { type BaseContext, type Batch, describeError, editContent, OverloadedError } from "agentcol";
import { LRUCache } from "lru-cache";
import type { ObjectStore, StoredObject } from "./stores.js";

/** Only media that a browser shows without running anything keeps its type. */
const DATA_URL = /^data:(?:((?:image\/(?!svg)|audio\/|video\/)[\w.+-]{1,60})|[^;,]{0,200});base64,/;

/** Content is stored again after this long, so that a rule that expires old objects spares those in use. */
const REMEMBERED_MS = 600_000;
const REMEMBERED_OBJECTS = 100_000;

/** Agents resend their history, so each message is an object of its own, and is stored once. */
export class Offloader {
  private readonly stored = new LRUCache<string, true>({ max: REMEMBERED_OBJECTS, ttl: REMEMBERED_MS });
  private readonly storedBytes;

  constructor(
    private readonly store: ObjectStore,
    private readonly minBytes: number,
    private readonly context: BaseContext,
  ) {
    this.storedBytes = context.meter
      .counter("agentcol_content_offloaded_bytes_total", "Bytes of content written to the object store.", ["processor"])
      .labels({ processor: context.id });
  }

  /** Resolves once all that the batch's URIs point to is stored. */
  async process<S extends "traces" | "logs">(batch: Batch<S>): Promise<Batch<S>> {
    const fresh = new Map<string, StoredObject>();
    const editor = { wants: () => true, replace: (content: string) => this.replace(content, fresh) };
    for (const item of batch) editContent(item, editor);
    if (fresh.size === 0) return batch;
    await this.store.put([...fresh.values()]).catch((error) => {
      const message = `${this.context.id} cannot store content: ${describeError(error)}`;
      this.context.log.warn(message);
      throw new OverloadedError(message);
    });
    for (const object of fresh.values()) {
      this.stored.set(object.hash, true);
      this.storedBytes.inc(object.bytes.length);
    }
    return batch;
  }

  private replace(content: string, fresh: Map<string, StoredObject>): string | undefined {
    const { baseUri } = this.store;
    const isReference = content.length === baseUri.length + 64 && content.startsWith(baseUri);
    if (isReference || Buffer.byteLength(content) < this.minBytes) return undefined;
    const object = toObject(content);
    if (!this.stored.has(object.hash)) fresh.set(object.hash, object);
    return baseUri + object.hash;
  }
}

/** Media is stored decoded, unless decoding would lose something of a value that is not valid base64. */
function toObject(content: string): StoredObject {
  const [head, mediaType = "application/octet-stream"] = DATA_URL.exec(content) ?? [];
  const decoded = head === undefined ? undefined : Buffer.from(content.slice(head.length), "base64");
  const isMedia = decoded !== undefined && head + decoded.toString("base64") === content;
  const bytes = isMedia ? decoded : Buffer.from(content);
  return { hash: hash("sha256", bytes), bytes, mimeType: isMedia ? mediaType : "text/plain; charset=utf-8" };
}
