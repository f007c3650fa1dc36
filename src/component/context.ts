import type { EventEmitter } from "node:events";
import type { IncomingHttpHeaders } from "node:http";
import type { Logger } from "pino";
import type { AnyBatch, Logs, Metadata, Signal } from "../otlp/index.js";
import type { Alert } from "./alert.js";
import type { Clock } from "./clock.js";
import type { Findings } from "./findings.js";
import type { Meter } from "./metrics.js";
import type { defineRecognizer } from "./recognizer.js";
import type { SharedState } from "./shared-state.js";
import type { defineSignature } from "./signature.js";
import type { Storage, Transaction } from "./storage.js";

/** What every component gets. It holds no state, so it is the same on a worker thread. */
export interface BaseContext {
  /** The component's id in the config, such as `otlp_http/langfuse`. */
  readonly id: string;
  /** Never log a prompt, a secret, or an error message that may quote one: see `describeError`. */
  readonly log: Logger;
  readonly meter: Meter;
  /** A 32-byte key for `purpose`, derived from the newest `service.secret`. */
  deriveKey(purpose: string): Buffer;
  readonly plugins: Contributions;
}

/** What plugins add to built-in components. */
export interface Contributions {
  readonly recognizers: readonly ReturnType<typeof defineRecognizer>[];
  readonly signatures: readonly ReturnType<typeof defineSignature>[];
}

/** What receivers, exporters, extensions and stateful processors get. */
export interface Context extends BaseContext {
  readonly clock: Clock;
  readonly storage: Storage;
  readonly shared: SharedState;
  readonly findings: Findings;
  readonly events: EventEmitter<CollectorEvents>;
  /** The running pipelines. */
  pipelines(): readonly PipelineDescription[];
  /** Why the collector cannot accept data now, and what is impaired although it can. */
  health(): Health;
  /** A running extension that the definition's `references` names. */
  extension(id: string): Extension;
  /** Queues alerts for exporters that the definition's `references` names. It never refuses. */
  notify(exporters: readonly string[], alerts: Logs, transaction: Transaction): void;
}

/** Listeners run on the way of the data, and must neither throw nor edit what they are given. */
export interface CollectorEvents {
  /** A batch was committed to an exporter's queue, as the exporter will send it. */
  queued: [exporter: string, batch: AnyBatch];
  /** A detector's alert was committed, whether or not any exporter is notified. */
  alert: [alert: Alert];
  /** An exporter's queue grew past 50% or 80% of its quota, or is full. */
  queueFilling: [exporter: string, fraction: number];
}

export interface PipelineDescription {
  readonly id: string;
  readonly signal: Signal;
  readonly receivers: readonly string[];
  readonly processors: readonly string[];
  readonly exporters: readonly string[];
  /** Those of its receivers and exporters that are connectors. */
  readonly connectors: readonly string[];
  /** Each exporter's own `processors`, by its id. */
  readonly exporterProcessors: Readonly<Record<string, readonly string[]>>;
}

export interface Health {
  readonly refusing: readonly string[];
  readonly impaired: readonly string[];
}

/** `start` is called once before any data, and `stop` once after the last, also if `start` failed. */
export interface Lifecycle {
  start?(): void | Promise<void>;
  /** At a `reload` the store stays open, and the component's successor starts next. */
  stop?(reason?: "shutdown" | "reload"): void | Promise<void>;
}

export interface Extension extends Lifecycle {
  /** For a receiver's `auth`: whether a request with these headers may come in. */
  readonly authenticate?: (headers: IncomingHttpHeaders) => boolean | Promise<boolean>;
  /** For an exporter's `auth`. */
  readonly credentials?: Credentials;
}

export interface Credentials {
  /** Headers to add to a request, by lower-case name, given those that its data came with. */
  headers(metadata: Metadata | undefined): Record<string, string>;
  /** The incoming headers that `headers` reads. Data that differs in them never shares a request. */
  readonly metadataKeys?: readonly string[];
}
