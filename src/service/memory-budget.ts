import { totalmem } from "node:os";
import { getHeapStatistics } from "node:v8";
import type { MemoryLease } from "../component/index.js";
import type { Plan } from "./plan.js";

/** A request takes several times its own size on its way through the processors. */
const AMPLIFICATION = 8;
/** More bytes in flight than this add waiting, not throughput. */
const MOST_IN_FLIGHT = 96 << 20;
const DEFAULT_SHARE = 0.75;
const SAMPLE_INTERVAL = 100;

/**
 * Bounds memory by the bytes of the requests in flight, since everything that waits is in the store.
 * The oldest request always goes on, so there is progress whatever the limit.
 */
export class MemoryBudget {
  private readonly leases = new Set<MemoryLease>();
  private inFlight = 0;
  private limit = 0;
  private sampledAt = 0;
  private overLimit = false;

  /** Takes the lowest limit among the plan's `memory_limiter`s, or a share of the container's memory. */
  adopt({ processors }: Plan): void {
    const available = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
    const limits = [...processors.values()].flatMap(({ definition, config }) =>
      definition.stateful ? [] : (definition.memoryLimit?.(config, available) ?? []),
    );
    this.limit = limits.length > 0 ? Math.min(...limits) : available * DEFAULT_SHARE;
  }

  lease(): MemoryLease {
    let held = 0;
    const lease: MemoryLease = {
      grow: (bytes) => {
        const crowded =
          this.inFlight + bytes > Math.min(this.limit / AMPLIFICATION, MOST_IN_FLIGHT) || this.isOverLimit();
        this.leases.add(lease);
        if (crowded && this.leases.values().next().value !== lease) return false;
        held += bytes;
        this.inFlight += bytes;
        return true;
      },
      release: () => {
        this.leases.delete(lease);
        this.inFlight -= held;
        held = 0;
      },
    };
    return lease;
  }

  /** Resident memory would count the store's mapped pages, which the kernel can drop. */
  private isOverLimit(): boolean {
    if (performance.now() - this.sampledAt > SAMPLE_INTERVAL) {
      const { total_physical_size, external_memory } = getHeapStatistics();
      this.overLimit = total_physical_size + external_memory > this.limit;
      this.sampledAt = performance.now();
    }
    return this.overLimit;
  }
}
