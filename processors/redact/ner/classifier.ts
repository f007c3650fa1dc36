/** Runs a token classifier. Inference blocks its thread, so this is loaded only in the model's own process. */
import { readFileSync } from "node:fs";
import { InferenceSession, Tensor } from "onnxruntime-node";
import { Tokenizer } from "tokenizers";
import type { ModelFiles } from "./model-files.js";
import { Speller } from "./spelling.js";

/** A word that may be part of an entity, with the probability of each label that is at all likely. */
export interface Word {
  readonly start: number;
  readonly end: number;
  readonly labels: Record<string, number>;
}

/** A passage as the model reads it. */
interface Tokens {
  readonly ids: number[];
  /** By the index of a word's first token. */
  readonly words: Map<number, Word>;
}

/** The tokens at `[from, to)` go to the model, and its answers count for those at `[keepFrom, keepTo)`. */
interface Window {
  readonly tokens: Tokens;
  readonly from: number;
  readonly to: number;
  readonly keepFrom: number;
  readonly keepTo: number;
}

const WINDOW = 256;
const MARGIN = 16;
const BATCH_TOKENS = 512;
const UNLIKELY = 0.01;
/** Scripts without spaces have a word for each character. */
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{M}\p{N}])+/gu;

export class Classifier {
  private readonly speller: Speller;

  private constructor(
    private readonly session: InferenceSession,
    private readonly tokenizer: Tokenizer,
    /** By the model's output index, without the `B-`, `I-`, `E-` or `S-`. */
    readonly labels: readonly string[],
    /** The special tokens before and after a text. */
    private readonly frame: readonly [number[], number[]],
    private readonly window: number,
  ) {
    this.speller = new Speller(new Set(Object.keys(tokenizer.getVocab())));
  }

  static async load(files: ModelFiles, threads: number): Promise<Classifier> {
    const config = JSON.parse(readFileSync(files.config, "utf8")) as {
      id2label?: Record<string, string>;
      max_position_embeddings?: number;
    };
    const labels = Object.values(config.id2label ?? {}).map((label) => label.replace(/^[BIESLU][-_]/, ""));
    if (!labels.includes("O"))
      throw new Error("its config.json has no id2label with the label O, as a token classifier's does");
    const tokenizer = Tokenizer.fromFile(files.tokenizer);
    // The library's own overflow windows lose text.
    tokenizer.disableTruncation();
    tokenizer.disablePadding();
    const sample = await tokenizer.encode("a");
    const special = sample.getSpecialTokensMask();
    const frame = [sample.getIds().slice(0, special.indexOf(0)), sample.getIds().slice(special.lastIndexOf(0) + 1)] as [
      number[],
      number[],
    ];
    const session = await InferenceSession.create(files.onnx, {
      intraOpNumThreads: threads,
      interOpNumThreads: 1,
      logSeverityLevel: 4,
    });
    const classifier = new Classifier(
      session,
      tokenizer,
      labels,
      frame,
      Math.min(WINDOW, (config.max_position_embeddings ?? 512) - 4),
    );
    await classifier.read(["A first call shows that the graph fits its config."]);
    return classifier;
  }

  async read(passages: readonly string[]): Promise<Word[][]> {
    const texts = await Promise.all(passages.map((passage) => this.tokenize(passage)));
    // Windows of like length go together, so that little is padding.
    const windows = texts.flatMap((tokens) => this.cut(tokens)).sort((a, b) => b.to - b.from - (a.to - a.from));
    for (let next = 0; next < windows.length; ) {
      const longest = sizeOf(windows[next] as Window);
      const batch = windows
        .slice(next, next + Math.ceil(BATCH_TOKENS / longest))
        .filter((window) => sizeOf(window) >= 0.85 * longest);
      await this.run(batch);
      next += batch.length;
    }
    return texts.map(({ words }) => [...words.values()].filter(({ labels }) => Object.keys(labels).length > 0));
  }

  private async tokenize(passage: string): Promise<Tokens> {
    const spell = this.speller.for(passage);
    // The tokenizer counts code points in what it is shown; a `Word` counts UTF-16 units in the passage.
    const placed: { word: Word; from: number }[] = [];
    let shown = "";
    let points = 0;
    let copied = 0;
    for (const { 0: text, index } of passage.matchAll(WORD)) {
      const gap = passage.slice(copied, index);
      const spelled = spell(text);
      const from = points + [...gap].length;
      points = from + [...spelled].length;
      copied = index + text.length;
      shown += gap + spelled;
      if (this.speller.isCredible(passage, index))
        placed.push({ word: { start: index, end: copied, labels: {} }, from });
    }
    const encoding = await this.tokenizer.encode((shown + passage.slice(copied)).toWellFormed(), null, {
      addSpecialTokens: false,
    });
    const ends = encoding.getOffsets().map(([, end]) => end as number);
    const words = new Map<number, Word>();
    let token = 0;
    for (const { word, from } of placed) {
      while (token < ends.length - 1 && (ends[token] as number) <= from) token++;
      const sharing = words.get(token);
      words.set(token, sharing ? { ...sharing, end: word.end } : word);
    }
    return { ids: encoding.getIds(), words };
  }

  private cut(tokens: Tokens): Window[] {
    const { length } = tokens.ids;
    const margin = Math.min(MARGIN, this.window >> 2);
    const windows: Window[] = [];
    for (let keepFrom = 0; keepFrom < length; ) {
      const from = Math.max(0, keepFrom - margin);
      const to = Math.min(length, from + this.window);
      const keepTo = to === length ? to : to - margin;
      windows.push({ tokens, from, to, keepFrom, keepTo });
      keepFrom = keepTo;
    }
    return windows;
  }

  private async run(windows: readonly Window[]): Promise<void> {
    const [before, after] = this.frame;
    const rows = windows.map(({ tokens, from, to }) => [...before, ...tokens.ids.slice(from, to), ...after]);
    const width = Math.max(...rows.map((row) => row.length));
    const columns: Record<string, (id: number | undefined) => number> = {
      input_ids: (id) => id ?? 0,
      attention_mask: (id) => Number(id !== undefined),
      token_type_ids: () => 0,
    };
    const feeds = this.session.inputMetadata.map((input) => {
      const column = columns[input.name];
      if (!column) throw new Error(`the graph wants the input ${input.name}, which a token classifier does not have`);
      const values = rows.flatMap((row) => Array.from({ length: width }, (_, index) => column(row[index])));
      const narrow = input.isTensor && input.type === "int32";
      return [
        input.name,
        new Tensor(narrow ? Int32Array.from(values) : BigInt64Array.from(values, BigInt), [rows.length, width]),
      ];
    });
    const outputs = await this.session.run(Object.fromEntries(feeds));
    const { data, dims } = outputs.logits ?? (Object.values(outputs)[0] as Tensor);
    const count = this.labels.length;
    if (!(data instanceof Float32Array) || dims[2] !== count)
      throw new Error(`the graph does not give ${count} float32 scores a token`);

    for (const [row, { tokens, from, keepFrom, keepTo }] of windows.entries()) {
      for (let token = keepFrom; token < keepTo; token++) {
        const offset = (row * width + before.length + token - from) * count;
        const word = tokens.words.get(token);
        if (word) this.label(word, data.subarray(offset, offset + count));
      }
    }
  }

  private label({ labels }: Word, logits: Float32Array): void {
    const highest = Math.max(...logits);
    const odds = logits.map((logit) => Math.exp(logit - highest));
    const total = odds.reduce((sum, value) => sum + value);
    if (Number.isNaN(total)) throw new Error("the graph gave no number");
    for (const [index, label] of this.labels.entries()) {
      const probability = (odds[index] as number) / total;
      if (label !== "O" && probability >= UNLIKELY) labels[label] = (labels[label] ?? 0) + probability;
    }
  }
}

const sizeOf = ({ from, to }: Window) => to - from;
