import { z } from "zod";
import { defineExporter, describeError, SetupError } from "../../component/index.js";
import { toJson } from "../../otlp/index.js";
import { RotatingFile } from "./rotating-file.js";

const config = z.strictObject({
  path: z.string().min(1).describe("The file to add to: one OTLP/JSON request a line."),
  rotation: z
    .strictObject({
      max_megabytes: z
        .number()
        .positive()
        .default(100)
        .describe("The size at which the file is renamed and a new one begun."),
      max_backups: z.int().nonnegative().default(100).describe("How many renamed files to keep; 0 keeps all."),
      max_days: z.number().nonnegative().default(0).describe("How long to keep renamed files; 0 sets no limit."),
    })
    .prefault({}),
});

export default defineExporter({
  type: "file",
  config,
  create({ path, rotation }) {
    const file = new RotatingFile(path, rotation);
    return {
      maxConcurrency: 1,
      async start() {
        await file.open().catch((error) => {
          throw new SetupError(`cannot write the file exporter's output: ${describeError(error)}`);
        });
      },
      send: async (batch) => void (await file.append(toJson(batch))),
      stop: () => file.close(),
    };
  },
});
