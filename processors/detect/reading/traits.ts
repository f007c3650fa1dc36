/** What kind of thing a tool call is, judged from its name, arguments and result. */
import { LRUCache } from "lru-cache";

export const Trait = {
  /** The result is an error, by status or by its text. */
  FAILED: 1 << 0,
  /** The result says that nothing was found. */
  EMPTY: 1 << 1,
  /** The result says that the work is not finished yet. */
  PENDING: 1 << 2,
  /** The result is too long to be a mere acknowledgement. */
  LONG: 1 << 3,
  /** The tool looks for documents or records. */
  SEARCHES: 1 << 4,
  /** The tool may change something, so a check after it is worth rerunning. */
  CHANGES: 1 << 5,
  /** The call only lets time pass. */
  WAITS: 1 << 6,
  /** The call is known from a model's messages, not from a span of its own. */
  REPORTED: 1 << 7,
  /** A model call whose input ends with a user's message. */
  PROMPTED: 1 << 8,
  /** A model call that gave text and asked for no tool. */
  ANSWERS: 1 << 9,
} as const;

export interface Tool {
  /** One string for all calls of the tool, so that traces share it. */
  readonly name: string;
  readonly traits: number;
  readonly writesMemory: boolean;
}

const words = (list: string) => new RegExp(`\\b(?:${list.trim().split(/\s+/).join("|")})\\b`);
const SEARCH = words(String.raw`\w*search\w* retriev\w+ rag kb knowledge\w* faq lookup.(?:docs?|polic\w+|articles?)
  (?:query|find|get|fetch).(?:\w+.)?(?:docs|documents|articles|passages|index|context) vector\w* поиск`);
const CHANGE = words(`edit\\w* write patch replace apply fix update create set insert delete remove add install
  modify save move rename toggle enable disable reset restart bash shell exec\\w* terminal command`);
const WAIT = words("sleep wait delay pause");
const MEMORY_WRITE =
  /^(?=.*\b(?:save|write|store|update|upsert|add|create|put|set|manage)\b).*\bmemor(?:y|ies)\b|\bremember\b/;

const MAX_NAME = 128;
const tools = new LRUCache<string, Tool>({ max: 10_000 });

export function toolNamed(fullName: string): Tool {
  let tool = tools.get(fullName);
  if (tool) return tool;
  // A copy, since a slice would keep the text that it was cut from alive.
  const name = Buffer.from(fullName.slice(0, MAX_NAME)).toString();
  const spaced = name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[_.-]+/g, " ")
    .toLowerCase();
  const changes = CHANGE.test(spaced);
  const traits =
    (changes ? Trait.CHANGES : 0) |
    (!changes && SEARCH.test(spaced) ? Trait.SEARCHES : 0) |
    (WAIT.test(spaced) ? Trait.WAITS : 0);
  tool = { name, traits, writesMemory: MEMORY_WRITE.test(spaced) };
  if (name === fullName) tools.set(name, tool);
  return tool;
}

const SLEEP_COMMAND = /(?:^|["&;] ?)sleep \d/;

export function argumentTraits(text: string): number {
  return text.length < 400 && SLEEP_COMMAND.test(text) ? Trait.WAITS : 0;
}

/** Results longer than this hold data, whatever words they contain. */
const MAX_NOTICE = 300;
const LONG_RESULT = 120;

const ERROR_START =
  /^[\s"]*(?:(?:tool )?(?:error|exception|fatal|failure|ошибка)(?![\w-])(?!s? (?:rate|count|log))|failed\b|traceback \(|\w+(?:Error|Exception)\b|an error occurred|HTTP [45]\d\d\b|<tool_use_error>)/i;
const ERROR_FIELD =
  /^"?\{[^{[]{0,120}?"(?:error\\?": ?(?!null|false|\\?"\\?"|0\b|\{\}|\[\])|(?:status|type)\\?": ?\\?"(?:error|failed)|is_?[eE]rror\\?": ?true|(?:ok|success)\\?": ?false)/;
const PENDING =
  /\b(?:pending|running|queued|processing|in[ _-]progress|not (?:yet )?(?:ready|finished|done|complete)|waiting|provisioning|building|deploying)\b|(?:ready|done|finished|completed?)\W+false|в процессе|в очереди|выполняется/i;
const NOTHING_FOUND =
  /\b(?:no|0|zero) (?:\w+ ){0,2}(?:results?|documents?|docs|match(?:es)?|hits|articles?|records?|items?|entries|information|data)\b|\bno (?:\w+ ){1,3}found|\bnothing (?:\w+ )?(?:found|match)|\bnot found|(?:not|n't) (?:find|match|return) any|не найден|не нашл|нет (?:результат|данных|документ|совпаден)/i;
const EMPTY_VALUE = /^[\s"\\]*(?:\[\s*\]|\{\s*\}|null|None)?[\s"\\]*$/;
const EMPTY_LIST = /\[\s*\]/;
const FILLED_LIST = /\[\s*[^\s\]]/;

export function resultTraits(text: string, toolTraits: number): number {
  const head = text.length > MAX_NOTICE ? text.slice(0, MAX_NOTICE) : text;
  const size = text.length >= LONG_RESULT ? Trait.LONG : 0;
  if (ERROR_START.test(head) || ERROR_FIELD.test(head)) return Trait.FAILED | size;
  if (text.length > MAX_NOTICE) return size;
  const empty = toolTraits & Trait.SEARCHES && saysNothingFound(text);
  return size | (empty ? Trait.EMPTY : 0) | (PENDING.test(text) ? Trait.PENDING : 0);
}

function saysNothingFound(text: string): boolean {
  return EMPTY_VALUE.test(text) || (!FILLED_LIST.test(text) && (EMPTY_LIST.test(text) || NOTHING_FOUND.test(text)));
}
