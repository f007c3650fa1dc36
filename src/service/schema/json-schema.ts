import { z } from "zod";
import { type Registry, SECTIONS } from "../registry.js";
import { pipelineConfig, sections, serviceSettings } from "../settings.js";

export type JsonSchema = z.core.JSONSchema.JSONSchema;

/** What may be written for `schema`, as JSON Schema, with the `meta` of its parts kept. */
export function inputSchemaOf(schema: z.ZodType, adjust?: (node: JsonSchema) => void): JsonSchema {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, {
    io: "input",
    target: "draft-7",
    unrepresentable: "any",
    override: ({ jsonSchema }) => adjust?.(jsonSchema),
  });
  return rest;
}

/** The whole config, for editors. */
export async function editorSchema(registry: Registry): Promise<JsonSchema> {
  const root = inputSchemaOf(sections) as JsonSchema & { properties: Record<string, JsonSchema> };
  const definitions: Record<string, JsonSchema> = {};
  const define = (name: string, schema: z.ZodType): JsonSchema => {
    // A schema that refers to itself does so from its own root, which now lies under `definitions`.
    const json = JSON.stringify(inputSchemaOf(schema, allowAsWritten)).replaceAll(
      '"$ref":"#',
      `"$ref":"#/definitions/${name}`,
    );
    definitions[name] = JSON.parse(json) as JsonSchema;
    return { $ref: `#/definitions/${name}` };
  };
  for (const section of SECTIONS) {
    const patternProperties: Record<string, JsonSchema> = {};
    for (const definition of await registry.all(section)) {
      const names = registry.namesOf(section, definition.type).join("|");
      patternProperties[`^(${names})(/.+)?$`] = define(`${section}.${definition.type}`, definition.config);
    }
    root.properties[section] = { type: ["object", "null"] as never, patternProperties };
  }
  const pipelines = z.record(z.string().regex(/^(traces|logs|metrics)(\/.+)?$/), pipelineConfig);
  root.properties.service = define("service", z.strictObject({ ...serviceSettings.shape, pipelines }));
  return { $schema: "http://json-schema.org/draft-07/schema#", title: "agentcol configuration", ...root, definitions };
}

/** Widens a schema to what loading accepts: empty values, references, and the short forms. */
function allowAsWritten(node: JsonSchema): void {
  const shortForm = node.oneOrMany ? node.items : node.shortForm && { type: node.shortForm };
  for (const key of ["secret", "shortForm", "oneOrMany", "compatibility"]) delete node[key];
  if (typeof node.type === "string" && node.const === undefined) {
    const asText = node.type === "string" && !node.enum ? ["number", "boolean"] : [];
    const reference = node.type === "number" || node.type === "integer" || node.type === "boolean";
    if (reference) node.pattern = "\\$\\{|^[\\d_]+$";
    else if (node.pattern) node.pattern = `\\$\\{|${node.pattern}`;
    delete node.format;
    Object.assign(node, { type: [...new Set([node.type, "null", ...asText, ...(reference ? ["string"] : [])])] });
  }
  if (!shortForm) return;
  const { description, ...own } = node;
  for (const key of Object.keys(own)) delete node[key];
  node.anyOf = [own, shortForm as JsonSchema];
}

/** The schemas that a value at `node` may follow, with references and unions opened. */
export function alternativesOf(node: JsonSchema | boolean | undefined, root: JsonSchema): JsonSchema[] {
  if (typeof node !== "object") return [];
  const target = node.$ref
    ?.split("/")
    .slice(1)
    .reduce((at, key) => at[key] as JsonSchema, root);
  const inner = [target, ...(node.anyOf ?? []), ...(node.oneOf ?? []), ...(node.allOf ?? [])];
  return [node, ...inner.flatMap((alternative) => alternativesOf(alternative, root))];
}
