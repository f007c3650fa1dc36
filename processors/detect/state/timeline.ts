import { type Activity, currentTurn, type Mention, mentionsIn } from "../reading/activity.js";
import { argumentsDigest, digest, fingerprint, UNKNOWN, type WordVisitor } from "../reading/digest.js";
import { argumentTraits, resultTraits, Trait, toolNamed } from "../reading/traits.js";
import { addToSketch, mayBeInSketch, newSketch, RecentSet, type Sketch } from "./sets.js";

/** A model call. Times are in milliseconds since the Unix epoch. */
export class Action {
  traits = 0;
  /** A small integer takes a third of the room of a time. */
  private microseconds = 0;

  constructor(
    readonly key: number,
    public start: number,
    end: number,
  ) {
    this.end = end;
  }

  get end(): number {
    return this.start + this.microseconds / 1000;
  }
  set end(time: number) {
    this.microseconds = Math.min((time - this.start) * 1000, 2 ** 31 - 1) | 0;
  }

  is(trait: number): boolean {
    return (this.traits & trait) !== 0;
  }
}

/** A tool call, with digests in place of its text. */
export class Call extends Action {
  tool = "";
  arguments = UNKNOWN;
  result = UNKNOWN;
  parent = UNKNOWN;
  /** Two small integers take less than half the room of the id's text. */
  private spanHigh = 0;
  private spanLow = 0;

  /** The call's own span, or else the model call that asked for it or reports it; "" if that has no id. */
  get spanId(): string {
    const halves = [this.spanHigh, this.spanLow];
    return halves.some(Boolean) ? halves.map((half) => (half >>> 0).toString(16).padStart(8, "0")).join("") : "";
  }
  set spanId(id: string) {
    this.spanHigh = Number.parseInt(id.slice(0, 8), 16) | 0;
    this.spanLow = Number.parseInt(id.slice(8), 16) | 0;
  }

  get isKnown(): boolean {
    return this.arguments !== UNKNOWN && this.result !== UNKNOWN;
  }
}

/** Past `MAX_ACTIONS`, the newest `KEPT_ACTIONS` stay. */
const MAX_ACTIONS = 256;
const KEPT_ACTIONS = 128;
/** Keeps the calls that one model call reports in their order, just beside it. */
const INSTANT = 0.001;
/** Some providers give every reply's first call the same id, such as `call_0`. */
const REUSED_ID = /^\D*0?$/;

const byTime = (a: Action, b: Action) => a.start - b.start || a.end - b.end;

/** What a trace did, in order. A tool call counts once, whether a span shows it, or messages, or both. */
export class Timeline {
  /** Whether the oldest actions have been forgotten. */
  truncated = false;
  private all: Action[] = [];
  private ordered = true;
  private hasReported = false;
  private hasModelCall = false;
  /** The ids of reported calls that have been forgotten, since later messages repeat them. */
  private forgotten: RecentSet | undefined;
  private identifiers: Sketch | undefined;

  get size(): number {
    return this.all.length;
  }

  /** In the order that they started. */
  get actions(): readonly Action[] {
    if (!this.ordered) this.all.sort(byTime);
    this.ordered = true;
    return this.hasReported ? withoutDoubles(this.all) : this.all;
  }

  /** Whether a user or a tool may have supplied the identifier with this word digest. */
  wasSupplied(word: number): boolean {
    return mayBeInSketch(this.identifiers, word);
  }

  add(activity: Activity): void {
    const { step } = activity;
    const { kind } = step;
    if (kind === "tool") this.addExecution(activity);
    else if (kind === "llm") this.addModelCall(activity);
    else if (kind === "retriever") for (const { id, content } of step.documents ?? []) this.read(`${id} ${content}`);
  }

  /** Forgets the oldest actions of a long trace, and gives back the spare room of a short one's list. */
  trim(): void {
    if (this.all.length < KEPT_ACTIONS) this.all = this.all.slice();
    if (this.all.length <= MAX_ACTIONS) return;
    const gone = this.all.sort(byTime).splice(0, this.all.length - KEPT_ACTIONS);
    this.truncated = true;
    for (const action of gone) {
      if (!action.is(Trait.REPORTED)) continue;
      this.forgotten ??= new RecentSet(4096);
      this.forgotten.add(action.key);
    }
  }

  private addExecution(activity: Activity): void {
    const { key, start, end, failed, step, span } = activity;
    const { id, name, arguments: text, result = activity.error } = step.tool ?? {};
    const mention = { id, name, arguments: text, result };
    const call = this.append(new Call(key, start, end));
    call.spanId = activity.spanId;
    call.parent = digest(span?.parentSpanId ?? "");
    this.complete(call, mention, activity);
    if (failed) call.traits = (call.traits | Trait.FAILED) & ~(Trait.EMPTY | Trait.PENDING);
  }

  private addModelCall(activity: Activity): void {
    const { key, start, end, latest, prompt, span } = activity;
    const action = this.place(this.find(key), activity) ?? this.append(new Action(key, start, end));
    if (activity.failed) action.traits |= Trait.FAILED;
    if (activity.answer) action.traits |= Trait.ANSWERS;
    if (prompt) {
      action.traits |= Trait.PROMPTED;
      this.read(prompt);
    }

    const newest = mentionsIn(latest);
    // A trace's first model call may not be its agent's first, and log records come in any selection.
    const readsHistory = newest.length > 0 && (!span || !this.hasModelCall);
    const earlier = readsHistory ? mentionsIn(currentTurn(activity.input ?? [])).slice(0, -newest.length) : [];
    this.hasModelCall = true;
    const done = [...earlier.filter(hasOwnId), ...newest];
    // A retried or cut-off input repeats the one before it, which only an id can tell.
    const mayRepeat = activity.failed || activity.item.droppedAttributesCount > 0;
    done.forEach((mention, index) => {
      const fromEnd = done.length - index;
      const time = start - fromEnd * INSTANT;
      if (hasOwnId(mention)) this.addReport(digest(mention.id), time, mention, activity);
      else if (!mayRepeat) this.addReport(digest(String(fromEnd), key), time, mention, activity);
    });
    mentionsIn(activity.output ?? []).forEach((mention, index) => {
      if (hasOwnId(mention)) this.addReport(digest(mention.id), end + (index + 1) * INSTANT, mention, activity);
    });
  }

  private addReport(key: number, time: number, mention: Mention, activity: Activity): void {
    if (this.forgotten?.has(key) || (mention.name !== undefined && this.hasSpansFor(mention.name))) return;
    const known = this.find(key);
    if (known && time < known.start) this.place(known, { start: time, end: time });
    const call = known instanceof Call ? known : this.append(new Call(key, time, time));
    const asksForIt = time > activity.end;
    if (!known || asksForIt) call.spanId = activity.spanId;
    call.traits |= Trait.REPORTED;
    this.hasReported = true;
    this.complete(call, mention, activity);
  }

  /** Fills in what the call lacks, and tells the activity what was news. */
  private complete(call: Call, mention: Mention, activity: Activity): void {
    if (call.tool === "" && mention.name) {
      const tool = toolNamed(mention.name);
      call.tool = tool.name;
      call.traits |= tool.traits;
    }
    const text = call.arguments === UNKNOWN ? mention.arguments : undefined;
    const result = call.result === UNKNOWN ? mention.result : undefined;
    if (text !== undefined) {
      call.arguments = argumentsDigest(text);
      call.traits |= argumentTraits(text);
    }
    if (result !== undefined) {
      call.result = this.read(result);
      // A result can come before the name of its tool, which may turn out to be a search.
      call.traits |= resultTraits(result, call.tool === "" ? Trait.SEARCHES : call.traits);
    }
    if (text !== undefined || result !== undefined) activity.calls.push({ name: call.tool, arguments: text, result });
  }

  private read(text: string): number {
    const remember: WordVisitor = (word) => {
      this.identifiers ??= newSketch();
      addToSketch(this.identifiers, word);
    };
    return fingerprint(text, remember);
  }

  private hasSpansFor(tool: string): boolean {
    return (
      this.findRecent((action) => action instanceof Call && action.tool === tool && isExecution(action)) !== undefined
    );
  }

  private find(key: number): Action | undefined {
    return this.findRecent((action) => action.key === key);
  }

  /** The search is bounded, since one request can add any number of actions before they are trimmed. */
  private findRecent(matches: (action: Action) => boolean): Action | undefined {
    const { all } = this;
    for (let at = all.length - 1; at >= 0 && at >= all.length - 4 * MAX_ACTIONS; at--) {
      if (matches(all[at] as Action)) return all[at];
    }
    return undefined;
  }

  private place(action: Action | undefined, { start, end }: { start: number; end: number }): Action | undefined {
    if (!action) return undefined;
    const last = action instanceof Call ? end : Math.max(action.end, end);
    action.start = Math.min(action.start, start);
    action.end = last;
    this.ordered = false;
    return action;
  }

  private append<T extends Action>(action: T): T {
    const last = this.all.at(-1);
    if (last && byTime(last, action) > 0) this.ordered = false;
    this.all.push(action);
    return action;
  }
}

function hasOwnId(mention: Mention): mention is Mention & { id: string } {
  return (
    mention.id !== undefined && mention.id !== mention.name && (mention.id.length > 16 || !REUSED_ID.test(mention.id))
  );
}

const isExecution = (call: Call) => call.isKnown && !call.is(Trait.REPORTED);

/** Each tool is followed by its spans if they have content, and otherwise by the messages that report it. */
function withoutDoubles(actions: readonly Action[]): Action[] {
  const [executed, reported, contents] = [new Set<string>(), new Set<string>(), new Set<number>()];
  for (const action of actions) {
    if (!(action instanceof Call && action.isKnown)) continue;
    (isExecution(action) ? executed : reported).add(action.tool);
    if (isExecution(action)) contents.add(action.arguments ^ action.result);
  }
  return actions.filter((action) => {
    if (!(action instanceof Call)) return true;
    const { tool } = action;
    if (!action.is(Trait.REPORTED)) return executed.has(tool) || !reported.has(tool);
    return tool !== "" && !executed.has(tool) && !contents.has(action.arguments ^ action.result);
  });
}
