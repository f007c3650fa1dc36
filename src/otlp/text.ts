import { internKey } from "./keys.js";
import { DELIMITED, type Field, type MessageType, TYPES } from "./schema.js";
import { Output, varintWidth, type Wire } from "./wire.js";

const KEY = TYPES.KeyValue.byName.get("key") as Field;
const STRING_VALUE = TYPES.AnyValue.byName.get("stringValue") as Field;
const INT_VALUE = TYPES.AnyValue.byName.get("intValue") as Field;

/** One string, bytes or integer value of a message, in `bytes[start..end]`. The object is reused: do not keep it. */
export class Text {
  start = 0;
  end = 0;
  /** The OTLP field that holds it, such as `name`, `key`, `stringValue`, `bytesValue` or `intValue`. */
  field = "";
  /** The key of the innermost attribute or map entry around it, or "". */
  key = "";
  /** The key around that one, or "". */
  outerKey = "";
  readonly bytes: Buffer;
  /** The same memory as `bytes`. */
  readonly words: DataView;

  /** @internal */
  constructor(private readonly wire: Wire) {
    this.bytes = wire.buf;
    this.words = wire.words;
  }

  /** An integer reads as its decimal digits. */
  toString(): string {
    if (this.field === INT_VALUE.name) return String(this.wire.at(this.start).integer());
    return this.bytes.toString("utf8", this.start, this.end);
  }
}

/** Puts `bytes` in the place of `text.bytes[start..end]`. They must not change until the rewrite returns. */
export interface Patch {
  readonly start: number;
  readonly end: number;
  readonly bytes: Uint8Array;
}

/**
 * Returns the text to put in a value's place, patches to it in order, or nothing to leave it. An
 * integer takes only text, and becomes a string.
 */
export type TextEditor = (text: Text) => string | readonly Patch[] | undefined;

/** A field whose length changes: a value with its patches, or a message around one. */
interface Change {
  readonly tag: number;
  /** Where the field's tag is, where its content starts, and where that ends. */
  readonly position: number;
  readonly start: number;
  readonly end: number;
  readonly parts: readonly (Change | Patch)[];
  readonly length: number;
}

/** The message from the wire's position to `end` with its values edited, or nothing if none was. */
export function rewriteText(wire: Wire, end: number, type: MessageType, editor: TextEditor): Buffer | undefined {
  const start = wire.pos;
  const changes = visit(wire, end, type, editor, new Text(wire));
  if (!changes) return undefined;
  const out = new Output(lengthWith(start, end, changes) + 16);
  write(out, wire.buf, start, end, changes);
  return out.done();
}

function visit(wire: Wire, end: number, type: MessageType, editor: TextEditor, text: Text): Change[] | undefined {
  const { key, outerKey } = text;
  let changes: Change[] | undefined;
  if (type === TYPES.KeyValue) {
    const start = wire.pos;
    text.outerKey = key;
    text.key = wire.seek(KEY.number, end) ? internKey(wire) : "";
    wire.pos = start;
  }
  while (wire.pos < end) {
    const position = wire.pos;
    const tag = wire.uint32();
    const field = type.byNumber[tag >>> 3];
    let start = wire.pos;
    let fieldEnd: number;
    if ((tag & 7) === DELIMITED) {
      fieldEnd = wire.limit();
      start = wire.pos;
    } else fieldEnd = wire.skipType(tag & 7).pos;

    let parts: readonly (Change | Patch)[] | undefined;
    if (field === undefined) parts = undefined;
    else if (field.message) parts = visit(wire, fieldEnd, field.message, editor, text);
    else if (field.kind === "string" || field.kind === "bytes" || field === INT_VALUE) {
      text.start = start;
      text.end = fieldEnd;
      text.field = field.name;
      const edit = editor(text);
      parts = typeof edit === "string" ? [{ start, end: fieldEnd, bytes: Buffer.from(edit) }] : edit;
    }
    if (parts) {
      const length = lengthWith(start, fieldEnd, parts);
      changes ??= [];
      changes.push({
        tag: field === INT_VALUE ? STRING_VALUE.tag : tag,
        position,
        start,
        end: fieldEnd,
        parts,
        length,
      });
    }
    wire.pos = fieldEnd;
  }
  text.key = key;
  text.outerKey = outerKey;
  return changes;
}

function lengthWith(start: number, end: number, parts: readonly (Change | Patch)[]): number {
  let length = end - start;
  for (const part of parts) {
    if ("bytes" in part) length += part.bytes.length - (part.end - part.start);
    else length += varintWidth(part.tag) + varintWidth(part.length) + part.length - (part.end - part.position);
  }
  return length;
}

function write(out: Output, source: Buffer, start: number, end: number, parts: readonly (Change | Patch)[]): void {
  let copied = start;
  for (const part of parts) {
    if ("bytes" in part) {
      out.copy(source, copied, part.start);
      out.raw(part.bytes);
    } else {
      out.copy(source, copied, part.position);
      out.uint32(part.tag).uint32(part.length);
      write(out, source, part.start, part.end, part.parts);
    }
    copied = part.end;
  }
  out.copy(source, copied, end);
}
