import { formatRandomness, formatThreshold, parseRandomness, parseThreshold } from "./threshold.js";

const MAX_LENGTH = 1024;
const MAX_MEMBERS = 32;
const MEMBER = /^((?:[a-z][a-z\d_*/-]{0,255}|[a-z\d][a-z\d_*/-]{0,240}@[a-z][a-z\d_*/-]{0,13}))=([ -+\--<>-~]{1,256})$/;
const OTEL_FIELD = /^([a-z][a-z\d]*):([\w.-]*)$/;

/** The members of a W3C `tracestate` in order, or nothing if it is malformed. */
export function traceStateMembers(text: string): Map<string, string> | undefined {
  if (text.length > MAX_LENGTH) return undefined;
  const members = new Map<string, string>();
  for (const member of text.split(",").map((padded) => padded.trim())) {
    if (member === "") continue;
    const [, key, value] = MEMBER.exec(member) ?? [];
    if (key === undefined || value === undefined) return undefined;
    members.set(key, value);
  }
  return members.size <= MAX_MEMBERS ? members : undefined;
}

/** A W3C `tracestate`, with the sampling fields of its `ot` member open to change. */
export class TraceState {
  /** `ot=th:` */
  threshold: bigint | undefined;
  /** `ot=rv:` */
  randomness: bigint | undefined;
  private readonly otherFields: string[] = [];
  private readonly otherMembers: string[] = [];

  /** Nothing if the text is malformed. */
  static parse(text: string): TraceState | undefined {
    const state = new TraceState();
    if (text === "") return state;
    const members = traceStateMembers(text);
    if (!members) return undefined;
    for (const [key, value] of members) {
      if (key !== "ot") state.otherMembers.push(`${key}=${value}`);
      else if (!value.split(";").every((field) => state.readField(field))) return undefined;
    }
    return state;
  }

  toString(): string {
    const fields = [...this.otherFields];
    if (this.threshold !== undefined) fields.unshift(`th:${formatThreshold(this.threshold)}`);
    if (this.randomness !== undefined) fields.unshift(`rv:${formatRandomness(this.randomness)}`);
    return [...(fields.length > 0 ? [`ot=${fields.join(";")}`] : []), ...this.otherMembers].join(",");
  }

  private readField(field: string): boolean {
    const [, key, value = ""] = OTEL_FIELD.exec(field) ?? [];
    if (key === "th") {
      this.threshold = parseThreshold(value);
      return this.threshold !== undefined;
    }
    if (key === "rv") {
      this.randomness = parseRandomness(value);
      return this.randomness !== undefined;
    }
    this.otherFields.push(field);
    return key !== undefined;
  }
}
