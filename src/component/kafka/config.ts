import { z } from "zod";
import { address, duration, lacking, noEffect, oneOrMany, secret } from "../../../config/index.js";
import type { Signal } from "../../otlp/index.js";
import { tlsClientConfig, tlsClientOptions } from "../net/index.js";
import { KafkaCluster } from "./cluster.js";

export const DEFAULT_TOPICS: Readonly<Record<Signal, string>> = {
  traces: "otlp_spans",
  logs: "otlp_logs",
  metrics: "otlp_metrics",
};

export const TOPIC_NAME = /^[\w.-]{1,249}$/;
export const topicName = z.string().regex(TOPIC_NAME, "a topic's name has up to 249 letters, digits, '.', '_' or '-'");

export const encoding = z.enum(["otlp_proto", "otlp_json"]);

const credentials = {
  username: z.string().min(1).describe("The user."),
  password: secret.min(1).describe("The user's password."),
};

const brokers = z.preprocess(
  (value) => (typeof value === "string" ? value.split(",").map((broker) => broker.trim()) : value),
  oneOrMany(address),
);

/** The keys that the receiver and the exporter share. */
export const clientKeys = {
  brokers: brokers.prefault(["localhost:9092"]).describe("Some of the cluster's brokers, as `host:port`."),
  client_id: z.string().default("otel-collector").describe("The name that brokers log and apply quotas to."),
  dial_timeout: duration.prefault("10s").describe("The time limit for connecting to a broker."),
  tls: tlsClientConfig.optional().describe("Connections are encrypted if this is present and not `insecure`."),
  auth: z
    .strictObject({
      sasl: z
        .strictObject({
          mechanism: z.enum(["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"]).describe("How the password is proved."),
          ...credentials,
          version: noEffect,
        })
        .optional()
        .describe("SASL authentication."),
      kerberos: lacking("use SASL with SCRAM, or a client certificate"),
      plain_text: z.strictObject(credentials).optional().describe("The older form of `sasl` with `PLAIN`."),
      tls: tlsClientConfig.optional().describe("The older place of `tls`."),
    })
    .prefault({})
    .describe("How to authenticate to the brokers."),
  protocol_version: noEffect,
  resolve_canonical_bootstrap_servers_only: noEffect,
  metadata: noEffect,
  rack_id: noEffect,
  use_leader_epoch: noEffect,
  conn_idle_timeout: noEffect,
};

export function clusterOf(config: z.output<z.ZodObject<typeof clientKeys>>): KafkaCluster {
  const { auth } = config;
  const tls = config.tls ?? auth.tls;
  const options = () => ({
    clientId: config.client_id,
    connectTimeout: config.dial_timeout,
    tls: tls && !tls.insecure ? tlsClientOptions(tls) : undefined,
    sasl: auth.sasl ?? (auth.plain_text && { mechanism: "PLAIN", ...auth.plain_text }),
  });
  // Certificates are read for each connection, so that renewed ones are used. A missing one stops start-up.
  options();
  return new KafkaCluster(config.brokers, options);
}
