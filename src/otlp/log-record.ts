import type { Attributes } from "./attributes.js";
import { Item } from "./envelope.js";
import { type MessageType, TYPES } from "./schema.js";
import { readValue, type Value, writeValue } from "./value.js";
import { asFixed32, asId, asInt32, asNanos, asText, asUint32 } from "./view.js";

/** Ids are lower-case hex, or "" when absent. Times are nanoseconds since the Unix epoch. */
export class LogRecord extends Item {
  protected get type(): MessageType {
    return TYPES.LogRecord;
  }

  get time(): bigint {
    return this.read(1, 0n, asNanos);
  }
  set time(value: bigint) {
    this.setTime(1, value);
  }

  get severityNumber(): number {
    return this.read(2, 0, asInt32);
  }
  set severityNumber(value: number) {
    this.setVarint(2, value);
  }

  get severityText(): string {
    return this.read(3, "", asText);
  }
  set severityText(value: string) {
    this.setText(3, value);
  }

  get droppedAttributesCount(): number {
    return this.read(7, 0, asUint32);
  }
  set droppedAttributesCount(value: number) {
    this.setVarint(7, value);
  }

  get flags(): number {
    return this.read(8, 0, asFixed32);
  }
  set flags(value: number) {
    this.setFixed32(8, value);
  }

  get traceId(): string {
    return this.read(9, "", asId);
  }
  set traceId(value: string) {
    this.setId(9, value);
  }

  get spanId(): string {
    return this.read(10, "", asId);
  }
  set spanId(value: string) {
    this.setId(10, value);
  }

  get observedTime(): bigint {
    return this.read(11, 0n, asNanos);
  }
  set observedTime(value: bigint) {
    this.setTime(11, value);
  }

  get eventName(): string {
    return this.read(12, "", asText);
  }
  set eventName(value: string) {
    this.setText(12, value);
  }

  get attributes(): Attributes {
    return this.attributeView;
  }

  get body(): Value {
    return this.read(5, null, (wire) => readValue(wire, false));
  }
  set body(value: Value) {
    this.override(5, value, (out) => writeValue(out, 5, value));
  }

  /** Like `body`, but a whole double comes as a `Double`. */
  get exactBody(): Value {
    return this.read(5, null, (wire) => readValue(wire, true));
  }
}
