import type { z } from "zod";
import { exporterSettings } from "../../component/index.js";
import { type Registry, SECTIONS } from "../registry.js";
import { serviceSettings } from "../settings.js";
import { alternativesOf, inputSchemaOf, type JsonSchema } from "./json-schema.js";

interface Option {
  readonly path: string;
  readonly schemas: JsonSchema[];
  readonly required: boolean;
}

const INTRODUCTION = `# Configuration reference

Generated from the components' schemas by \`npm run generate\`. See [configuration](configuration.md) for the language.
\`[]\` marks the elements of a list. A Collector key with *no effect* only tunes how Go does something; a *refused* one is
an error that says what to use.`;

/** Every option of every component, as Markdown. */
export async function referencePage(registry: Registry): Promise<string> {
  const parts = [INTRODUCTION, "## service", describe(serviceSettings)];
  for (const section of SECTIONS) {
    parts.push(`## ${section}`);
    const common = section === "exporters" ? exporterSettings.shape : {};
    if (section === "exporters") parts.push("Every exporter has these keys.", describe(exporterSettings));
    for (const { type, config, signals } of await registry.all(section)) {
      const [, ...formerNames] = registry.namesOf(section, type);
      const notes = [
        formerNames.map((name) => `Also named \`${name}\`.`),
        signals ? `Takes ${signals.join(" and ")}.` : [],
      ].flat();
      parts.push(`### ${type}`, notes.join(" "), describe(config, Object.keys(common)));
    }
  }
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}

function describe(schema: z.ZodType, leftOut: string[] = []): string {
  const root = inputSchemaOf(schema);
  const options = optionsOf([root], root, "", []).filter(({ path }) => !leftOut.includes(path.split(".")[0] ?? ""));
  const marked = (mark: string | undefined) =>
    options.filter(({ schemas }) => first(schemas, "compatibility") === mark);
  const list = (title: string, listed: Option[]) =>
    listed.length > 0 ? `${title}: ${listed.map(({ path }) => `\`${path}\``).join(", ")}.` : "";
  const rows = marked(undefined).flatMap(row);
  const table =
    rows.length > 0
      ? ["| Key | Value | Default | Meaning |", "|---|---|---|---|", ...rows].join("\n")
      : "No options of its own.";
  return [table, list("No effect", marked("no effect")), list("Refused", marked("refused"))]
    .filter(Boolean)
    .join("\n\n");
}

/** A block that was already described, such as `tls` or a nested policy, is not opened again. */
function optionsOf(nodes: JsonSchema[], root: JsonSchema, prefix: string, opened: string[]): Option[] {
  const objects = nodes.flatMap((node) => alternativesOf(node, root));
  const keys = new Set(objects.flatMap(({ properties = {} }) => Object.keys(properties)));
  return [...keys].flatMap((key) => {
    const schemas = objects.flatMap(({ properties }) => alternativesOf(properties?.[key], root));
    const required = objects.every((object) => !object.properties || object.required?.includes(key));
    const option = { path: prefix + key, schemas, required };
    const elements = schemas.flatMap(({ items }) => alternativesOf(items as JsonSchema | undefined, root));
    const shape = [
      ...new Set([...schemas, ...elements].flatMap(({ properties = {} }) => Object.keys(properties))),
    ].join();
    if (shape === "" || (shape.length > 100 && opened.includes(shape))) return [option];
    opened.push(shape);
    return [
      option,
      ...optionsOf(schemas, root, `${option.path}.`, opened),
      ...optionsOf(elements, root, `${option.path}[].`, opened),
    ];
  });
}

function row({ path, schemas, required }: Option): string[] {
  const meaning = String(first(schemas, "description") ?? "");
  const choices = schemas.flatMap((schema) => schema.enum ?? (schema.const === undefined ? [] : [schema.const]));
  const types = schemas.flatMap((schema) =>
    schema.enum || schema.const !== undefined ? [] : (typeName(schema) ?? []),
  );
  const value = [...new Set([...choices.map(code), ...types])].join(", ");
  if (value === "map" && meaning === "") return [];
  const fallback = first(schemas, "default");
  const shown = required
    ? "required"
    : fallback === undefined || ["{}", "[]"].includes(JSON.stringify(fallback))
      ? ""
      : code(fallback);
  return [`| ${[`\`${path}\``, value, shown, meaning].map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`];
}

function typeName({ type, pattern }: JsonSchema): string | undefined {
  if (pattern?.includes("ms|s|m|h")) return "duration";
  return type === "object" ? "map" : type === "array" ? "list" : type === "string" ? "text" : type?.toString();
}

function code(value: unknown): string {
  return `\`${typeof value === "string" && value !== "" ? value : JSON.stringify(value)}\``;
}

function first(schemas: JsonSchema[], keyword: string): unknown {
  return schemas.find((schema) => schema[keyword] !== undefined)?.[keyword];
}
