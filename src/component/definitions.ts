/** How a component is declared. Built-in components and plugins use these alike. */
import type { z } from "zod";
import type { Path } from "../../config/index.js";
import type { AnyBatch, Batch, Signal } from "../otlp/index.js";
import type { BaseContext, Context, Extension, Lifecycle } from "./context.js";
import type { Transaction } from "./storage.js";

type Awaitable<T> = T | Promise<T>;

/** An id in a component's config that names another component, which then runs too. */
export interface Reference {
  readonly section: "exporters" | "extensions" | "processors" | "pipelines";
  readonly id: string;
  /** Where it stands within the component's config. */
  readonly path: Path;
}

export interface Definition<Schema extends z.ZodType, C, Instance> {
  /** The part of an id before the slash. */
  readonly type: string;
  /** Describe each option here, with `.describe()`. Use `z.strictObject`, so that unknown keys fail. */
  readonly config: Schema;
  /** The signals it takes; all three if left out. */
  readonly signals?: readonly Signal[];
  references?(config: z.output<Schema>): Reference[];
  create(config: z.output<Schema>, context: C): Awaitable<Instance>;
}

export function referencesTo(section: Reference["section"], ids: readonly string[], ...path: Path): Reference[] {
  return ids.map((id, index) => ({ section, id, path: [...path, index] }));
}

// Receivers

export interface ReceiverContext extends Context {
  /** The signals that have a pipeline from this receiver. */
  readonly signals: ReadonlySet<Signal>;
  /**
   * Runs a batch through its pipelines, and resolves once all that came of it is stored. If it
   * rejects, nothing was, and the sender should try again. `onSafe` is `Transaction.onSafe`.
   */
  consume(batch: AnyBatch, transport: string, onSafe?: () => void): Promise<void>;
  /** Accounts for the memory of one request while it is in flight. */
  leaseMemory(): MemoryLease;
}

export interface MemoryLease {
  /** False when the collector cannot spare the bytes now. The oldest request is never refused. */
  grow(bytes: number): boolean;
  release(): void;
}

/** A reload leaves a receiver running unless its config, or an extension that it names, has changed. */
export interface ReceiverDefinition<Schema extends z.ZodType = z.ZodType>
  extends Definition<Schema, ReceiverContext, Lifecycle> {
  /** Whether it reads `context.signals` at each request. If not, it is restarted when they change. */
  readonly followsSignals?: boolean;
}

export function defineReceiver<Schema extends z.ZodType>(definition: ReceiverDefinition<Schema>) {
  return { kind: "receiver" as const, ...definition };
}

// Processors

/** Where a batch is on its way. */
export interface Flow {
  readonly pipeline: string;
  readonly transaction: Transaction;
}

/**
 * One instance serves every pipeline that names its id. A handler owns the batch until it returns:
 * it may edit the items, and returns those that go on. A signal with no handler passes untouched.
 * If a handler throws, the request is refused whole and will be sent again.
 */
export type Processor = Lifecycle & { [S in Signal]?: (batch: Batch<S>) => Awaitable<Batch<S>> };

/** A processor that remembers, waits or alerts. It may see a batch twice, when a request is resent. */
export type StatefulProcessor = Lifecycle & { [S in Signal]?: (batch: Batch<S>, flow: Flow) => Awaitable<Batch<S>> };

export interface StatefulContext extends Context {
  /**
   * Sends a batch that was held back on down its pipeline. Remove it from its shelf in the same
   * transaction: that makes a durable stage.
   */
  resume(batch: AnyBatch, flow: Flow): Promise<void>;
}

export interface ProcessorDefinition<Schema extends z.ZodType = z.ZodType>
  extends Definition<Schema, BaseContext, Processor> {
  /** For a processor that holds no data, but tells the queues after it how to cut requests. */
  batching?(config: z.output<Schema>): Batching;
  /** For one that tells receivers the memory, in bytes out of `available`, at which to push back. */
  memoryLimit?(config: z.output<Schema>, available: number): number;
}

export interface Batching {
  /** How long a queue waits for more, in milliseconds, unless it already has `minItems` or `minBytes`. */
  readonly wait?: number;
  readonly minItems?: number;
  readonly minBytes?: number;
  readonly maxItems?: number;
  readonly maxBytes?: number;
  /** Request headers that must match for batches to be joined. */
  readonly metadataKeys?: readonly string[];
}

export interface StatefulProcessorDefinition<Schema extends z.ZodType = z.ZodType>
  extends Definition<Schema, StatefulContext, StatefulProcessor> {
  /** The same processor for a config that needs no state, so that it can run wherever a stateless one can. */
  stateless?(config: z.output<Schema>): ProcessorDefinition<Schema>["create"] | undefined;
}

/**
 * A processor whose output depends on its input alone. It may run on worker threads, and among an
 * exporter's own `processors`.
 *
 * @example
 * export default defineProcessor({
 *   type: "drop_embeddings",
 *   config: z.strictObject({}),
 *   create: () => ({ traces: (batch) => batch.filter((span) => stepOf(span)?.kind !== "embedding") }),
 * });
 */
export function defineProcessor<Schema extends z.ZodType>(definition: ProcessorDefinition<Schema>) {
  return { kind: "processor" as const, stateful: false as const, ...definition };
}

export function defineStatefulProcessor<Schema extends z.ZodType>(definition: StatefulProcessorDefinition<Schema>) {
  return { kind: "processor" as const, stateful: true as const, ...definition };
}

// Connectors

/** Ends one pipeline and starts others of the same signal, within the same transaction. */
export interface Connector extends Lifecycle {
  /** Shares a batch out among `pipelines`, the ones that list this connector as a receiver. */
  route(batch: AnyBatch, pipelines: readonly string[]): Iterable<[pipeline: string, batch: AnyBatch]>;
}

export type ConnectorDefinition<Schema extends z.ZodType = z.ZodType> = Definition<Schema, Context, Connector>;

export function defineConnector<Schema extends z.ZodType>(definition: ConnectorDefinition<Schema>) {
  return { kind: "connector" as const, ...definition };
}

// Extensions

export interface ExtensionDefinition<Schema extends z.ZodType = z.ZodType>
  extends Definition<Schema, Context, Extension> {
  /** For one that says where the store lives. */
  storageDirectory?(config: z.output<Schema>): string | undefined;
}

export function defineExtension<Schema extends z.ZodType>(definition: ExtensionDefinition<Schema>) {
  return { kind: "extension" as const, ...definition };
}
