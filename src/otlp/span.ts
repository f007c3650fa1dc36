import type { Attributes } from "./attributes.js";
import { Item } from "./envelope.js";
import { type MessageType, TYPES } from "./schema.js";
import { asFixed32, asId, asInt32, asNanos, asText, asUint32, NO_WIRE, View } from "./view.js";
import type { Wire } from "./wire.js";

export const StatusCode = { UNSET: 0, OK: 1, ERROR: 2 } as const;

const asStatusCode = (wire: Wire): number => (wire.seek(3, wire.limit()) ? wire.int32() : 0);

/** Ids are lower-case hex, or "" when absent. Times are nanoseconds since the Unix epoch. */
export class Span extends Item {
  protected get type(): MessageType {
    return TYPES.Span;
  }

  get traceId(): string {
    return this.read(1, "", asId);
  }
  set traceId(value: string) {
    this.setId(1, value);
  }

  get spanId(): string {
    return this.read(2, "", asId);
  }
  set spanId(value: string) {
    this.setId(2, value);
  }

  get traceState(): string {
    return this.read(3, "", asText);
  }
  set traceState(value: string) {
    this.setText(3, value);
  }

  get parentSpanId(): string {
    return this.read(4, "", asId);
  }
  set parentSpanId(value: string) {
    this.setId(4, value);
  }

  get name(): string {
    return this.read(5, "", asText);
  }
  set name(value: string) {
    this.setText(5, value);
  }

  get kind(): number {
    return this.read(6, 0, asInt32);
  }
  set kind(value: number) {
    this.setVarint(6, value);
  }

  get startTime(): bigint {
    return this.read(7, 0n, asNanos);
  }
  set startTime(value: bigint) {
    this.setTime(7, value);
  }

  get endTime(): bigint {
    return this.read(8, 0n, asNanos);
  }
  set endTime(value: bigint) {
    this.setTime(8, value);
  }

  get droppedAttributesCount(): number {
    return this.read(10, 0, asUint32);
  }
  set droppedAttributesCount(value: number) {
    this.setVarint(10, value);
  }

  get droppedEventsCount(): number {
    return this.read(12, 0, asUint32);
  }
  set droppedEventsCount(value: number) {
    this.setVarint(12, value);
  }

  get droppedLinksCount(): number {
    return this.read(14, 0, asUint32);
  }
  set droppedLinksCount(value: number) {
    this.setVarint(14, value);
  }

  get flags(): number {
    return this.read(16, 0, asFixed32);
  }
  set flags(value: number) {
    this.setFixed32(16, value);
  }

  get attributes(): Attributes {
    return this.attributeView;
  }

  get events(): readonly SpanEvent[] {
    return this.children(11, SpanEvent);
  }
  /** Takes this span's own events, in any selection or order. */
  set events(events: readonly SpanEvent[]) {
    this.setChildren(11, events);
  }

  get links(): readonly SpanLink[] {
    return this.children(13, SpanLink);
  }
  /** Takes this span's own links, in any selection or order. */
  set links(links: readonly SpanLink[]) {
    this.setChildren(13, links);
  }

  get status(): Status {
    return this.child(15, Status);
  }

  /** `status.code`, without making a view of the status. */
  get statusCode(): number {
    return this.isViewed(15) ? this.status.code : this.read(15, 0, asStatusCode);
  }

  get failed(): boolean {
    return this.statusCode === StatusCode.ERROR;
  }

  get isRoot(): boolean {
    return this.parentSpanId === "";
  }

  addEvent(name: string, time: bigint): SpanEvent {
    const event = Object.assign(new SpanEvent(NO_WIRE, 0, 0, this), { name, time });
    this.events = [...this.events, event];
    return event;
  }
}

export class Status extends View {
  protected get type(): MessageType {
    return TYPES.Status;
  }

  get message(): string {
    return this.read(2, "", asText);
  }
  set message(value: string) {
    this.setText(2, value);
  }

  get code(): number {
    return this.read(3, 0, asInt32);
  }
  set code(value: number) {
    this.setVarint(3, value);
  }
}

export class SpanEvent extends View {
  protected get type(): MessageType {
    return TYPES.Event;
  }

  get time(): bigint {
    return this.read(1, 0n, asNanos);
  }
  set time(value: bigint) {
    this.setTime(1, value);
  }

  get name(): string {
    return this.read(2, "", asText);
  }
  set name(value: string) {
    this.setText(2, value);
  }

  get droppedAttributesCount(): number {
    return this.read(4, 0, asUint32);
  }
  set droppedAttributesCount(value: number) {
    this.setVarint(4, value);
  }

  get attributes(): Attributes {
    return this.attributeView;
  }
}

export class SpanLink extends View {
  protected get type(): MessageType {
    return TYPES.Link;
  }

  get traceId(): string {
    return this.read(1, "", asId);
  }

  get spanId(): string {
    return this.read(2, "", asId);
  }

  get attributes(): Attributes {
    return this.attributeView;
  }
}
