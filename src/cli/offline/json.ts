import { type AnyBatch, Batch, fromJson, MalformedError, type Signal } from "../../otlp/index.js";
import { requireFittingPiece } from "./limits.js";

const LISTS = { traces: "resourceSpans", logs: "resourceLogs", metrics: "resourceMetrics" } as const;
const LIST_KEY = /"resource_?(spans|logs|metrics)"\s*:\s*$/i;
const SIGNAL_OF: Readonly<Record<string, Signal>> = { spans: "traces", logs: "logs", metrics: "metrics" };
/** Enough of the text before a list to hold its key. */
const KEY_CHARACTERS = 256;

const [QUOTE, BACKSLASH, NEWLINE, SPACE] = [0x22, 0x5c, 0x0a, 0x20];
const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];

/** The text after the brace tells JSON from a protobuf request that happens to begin with "\n{". */
export function isJson(head: string): boolean {
  return /^\s*(\[\s*)?\{\s*("[\w$@]|\})/.test(head);
}

/** Reads one request, a list of them, or one after another. `locate` is told where each piece begins. */
export async function* readJson(text: AsyncIterable<string>, locate: (place: string) => void): AsyncIterable<AnyBatch> {
  const splitter = new Splitter(locate);
  for await (const chunk of text) {
    for (const { signal, json } of splitter.split(chunk)) {
      yield Batch.decode(signal, fromJson(signal, `{"${LISTS[signal]}":[${json}]}`)) as AnyBatch;
    }
  }
  splitter.end();
}

/** Cuts the elements out of every list of resources, so that a document of any size can be streamed. */
class Splitter {
  private line = 1;
  private depth = 0;
  private inString = false;
  private escaped = false;
  /** The list that is open, and its depth. */
  private list: { signal: Signal; depth: number } | undefined;
  /** The part of the open element that earlier chunks held. */
  private element: string | undefined;
  private lastChunk = "";

  constructor(private readonly locate: (place: string) => void) {}

  *split(chunk: string): Iterable<{ signal: Signal; json: string }> {
    let start = 0;
    for (let at = this.nextBracket(chunk, 0); at < chunk.length; at = this.nextBracket(chunk, at + 1)) {
      const code = chunk.charCodeAt(at);
      if (code === OPEN_LIST || code === OPEN_OBJECT) {
        if (this.list?.depth === this.depth) {
          this.locate(`line ${this.line}`);
          this.element = "";
          start = at;
        }
        this.depth++;
        if (code === OPEN_LIST) this.list ??= this.listOpenedAt(chunk, at);
        continue;
      }
      if (this.list?.depth === this.depth) this.list = undefined;
      if (--this.depth < 0) this.fail("this is not valid JSON");
      if (this.list?.depth === this.depth) {
        yield { signal: this.list.signal, json: this.element + chunk.slice(start, at + 1) };
        this.element = undefined;
      }
    }
    if (this.element !== undefined) this.element += chunk.slice(start);
    requireFittingPiece(this.element?.length ?? 0);
    this.lastChunk = (this.lastChunk + chunk.slice(-KEY_CHARACTERS)).slice(-KEY_CHARACTERS);
  }

  end(): void {
    if (this.depth > 0) this.fail("the file ends in the middle of a request");
  }

  private listOpenedAt(chunk: string, at: number): Splitter["list"] {
    const before = at < KEY_CHARACTERS ? this.lastChunk + chunk.slice(0, at) : chunk.slice(at - KEY_CHARACTERS, at);
    const signal = SIGNAL_OF[LIST_KEY.exec(before)?.[1]?.toLowerCase() ?? ""];
    return signal && { signal, depth: this.depth };
  }

  /** Where the next bracket outside a string is, or the chunk's length. */
  private nextBracket(chunk: string, from: number): number {
    for (let at = from; at < chunk.length; at++) {
      const code = chunk.charCodeAt(at);
      if (this.escaped) this.escaped = false;
      else if (code === NEWLINE) {
        if (this.inString) this.fail("the line ends in the middle of a string");
        this.line++;
      } else if (this.inString) {
        this.escaped = code === BACKSLASH;
        this.inString = code !== QUOTE;
      } else if (code === OPEN_LIST || code === CLOSE_LIST || code === OPEN_OBJECT || code === CLOSE_OBJECT) return at;
      else if (this.depth === 0 && code > SPACE && !/\s/.test(chunk.charAt(at))) this.fail("this is not valid JSON");
      else this.inString = code === QUOTE;
    }
    return chunk.length;
  }

  private fail(message: string): never {
    this.locate(`line ${this.line}`);
    throw new MalformedError(message);
  }
}
