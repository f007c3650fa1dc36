import { defineConnector, referencesTo } from "../../component/index.js";
import type { AnyBatch, Batch, Item, Metadata } from "../../otlp/index.js";
import { headerValues } from "../../ottl/fields.js";
import { anyOf, type ErrorMode, perItem, type Reporter, statement } from "../../ottl/rules.js";
import { config, type Match, matchOf } from "./config.js";

export default defineConnector({
  type: "routing",
  config,
  references: ({ table, default_pipelines }) => [
    ...referencesTo("pipelines", default_pipelines, "default_pipelines"),
    ...table.flatMap(({ pipelines }, index) => referencesTo("pipelines", pipelines, "table", index, "pipelines")),
  ],
  create({ table, default_pipelines, error_mode }, context) {
    const routes = table.map((entry) => ({ ...entry, matcher: matcherFor(matchOf(entry), error_mode, context) }));
    return {
      *route(batch, connected) {
        const among = (pipelines: readonly string[]) => connected.filter((id) => pipelines.includes(id));
        let rest = batch as Batch;
        for (const { pipelines, action, matcher } of routes) {
          const targets = among(pipelines);
          if (targets.length === 0) continue;
          const verdicts = rest.groupBy(matcher(batch.metadata));
          const matched = verdicts.get(true);
          // A copy is taken now, before a statement further down can edit what it shares with the rest.
          const share = matched?.fork() as AnyBatch | undefined;
          if (share) for (const target of targets) yield [target, share];
          const going = [...(action === "copy" ? (matched ?? []) : []), ...(verdicts.get(false) ?? [])];
          if (going.length < rest.count) rest = rest.with(going);
        }
        for (const target of among(default_pipelines)) yield [target, rest as AnyBatch];
      },
    };
  },
});

function matcherFor(
  match: Match,
  mode: ErrorMode,
  reporter: Reporter,
): (metadata?: Metadata) => (item: Item) => boolean | undefined {
  if (match.kind === "request") {
    return (metadata) => {
      const matches =
        headerValues({ metadata }, match.header)?.some((value) => (value === match.value) === match.equal) ?? false;
      return () => matches;
    };
  }
  const { kind, text, context } = match;
  const rule = kind === "condition" ? anyOf([text], context, mode, reporter) : statement(text, context, mode, reporter);
  return (metadata) => perItem(rule, context, metadata);
}
