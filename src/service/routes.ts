/** Checks on the ways that data can take through a config's pipelines. */
import type { ConfigDocument } from "../../config/index.js";
import type { ExporterSettings, PipelineDescription } from "../component/index.js";
import type { Components } from "./plan.js";

type Pipelines = readonly PipelineDescription[];

const OTHER_END = { exporters: "receivers", receivers: "exporters" } as const;

/** The pipelines that a connector at one end of `pipeline` joins it to. */
function peers(pipelines: Pipelines, pipeline: PipelineDescription, end: keyof typeof OTHER_END, connector: string) {
  return pipelines.filter((other) => other.signal === pipeline.signal && other[OTHER_END[end]].includes(connector));
}

function following(pipelines: Pipelines, pipeline: PipelineDescription, { connectors }: Components) {
  return pipeline.exporters
    .filter((id) => connectors.has(id))
    .flatMap((id) => peers(pipelines, pipeline, "exporters", id));
}

/** A connector must lead from a pipeline to another of the same signal, and never back. */
export function checkConnectors(document: ConfigDocument, pipelines: Pipelines, components: Components): void {
  for (const pipeline of pipelines) {
    const path = ["service", "pipelines", pipeline.id];
    for (const end of ["exporters", "receivers"] as const) {
      for (const id of pipeline[end]) {
        if (!components.connectors.has(id) || peers(pipelines, pipeline, end, id).length > 0) continue;
        document.report(
          [...path, end],
          `"${id}" must also be among the ${OTHER_END[end]} of a ${pipeline.signal} pipeline`,
        );
      }
    }
    const reached = new Set(following(pipelines, pipeline, components));
    for (const other of reached) for (const further of following(pipelines, other, components)) reached.add(further);
    if (reached.has(pipeline)) document.report(path, "connectors lead this pipeline back into itself");
  }
}

/** In a config that redacts, a route that does not is most likely an oversight. Prompts travel as logs too. */
export function warnOfUnredactedRoutes(document: ConfigDocument, pipelines: Pipelines, components: Components): void {
  const { processors, receivers, exporters } = components;
  const redacts = (ids: Iterable<string>) => [...ids].some((id) => processors.get(id)?.definition.type === "redact");
  const declared = Object.keys(document.valueAt(["processors"]) ?? {});
  if (!declared.some((id) => /^redact(\/|$)/.test(id))) return;
  const passesText = (pipeline: PipelineDescription) => pipeline.signal !== "metrics" && !redacts(pipeline.processors);
  const exposed = new Set(
    pipelines.filter((pipeline) => passesText(pipeline) && pipeline.receivers.some((id) => receivers.has(id))),
  );
  for (const pipeline of exposed) {
    for (const next of following(pipelines, pipeline, components).filter(passesText)) exposed.add(next);
    pipeline.exporters.forEach((id, index) => {
      const settings = exporters.get(id)?.config as ExporterSettings | undefined;
      if (!settings || redacts(settings.processors)) return;
      const message = `${pipeline.signal} reach "${id}" without passing "redact"; add it to this pipeline's processors`;
      document.report(["service", "pipelines", pipeline.id, "exporters", index], message, "warnings");
    });
  }
}
