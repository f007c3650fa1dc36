import { isUtf8 } from "node:buffer";
import { type BaseContext, type Batch, type Patch, Span, type Text } from "agentcol";
import { Audit } from "./audit.js";
import { redactChunks } from "./chunks.js";
import type { RedactConfig } from "./config.js";
import { Engine, type Finder } from "./engine.js";
import { HistoryCutter, mayBeHistory } from "./history.js";
import { Memory, type Redacted } from "./memory.js";
import type { Label } from "./scan/labels.js";

/** What is known of an attribute's key, which is worked out once. */
interface Key {
  readonly label: Label;
  /** The key itself, if it holds personal data. */
  readonly redacted: Redacted | null;
  /** The key as it may be logged. */
  readonly safe: string;
}

/** Gives the finder for the values under a key, if they get one. */
export type Finders = (key: string) => Finder | undefined;

const SCHEMA_URLS = ["resourceSchemaUrl", "scopeSchemaUrl"] as const;
const REMEMBERED_KEYS = 16_384;
const MAX_REMEMBERED_KEY = 256;
const MIN_REMEMBERED = 4;
/** An integer of fewer bytes has at most five digits. */
const MIN_INTEGER_BYTES = 3;

/** Redacts every string of a batch. */
export class Redactor {
  private readonly engine: Engine;
  private readonly memory: Memory;
  private readonly audit: Audit;
  private readonly cutter = new HistoryCutter();
  private readonly keys = new Map<string, Key>();
  private lastKey = "";
  private lastKnown: Key;
  private finders: Finders | undefined;

  constructor(config: RedactConfig, context: BaseContext) {
    this.engine = new Engine(config, context);
    this.memory = new Memory(config.memory_mib * 2 ** 20);
    this.audit = new Audit(config.audit, context);
    this.lastKnown = this.learn("");
  }

  /** `finders` add to what the patterns find in the items' values. */
  redact<S extends "traces" | "logs">(batch: Batch<S>, finders?: Finders): Batch<S> {
    const known = batch.withoutUnknownFields();
    this.finders = undefined;
    for (const view of [...known.resources, ...known.scopes]) view.rewriteText(this.edit);
    for (const item of new Map(known.items.map((item) => [item.scope, item])).values()) {
      for (const field of SCHEMA_URLS) {
        const redacted = item[field] && this.redactString(item[field]);
        if (redacted) item[field] = String(this.patch(this.keyOf(""), field, 0, 0, redacted).bytes);
      }
    }
    this.audit.close();
    this.finders = finders;
    for (const item of known.items) {
      if (item instanceof Span) redactChunks(item, this.editStream);
      item.rewriteText(this.edit);
      this.audit.close(item);
    }
    this.audit.closeBatch();
    return known;
  }

  private readonly editStream = (bytes: Buffer, key: string) => {
    const edits = this.engine.edits(bytes, 0, bytes.length, this.engine.labels.none, this.finders?.(key));
    this.audit.note(
      this.keyOf(key).safe,
      edits.map(({ entity }) => entity),
    );
    return edits;
  };

  private readonly edit = (text: Text): string | Patch[] | undefined => {
    const { start, end, field } = text;
    const key = this.keyOf(text.key);
    if (field === "key") return key.redacted ? [this.patch(key, field, start, end, key.redacted)] : undefined;
    const label =
      key.label.generic && text.outerKey ? this.engine.labels.ofKey(`${text.outerKey}.${text.key}`) : key.label;
    if (field === "intValue")
      return end - start >= MIN_INTEGER_BYTES || label.rule ? this.editInteger(text, key, label) : undefined;
    if (start === end || (field === "bytesValue" && !isUtf8(text.bytes.subarray(start, end)))) return undefined;

    const finder = this.finders?.(text.key);
    if (!finder && label === this.engine.labels.none && mayBeHistory(text)) return this.editHistory(text, key, label);
    const redacted = finder
      ? this.engine.redact(text.bytes, start, end, label, finder)
      : this.recall(text, start, end, label);
    return redacted ? [this.patch(key, field, start, end, redacted)] : undefined;
  };

  private editInteger(text: Text, key: Key, label: Label): string | undefined {
    if (text.key.startsWith("agentcol.")) return undefined;
    const redacted = this.redactString(text.toString(), label);
    return redacted ? String(this.patch(key, text.field, 0, 0, redacted).bytes) : undefined;
  }

  private editHistory(text: Text, key: Key, label: Label): Patch[] | undefined {
    const { bytes, words, field } = text;
    const patches: Patch[] = [];
    this.cutter.cut(text, {
      known: (start, end) => {
        const slot = end - start < MIN_REMEMBERED ? -1 : this.memory.slotOf(words, start, end, label.id);
        const known = slot < 0 ? undefined : this.memory.recall(slot, bytes, words, start, end, label.id);
        if (known) patches.push(this.patch(key, field, start, end, known));
        return known !== undefined;
      },
      any: (start, end) => {
        const redacted = this.recall(text, start, end, label);
        if (redacted) patches.push(this.patch(key, field, start, end, redacted));
      },
    });
    return patches.length > 0 ? patches : undefined;
  }

  private recall({ bytes, words }: Text, start: number, end: number, label: Label): Redacted | null {
    if (end - start < MIN_REMEMBERED) return end > start ? this.engine.redact(bytes, start, end, label) : null;
    const slot = this.memory.slotOf(words, start, end, label.id);
    const known = this.memory.recall(slot, bytes, words, start, end, label.id);
    if (known !== undefined) return known;
    const redacted = this.engine.redact(bytes, start, end, label);
    this.memory.remember(slot, bytes, start, end, label.id, redacted);
    return redacted;
  }

  private redactString(text: string, label = this.engine.labels.none): Redacted | null {
    const bytes = Buffer.from(text);
    return this.engine.redact(bytes, 0, bytes.length, label);
  }

  private patch(key: Key, field: string, start: number, end: number, { bytes, entities }: Redacted): Patch {
    this.audit.note(key.safe || field, entities);
    return { start, end, bytes };
  }

  private keyOf(name: string): Key {
    if (name !== this.lastKey) {
      this.lastKey = name;
      this.lastKnown = this.keys.get(name) ?? this.learn(name);
    }
    return this.lastKnown;
  }

  private learn(name: string): Key {
    const redacted = this.redactString(name);
    const key = { label: this.engine.labels.ofKey(name), redacted, safe: redacted ? String(redacted.bytes) : name };
    if (this.keys.size >= REMEMBERED_KEYS) this.keys.clear();
    if (name.length <= MAX_REMEMBERED_KEY) this.keys.set(name, key);
    return key;
  }
}
