import { z } from "zod";
import { lacking, noEffect } from "../../../config/index.js";
import { CODECS, defineExporter, describeError, SetupError } from "../../component/index.js";
import { toJsonBytes } from "../../otlp/index.js";
import { RotatingFile } from "./rotating-file.js";

const config = z.strictObject({
  path: z.string().min(1).describe("The file to add to. It is never truncated."),
  format: z
    .enum(["json", "proto"])
    .default("json")
    .describe("OTLP/JSON lines, or protobuf with a four-byte length before each request."),
  compression: z
    .enum(["zstd", ""])
    .default("")
    .describe("With `zstd`, the file is a stream that the `zstd` command reads."),
  append: noEffect,
  flush_interval: noEffect,
  create_directory: noEffect,
  directory_permissions: noEffect,
  encoding: lacking('use "format"'),
  group_by: lacking('use the "routing" connector with an exporter for each file'),
  rotation: z
    .strictObject({
      max_megabytes: z
        .number()
        .positive()
        .default(100)
        .describe("The size at which the file is renamed and a new one begun."),
      max_backups: z.int().nonnegative().default(100).describe("How many renamed files to keep; 0 keeps all."),
      localtime: noEffect,
      max_days: z.number().nonnegative().default(0).describe("How long to keep renamed files; 0 sets no limit."),
    })
    .prefault({}),
});

export default defineExporter({
  type: "file",
  config,
  create({ path, format, compression, rotation }) {
    const codec = CODECS.get(compression);
    const file = new RotatingFile(path, rotation, format === "json" && !codec);
    return {
      maxConcurrency: 1,
      async start() {
        await file.open().catch((error) => {
          throw new SetupError(`cannot write the file exporter's output: ${describeError(error)}`);
        });
      },
      async send(batch) {
        const record =
          format === "json" ? Buffer.concat([toJsonBytes(batch), Buffer.from("\n")]) : withLength(batch.encode());
        await file.append(codec ? await codec.compress(record) : record);
        return undefined;
      },
      stop: () => file.close(),
    };
  },
});

function withLength(bytes: Buffer): Buffer {
  const record = Buffer.concat([Buffer.alloc(4), bytes]);
  record.writeUInt32BE(bytes.length);
  return record;
}
