import { isDeepStrictEqual } from "node:util";
import type { Lifecycle } from "../component/index.js";

/** A component that a plan wants running. */
export interface Wanted<T> {
  readonly id: string;
  /** All that the component was built from. While it stays equal, the component keeps running. */
  readonly basis: unknown;
  create(): T | Promise<T>;
}

/** The components that hold listeners, receivers or extensions, and so outlive a reload when they can. */
export class Residents<T extends Lifecycle> {
  readonly running = new Map<string, T>();
  private readonly bases = new Map<string, unknown>();

  /** Stops those that are no longer wanted as they are, which frees their ports. */
  async evict(wanted: readonly Wanted<T>[]): Promise<void> {
    const stays = (id: string) =>
      wanted.some((next) => next.id === id && isDeepStrictEqual(next.basis, this.bases.get(id)));
    const leaving = [...this.running].filter(([id]) => !stays(id));
    for (const [id] of leaving) this.running.delete(id);
    await Promise.allSettled(leaving.map(async ([, component]) => component.stop?.()));
  }

  /** Starts those that are not running yet, in order. One that fails is stopped by the next `evict`. */
  async admit(wanted: readonly Wanted<T>[]): Promise<void> {
    for (const { id, basis, create } of wanted.filter((next) => !this.running.has(next.id))) {
      const component = await create();
      this.running.set(id, component);
      this.bases.delete(id);
      await component.start?.();
      this.bases.set(id, basis);
    }
  }
}
