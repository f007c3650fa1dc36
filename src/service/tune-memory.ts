import { constants, type PerformanceEntry, PerformanceObserver } from "node:perf_hooks";
import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { free } from "../component/index.js";

/** Growth that starts a full collection. Young buffers are swept at 32 MB, so it must be well above that. */
const HEADROOM_BYTES = 96 << 20;
const LEAST_GROWTH_PERCENT = 30;

/**
 * Fits the allocators to a small heap through which large buffers stream. With V8's defaults, every
 * 30 MB of traffic starts a full collection, and those take over half of the time spent forwarding.
 * It changes the whole process, so only the `agentcol` command calls it.
 */
export function tuneMemory(): void {
  const setHeadroom = () => {
    const percent = Math.round((100 * HEADROOM_BYTES) / getHeapStatistics().used_heap_size);
    setFlagsFromString(`--heap-growing-percent=${Math.max(LEAST_GROWTH_PERCENT, percent)}`);
  };
  setHeadroom();
  new PerformanceObserver((list) => list.getEntries().some(isFullCollection) && setHeadroom()).observe({ type: "gc" });
  // Swept in the background, dead buffers still count at the next allocation, and start a second collection.
  setFlagsFromString("--no-concurrent-array-buffer-sweeping");
  // An edited span then takes a slice of a pool, where at Node's 8 KB each would need memory of its own.
  Buffer.poolSize = 128 << 10;
  // glibc keeps freed memory up to twice the largest block it has seen freed, instead of faulting it in anew.
  free(Buffer.allocUnsafeSlow(30 << 20));
}

function isFullCollection(entry: PerformanceEntry): boolean {
  return (entry as { detail?: { kind?: number } }).detail?.kind === constants.NODE_PERFORMANCE_GC_MAJOR;
}
