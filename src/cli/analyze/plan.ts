import type { PipelineDescription } from "../../component/index.js";
import { type ConfigOptions, loadPlan, type Plan } from "../../service/index.js";

/** The id of the one receiver and the one exporter in the pipelines below. */
export const END = "debug/analyze";

/** What the report is made from, each with its defaults. */
const NEEDED = ["redact", "cost", "detect"];
const DEFAULTS = `
receivers: {otlp: {protocols: {http: }}}
processors: {${NEEDED.map((id) => `${id}: `)}}
exporters: {${END}: }
service: {pipelines: {traces: {receivers: [otlp], processors: [${NEEDED}], exporters: [${END}]}}}`;

/** These only thin out, hold or ship data, which would leave the report short. */
const LEFT_OUT = new Set(["tail_sampling", "probabilistic_sampler", "memory_limiter", "batch", "content"]);

/** For each signal, the processors of the config's pipeline that detects, and whichever needed ones it lacks. */
export async function analysisPlan(config: ConfigOptions | undefined): Promise<Plan> {
  const defaults = await loadPlan({ yaml: DEFAULTS });
  const given = config ? await loadPlan(config) : defaults;
  const known = new Map([...defaults.processors, ...given.processors]);
  const typeOf = (id: string) => known.get(id)?.definition.type ?? "";

  const pipelines = (["traces", "logs"] as const).map((signal): PipelineDescription => {
    const candidates = given.pipelines.filter((pipeline) => pipeline.signal === signal);
    const chosen = candidates.find(({ processors }) => processors.map(typeOf).includes("detect")) ?? candidates[0];
    const own = chosen?.processors.filter((id) => !LEFT_OUT.has(typeOf(id))) ?? [];
    const added = NEEDED.filter((type) => !own.map(typeOf).includes(type))
      .map((type) => [...given.processors.keys()].find((id) => typeOf(id) === type) ?? type)
      .filter((id) => known.get(id)?.definition.signals?.includes(signal) ?? true);
    return pipelineOf(signal, [...own, ...added]);
  });
  const used = new Set(pipelines.flatMap(({ processors }) => processors));
  // The config's exporters stay, without their own processors, since detectors notify them.
  const exporters = [...given.exporters, ...defaults.exporters].map(
    ([id, planned]) => [id, { ...planned, config: {} }] as const,
  );
  return {
    ...given,
    pipelines,
    processors: new Map([...known].filter(([id]) => used.has(id))),
    exporters: new Map(exporters),
    connectors: new Map(),
  };
}

/** The same plan with nothing but its `cost` processor. */
export function pricingPlan(plan: Plan): Plan {
  const processors = new Map([...plan.processors].filter(([, { definition }]) => definition.type === "cost"));
  return { ...plan, processors, pipelines: [pipelineOf("traces", [...processors.keys()])] };
}

function pipelineOf(signal: "traces" | "logs", processors: string[]): PipelineDescription {
  return { id: signal, signal, receivers: [END], processors, exporters: [END], connectors: [], exporterProcessors: {} };
}
