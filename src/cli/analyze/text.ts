import { printable } from "../offline/printable.js";
import type { Counts, Loss, Report } from "./report.js";

type Row = readonly string[];

const number = (value: number) => value.toLocaleString("en", { maximumFractionDigits: 1 });
const dollars = (value: number) =>
  `$${value >= 1 || value === 0 ? value.toFixed(2) : value.toLocaleString("en", { maximumSignificantDigits: 3 })}`;
const counted = (count: number, noun: string) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** The report for a person. */
export function toText(report: Report): string {
  const { files, skipped_files, spans, log_records, traces, per_trace: mean, waste } = report;
  const skipped = skipped_files.length > 0 ? ` Skipped ${counted(skipped_files.length, "file")} with no OTLP.` : "";
  const signatures = Object.entries(report.signatures).flatMap(([name, { alerts, examples }]) => [
    `${name}: ${counted(alerts, "alert")}`,
    ...examples.map(({ trace_id, summary }) => `  ${trace_id}  ${summary}`),
  ]);
  const models = report.models.map(({ model, calls, input_tokens, cached_tokens, output_tokens, cost }) => [
    model,
    ...[calls, input_tokens, cached_tokens, output_tokens].map(number),
    cost === null ? "no price" : dollars(cost),
  ]);
  const usage = [
    ...table([["model", "calls", "input", "of it cached", "output", "cost"], ...models]),
    `A trace takes ${number(mean.steps)} steps, ${number(mean.prompt_tokens)} prompt tokens and ${dollars(mean.cost)} on average.`,
  ];
  const loss = (name: string, { calls, tokens, cost }: Loss) => [
    name,
    counted(calls, "call"),
    counted(tokens, "token"),
    dollars(cost),
  ];
  const losses = table([
    loss("exact repeats", waste.repeated_prompts),
    loss("missed prefix cache (estimate)", waste.missed_prefix_cache),
  ]);
  if (waste.cache_unreported_calls > 0) {
    losses.push(
      `Not judged: ${counted(waste.cache_unreported_calls, "call")} with a reusable prefix and no count of cached tokens.`,
    );
  }
  const broken = Object.entries(report.broken).filter(([, count]) => count > 0);
  return [
    `${counted(spans, "span")} in ${counted(traces, "trace")} and ${counted(log_records, "log record")}, from ${counted(files, "file")}.${skipped}`,
    section("Signatures", signatures),
    section("Personal data and secrets", counts(report.pii)),
    section("Tokens and cost", models.length > 0 ? usage : []),
    section(`Avoidable spend, in ${counted(waste.readable_calls, "call")} with a readable prompt`, losses),
    section("Broken traces", table(broken.map(([name, count]) => [name.replaceAll("_", " "), number(count)]))),
    section("Spans by vocabulary", counts(report.vocabularies)),
  ].join("\n\n");
}

function section(heading: string, lines: readonly string[]): string {
  return [heading, ...(lines.length > 0 ? lines : ["none"]).map((line) => `  ${printable(line)}`)].join("\n");
}

function counts(values: Counts): string[] {
  return table(Object.entries(values).map(([name, count]) => [name, number(count)]));
}

/** The first column is set left and the rest right. */
function table(rows: readonly Row[]): string[] {
  const widths = rows[0]?.map((_, column) => rows.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), 0));
  return rows.map((row) =>
    row.map((cell, column) => cell[column === 0 ? "padEnd" : "padStart"](widths?.[column] ?? 0)).join("   "),
  );
}
