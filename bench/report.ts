import type { Measurement } from "./measure.js";

export interface Result {
  readonly name: string;
  /** Whether the case measures memory, where less is better, instead of throughput. */
  readonly ofMemory: boolean;
  readonly ours: readonly Measurement[];
  readonly theirs: readonly Measurement[];
}

export const TABLE_HEAD = `| Case | Ratio | Spans a CPU-second | Go | MB a CPU-second | Go | p99 ms | Go | Peak MB | Go |
|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|`;

function median(runs: readonly Measurement[], figure: keyof Measurement): number {
  return runs.map((run) => run[figure]).sort((a, b) => a - b)[runs.length >> 1] ?? Number.NaN;
}

/** How many times better agentcol did. */
function ratioOf({ ours, theirs, ofMemory }: Result): number {
  return ofMemory
    ? median(theirs, "peakMegabytes") / median(ours, "peakMegabytes")
    : median(ours, "spansPerCpuSecond") / median(theirs, "spansPerCpuSecond");
}

/** Medians. After the throughput comes half its range, as a share of it. */
export function tableRow(result: Result): string {
  const cell = (runs: readonly Measurement[], figure: keyof Measurement) => {
    if (runs.length === 0 || (result.ofMemory && figure !== "peakMegabytes")) return "";
    const values = runs.map((run) => run[figure]);
    const spread = Math.round((50 * (Math.max(...values) - Math.min(...values))) / median(runs, figure));
    return (
      median(runs, figure).toLocaleString("en", { maximumSignificantDigits: 3 }) +
      (figure === "spansPerCpuSecond" ? ` ±${spread}%` : "")
    );
  };
  const figures = ["spansPerCpuSecond", "megabytesPerCpuSecond", "p99Milliseconds", "peakMegabytes"] as const;
  const cells = figures.flatMap((figure) => [cell(result.ours, figure), cell(result.theirs, figure)]);
  return `| ${[result.name, result.theirs.length > 0 ? `${ratioOf(result).toFixed(1)}×` : "", ...cells].join(" | ")} |`;
}

/** The ratios as bars on a logarithmic axis, which start where the two sides are level. */
export function chart(results: readonly Result[]): string {
  const rows = results.filter(({ theirs, ofMemory }) => theirs.length > 0 && !ofMemory);
  const x = (ratio: number) => Math.round(380 + 58 * Math.log2(ratio));
  const height = 50 + rows.length * 18;
  const grid = [0.5, 1, 2, 5, 10, 20, 50].map(
    (ratio) =>
      `<path d="M${x(ratio)} 24V${height - 20}" stroke="#8884"/><text x="${x(ratio)}" y="${height - 6}" text-anchor="middle">${ratio}×</text>`,
  );
  const bars = rows.map((row, index) => {
    const [ratio, y] = [ratioOf(row), 36 + index * 18];
    return `<text x="225" y="${y + 4}" text-anchor="end">${row.name}</text><path d="M${x(1)} ${y}H${x(ratio)}" stroke="${ratio < 1 ? "#c2410c" : "#2563eb"}" stroke-width="12"/><text x="${Math.max(x(ratio), x(1)) + 5}" y="${y + 4}">${ratio.toFixed(1)}×</text>`;
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" width="760" height="${height}" font-family="sans-serif" font-size="12" fill="#222">
<rect width="100%" height="100%" fill="#fff"/><text x="380" y="14" text-anchor="middle">Throughput a CPU-second, agentcol over the Go Collector</text>
${[...grid, ...bars].join("\n")}
</svg>
`;
}
