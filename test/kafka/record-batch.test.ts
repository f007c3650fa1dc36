import { crc32c } from "@node-rs/crc32";
import { MalformedError, TooLargeError } from "agentcol";
import fc from "fast-check";
import { compressSync } from "snappy";
import { expect, test } from "vitest";
import {
  BATCH_HEADER_BYTES,
  COMPRESSIONS,
  decodeBatch,
  encodeBatch,
  splitBatches,
} from "#src/component/kafka/index.js";

const bytes = (maxLength) => fc.uint8Array({ maxLength, size: "max" }).map((array) => Buffer.from(array));
const record = fc.record({
  key: fc.option(bytes(40), { nil: undefined }),
  value: bytes(9000),
  headers: fc.array(fc.tuple(fc.string({ unit: "grapheme" }), bytes(70)), { maxLength: 2 }),
});
const read = (batch, limit = 1 << 20) => decodeBatch(splitBatches(batch)[0], limit).then(({ records }) => records);
const one = (value) => [{ key: undefined, value, headers: [] }];

/** A batch with another body, and the length and checksum to match. */
function withBody(batch, body) {
  const changed = Buffer.concat([batch.subarray(0, BATCH_HEADER_BYTES), body]);
  changed.writeInt32BE(changed.length - 12, 8);
  changed.writeUInt32BE(crc32c(changed.subarray(21)), 17);
  return changed;
}

test.each(COMPRESSIONS)("records survive %s", async (compression) => {
  const property = fc.asyncProperty(fc.array(record, { minLength: 1, maxLength: 3 }), async (records) => {
    const decoded = await read(await encodeBatch(records, compression));
    expect(JSON.stringify(decoded)).toBe(JSON.stringify(records.map((each, offset) => ({ offset, ...each }))));
  });
  await fc.assert(property, { seed: 8, numRuns: 15 });
});

test.each(COMPRESSIONS)("a damaged body in %s is read or refused as malformed", async (compression) => {
  const batch = await encodeBatch(one(Buffer.from("some text ".repeat(9))), compression);
  const property = fc.asyncProperty(fc.nat(), fc.nat(255), fc.nat(8), async (at, byte, cut) => {
    const body = Buffer.from(batch.subarray(BATCH_HEADER_BYTES, batch.length - cut));
    body[at % body.length] = byte;
    const outcome = await read(withBody(batch, body)).catch((error) => error);
    expect([Array, MalformedError, TooLargeError]).toContain(outcome.constructor);
  });
  await fc.assert(property, { seed: 8 });
});

test.each(COMPRESSIONS.slice(1))("%s does not inflate past the limit", async (compression) => {
  await expect(read(await encodeBatch(one(Buffer.alloc(2 << 20)), compression))).rejects.toThrow(TooLargeError);
});

test("snappy in Java's framing is read", async () => {
  const value = Buffer.from("framed ".repeat(40));
  const plain = (await encodeBatch(one(value), "none")).subarray(BATCH_HEADER_BYTES);
  const blocks = [plain.subarray(0, 99), plain.subarray(99)].map((part) => compressSync(part));
  const header = Buffer.from("82534e41505059000000000100000001", "hex");
  const body = Buffer.concat([header, ...blocks.flatMap((block) => [Buffer.of(0, 0, 0, block.length), block])]);
  expect(await read(withBody(await encodeBatch(one(value), "snappy"), body))).toMatchObject([{ value }]);
});

test("a batch that a fetch cut short is left for the next, and a wrong checksum is noticed", async () => {
  const batch = await encodeBatch(one(Buffer.from("value")), "none");
  for (let cut = 0; cut < batch.length; cut++)
    expect(splitBatches(Buffer.concat([batch, batch.subarray(0, cut)]))).toHaveLength(1);
  batch[batch.length - 2] ^= 1;
  await expect(read(batch)).rejects.toThrow("checksum");
});
