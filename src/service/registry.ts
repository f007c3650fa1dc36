import { readdirSync } from "node:fs";
import { suggest } from "../../config/index.js";
import type {
  Contributions,
  defineConnector,
  defineExporter,
  defineExtension,
  defineProcessor,
  defineReceiver,
  defineStatefulProcessor,
} from "../component/index.js";

export interface DefinitionOf {
  receivers: ReturnType<typeof defineReceiver>;
  processors: ReturnType<typeof defineProcessor> | ReturnType<typeof defineStatefulProcessor>;
  exporters: ReturnType<typeof defineExporter>;
  connectors: ReturnType<typeof defineConnector>;
  extensions: ReturnType<typeof defineExtension>;
}
export type Section = keyof DefinitionOf;
export type AnyDefinition = DefinitionOf[Section];

/** Each built-in component is the folder named after its type, so it loads only when a config uses it. */
const FOLDERS: Readonly<Record<Section, string>> = {
  receivers: "../receivers/",
  processors: "../../processors/",
  exporters: "../exporters/",
  connectors: "../connectors/",
  extensions: "../extensions/",
};
export const SECTIONS = Object.keys(FOLDERS) as Section[];

/** Types that the Collector has renamed. It accepts both names, and so do we. */
const FORMER_NAMES: ReadonlyMap<string, string> = new Map([
  ["exporters/otlp", "otlp_grpc"],
  ["exporters/otlphttp", "otlp_http"],
  ["exporters/loadbalancing", "load_balancing"],
  ["extensions/bearer_token_auth", "bearertokenauth"],
  ["extensions/basic_auth", "basicauth"],
]);

/** What we have in place of Collector components that people often bring. */
const NEAREST: ReadonlyMap<string, string> = new Map([
  ["receivers/jaeger", 'have the SDK send OTLP to "otlp"'],
  ["receivers/zipkin", 'have the SDK send OTLP to "otlp"'],
  ["processors/redaction", 'use "redact"'],
  ["processors/genainormalizer", 'use "translate"'],
  ["processors/span", 'use "transform"'],
  ["processors/groupbytrace", '"tail_sampling" groups spans by itself'],
  ["processors/queuebatch", 'use "batch"'],
  ["processors/resourcedetection", 'set the attributes with "resource"'],
  ["processors/k8sattributes", 'set the attributes with "resource", from the Downward API'],
  ["exporters/logging", 'use "debug"'],
  ["exporters/jaeger", 'use "otlp_http" with "backend: jaeger"'],
  ["exporters/datadog", 'use "otlp_http" with "backend: datadog"'],
  ["exporters/prometheus", "the collector's own metrics, and those made from spans, are served by service.telemetry"],
  ["extensions/zpages", 'use "console"'],
  ["extensions/pprof", "start Node with --cpu-prof or --inspect"],
]);

/** Anything that one of the `define` functions returns. */
export type Plugin = AnyDefinition | Contributions[keyof Contributions][number];

export class Registry {
  private readonly added: readonly AnyDefinition[];
  readonly contributions: Contributions;

  /** Components among the plugins take precedence over built-in ones. */
  constructor(plugins: readonly Plugin[] = []) {
    this.added = plugins.filter((plugin) => plugin.kind !== "recognizer" && plugin.kind !== "signature");
    this.contributions = {
      recognizers: plugins.filter((plugin) => plugin.kind === "recognizer"),
      signatures: plugins.filter((plugin) => plugin.kind === "signature"),
    };
  }

  types(section: Section): string[] {
    const added = this.added.filter(({ kind }) => `${kind}s` === section).map(({ type }) => type);
    return [...new Set([...builtInTypes(section), ...added])].sort();
  }

  async all(section: Section): Promise<AnyDefinition[]> {
    const definitions = await Promise.all(this.types(section).map((type) => this.find(section, type)));
    return definitions.filter((definition) => definition !== undefined);
  }

  /** The type, then the other names that it goes by. */
  namesOf(section: Section, type: string): string[] {
    const former = [...FORMER_NAMES].filter(([name, current]) => current === type && name.startsWith(`${section}/`));
    return [type, ...former.map(([name]) => name.slice(section.length + 1))];
  }

  /** What to use in place of a type that does not exist. */
  adviceFor(section: Section, type: string): string {
    return NEAREST.get(`${section}/${type.replaceAll("_", "")}`) ?? suggest(type, this.types(section));
  }

  async find<S extends Section>(section: S, name: string): Promise<DefinitionOf[S] | undefined> {
    const type = FORMER_NAMES.get(`${section}/${name}`) ?? name;
    const added = this.added.find((definition) => `${definition.kind}s` === section && definition.type === type);
    if (added || !builtInTypes(section).includes(type)) return added as DefinitionOf[S] | undefined;
    const module = (await import(new URL(`${FOLDERS[section]}${type}/index.js`, import.meta.url).href)) as {
      default: DefinitionOf[S];
    };
    return module.default;
  }
}

function builtInTypes(section: Section): string[] {
  const entries = readdirSync(new URL(FOLDERS[section], import.meta.url), { withFileTypes: true });
  return entries.filter((entry) => entry.isDirectory()).map((entry) => entry.name);
}
