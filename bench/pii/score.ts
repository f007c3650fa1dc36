/** One scorer for every system: a value counts only if all of it is hidden. */
import { readFileSync } from "node:fs";

/** Offsets are UTF-16 code units. */
export interface Range {
  readonly start: number;
  readonly end: number;
  readonly type: string;
}

export interface Row {
  readonly text: string;
  readonly spans: readonly Range[];
}

export function readLines<T>(file: string): T[] {
  return readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line) as T);
}

export interface Score {
  /** By the label's type. */
  readonly values: Map<string, { hidden: number; total: number }>;
  readonly cleanRows: number;
  readonly cleanRowsAltered: number;
  /** Hidden stretches that touch no labelled value, by the system's type. */
  readonly falseAlarms: Map<string, number>;
  /** Each miss and false alarm, for reading. */
  readonly mistakes: string[];
}

export function score(rows: readonly Row[], found: readonly (readonly Range[])[]): Score {
  const values: Score["values"] = new Map();
  const falseAlarms: Score["falseAlarms"] = new Map();
  const mistakes: string[] = [];
  let cleanRowsAltered = 0;
  for (const [index, { text, spans }] of rows.entries()) {
    const ranges = found[index] ?? [];
    const show = ({ start, end, type }: Range) =>
      `${type} ${JSON.stringify(`${text.slice(Math.max(0, start - 30), start)}«${text.slice(start, end)}»${text.slice(end, end + 10)}`)}`;
    for (const span of spans) {
      const tally = values.get(span.type) ?? { hidden: 0, total: 0 };
      values.set(span.type, tally);
      tally.total++;
      if (isHidden(text, span, ranges)) tally.hidden++;
      else mistakes.push(`missed ${show(span)}`);
    }
    for (const range of ranges) {
      if (spans.some(({ start, end }) => start < range.end && range.start < end)) continue;
      falseAlarms.set(range.type, (falseAlarms.get(range.type) ?? 0) + 1);
      mistakes.push(`false alarm ${show(range)}`);
    }
    if (spans.length === 0 && ranges.length > 0) cleanRowsAltered++;
  }
  return {
    values,
    cleanRows: rows.filter(({ spans }) => spans.length === 0).length,
    cleanRowsAltered,
    falseAlarms,
    mistakes,
  };
}

/** Whether no letter or digit of the value shows. */
function isHidden(text: string, span: Range, ranges: readonly Range[]): boolean {
  return [...text.slice(span.start, span.end).matchAll(/[\p{L}\p{N}]/gu)].every(({ index }) =>
    ranges.some(({ start, end }) => start <= span.start + index && span.start + index < end),
  );
}
