import { Utf8 } from "./utf8.js";
import { readPairKey, readPairValue, type Value, type ValueMap, writePair } from "./value.js";
import { Output, Wire } from "./wire.js";

/** Past this many keys, a map finds one faster than a scan does. */
const SCAN_LIMIT = 96;

/** Where an entry's value is: the position of its `KeyValue` on the wire, or what it was set to. */
type Slot = number | Utf8 | { readonly value: Value };

/**
 * The attributes of a span, log record, event, link, scope or resource. Keys are indexed at once;
 * a value is decoded each time it is read, so change a list or map by setting it again. Where the
 * sender repeated a key, `get` reads the first, and `set` and `delete` leave no other behind.
 */
export class Attributes {
  private names: string[] = [];
  private slots: Slot[] = [];
  private positions: Map<string, number> | undefined;
  edited = false;

  /** @internal Indexes each field `number` from the wire's position up to `end`. */
  constructor(
    private readonly wire: Wire,
    end: number,
    private readonly number: number,
    private readonly owner: { touch(): void },
  ) {
    while (wire.seek(number, end)) {
      this.slots.push(wire.pos);
      this.names.push(readPairKey(wire));
    }
  }

  /** In the order they came. Valid until the next edit. */
  get keys(): readonly string[] {
    return this.names;
  }

  has(key: string): boolean {
    return this.indexOf(key) >= 0;
  }

  get(key: string): Value | undefined {
    return this.read(this.indexOf(key), false);
  }

  /** Like `get`, but a whole double comes as a `Double`, so that setting it again keeps its type. */
  getExact(key: string): Value | undefined {
    return this.read(this.indexOf(key), true);
  }

  getString(key: string): string | undefined {
    const value = this.get(key);
    return typeof value === "string" ? value : undefined;
  }

  getNumber(key: string): number | undefined {
    const value = this.get(key);
    return typeof value === "number" || typeof value === "bigint" ? Number(value) : undefined;
  }

  /** The value of `keys[index]`, with no search. */
  valueAt(index: number): Value | undefined {
    return this.read(index, false);
  }

  /** The string at `keys[index]` as its bytes, unless it is another kind of value or was set as a string. */
  utf8At(index: number): Utf8 | undefined {
    const slot = this.slots[index];
    return typeof slot === "number" ? Utf8.ofPair(this.wire.at(slot)) : slot instanceof Utf8 ? slot : undefined;
  }

  /** An upper bound on the UTF-8 length of the string at `keys[index]`, known without decoding it. */
  sizeAt(index: number): number {
    const slot = this.slots[index];
    if (typeof slot === "number") return this.wire.at(slot).uint32();
    if (slot instanceof Utf8) return slot.byteLength;
    return typeof slot?.value === "string" ? slot.value.length * 3 : 0;
  }

  set(key: string, value: Value): void {
    const index = this.indexOf(key);
    if (index < 0) {
      this.append(key, value);
      return;
    }
    this.slots[index] = { value };
    if (this.repeats(key, index)) this.retain((name, at) => name !== key || at === index);
    this.touch();
  }

  /** `set` with no search, for a key known to be absent. */
  append(key: string, value: Value | Utf8): void {
    this.positions?.set(key, this.names.length);
    this.names.push(key);
    this.slots.push(value instanceof Utf8 ? value : { value });
    this.touch();
  }

  delete(key: string): void {
    if (this.has(key)) this.retain((name) => name !== key);
  }

  /** Deletes every entry that `keep` refuses, in one pass. */
  retain(keep: (key: string, index: number) => boolean): void {
    const names: string[] = [];
    const slots: Slot[] = [];
    this.names.forEach((name, index) => {
      if (!keep(name, index)) return;
      names.push(name);
      slots.push(this.slots[index] as Slot);
    });
    if (names.length === this.names.length) return;
    this.names = names;
    this.slots = slots;
    this.positions = undefined;
    this.touch();
  }

  toObject(): ValueMap {
    const map: ValueMap = Object.create(null);
    this.names.forEach((name, index) => {
      if (!(name in map)) map[name] = this.valueAt(index) ?? null;
    });
    return map;
  }

  /** @internal Entries that are untouched and adjacent go out as one copy. */
  write(out: Output): void {
    const { wire, number } = this;
    let runStart = 0;
    let runEnd = 0;
    this.slots.forEach((slot, index) => {
      if (typeof slot !== "number" || slot !== runEnd + 1) {
        out.copy(wire.buf, runStart, runEnd, wire.words);
        runStart = runEnd = 0;
        if (typeof slot !== "number") {
          if (slot instanceof Utf8) slot.writePair(out, number, this.names[index] as string);
          else writePair(out, number, this.names[index] as string, slot.value);
          return;
        }
        out.uint32((number << 3) | 2);
        runStart = slot;
      }
      runEnd = wire.at(slot).limit();
    });
    out.copy(wire.buf, runStart, runEnd, wire.words);
  }

  private read(index: number, exact: boolean): Value | undefined {
    const slot = index < 0 ? undefined : this.slots[index];
    if (slot === undefined) return undefined;
    if (typeof slot === "number") return readPairValue(this.wire.at(slot), exact);
    if (slot instanceof Utf8) return slot.toString();
    if (typeof slot.value !== "object" || slot.value === null) return slot.value;
    // Through the wire form, so that it is a copy and reads as it will after export.
    const out = new Output();
    writePair(out, 1, "", slot.value);
    return readPairValue(new Wire(out.done()).at(1), exact);
  }

  private indexOf(key: string): number {
    if (this.names.length <= SCAN_LIMIT) return this.names.indexOf(key);
    if (!this.positions) {
      this.positions = new Map();
      for (let index = this.names.length - 1; index >= 0; index--) {
        this.positions.set(this.names[index] as string, index);
      }
    }
    return this.positions.get(key) ?? -1;
  }

  private repeats(key: string, first: number): boolean {
    return this.positions?.size !== this.names.length && this.names.includes(key, first + 1);
  }

  private touch(): void {
    this.edited = true;
    this.owner.touch();
  }
}
