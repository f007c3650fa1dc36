import { z } from "zod";
import { lacking, noEffect } from "../../../config/index.js";
import { defineExtension } from "../../component/index.js";

/** Every queue is in the one store, so all that this extension does is say where that is. */
export default defineExtension({
  type: "file_storage",
  config: z.strictObject({
    directory: z
      .string()
      .min(1)
      .optional()
      .describe("Where the store lives, unless `service.storage.directory` is set."),
    create_directory: noEffect,
    directory_permissions: noEffect,
    timeout: noEffect,
    fsync: noEffect,
    recreate: noEffect,
    compaction: noEffect,
    max_size: lacking("set service.storage.max_size_mib"),
  }),
  storageDirectory: ({ directory }) => directory,
  create: () => ({}),
});
