/** What passes between the main thread and a worker. */
import type { Level } from "pino";
import type { AnyBatch, Metadata, Signal } from "../../otlp/index.js";
import type { Snapshot } from "../plan.js";
import type { Measurement } from "./relayed-meter.js";

export interface WorkerSetup {
  readonly snapshot: Snapshot;
  readonly secret: string;
  readonly logLevel: string;
}

/** A batch as it crosses. Its bytes are transferred, so the sender must own their memory alone. */
export interface Parcel {
  readonly bytes: Uint8Array<ArrayBuffer>;
  readonly count: number;
  readonly metadata: Metadata | undefined;
}

export interface Job extends Parcel {
  readonly id: number;
  readonly signal: Signal;
  readonly processors: readonly string[];
}

export type Order = Job | { readonly stop: "shutdown" | "reload" };

export type Outcome =
  | { readonly kind: "changed"; readonly parcel: Parcel }
  | { readonly kind: "unchanged" }
  | { readonly kind: "overloaded" | "failed"; readonly message: string };

export type Report =
  | { readonly kind: "ready" }
  | { readonly kind: "log"; readonly level: Level; readonly fields: object }
  | { readonly kind: "done"; readonly id: number; readonly outcome: Outcome; readonly measured: Measurement[] };

/** A parcel of a copy of `bytes`, which may be shared or be a slice of Node's pool. */
export function copiedParcel({ count, metadata }: AnyBatch, bytes: Buffer): Parcel {
  const copy = Buffer.allocUnsafeSlow(bytes.length);
  bytes.copy(copy);
  return { bytes: copy, count, metadata };
}

export function bufferOf({ bytes }: Parcel): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}
