import { z } from "zod";
import { defineConnector } from "../../component/index.js";

export default defineConnector({
  type: "forward",
  config: z.strictObject({}),
  create: () => ({ route: (batch, pipelines) => pipelines.map((pipeline) => [pipeline, batch]) }),
});
