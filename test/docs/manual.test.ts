import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { loadPlan } from "agentcol/collector";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { parse, parseAllDocuments, stringify } from "yaml";
import { runBinary } from "../support/binary.js";
import { codeBlocks, filesIn, ROOT, readProjectFile } from "../support/docs.js";

const PAGES = ["README.md", "CHANGELOG.md", ...filesIn("docs", ".md")];

/** The plugin example and the cases of `agentcol test` are run by tests of their own. */
const examples = PAGES.flatMap((page) =>
  codeBlocks(page, "yaml").map((yaml, index) => [`${page}, example ${index + 1}`, yaml]),
).filter(([, yaml]) => !/^(plugins|tests|cases):/m.test(yaml));
const shipped = [
  "collector.yaml",
  "deploy/container.yaml",
  "deploy/compose-collector.yaml",
  ...filesIn("pipelines", ".yaml"),
]
  .filter((file) => !file.endsWith(".test.yaml"))
  .map((file) => [file, readProjectFile(file)]);
const inManifests = filesIn("deploy/kubernetes", ".yaml").map((file) => [
  file,
  parseAllDocuments(readProjectFile(file))[0].getIn(["data", "config.yaml"]),
]);

/** Gives an example that shows only some sections the pipeline and the alert channels that it leaves out. */
function completed(yaml) {
  const config = parse(yaml, { merge: true });
  if (config.service?.pipelines && config.receivers) return yaml;
  const pipelines = config.service?.pipelines ?? { traces: { receivers: ["otlp"], exporters: ["debug"] } };
  for (const section of ["receivers", "processors", "exporters"]) {
    const named = Object.values(pipelines)
      .flatMap((pipeline) => pipeline[section] ?? [])
      .filter((id) => !(id in (config.connectors ?? {})));
    const standIn = (id) => [
      id,
      section === "exporters" && /^otlp/.test(id) ? { endpoint: "http://localhost:1" } : null,
    ];
    config[section] = { ...Object.fromEntries(named.map(standIn)), ...config[section] };
  }
  return stringify({ ...config, service: { ...config.service, pipelines } });
}

/** A value of the right kind for each variable that has no default. */
function environmentFor(yaml) {
  const kinds = { REDIS: "redis://localhost:1", BROKERS: "localhost:1", ENDPOINT: "http://localhost:1" };
  const valueFor = (name) => Object.entries(kinds).find(([kind]) => name.includes(kind))?.[1] ?? "a".repeat(32);
  return Object.fromEntries([...yaml.matchAll(/\$\{(?:env:)?(\w+)\}/g)].map(([, name]) => [name, valueFor(name)]));
}

const followsSchema = new Ajv({ strict: false }).compile(JSON.parse(readProjectFile("config/schema.json")));

test.each([...examples, ...shipped, ...inManifests])("%s is valid, also to an editor", async (_, written) => {
  const yaml = completed(written);
  const { warnings } = await loadPlan({ yaml, environment: environmentFor(yaml) });
  if (yaml === written) expect(warnings).toEqual([]);
  expect(followsSchema(parse(yaml, { merge: true })) || followsSchema.errors).toBe(true);
});

test("an editor flags an unknown key", () => {
  expect(followsSchema({ processors: { "batch/2": { timeot: "1s" } } })).toBe(false);
});

test.each([
  ["schema", "config/schema.json"],
  ["reference", "docs/reference.md"],
])("the generated %s is current; `npm run generate` rewrites it", async (format, file) => {
  expect((await runBinary(["components", "--format", format])).stdout === readProjectFile(file)).toBe(true);
});

test.each(PAGES)("the links in %s lead somewhere", (page) => {
  const targets = [...readProjectFile(page).matchAll(/\]\((?!https?:)([^)#\s]+)/g)].map(([, target]) => target);
  expect(targets.filter((target) => !existsSync(join(ROOT, dirname(page), target)))).toEqual([]);
});
