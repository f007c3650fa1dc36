import { type Field, type MessageType, type Signal, TYPES } from "./schema.js";
import { Output, Wire } from "./wire.js";

/**
 * Rewrites a checked request in the regular form that views rely on. Invalid UTF-8 becomes U+FFFD,
 * and a singular field that is repeated is resolved as protobuf says: messages merge, and otherwise
 * the last one wins. Without this, redaction could read one copy and a backend the other.
 */
export function repair(signal: Signal, bytes: Buffer, unknownFields: "keep" | "drop"): Buffer {
  const wire = new Wire(bytes);
  const out = new Output(bytes.length + 64);

  /** Writes the message that the given fields (by the position of their tags) add up to. */
  function writeMessage(type: MessageType, positions: number[]): void {
    const singular = new Map<number, { field: Field; positions: number[] }>();
    for (const position of positions) {
      const field = type.byNumber[wire.at(position).uint32() >>> 3];
      if (field === undefined) {
        if (unknownFields === "keep") copyField(position);
      } else if (field.repeated) {
        writeField(field, [position]);
      } else {
        const earlier = singular.get(field.slot);
        if (earlier?.field === field && field.message) earlier.positions.push(position);
        else singular.set(field.slot, { field, positions: [position] });
      }
    }
    for (const { field, positions } of singular.values()) writeField(field, positions);
  }

  function writeField(field: Field, positions: number[]): void {
    const [first = 0] = positions;
    if (field.message) {
      const inner = positions.flatMap((position) => fieldsUpTo(afterTag(position).limit()));
      out.open(field.number);
      writeMessage(field.message, inner);
      out.ldelim();
    } else if (field.kind === "string") out.text(field.number, afterTag(first).text());
    else copyField(first);
  }

  function afterTag(position: number): Wire {
    wire.at(position).uint32();
    return wire;
  }

  function copyField(position: number): void {
    wire.skipField(wire.at(position).uint32());
    out.copy(bytes, position, wire.pos);
  }

  function fieldsUpTo(end: number): number[] {
    const positions = [];
    while (wire.pos < end) {
      positions.push(wire.pos);
      wire.skipField(wire.uint32());
    }
    return positions;
  }

  writeMessage(TYPES[signal], fieldsUpTo(bytes.length));
  return out.done();
}
