import { z } from "zod";
import { address, secret } from "../../../config/index.js";
import { defineExtension, isLoopback } from "../../component/index.js";
import { Console } from "./console.js";

const config = z
  .strictObject({
    endpoint: address.prefault("localhost:4380").describe("Where to listen."),
    token: secret
      .min(16, "a token needs at least 16 characters; make one with: openssl rand -hex 24")
      .regex(/^[\x21-\x7e]*$/, "a token holds printable ASCII characters and no space")
      .optional()
      .describe("What a visitor must enter. Required unless the endpoint is on localhost."),
    recent_mib: z
      .number()
      .positive()
      .default(32)
      .describe("The memory for recently exported data, in which an alert's trace is looked up."),
    flagged_mib: z
      .number()
      .positive()
      .default(128)
      .describe("The quota for flagged traces that nobody has reviewed. The oldest make room."),
  })
  .refine(({ endpoint, token }) => token !== undefined || isLoopback(endpoint.host), {
    path: ["endpoint"],
    message: 'the console shows prompts, so it needs a "token" to listen anywhere but on localhost',
  });
export type ConsoleConfig = z.output<typeof config>;

export default defineExtension({
  type: "console",
  config,
  create: (settings, context) => new Console(settings, context),
});
