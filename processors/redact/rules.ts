import type { Recognizer } from "agentcol";
import type { RedactConfig } from "./config.js";
import { foldWords } from "./finding.js";
import type { CustomRecognizer } from "./scan/custom.js";
import { wordsOf } from "./scan/keywords.js";
import { CONTACT } from "./scan/recognizers/contact.js";
import { COUNTRIES, DEFAULT_COUNTRIES } from "./scan/recognizers/countries.js";
import { FINANCE } from "./scan/recognizers/finance.js";
import { KEY_RULES, type KeyRule } from "./scan/recognizers/keys.js";
import { SECRETS } from "./scan/recognizers/secrets.js";
import type { Rules } from "./scan/scanner.js";

type Own = RedactConfig["recognizers"][number];

/** Everything that a config and its plugins look for. */
export function rulesOf(config: RedactConfig, plugins: readonly Recognizer[]): Rules {
  const countries = [...new Set([...DEFAULT_COUNTRIES, ...config.countries])];
  return {
    builtIn: [...SECRETS, ...countries.flatMap((country) => COUNTRIES[country]), ...FINANCE, ...CONTACT],
    custom: [
      ...config.recognizers.flatMap(patternsOf),
      ...plugins.map((plugin) => ({ ...plugin, score: plugin.score ?? 1, context: stems(plugin.context ?? []) })),
    ],
    keys: [...config.recognizers.flatMap(keyRulesOf), ...KEY_RULES],
    threshold: config.score_threshold,
  };
}

const literal = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

const stems = (words: readonly string[]) => words.map((word) => `${word}*`);

function patternsOf({ supported_entity: entity, patterns, deny_list, context }: Own): CustomRecognizer[] {
  const shared = { entity, context: stems(context), normalize: foldWords };
  const denied = deny_list.toSorted((a, b) => b.length - a.length).map(literal);
  return [
    ...patterns.map(({ regex, score }) => ({ ...shared, pattern: `(?i)${regex}`, score })),
    ...(denied.length > 0 ? [{ ...shared, pattern: `(?i)${denied.join("|")}`, score: 1, wholeWords: true }] : []),
  ];
}

function keyRulesOf({ supported_entity: entity, keys }: Own): KeyRule[] {
  return keys.map((key) => ({ entity, key: new RegExp(`(?:^| )${wordsOf(key)}$`), normalize: foldWords }));
}
