import { Attributes } from "./attributes.js";
import { FIXED32, FIXED64, type MessageType, VARINT } from "./schema.js";
import { rewriteText, type TextEditor } from "./text.js";
import { EMPTY, Output, Wire } from "./wire.js";

export const NO_WIRE = new Wire(EMPTY);

/** What was set on a field, and how to write it. It stands in for every occurrence on the wire. */
interface Override {
  readonly value: unknown;
  write(out: Output): void;
}

/**
 * One protobuf message of a checked request. A field is decoded when read, an edit is recorded
 * beside it, and `write` copies every untouched range as it came, unknown fields included.
 */
export abstract class View {
  /** Counts edits, those of nested views included. */
  revision = 0;
  private revisionOnWire = 0;
  /** By field number: where its first tag is, plus one. */
  private offsets: number[] | undefined = undefined;
  private overrides: Map<number, Override> | undefined = undefined;
  private attributeList: Attributes | undefined = undefined;

  /** @internal */
  constructor(
    private wire: Wire,
    private start: number,
    private end: number,
    private readonly parent?: View,
  ) {}

  protected abstract get type(): MessageType;

  /** The size in bytes, not counting edits that have not been encoded yet. */
  get byteLength(): number {
    return this.end - this.start;
  }

  /**
   * Shows `editor` every string in this message, at any depth, and puts what it returns in its
   * place. Attributes, events and other views taken from this one earlier must be taken again.
   */
  rewriteText(editor: TextEditor): void {
    if (this.revision !== this.revisionOnWire) {
      const out = new Output(this.byteLength + 256);
      this.writeFields(out);
      this.rebind(out.done());
    }
    const rewritten = rewriteText(this.wire.at(this.start), this.end, this.type, editor);
    if (!rewritten) return;
    this.touch();
    this.rebind(rewritten);
  }

  /** @internal */
  touch(): void {
    this.revision++;
    this.parent?.touch();
  }

  /** @internal Writes this message as field `number`. */
  write(out: Output, number: number): void {
    if (this.revision !== this.revisionOnWire) {
      this.writeFields(out.open(number, this.byteLength));
      out.ldelim();
    } else {
      out.uint32((number << 3) | 2).uint32(this.byteLength);
      out.copy(this.wire.buf, this.start, this.end, this.wire.words);
    }
  }

  /** @internal Writes the fields alone. */
  writeFields(out: Output): void {
    const { wire, end, overrides } = this;
    const attributes = this.attributeList?.edited ? this.attributeList : undefined;
    const attributesNumber = attributes ? this.attributesNumber : 0;
    let runStart = this.start;
    for (wire.pos = runStart; wire.pos < end; ) {
      const fieldStart = wire.pos;
      const tag = wire.uint32();
      const number = tag >>> 3;
      wire.skipField(tag);
      if (number === attributesNumber || overrides?.has(number)) {
        out.copy(wire.buf, runStart, fieldStart, wire.words);
        runStart = wire.pos;
      }
    }
    out.copy(wire.buf, runStart, end, wire.words);
    attributes?.write(out);
    if (overrides) for (const override of overrides.values()) override.write(out);
  }

  /** `attributes.has(key)`, without indexing the attributes if nothing else has. */
  hasAttribute(key: string): boolean {
    if (this.attributeList) return this.attributeList.has(key);
    const { attributesNumber: number, end } = this;
    const length = Buffer.byteLength(key);
    for (const wire = this.atFirst(number); wire.seek(number, end); ) {
      const pairEnd = wire.limit();
      const keyAt = wire.seek(1, pairEnd) ? wire.pos : undefined;
      if (keyAt === undefined ? length === 0 : wire.uint32() === length && wire.at(keyAt).text() === key) return true;
      wire.pos = pairEnd;
    }
    return false;
  }

  protected get attributeView(): Attributes {
    const number = this.attributeList ? 0 : this.attributesNumber;
    this.attributeList ??= new Attributes(this.atFirst(number), this.end, number, this);
    return this.attributeList;
  }

  /** Reads a singular field with `decode`, unless it was set or is absent. */
  protected read<T>(number: number, absent: T, decode: (wire: Wire) => T): T {
    const override = this.overrides?.get(number);
    if (override) return override.value as T;
    const wire = this.atFirst(number);
    return wire.seek(number, this.end) ? decode(wire) : absent;
  }

  /** Whether `child` has made a view of field `number`. */
  protected isViewed(number: number): boolean {
    return this.overrides?.has(number) === true;
  }

  protected override(number: number, value: unknown, write: (out: Output) => void): void {
    this.remember(number, value, write);
    this.touch();
  }

  /** The nested message in field `number`; an absent one reads as empty until it is edited. */
  protected child<T extends View>(number: number, Kind: ViewClass<T>): T {
    const known = this.overrides?.get(number);
    if (known) return known.value as T;
    const [present] = this.viewsOf(number, Kind);
    const view = present ?? new Kind(NO_WIRE, 0, 0, this);
    this.remember(number, view, (out) => {
      if (present || view.revision > 0) view.write(out, number);
    });
    return view;
  }

  protected children<T extends View>(number: number, Kind: ViewClass<T>): readonly T[] {
    const known = this.overrides?.get(number);
    if (known) return known.value as T[];
    const views = this.viewsOf(number, Kind);
    if (views.length > 0) this.rememberChildren(number, views);
    return views;
  }

  protected setChildren(number: number, views: readonly View[]): void {
    this.rememberChildren(number, views);
    this.touch();
  }

  /**
   * @internal Hands over a view of each occurrence of field `number`, and from then on is the
   * message without them. Call it before any edit.
   */
  detach<T extends View>(number: number, Kind: ViewClass<T>): T[] {
    const { wire, end } = this;
    const views = [];
    const rest = new Output();
    for (wire.pos = this.start; wire.pos < end; ) {
      const position = wire.pos;
      const tag = wire.uint32();
      if (tag >>> 3 === number) views.push(this.nestedView(Kind));
      else {
        wire.skipField(tag);
        rest.copy(wire.buf, position, wire.pos, wire.words);
      }
    }
    this.rebind(rest.done());
    return views;
  }

  private viewsOf<T extends View>(number: number, Kind: ViewClass<T>): T[] {
    const views = [];
    for (const wire = this.atFirst(number); wire.seek(number, this.end); ) views.push(this.nestedView(Kind));
    return views;
  }

  private nestedView<T extends View>(Kind: ViewClass<T>): T {
    const { wire } = this;
    const end = wire.limit();
    const start = wire.pos;
    return new Kind(wire.at(end), start, end, this);
  }

  protected setText(number: number, value: string): void {
    this.override(number, value, (out) => value !== "" && out.text(number, value));
  }

  protected setId(number: number, hex: string): void {
    this.override(number, hex, (out) => hex !== "" && out.uint32((number << 3) | 2).bytes(Buffer.from(hex, "hex")));
  }

  protected setVarint(number: number, value: number): void {
    this.override(number, value, (out) => out.uint32((number << 3) | VARINT).integer(value));
  }

  protected setFixed32(number: number, value: number): void {
    this.override(number, value, (out) => out.uint32((number << 3) | FIXED32).fixed32(value));
  }

  protected setTime(number: number, nanos: bigint): void {
    this.override(number, nanos, (out) => out.uint32((number << 3) | FIXED64).unsigned64(nanos));
  }

  private get attributesNumber(): number {
    return this.type.byName.get("attributes")?.number ?? 0;
  }

  private remember(number: number, value: unknown, write: (out: Output) => void): void {
    this.overrides ??= new Map();
    this.overrides.set(number, { value, write });
  }

  private rememberChildren(number: number, views: readonly View[]): void {
    this.remember(number, views, (out) => {
      for (const view of views) view.write(out, number);
    });
  }

  /** The wire at the first tag of field `number`, or at the end when there is none. */
  private atFirst(number: number): Wire {
    this.offsets ??= this.index();
    const offset = this.offsets[number];
    return this.wire.at(offset ? offset - 1 : this.end);
  }

  private index(): number[] {
    const { wire, end } = this;
    const offsets = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];
    for (wire.pos = this.start; wire.pos < end; ) {
      const position = wire.pos;
      const tag = wire.uint32();
      if (offsets[tag >>> 3] === 0) offsets[tag >>> 3] = position + 1;
      wire.skipField(tag);
    }
    return offsets;
  }

  private rebind(bytes: Buffer): void {
    this.wire = new Wire(bytes);
    this.start = 0;
    this.end = bytes.length;
    this.revisionOnWire = this.revision;
    this.offsets = this.overrides = this.attributeList = undefined;
  }
}

export type ViewClass<T extends View> = new (wire: Wire, start: number, end: number, parent?: View) => T;

export const asText = (wire: Wire): string => wire.text();
export const asInt32 = (wire: Wire): number => wire.int32();
export const asUint32 = (wire: Wire): number => wire.uint32();
export const asFixed32 = (wire: Wire): number => wire.fixed32();
export const asNanos = (wire: Wire): bigint => wire.unsigned64();

const ZERO_IDS = new Set(["0".repeat(16), "0".repeat(32)]);

/** Lower-case hex. An id of all zeros means "none" in OTLP, and reads as "". */
export function asId(wire: Wire): string {
  const hex = wire.text("hex");
  return hex.startsWith("00000000") && ZERO_IDS.has(hex) ? "" : hex;
}
