import { type Field, type MessageType, TYPES } from "./schema.js";
import { readPairKey } from "./value.js";
import { Output, type Wire } from "./wire.js";

/** One string of a message, as UTF-8 in `bytes[start..end]`. The object is reused: do not keep it. */
export class Text {
  start = 0;
  end = 0;
  /** The OTLP field that holds it, such as `name`, `key` or `stringValue`. */
  field = "";
  /** The key of the innermost attribute or map entry around it, or "". */
  key = "";

  constructor(readonly bytes: Buffer) {}

  toString(): string {
    return this.bytes.toString("utf8", this.start, this.end);
  }
}

/** Returns the text to put in a string's place, or nothing to leave it. */
export type TextEditor = (text: Text) => string | undefined;

interface Replacement {
  /** Where the string's tag is. */
  readonly position: number;
  readonly text: string;
}

/** The message from the wire's position to `end` with its strings edited, or nothing if none was. */
export function rewriteText(wire: Wire, end: number, type: MessageType, editor: TextEditor): Buffer | undefined {
  const start = wire.pos;
  const text = new Text(wire.buf);
  const replacements: Replacement[] = [];

  function visit(type: MessageType, end: number, key: string): void {
    while (wire.pos < end) {
      const position = wire.pos;
      const tag = wire.uint32();
      const field = type.byNumber[tag >>> 3];
      if (field?.message) visitNested(field.message, key);
      else if (field?.kind === "string") visitString(field, position, key);
      else wire.skipField(tag);
    }
  }

  function visitNested(type: MessageType, outerKey: string): void {
    const position = wire.pos;
    const key = type === TYPES.KeyValue ? readPairKey(wire) : outerKey;
    visit(type, wire.at(position).limit(), key);
  }

  function visitString(field: Field, position: number, key: string): void {
    const end = wire.limit();
    text.start = wire.pos;
    text.end = end;
    text.field = field.name;
    text.key = key;
    const replacement = editor(text);
    if (replacement !== undefined) replacements.push({ position, text: replacement });
    wire.pos = end;
  }

  visit(type, end, "");
  return replacements.length > 0 ? splice(wire.at(start), end, replacements) : undefined;
}

/** Copies a message, opening only the nested ones that hold a replacement. */
function splice(wire: Wire, end: number, replacements: Replacement[]): Buffer {
  const out = new Output(end - wire.pos + 256);
  let next = 0;

  function copyMessage(end: number): void {
    let runStart = wire.pos;
    for (let due = replacements[next]; due && due.position < end; due = replacements[next]) {
      const position = wire.pos;
      const tag = wire.uint32();
      const valueStart = wire.pos;
      wire.skipField(tag);
      const fieldEnd = wire.pos;
      if (due.position >= fieldEnd) continue;
      out.copy(wire.buf, runStart, position);
      if (due.position === position) {
        out.text(tag >>> 3, due.text);
        next++;
      } else {
        out.open(tag >>> 3);
        copyMessage(wire.at(valueStart).limit());
        out.ldelim();
      }
      runStart = wire.pos = fieldEnd;
    }
    out.copy(wire.buf, runStart, end);
  }

  copyMessage(end);
  return out.done();
}
