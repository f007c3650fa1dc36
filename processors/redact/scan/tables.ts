/** Tables, where a value's key is the head of its column: CSV, TSV, Markdown and SQL's INSERT. */
import { DIGIT, is, JOINER, LETTER, matchEnd, QUOTE } from "./characters.js";
import type { Label, Labels } from "./labels.js";

export interface Cell {
  readonly start: number;
  readonly end: number;
  readonly label: Label;
}

const HEAD = "[a-zA-Zа-яА-ЯёЁ][\\wа-яА-ЯёЁ-]{0,30}(?: [\\wа-яА-ЯёЁ]{1,20}){0,2}";
/** A whole line of short names, all split by the same delimiter. */
const HEADER = new RegExp(
  `(?:\\| *)?${HEAD} {0,40}([,;|\\t]) {0,40}(?:${HEAD} {0,40}\\1 {0,40}){0,40}(?:${HEAD})?\\r?\\n`,
  "y",
);
const INSERT = /\(([\w, `]{1,1000})\)\s{0,40}VALUES\s{0,40}(?=\()/iy;
const ROW = /\s{0,40},?\s{0,40}\(((?:'[^'"]{0,1000}'|[^()'"]){1,2000})\)/y;
const SQL_VALUE = /'([^']*)'|[^\s,']+/g;

export interface Table {
  readonly cells: Cell[];
  readonly end: number;
}

const MAX_HEADER = 1000;

/** Where the line that ends at `end` starts, if it has delimiters and only what names are made of. Else -1. */
export function headerBefore(units: Uint16Array, end: number): number {
  let delimited = false;
  let start = end;
  for (; start > 0 && units[start - 1] !== 10 && !is(units, start - 1, QUOTE); start--) {
    const unit = units[start - 1];
    if (unit === 44 || unit === 59 || unit === 124 || unit === 9) delimited = true;
    else if (end - start > MAX_HEADER || !(unit === 32 || unit === 13 || is(units, start - 1, LETTER | DIGIT | JOINER)))
      return -1;
  }
  return delimited ? start : -1;
}

/** The cells with a telling head, if a table's header is the line at `start`. */
export function delimitedTable(text: string, start: number, labels: Labels): Table | undefined {
  const headerEnd = matchEnd(HEADER, text, start);
  if (headerEnd < 0) return undefined;
  const header = text.slice(start, headerEnd);
  const delimiter = /[,;|\t]/.exec(header)?.[0] as string;
  const heads = header.split(delimiter).map((head) => labels.ofKey(head.trim()));
  if (!heads.some((label) => tells(label, labels))) return undefined;
  const cell = new RegExp(` {0,80}(?:"([^"\\n]{0,500})"|([^"\\n${delimiter}]{0,500}))`, "y");
  const cells: Cell[] = [];
  for (let at = headerEnd; ; ) {
    const row: Cell[] = [];
    const rowStart = at;
    for (const [column, label] of heads.entries()) {
      if (column > 0 && text[at++] !== delimiter) return { cells, end: rowStart };
      cell.lastIndex = at;
      const [, quoted, plain = ""] = cell.exec(text) ?? [];
      at = cell.lastIndex;
      const from = quoted === undefined ? at - plain.length : at - 1 - quoted.length;
      if (tells(label, labels)) row.push({ start: from, end: from + (quoted ?? plain).trimEnd().length, label });
    }
    cells.push(...row);
    if (text[at++] !== "\n") return { cells, end: at - 1 };
  }
}

/** The same for the column list of an INSERT that opens at `start`. */
export function insertedTable(text: string, start: number, labels: Labels): Table | undefined {
  INSERT.lastIndex = start;
  const heads = INSERT.exec(text)?.[1]
    ?.split(",")
    .map((head) => labels.ofKey(head.trim()));
  if (!heads) return undefined;
  const cells: Cell[] = [];
  let end = INSERT.lastIndex;
  for (ROW.lastIndex = end; ; ) {
    const row = ROW.exec(text)?.[1];
    if (row === undefined) return { cells, end };
    end = ROW.lastIndex;
    for (const [column, { 0: whole, 1: quoted, index }] of [...row.matchAll(SQL_VALUE)].entries()) {
      const label = heads[column];
      const from = end - 1 - row.length + index + (quoted === undefined ? 0 : 1);
      if (label && tells(label, labels)) cells.push({ start: from, end: from + (quoted ?? whole).length, label });
    }
  }
}

const tells = (label: Label, labels: Labels) => label !== labels.none && !label.generic;
