import { MalformedError } from "../../otlp/index.js";
import { CODECS, type Codec, tooLarge } from "../net/index.js";

/** In the order of their numbers in a record batch. */
export const COMPRESSIONS = ["none", "gzip", "snappy", "lz4", "zstd"] as const;
export type Compression = (typeof COMPRESSIONS)[number];

const named = (name: string) => CODECS.get(name) as Codec;

/** Java's clients put snappy blocks into a frame that starts with this and two version numbers. Go's do not. */
const XERIAL_MAGIC = Buffer.from("\x82SNAPPY\0", "latin1");
const XERIAL_HEADER_BYTES = 16;

const snappy: Codec = {
  compress: (bytes) => named("snappy").compress(bytes),
  async decompress(bytes, limit) {
    if (!bytes.subarray(0, XERIAL_MAGIC.length).equals(XERIAL_MAGIC)) return named("snappy").decompress(bytes, limit);
    const blocks: Buffer[] = [];
    for (let at = XERIAL_HEADER_BYTES, room = limit; at + 4 < bytes.length; ) {
      const end = at + 4 + bytes.readUInt32BE(at);
      const block = await named("snappy").decompress(bytes.subarray(at + 4, end), room);
      blocks.push(block);
      room -= block.length;
      at = end;
    }
    return Buffer.concat(blocks);
  },
};

const lz4: Codec = {
  compress: async (bytes) => (await import("lz4-napi")).compressFrame(bytes),
  async decompress(bytes, limit) {
    // The library takes no limit, but the format cannot grow more than 255 times.
    const inflated = await (await import("lz4-napi")).decompressFrame(bytes).catch(() => {
      throw new MalformedError("the records are not valid lz4");
    });
    if (inflated.length > limit) throw tooLarge(limit);
    return inflated;
  },
};

export function codecOf(compression: Exclude<Compression, "none">): Codec {
  return compression === "snappy" ? snappy : compression === "lz4" ? lz4 : named(compression);
}
