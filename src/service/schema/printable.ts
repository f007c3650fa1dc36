import { stringify } from "yaml";
import type { z } from "zod";
import { ConfigDocument } from "../../../config/index.js";
import type { Plan } from "../plan.js";
import { SECTIONS } from "../registry.js";
import { serviceSettings } from "../settings.js";
import { alternativesOf, inputSchemaOf, type JsonSchema } from "./json-schema.js";

const HIDDEN = "[REDACTED]";
const URL_CREDENTIALS = /(?<=:\/\/)[^/\s]+(?=@)|(?<=:\/\/[^?\s]+\?)\S+/g;

/** The components in use and the service, as YAML that is safe to share. */
export function printable(plan: Plan): string {
  const document = plan.snapshot && new ConfigDocument(plan.snapshot.tree);
  const at = (path: string[], schema: z.ZodType) => hideSecrets(document?.valueAt(path), schema);
  const sections = SECTIONS.filter((section) => plan[section].size > 0).map((section) => [
    section,
    Object.fromEntries(
      [...plan[section].values()].map(({ id, definition }) => [id, at([section, id], definition.config)]),
    ),
  ]);
  return stringify({
    plugins: document?.valueAt(["plugins"]),
    ...Object.fromEntries(sections),
    service: at(["service"], serviceSettings),
  });
}

/** A config value as written, less what its schema marks secret, and less credentials and queries in URLs. */
function hideSecrets(value: unknown, schema: z.ZodType): unknown {
  const root = inputSchemaOf(schema);

  function walk(value: unknown, nodes: (JsonSchema | boolean | undefined)[], hidden: boolean): unknown {
    const schemas = nodes.flatMap((node) => alternativesOf(node, root));
    const elements = schemas.map(({ items }) => items as JsonSchema | undefined);
    const secret = hidden || schemas.some((each) => each.secret);
    if (Array.isArray(value)) return value.map((element) => walk(element, elements, secret));
    if (schemas.some((each) => each.oneOrMany)) return walk(value, elements, secret);
    if (typeof value === "object" && value !== null) {
      const within = (key: string) => schemas.map((each) => each.properties?.[key] ?? each.additionalProperties);
      return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, walk(inner, within(key), secret)]));
    }
    if (secret && value !== null) return HIDDEN;
    return typeof value === "string" ? value.replace(URL_CREDENTIALS, HIDDEN) : value;
  }
  return walk(value, [root], false);
}
