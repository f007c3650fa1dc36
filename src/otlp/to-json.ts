import type { Batch } from "./batch.js";
import { DELIMITED, type Field, type MessageType, TYPES } from "./schema.js";
import { Wire } from "./wire.js";

type Json = string | number | boolean | Json[] | { [name: string]: Json };

/** The batch as one line of OTLP/JSON, which has no place for unknown fields. */
export function toJson(batch: Batch): string {
  const bytes = batch.encode();
  return JSON.stringify(readMessage(new Wire(bytes), bytes.length, TYPES[batch.signal]));
}

function readMessage(wire: Wire, end: number, type: MessageType): Json {
  const object: Record<string, Json> = {};
  while (wire.pos < end) {
    const tag = wire.uint32();
    const field = type.byNumber[tag >>> 3];
    if (field === undefined) wire.skipField(tag);
    else if (!field.repeated) object[field.name] = readField(wire, field);
    else {
      object[field.name] ??= [];
      const list = object[field.name] as Json[];
      const packed = field.wireType !== DELIMITED && (tag & 7) === DELIMITED;
      if (!packed) list.push(readField(wire, field));
      else for (const listEnd = wire.limit(); wire.pos < listEnd; ) list.push(readField(wire, field));
    }
  }
  return object;
}

function readField(wire: Wire, field: Field): Json {
  switch (field.kind) {
    case "message":
      return readMessage(wire, wire.limit(), field.message as MessageType);
    case "string":
      return wire.text();
    case "traceId":
    case "spanId":
      return wire.text("hex");
    case "bytes":
      return wire.text("base64");
    case "enum":
      return wire.int32();
    case "bool":
    case "uint32":
    case "sint32":
    case "fixed32":
      return wire[field.kind]();
    case "int64":
      return String(wire.integer());
    case "uint64":
      return String(BigInt.asUintN(64, BigInt(wire.integer())));
    case "fixed64":
      return String(wire.unsigned64());
    case "sfixed64":
      return String(BigInt.asIntN(64, wire.unsigned64()));
    case "double": {
      const double = wire.double();
      return Number.isFinite(double) ? double : String(double);
    }
  }
}
