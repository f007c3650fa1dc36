import { pathToFileURL } from "node:url";
import type { ConfigDocument } from "../../config/index.js";
import type { Plugin } from "./registry.js";

const KINDS = new Set(["receiver", "processor", "exporter", "connector", "extension", "recognizer", "signature"]);

/** Imports each module under `plugins:`, and takes every export that a `define` function made. */
export async function loadPlugins(document: ConfigDocument, folder: string): Promise<Plugin[]> {
  const specifiers = document.valueAt(["plugins"]);
  if (!Array.isArray(specifiers)) return [];
  const { resolve } = await import("import-meta-resolve");
  const plugins: Plugin[] = [];
  for (const [index, specifier] of specifiers.entries()) {
    try {
      const module = (await import(resolve(String(specifier), pathToFileURL(`${folder}/`).href))) as object;
      const found = Object.values(module).flat().filter(isPlugin);
      if (found.length === 0) throw new Error("it exports nothing made by defineProcessor or its kin");
      plugins.push(...new Set(found));
    } catch (error) {
      document.report(["plugins", index], `cannot load this plugin: ${(error as Error).message}`);
    }
  }
  return plugins;
}

function isPlugin(value: unknown): value is Plugin {
  return typeof value === "object" && value !== null && "kind" in value && KINDS.has(String(value.kind));
}
