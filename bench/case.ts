import type { LoadName } from "./load/index.js";

/** One measurement. Each file in `cases/` exports a list of them as its default. */
export interface Case {
  readonly name: string;
  readonly load: LoadName;
  /** The processors by id, in pipeline order. */
  readonly processors?: Readonly<Record<string, unknown>>;
  readonly extensions?: Readonly<Record<string, unknown>>;
  /** Keys for the `service` section. */
  readonly service?: Readonly<Record<string, unknown>>;
  /** Whether only some traces are meant to arrive. */
  readonly samples?: boolean;
}
