import type { PipelineDescription } from "../../component/index.js";
import type { Signal } from "../../otlp/index.js";

/** The processors that data has passed on one way from a receiver. */
type Route = readonly string[];

const isOfType = (type: string) => (id: string) => id.split("/", 1)[0] === type;
const isRedactor = isOfType("redact");
const keyOf = (exporter: string, signal: Signal) => `${signal} ${exporter}`;

/**
 * Which text may be shown. A route bypasses redaction if another passes all its `redact` processors
 * and one more: so does a raw archive beside a redacted backend, and a branch that skips the NER stage.
 */
export class Clearance {
  /** False if a detector reads text that is yet to be redacted, since an alert names tools and sessions. */
  readonly showsAlertText: boolean;
  private readonly bypassing = new Set<string>();

  constructor(readonly pipelines: readonly PipelineDescription[]) {
    const routesByKey = new Map<string, Route[]>();
    for (const pipeline of pipelines) {
      for (const exporter of pipeline.exporters.filter((id) => !pipeline.connectors.includes(id))) {
        const key = keyOf(exporter, pipeline.signal);
        const own = pipeline.exporterProcessors[exporter] ?? [];
        const routes = this.routesThrough(pipeline).map((route) => [...route, ...own]);
        routesByKey.set(key, [...(routesByKey.get(key) ?? []), ...routes]);
      }
    }
    const all = [...routesByKey.values()].flat();
    const bypasses = (route: Route) => all.some((other) => redactsMore(other, route));
    for (const [key, routes] of routesByKey) if (routes.some(bypasses)) this.bypassing.add(key);

    const detectsRawText = (route: Route) => {
      const detector = route.findIndex(isOfType("detect"));
      return detector >= 0 && !route.slice(0, detector).some(isRedactor);
    };
    this.showsAlertText = !all.flat().some(isRedactor) || !all.some(detectsRawText);
  }

  shows(exporter: string, signal: Signal): boolean {
    return !this.bypassing.has(keyOf(exporter, signal));
  }

  private routesThrough({ receivers, connectors, processors, signal }: PipelineDescription): Route[] {
    const routesTo = (receiver: string): Route[] =>
      connectors.includes(receiver)
        ? this.pipelines
            .filter((other) => other.signal === signal && other.exporters.includes(receiver))
            .flatMap((other) => this.routesThrough(other))
        : [[]];
    return receivers.flatMap(routesTo).map((route) => [...route, ...processors]);
  }
}

function redactsMore(route: Route, than: Route): boolean {
  return (
    than.filter(isRedactor).every((id) => route.includes(id)) &&
    route.filter(isRedactor).some((id) => !than.includes(id))
  );
}
