import { Cluster, Redis, type RedisOptions } from "ioredis";
import { tlsClientOptions } from "../../component/index.js";
import type { ClusterConfig } from "./config.js";

const DEFAULT_PORTS = { standalone: 6379, cluster: 6379, sentinel: 26379 };
const reconnectDelay = (attempts: number) => Math.min(attempts * 100, 1000);

/** A client that is not yet connected. Its commands fail at once while it is not, and never wait in a queue. */
export function redisClient(config: ClusterConfig): Redis | Cluster {
  const urls = config.redis.map((url) => new URL(url));
  const [first] = urls as [URL];
  const nodes = urls.map(({ hostname, port }) => ({
    host: hostname.replace(/^\[|\]$/g, ""),
    port: Number(port) || DEFAULT_PORTS[config.mode],
  }));
  const [username, password] = [first.username, first.password].map((part) => decodeURIComponent(part) || undefined);
  const encrypted = first.protocol === "rediss:" || (config.tls && !config.tls.insecure);
  const tls = encrypted ? { ...(config.tls && tlsClientOptions(config.tls)) } : undefined;
  const common = { lazyConnect: true, enableOfflineQueue: false, enableAutoPipelining: true };
  const server = {
    username: config.username ?? username,
    password: config.password ?? password,
    tls,
    commandTimeout: config.timeout,
    // A server that vanished closes no socket, so silence has to end the connection.
    socketTimeout: 5 * config.timeout,
    disconnectTimeout: 0,
    maxRetriesPerRequest: 0,
    autoResendUnfulfilledCommands: false,
  } satisfies RedisOptions;
  if (config.mode === "cluster") {
    return new Cluster(nodes, {
      ...common,
      redisOptions: server,
      clusterRetryStrategy: reconnectDelay,
      // Certificates name hosts, so the names must not be resolved before the connection is made.
      dnsLookup: (host, done) => done(null, host),
    });
  }
  const single = {
    ...common,
    ...server,
    db: Number(first.pathname.slice(1)),
    retryStrategy: reconnectDelay,
    // After a failover the old master stays up as a replica.
    reconnectOnError: (error: Error) => error.message.startsWith("READONLY"),
  };
  if (config.mode === "standalone") return new Redis({ ...single, ...nodes[0] });
  return new Redis({
    ...single,
    name: config.master_name,
    sentinels: nodes,
    sentinelUsername: username,
    sentinelPassword: password,
    sentinelTLS: tls,
    enableTLSForSentinelMode: tls !== undefined,
    sentinelRetryStrategy: reconnectDelay,
    sentinelCommandTimeout: config.timeout,
  });
}
