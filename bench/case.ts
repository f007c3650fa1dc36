import type { LoadName } from "./load/index.js";

type Components = Readonly<Record<string, unknown>>;

/** One measurement. Each file in `cases/` exports a list of them as its default. */
export interface Case {
  readonly name: string;
  readonly load: LoadName;
  /** 500 by default. */
  readonly perRequest?: number;
  /** How data comes in and goes out: by default as traces, over HTTP, in plain protobuf. */
  readonly wire?: "grpc" | "gzip" | "json" | "logs";
  readonly backends?: number;
  /** Both sides sync each request to disk, or both keep their queues in memory. On disk by default. */
  readonly storage?: "disk" | "memory";
  /** The processors by id, in pipeline order. */
  readonly processors?: Components;
  /** The Go Collector's processors for the same job. Without them only agentcol is measured. */
  readonly peer?: Components;
  readonly extensions?: Components;
  /** Keys for agentcol's `service` section. */
  readonly service?: Components;
  /** Whether only some traces are meant to arrive: each of them whole, and every one with an error. */
  readonly samples?: boolean;
  /** Whether some spans are meant to be filtered out. */
  readonly filters?: boolean;
  /** Text that the output must hold, and text that it must not. */
  readonly output?: { readonly has?: string; readonly lacks?: string };
  /** Measure memory once this many spans are in, and nothing else. */
  readonly holds?: number;
}
