import { ConfigDocument, type Path, type Problem, suggest, type Tree } from "../../config/index.js";
import {
  type Contributions,
  type ExporterSettings,
  type PipelineDescription,
  type ProcessorDefinition,
  type Reference,
  referencesTo,
} from "../component/index.js";
import { SIGNALS, type Signal } from "../otlp/index.js";
import { loadPlugins } from "./plugins.js";
import { type DefinitionOf, type Plugin, Registry, SECTIONS, type Section } from "./registry.js";
import { checkConnectors, warnOfUnredactedRoutes } from "./routes.js";
import { pipelineConfig, type ServiceSettings, sections, serviceSettings } from "./settings.js";

export interface Planned<S extends Section> {
  readonly id: string;
  readonly definition: DefinitionOf[S];
  readonly config: unknown;
}

/** A checked config. It holds the components in use, by id. */
export type Plan = { readonly [S in Section]: Map<string, Planned<S>> } & {
  readonly service: ServiceSettings;
  readonly pipelines: readonly PipelineDescription[];
  readonly warnings: readonly Problem[];
  readonly plugins: Contributions;
  /** For `restorePlan` on another thread. There is none if a program passed in components of its own. */
  readonly snapshot: Snapshot | undefined;
};

export interface Snapshot {
  readonly tree: Tree;
  /** The folder that plugins are found from. */
  readonly folder: string;
}

export function restorePlan({ tree, folder }: Snapshot): Promise<Plan> {
  return planOf(new ConfigDocument(tree), folder, []);
}

/** Checks a whole config, and throws a `ConfigError` that lists every problem. */
export async function planOf(document: ConfigDocument, folder: string, components: readonly Plugin[]): Promise<Plan> {
  document.parse([], sections);
  const registry = new Registry([...components, ...(await loadPlugins(document, folder))]);
  const planner = new Planner(document);
  for (const section of SECTIONS) await planner.define(section, registry);
  const service = document.parse(["service"], serviceSettings);
  const pipelines = planner.pipelineIds.flatMap((id) => planner.pipeline(id) ?? []);
  planner.follow(referencesTo("extensions", service?.extensions ?? []), ["service", "extensions"]);
  planner.reportUnknownTypes();
  checkConnectors(document, pipelines);
  document.throwIfInvalid();
  warnOfUnredactedRoutes(document, pipelines);
  return {
    ...planner.used,
    service: withStorageDirectory(service as ServiceSettings, document, planner.used),
    pipelines,
    warnings: document.warnings,
    plugins: registry.contributions,
    snapshot: components.length > 0 ? undefined : { tree: document.tree, folder },
  };
}

/** The first `file_storage` in use places the store, unless the service does. */
function withStorageDirectory(
  service: ServiceSettings,
  document: ConfigDocument,
  { extensions }: Components,
): ServiceSettings {
  const [first] = [...extensions.values()].flatMap(
    ({ definition, config }) => definition.storageDirectory?.(config) ?? [],
  );
  const given = document.valueAt(["service", "storage", "directory"]);
  return first === undefined || given ? service : { ...service, storage: { ...service.storage, directory: first } };
}

/** How to create a processor without state, if its definition and config allow that. */
export function statelessFactory({
  definition,
  config,
}: Planned<"processors">): ProcessorDefinition["create"] | undefined {
  return definition.stateful ? definition.stateless?.(config) : definition.create;
}

type Components = { [S in Section]: Map<string, Planned<S>> };

function noComponents(): Components {
  return {
    receivers: new Map(),
    processors: new Map(),
    exporters: new Map(),
    connectors: new Map(),
    extensions: new Map(),
  };
}

class Planner {
  readonly used = noComponents();
  readonly pipelineIds: string[];
  private readonly valid = noComponents();
  private readonly unknownTypes: { path: Path; message: string }[] = [];
  private readonly named = new Set<string>();

  constructor(private readonly document: ConfigDocument) {
    this.pipelineIds = this.keysAt(["service", "pipelines"]);
  }

  async define<S extends Section>(section: S, registry: Registry): Promise<void> {
    for (const id of this.keysAt([section])) {
      const type = typeOf(id);
      const definition = await registry.find(section, type);
      if (!definition) {
        const message = `unknown type "${type}"; ${registry.adviceFor(section, type)}`;
        this.unknownTypes.push({ path: [section, id], message });
        continue;
      }
      const config = this.document.parse([section, id], definition.config);
      if (config !== undefined) (this.valid[section] as Map<string, Planned<S>>).set(id, { id, definition, config });
    }
  }

  pipeline(id: string): PipelineDescription | undefined {
    const path = ["service", "pipelines", id];
    const signal = SIGNALS.find((name) => name === typeOf(id));
    if (!signal) this.document.report(path, `a pipeline's id starts with its signal; ${suggest(typeOf(id), SIGNALS)}`);
    const config = this.document.parse(path, pipelineConfig);
    if (!config) return undefined;
    for (const section of ["receivers", "processors", "exporters"] as const) {
      config[section].forEach((member, index) => {
        const at = [...path, section, index];
        const isConnector = section !== "processors" && this.keysAt(["connectors"]).includes(member);
        if (config[section].indexOf(member) < index) this.document.report(at, `"${member}" is listed twice`);
        else this.use(isConnector ? "connectors" : section, member, at, signal);
      });
    }
    const connectors = [...config.receivers, ...config.exporters].filter((member) => this.used.connectors.has(member));
    const ownOf = (exporter: string) =>
      (this.used.exporters.get(exporter)?.config as ExporterSettings | undefined)?.processors ?? [];
    const exporterProcessors = Object.fromEntries(config.exporters.map((exporter) => [exporter, ownOf(exporter)]));
    return signal && { id, signal, ...config, connectors, exporterProcessors };
  }

  follow(references: readonly Reference[], base: Path): void {
    for (const { section, id, path } of references) {
      const at = [...base, ...path];
      if (section === "pipelines") {
        const [, connector] = base;
        const receivers = this.document.valueAt(["service", "pipelines", id, "receivers"]);
        if (Array.isArray(receivers) && !receivers.includes(connector)) {
          this.document.report(at, `"${id}" must list "${String(connector)}" among its receivers`);
        }
        if (!this.pipelineIds.includes(id))
          this.document.report(at, `no pipeline is named "${id}"; ${suggest(id, this.pipelineIds)}`);
        continue;
      }
      // Exporters are referred to for alerts, which are log records.
      this.use(section, id, at, section === "exporters" ? "logs" : undefined);
      const processor = section === "processors" && this.valid.processors.get(id);
      if (processor && !statelessFactory(processor)) {
        this.document.report(at, `"${id}" keeps state, so it belongs among a pipeline's processors`);
      }
    }
  }

  /** A config may define components that it does not use, and those need not be ones that we have. */
  reportUnknownTypes(): void {
    for (const { path, message } of this.unknownTypes) {
      if (this.named.has(path.join())) this.document.report(path, message);
      else this.document.report(path, `unused, and of an ${message}`, "warnings");
    }
  }

  private use<S extends Section>(section: S, id: string, at: Path, signal: Signal | undefined): void {
    this.named.add([section, id].join());
    const declared = this.keysAt([section]);
    if (!declared.includes(id)) {
      const fix = declared.length > 0 ? suggest(id, declared) : `add it under "${section}:"`;
      this.document.report(at, `"${id}" is not defined in ${section}; ${fix}`);
    }
    const planned = (this.valid[section] as Map<string, Planned<S>>).get(id);
    if (!planned) return;
    const { definition, config } = planned;
    if (signal && definition.signals && !definition.signals.includes(signal)) {
      this.document.report(at, `"${id}" takes ${definition.signals.join(" and ")}, not ${signal}`);
    }
    const used = this.used[section] as Map<string, Planned<S>>;
    if (used.has(id)) return;
    used.set(id, planned);
    const own =
      section === "exporters" ? referencesTo("processors", (config as ExporterSettings).processors, "processors") : [];
    this.follow([...own, ...(definition.references?.(config as never) ?? [])], [section, id]);
  }

  private keysAt(path: Path): string[] {
    const value = this.document.valueAt(path);
    return typeof value === "object" && value !== null && !Array.isArray(value) ? Object.keys(value) : [];
  }
}

function typeOf(id: string): string {
  return id.split("/", 1)[0] as string;
}
