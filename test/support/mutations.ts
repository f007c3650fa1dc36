/** Seeded damage to protobuf and JSON. Each function takes bytes and returns new ones. */
import { createCipheriv, hash } from "node:crypto";
import protobuf from "protobufjs/minimal.js";

export function seededRandom(seed) {
  const stream = createCipheriv("aes-256-ctr", hash("sha256", String(seed), "buffer"), Buffer.alloc(16));
  const bytes = (length) => stream.update(Buffer.alloc(length));
  const below = (limit) => bytes(4).readUInt32LE() % Math.max(1, limit);
  return { bytes, below, pick: (list) => list[below(list.length)] };
}

const splice = (bytes, at, removed, inserted = []) =>
  Buffer.concat([bytes.subarray(0, at), Buffer.from(inserted), bytes.subarray(at + removed)]);

export function damageBytes(bytes, { below, pick, bytes: noise }) {
  const [at, from] = [below(bytes.length), below(bytes.length)];
  return pick([
    () => splice(bytes, at, 1, [bytes[at] ^ (1 << below(8))]),
    () => splice(bytes, at, 1, [pick([0, 1, 0x7f, 0x80, 0xff])]),
    () => splice(bytes, at, 4, noise(4)),
    () => splice(bytes, at, below(8), noise(below(8))),
    () => splice(bytes, at, 12, bytes.subarray(from, from + 12)),
    () => bytes.subarray(0, at),
  ])();
}

/** In at least `length` bytes: protobuf allows padding. */
function varint(value, length = 1) {
  const bytes = [];
  for (let rest = BigInt(value); rest > 0n || bytes.length < length; rest >>= 7n) bytes.push(Number(rest & 127n) | 128);
  bytes[bytes.length - 1] &= 127;
  return Buffer.from(bytes);
}

/** Nothing if the bytes are not a message. */
function fieldsOf(bytes) {
  const reader = protobuf.Reader.create(bytes);
  const fields = [];
  try {
    while (reader.pos < bytes.length) {
      const tag = reader.uint32();
      const start = reader.pos;
      const value = (tag & 7) === 2 ? reader.bytes() : bytes.subarray(start, reader.skipType(tag & 7).pos);
      fields.push({ tag, value });
    }
  } catch {
    return undefined;
  }
  return fields;
}

const bytesOf = (fields) =>
  Buffer.concat(
    fields.flatMap(({ tag, value, tagBytes, lengthBytes }) => [
      varint(tag, tagBytes),
      ...((tag & 7) === 2 ? [varint(value.length, lengthBytes)] : []),
      value,
    ]),
  );

/** Changes one field at some depth and mends the lengths around it, so that the damage gets past the framing. */
export function damageFields(bytes, random) {
  const { below, pick, bytes: noise } = random;
  const fields = fieldsOf(bytes);
  if (!fields?.length) return damageBytes(bytes, random);
  const at = below(fields.length);
  const field = fields[at];
  const anyTag = (wireType) => pick([below(20), below(20), 2 ** 29 - 1]) * 8 + wireType;
  const number = () => varint(pick([0n, 1n, 2n ** 31n, 2n ** 32n, 2n ** 63n, 2n ** 64n - 1n, 2n ** 69n]), below(12));
  const isNested = (field.tag & 7) === 2 && fieldsOf(field.value)?.length;
  if (isNested && below(6) > 0) return bytesOf(fields.with(at, { ...field, value: damageFields(field.value, random) }));
  const replacements = pick([
    () => [],
    () => [field, field],
    () => [field, { ...field, value: pick(fields).value }],
    () => [{ ...field, tag: anyTag(field.tag & 7) }],
    () => [{ ...field, tagBytes: below(12) }],
    () => [{ ...field, lengthBytes: below(12) }],
    () => [{ ...field, value: (field.tag & 7) === 0 ? number() : noise(field.value.length) }],
    () => [field, { tag: anyTag(0), value: number() }],
    () => [field, { tag: anyTag(below(8)), value: noise(pick([0, 4, 8, 16])) }],
  ])();
  return bytesOf(fields.toSpliced(at, 1, ...replacements));
}

const ODD_JSON = [
  ...["null", "true", "0", "-0", "-1", "0.5", "1e999", "1e19", "4294967296", "18446744073709551616", "[]", "{}"],
  ...["[null]", "[[]]", "[{}]", '""', '" "', '"NaN"', '"-Infinity"', '"-9223372036854775808"', '"0x10"', '"\\ud800"'],
  ...['"SPAN_KIND_SERVER"', '"=="', '{"__proto__":{"name":1}}', '{"stringValue":"a","intValue":1}'],
  `${'{"arrayValue":{"values":['.repeat(45)}{}${"]}}".repeat(45)}`,
  `${'{"arrayValue":{"values":['.repeat(5000)}{}${"]}}".repeat(5000)}`,
];

export function damageJson(bytes, random) {
  const { below, pick } = random;
  const text = bytes.toString();
  const names = [...text.matchAll(/"\w+":/g)];
  if (names.length === 0 || below(5) === 0) return damageBytes(bytes, random);
  const { 0: name, index } = pick(names);
  const snakeCase = name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  const replacement = pick([
    () => `${name}${pick(ODD_JSON)},"unknown":`,
    () => `${snakeCase}${pick(ODD_JSON)},${name}`,
    () => `${pick(names)[0]}${pick(ODD_JSON)},${name}`,
    () => pick(names)[0],
    () => snakeCase,
  ])();
  return Buffer.from(text.slice(0, index) + replacement + text.slice(index + name.length));
}
