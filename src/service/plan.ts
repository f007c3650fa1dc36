import { type ConfigDocument, type Path, type Problem, suggest } from "../../config/index.js";
import {
  type Contributions,
  type ExporterSettings,
  type PipelineDescription,
  type ProcessorDefinition,
  type Reference,
  referencesTo,
} from "../component/index.js";
import { SIGNALS, type Signal } from "../otlp/index.js";
import { type DefinitionOf, type Registry, SECTIONS, type Section } from "./registry.js";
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
};

/** Checks a whole config, and throws a `ConfigError` that lists every problem. */
export async function planOf(document: ConfigDocument, registry: Registry): Promise<Plan> {
  document.parse([], sections);
  const planner = new Planner(document);
  for (const section of SECTIONS) await planner.define(section, registry);
  const service = document.parse(["service"], serviceSettings);
  const pipelines = planner.pipelineIds.flatMap((id) => planner.pipeline(id) ?? []);
  planner.follow(referencesTo("extensions", service?.extensions ?? []), ["service", "extensions"]);
  planner.checkConnectors(pipelines);
  document.throwIfInvalid();
  return {
    ...planner.used,
    service: service as ServiceSettings,
    pipelines,
    warnings: document.warnings,
    plugins: registry.contributions,
  };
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

  constructor(private readonly document: ConfigDocument) {
    this.pipelineIds = this.keysAt(["service", "pipelines"]);
  }

  async define<S extends Section>(section: S, registry: Registry): Promise<void> {
    for (const id of this.keysAt([section])) {
      const type = typeOf(id);
      const definition = await registry.find(section, type);
      if (!definition) {
        this.document.report([section, id], `unknown type "${type}"; ${suggest(type, registry.types(section))}`);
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
    return signal && { id, signal, ...config };
  }

  follow(references: readonly Reference[], base: Path): void {
    for (const { section, id, path } of references) {
      const at = [...base, ...path];
      if (section === "pipelines") {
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

  /** A connector must lead from a pipeline to another of the same signal, and never back. */
  checkConnectors(pipelines: readonly PipelineDescription[]): void {
    const isConnector = (id: string) => this.used.connectors.has(id);
    const peers = (pipeline: PipelineDescription, connector: string, end: "receivers" | "exporters") =>
      pipelines.filter((other) => other.signal === pipeline.signal && other[end].includes(connector));
    for (const pipeline of pipelines) {
      const path = ["service", "pipelines", pipeline.id];
      for (const [end, otherEnd] of [
        ["exporters", "receivers"],
        ["receivers", "exporters"],
      ] as const) {
        for (const id of pipeline[end].filter((id) => isConnector(id) && peers(pipeline, id, otherEnd).length === 0)) {
          this.document.report(
            [...path, end],
            `"${id}" must also be among the ${otherEnd} of a ${pipeline.signal} pipeline`,
          );
        }
      }
      const next = (from: PipelineDescription) =>
        from.exporters.filter(isConnector).flatMap((id) => peers(from, id, "receivers"));
      const reached = new Set(next(pipeline));
      for (const other of reached) for (const further of next(other)) reached.add(further);
      if (reached.has(pipeline)) this.document.report(path, "connectors lead this pipeline back into itself");
    }
  }

  private use<S extends Section>(section: S, id: string, at: Path, signal: Signal | undefined): void {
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
