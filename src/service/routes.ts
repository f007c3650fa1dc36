/** Checks on the ways that data can take through a config's pipelines. */
import type { ConfigDocument } from "../../config/index.js";
import type { PipelineDescription } from "../component/index.js";

type Pipelines = readonly PipelineDescription[];

const OTHER_END = { exporters: "receivers", receivers: "exporters" } as const;

/** The pipelines that a connector at one end of `pipeline` joins it to. */
function peers(pipelines: Pipelines, pipeline: PipelineDescription, end: keyof typeof OTHER_END, connector: string) {
  return pipelines.filter((other) => other.signal === pipeline.signal && other[OTHER_END[end]].includes(connector));
}

function following(pipelines: Pipelines, pipeline: PipelineDescription) {
  return pipeline.exporters
    .filter((id) => pipeline.connectors.includes(id))
    .flatMap((id) => peers(pipelines, pipeline, "exporters", id));
}

/** A connector must lead from a pipeline to another of the same signal, and never back. */
export function checkConnectors(document: ConfigDocument, pipelines: Pipelines): void {
  for (const pipeline of pipelines) {
    const path = ["service", "pipelines", pipeline.id];
    for (const end of ["exporters", "receivers"] as const) {
      for (const id of pipeline[end]) {
        if (!pipeline.connectors.includes(id) || peers(pipelines, pipeline, end, id).length > 0) continue;
        document.report(
          [...path, end],
          `"${id}" must also be among the ${OTHER_END[end]} of a ${pipeline.signal} pipeline`,
        );
      }
    }
    const reached = new Set(following(pipelines, pipeline));
    for (const other of reached) for (const further of following(pipelines, other)) reached.add(further);
    if (reached.has(pipeline)) document.report(path, "connectors lead this pipeline back into itself");
  }
}

/** In a config that redacts, a route that does not is most likely an oversight. Prompts travel as logs too. */
export function warnOfUnredactedRoutes(document: ConfigDocument, pipelines: Pipelines): void {
  if (!redacts(Object.keys(document.valueAt(["processors"]) ?? {}))) return;
  const passesText = (pipeline: PipelineDescription) => pipeline.signal !== "metrics" && !redacts(pipeline.processors);
  const isFirst = ({ receivers, connectors }: PipelineDescription) => receivers.some((id) => !connectors.includes(id));
  const exposed = new Set(pipelines.filter(passesText).filter(isFirst));
  for (const pipeline of exposed) {
    for (const next of following(pipelines, pipeline).filter(passesText)) exposed.add(next);
    pipeline.exporters.forEach((id, index) => {
      if (pipeline.connectors.includes(id) || redacts(pipeline.exporterProcessors[id] ?? [])) return;
      const message = `${pipeline.signal} reach "${id}" without passing "redact"; add it to this pipeline's processors`;
      document.report(["service", "pipelines", pipeline.id, "exporters", index], message, "warnings");
    });
  }
}

function redacts(processors: readonly string[]): boolean {
  return processors.some((id) => /^redact(\/|$)/.test(id));
}
