import { ITEM_NAMES, type Meter, type PipelineDescription } from "../../component/index.js";
import type { NodeView, PipelineView } from "../../console/api.js";
import { totalOf } from "./readings.js";

/** A pipeline with the counts that its components keep in the collector's metrics. */
export async function pipelineView(pipeline: PipelineDescription, meter: Meter): Promise<PipelineView> {
  const { id, signal, connectors } = pipeline;
  const items = ITEM_NAMES[signal];

  async function receiverView(receiver: string): Promise<NodeView> {
    const count = (outcome: string) => totalOf(meter, `otelcol_receiver_${outcome}_${items}_total`, { receiver });
    return { id: receiver, passed: (await count("accepted")) ?? 0, refused: await count("refused") };
  }

  async function processorView(processor: string): Promise<NodeView> {
    const count = (direction: string) =>
      totalOf(meter, `otelcol_processor_${direction}_items_total`, { processor, otel_signal: signal });
    const [incoming, outgoing] = await Promise.all([count("incoming"), count("outgoing")]);
    return { id: processor, passed: outgoing, withheld: Math.max(0, (incoming ?? 0) - (outgoing ?? 0)) };
  }

  async function exporterView(exporter: string): Promise<NodeView> {
    const read = async (name: string) => (await totalOf(meter, name, { exporter })) ?? 0;
    const count = (outcome: string) => read(`otelcol_exporter_${outcome}_${items}_total`);
    return {
      id: exporter,
      ownProcessors: pipeline.exporterProcessors[exporter],
      passed: await count("sent"),
      failed: await count("send_failed"),
      refused: await count("enqueue_failed"),
      dropped: await read("agentcol_exporter_dropped_items_total"),
      queue: {
        bytes: await read("otelcol_exporter_queue_size"),
        capacity: await read("otelcol_exporter_queue_capacity"),
      },
    };
  }

  const ends = (ids: readonly string[], view: (id: string) => Promise<NodeView>) =>
    Promise.all(ids.map((id) => (connectors.includes(id) ? { id, isConnector: true } : view(id))));
  return {
    id,
    signal,
    receivers: await ends(pipeline.receivers, receiverView),
    processors: await Promise.all(pipeline.processors.map(processorView)),
    exporters: await ends(pipeline.exporters, exporterView),
  };
}
