import { type Attributes, type LogRecord, Span, type SpanEvent, type Value } from "../../otlp/index.js";
import { asText, type Fields, fromStructured, isRecord, parseJson, recordsOf, stringify } from "../json.js";
import { urlOf } from "../payloads/parts.js";
import { CONTENT_EVENTS, eventNameOf } from "../readers/events.js";
import { stepOf, unlessTooDeep } from "../reading.js";
import { HIDDEN } from "../step.js";
import { ERROR, INPUT_TEXT, mediaPlace, OUTPUT_TEXT, type Place, placeOf } from "./places.js";

export interface ContentEditor {
  /** Whether content in this place is to be looked at. */
  wants(place: Place): boolean;
  /** What goes in the content's place, or nothing to leave it. Structured content comes as JSON, and media as a data URL. */
  replace(content: string): string | undefined;
}

/** Fields that tell a message's structure, and nothing of what was said. */
const STRUCTURE: ReadonlySet<string> = new Set([
  ...["role", "type", "id", "name", "call_id", "tool_call_id", "index", "finish_reason", "modality", "mime_type"],
  ...["score", "event.name", "gen_ai.system", "gen_ai.provider.name"],
]);
/** Fields that hold further structure. */
const NESTING: ReadonlySet<string> = new Set(["parts", "message", "tool_calls", "function"]);
const MEDIA: ReadonlySet<unknown> = new Set(["blob", "uri", "file", "image", "image_url", "input_image"]);
const MIME_TYPES: ReadonlyMap<string, string> = new Map([
  ["input.value", "input.mime_type"],
  ["output.value", "output.mime_type"],
]);

/** Shows `editor` each piece of content of a span or log record. Roles, ids, names and counts stay. */
export function editContent(item: Span | LogRecord, editor: ContentEditor): void {
  const isGenAi = stepOf(item) !== undefined;
  editAttributes(item.attributes, editor, isGenAi);
  if (item instanceof Span) {
    for (const event of item.events) editAttributes(event.attributes, editor, isGenAi, eventPlace(event));
    const message = isGenAi && editor.wants(ERROR) ? editText(item.status.message, editor) : undefined;
    if (message !== undefined) item.status.message = message;
    return;
  }
  const side = CONTENT_EVENTS.get(eventNameOf(item));
  const body =
    side && editValue(item.body, { ...(side === "output" ? OUTPUT_TEXT : INPUT_TEXT), isList: true }, editor);
  if (body !== undefined) item.body = body;
}

/** What the event's attributes are, where their own keys do not tell. */
function eventPlace({ name }: SpanEvent): Place | undefined {
  const side = CONTENT_EVENTS.get(name);
  if (side === "input") return INPUT_TEXT;
  return side === "output" || name.endsWith(".content.completion.chunk") ? OUTPUT_TEXT : undefined;
}

function editAttributes(attributes: Attributes, editor: ContentEditor, isGenAi: boolean, usual?: Place): void {
  const edits = new Map<string, Value>();
  attributes.keys.forEach((key, position) => {
    const place = placeOf(key) ?? (STRUCTURE.has(key) ? undefined : usual);
    if (!place || (place.isGeneral && !isGenAi) || !(place.isList || editor.wants(place))) return;
    const edited = editValue(attributes.valueAt(position) ?? null, place, editor);
    if (edited !== undefined && !edits.has(key)) edits.set(key, edited);
  });
  for (const [key, value] of edits) {
    attributes.set(key, value);
    const mimeType = MIME_TYPES.get(key);
    if (mimeType) attributes.delete(mimeType);
  }
}

function editValue(value: Value, place: Place, editor: ContentEditor): Value | undefined {
  const isText = typeof value === "string";
  const json = !isText ? fromStructured(value) : place.isList ? parseJson(value) : undefined;
  if (place.isList && (isRecord(json) || recordsOf(json))) {
    const walk = new Walk(editor);
    const edited = unlessTooDeep(() => stringify(walk.nested(json, place)));
    if (edited !== undefined) return !walk.edited ? undefined : isText ? edited : (JSON.parse(edited) as Value);
  }
  // A list that was cut off may hold anything that a whole one does.
  const wanted = editor.wants(place) || (place.isList && editor.wants(mediaPlace(place)));
  return wanted ? editText(isText ? value : asText(json), editor) : undefined;
}

function editText(text: string | undefined, editor: ContentEditor): string | undefined {
  return text && text !== HIDDEN ? editor.replace(text) : undefined;
}

/** One pass over messages, parts or documents. Any field that is not known to be structure is content. */
class Walk {
  edited = false;

  constructor(private readonly editor: ContentEditor) {}

  nested(value: unknown, place: Place): unknown {
    if (Array.isArray(value)) return value.map((element) => this.nested(element, place));
    if (!isRecord(value)) return this.content(value, place);
    if (value.type === "blob") return this.blob(value, mediaPlace(place));
    return this.fields(value, MEDIA.has(value.type) ? mediaPlace(place) : place);
  }

  private fields(fields: Fields, place: Place): Fields {
    return Object.fromEntries(
      Object.entries(fields).map(([name, value]) => {
        if (STRUCTURE.has(name) && typeof value !== "object") return [name, value];
        const nests = NESTING.has(name) || (name === "content" && recordsOf(value)?.every(({ type }) => type));
        return [name, nests ? this.nested(value, place) : this.content(value, place)];
      }),
    );
  }

  /** Media that is kept elsewhere is a `uri` part. */
  private blob(blob: Fields, place: Place): Fields {
    const url = blob.content === HIDDEN ? undefined : urlOf(blob)?.url;
    const replacement = this.content(url, place);
    const { content, ...rest } = blob;
    const others = this.fields(rest, place);
    if (replacement === url) return { ...others, content: url ? content : this.content(content, place) };
    return replacement === HIDDEN ? { ...others, content: HIDDEN } : { ...others, type: "uri", uri: replacement };
  }

  private content(value: unknown, place: Place): unknown {
    const replacement = this.editor.wants(place) ? editText(asText(value), this.editor) : undefined;
    this.edited ||= replacement !== undefined;
    return replacement ?? value;
  }
}
