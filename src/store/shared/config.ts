import { z } from "zod";
import { duration, oneOrMany, secret } from "../../../config/index.js";
import { tlsClientConfig } from "../../component/index.js";

const redisUrl = secret.refine(
  (text) => /^rediss?:\/\//.test(text) && URL.canParse(text),
  "expected a URL that starts with redis:// or rediss://",
);

export const clusterConfig = z
  .strictObject({
    redis: oneOrMany(redisUrl).describe(
      "`redis://[user:password@]host:port[/db]`, or `rediss://` for TLS. A list names sentinels or cluster nodes.",
    ),
    mode: z.enum(["standalone", "sentinel", "cluster"]).default("standalone").describe("What the URLs point at."),
    master_name: z.string().default("mymaster").describe("The master that the sentinels watch."),
    username: z.string().optional().describe("In place of the URL's. With sentinels, the master's."),
    password: secret.optional().describe("In place of the URL's. With sentinels, the master's."),
    tls: tlsClientConfig.optional().describe("Authorities and certificates. Like `rediss://`, it turns TLS on."),
    key_prefix: z.string().default("agentcol:").describe("Keeps fleets apart that use one Redis."),
    timeout: duration
      .refine((time) => time > 0, "expected more than 0")
      .prefault("1s")
      .describe("After this long without an answer, local state takes over until Redis is back."),
  })
  .refine(({ mode, redis }) => mode !== "standalone" || redis.length === 1, {
    path: ["mode"],
    error: 'several URLs need "mode: sentinel" or "mode: cluster"',
  })
  .describe("State that replicas share. It requires `service.secret`.");
export type ClusterConfig = z.output<typeof clusterConfig>;
