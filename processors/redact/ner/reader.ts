import { type BaseContext, SetupError } from "agentcol";
import { LRUCache } from "lru-cache";
import type { NerConfig } from "../config.js";
import type { Finder } from "../engine.js";
import { type Finding, UNREAD } from "../finding.js";
import { findingsOf } from "./entities.js";
import { Model } from "./model.js";
import { locate } from "./model-files.js";
import { passagesOf } from "./passages.js";

const CALL_CHARACTERS = 8000;
const REMEMBERED_CHARACTERS = 16e6;

/** Asks the model about prose, and about each passage only once. */
export class Reader {
  private readonly known = new LRUCache<string, readonly Finding[]>({
    maxSize: REMEMBERED_CHARACTERS,
    sizeCalculation: (findings, passage) => passage.length + 64 * (findings.length + 1),
  });
  private readonly characters;
  private closed = false;

  private constructor(
    private readonly model: Model,
    private readonly config: NerConfig,
    private readonly context: Pick<BaseContext, "id" | "log" | "meter">,
  ) {
    const help = "Characters of prose that the model read, knew already, or failed to read.";
    this.characters = context.meter.counter("agentcol_redact_ner_characters_total", help, ["processor", "outcome"]);
  }

  /** Throws `SetupError` if the model does not load. */
  static async open(config: NerConfig, context: Pick<BaseContext, "id" | "log" | "meter">): Promise<Reader> {
    try {
      const files = await locate(config, () => context.log.info({ model: config.model }, "pulling the model"));
      const model = new Model(files, config.threads, config.timeout);
      await model.load();
      return new Reader(model, config, context);
    } catch (error) {
      throw new SetupError(`${context.id}: the model ${config.model} did not load: ${(error as Error).message}`);
    }
  }

  /**
   * `visit` shows its finder every text of interest. The finder that comes back knows what those
   * texts hold, and masks whole any passage that could not be read. Make one call at a time.
   */
  async read(visit: (finder: Finder) => void): Promise<Finder> {
    const answers = new Map<string, readonly Finding[] | undefined>();
    const finderWith =
      (otherwise: (passage: string) => readonly Finding[]): Finder =>
      (text) =>
        passagesOf(text).flatMap(({ start, text: passage }) =>
          (answers.get(passage) ?? otherwise(passage)).map((finding) => ({
            ...finding,
            start: start + finding.start,
            end: start + finding.end,
          })),
        );
    const noting = finderWith((passage) => {
      const known = this.known.get(passage);
      if (known) this.count("remembered", passage.length);
      answers.set(passage, known);
      return known ?? [];
    });
    // What is hidden in a stream's joined text changes its chunks, so answers can bring new passages.
    for (let asked = -1; asked < answers.size; ) {
      asked = answers.size;
      visit(noting);
      if (![...answers.values()].includes(undefined) || !(await this.answer(answers))) break;
    }
    return finderWith(unread);
  }

  close(): void {
    this.closed = true;
    this.model.stop();
  }

  /** Returns whether the model read them all. */
  private async answer(answers: Map<string, readonly Finding[] | undefined>): Promise<boolean> {
    const open = [...answers.keys()].filter((passage) => !answers.get(passage)).sort((a, b) => a.length - b.length);
    try {
      while (open.length > 0 && !this.closed) {
        let size = 0;
        const full = open.findIndex(({ length }) => {
          size += length;
          return size > CALL_CHARACTERS;
        });
        const passages = open.slice(0, full < 0 ? undefined : full);
        const words = await this.model.read(passages);
        for (const [index, text] of open.splice(0, passages.length).entries()) {
          // A copy, since a slice would keep the whole text around it alive.
          const passage = structuredClone(text);
          const findings = findingsOf(passage, words[index] ?? [], this.config);
          answers.set(passage, findings);
          this.known.set(passage, findings);
          this.count("read", passage.length);
        }
      }
      return !this.closed;
    } catch (error) {
      if (this.closed) return false;
      this.count(
        "unread",
        open.reduce((sum, { length }) => sum + length, 0),
      );
      this.context.log.error({ reason: (error as Error).message }, "the model failed, so unread text is masked");
      return false;
    }
  }

  private count(outcome: string, characters: number): void {
    this.characters.inc({ processor: this.context.id, outcome }, characters);
  }
}

/** Each stretch between quotes, which may be JSON's. */
function unread(passage: string): Finding[] {
  return [...passage.matchAll(/[\p{L}\p{N}](?:[^"]*[\p{L}\p{N}])?/gu)].map(({ 0: value, index: start }) => ({
    entity: UNREAD,
    start,
    end: start + value.length,
    value,
    score: 0,
  }));
}
