import type { Attributes } from "./attributes.js";
import { type MessageType, TYPES } from "./schema.js";
import { asText, asUint32, View } from "./view.js";

/** What produced the data. Items that came under one resource share it, so an edit reaches them all. */
export class Resource extends View {
  protected get type(): MessageType {
    return TYPES.Resource;
  }

  get droppedAttributesCount(): number {
    return this.read(2, 0, asUint32);
  }
  set droppedAttributesCount(value: number) {
    this.setVarint(2, value);
  }

  get attributes(): Attributes {
    return this.attributeView;
  }

  /** `service.name`, or OpenTelemetry's default for it. */
  get serviceName(): string {
    return this.attributes.getString("service.name") ?? "unknown_service";
  }
}

/** The instrumentation library, shared like a resource. */
export class Scope extends View {
  protected get type(): MessageType {
    return TYPES.Scope;
  }

  get name(): string {
    return this.read(1, "", asText);
  }
  set name(value: string) {
    this.setText(1, value);
  }

  get version(): string {
    return this.read(2, "", asText);
  }
  set version(value: string) {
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

/** A span, log record or metric. */
export abstract class Item extends View {
  /** @internal */
  envelope!: ScopeEnvelope;
  /** @internal Where `genai` keeps its reading of this item. */
  memo: unknown = undefined;

  get resource(): Resource {
    return this.envelope.outer.resource;
  }

  get scope(): Scope {
    return this.envelope.scope;
  }

  get resourceSchemaUrl(): string {
    return this.envelope.outer.schemaUrl;
  }
  set resourceSchemaUrl(value: string) {
    this.envelope.outer.schemaUrl = value;
  }

  get scopeSchemaUrl(): string {
    return this.envelope.schemaUrl;
  }
  set scopeSchemaUrl(value: string) {
    this.envelope.schemaUrl = value;
  }
}

/** The three signals number their envelopes' fields alike: a header, the contents, a schema URL. */
const HEADER = 1;
export const CONTENTS = 2;
const SCHEMA_URL = 3;

abstract class Envelope extends View {
  get schemaUrl(): string {
    return this.read(SCHEMA_URL, "", asText);
  }
  set schemaUrl(value: string) {
    this.setText(SCHEMA_URL, value);
  }
}

export class ResourceEnvelope extends Envelope {
  protected get type(): MessageType {
    return TYPES.ResourceSpans;
  }

  get resource(): Resource {
    return this.child(HEADER, Resource);
  }
}

export class ScopeEnvelope extends Envelope {
  outer!: ResourceEnvelope;

  protected get type(): MessageType {
    return TYPES.ScopeSpans;
  }

  get scope(): Scope {
    return this.child(HEADER, Scope);
  }
}
