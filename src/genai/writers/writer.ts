import type { Value } from "../../otlp/index.js";
import type { FlatLayout } from "../readers/flat-messages.js";
import type { Concept, Concepts, Message, Step, StepKind } from "../step.js";

/** Attributes to set. Those with no value are left out. */
export type Written = [key: string, value: Value | undefined][];

/** How a target vocabulary writes each concept. Nothing means that it cannot express this value. */
export type Writer = { readonly [C in Concept]?: (value: Concepts[C], step: Step) => Written | undefined };

export function nameOfKind(key: string, names: ReadonlyMap<string, StepKind>, kind: StepKind): Written | undefined {
  const name = [...names].find(([, named]) => named === kind)?.[0];
  return name === undefined ? undefined : [[key, name]];
}

/** A flat message holds one text or one tool result, so a message with more is split. */
export function writeFlatMessages(messages: readonly Message[], list: string, layout: FlatLayout): Written | undefined {
  const written: Written = [];
  let count = 0;
  const begin = (role: string) => {
    const prefix = `${list}.${count++}.`;
    written.push([prefix + layout.role, role]);
    return prefix;
  };
  for (const { role, parts } of messages) {
    let prefix: string | undefined;
    let calls = 0;
    for (const part of parts) {
      if (part.type === "text") {
        prefix = begin(role);
        calls = 0;
        written.push([prefix + layout.content, part.content]);
      } else if (part.type === "tool_call") {
        prefix ??= begin(role);
        const call = `${prefix}${layout.calls}.${calls++}.`;
        written.push(
          [call + layout.call.id, part.id],
          [call + layout.call.name, part.name],
          [call + layout.call.arguments, part.arguments],
        );
      } else if (part.type === "tool_result") {
        const result = begin("tool");
        written.push([result + layout.toolCallId, part.id], [result + layout.content, part.result]);
      } else return undefined;
    }
  }
  return written;
}
