import {
  authReferences,
  defineExporter,
  describeError,
  ExportError,
  OtlpGrpcClient,
  storageReferences,
} from "../../component/index.js";
import { Backends } from "./backends.js";
import { config } from "./config.js";
import { watchBackends } from "./resolver.js";
import { routingKey } from "./routing.js";

export default defineExporter({
  type: "load_balancing",
  config,
  references: ({ protocol: { otlp } }) => [
    ...authReferences(otlp, "protocol", "otlp"),
    ...storageReferences(otlp, "protocol", "otlp"),
  ],
  create(config, context) {
    const { otlp } = config.protocol;
    const { timeout, retry_on_failure, sending_queue } = otlp;
    // The resolver's answers are addresses, while the backends' certificates are for its name.
    const tls = { ...otlp.tls, server_name_override: otlp.tls.server_name_override || config.resolver.dns?.hostname };
    const connect = (endpoint: string) => new OtlpGrpcClient(endpoint, { ...otlp, tls }, context);
    const backends = new Backends(routingKey(config), connect);
    const cleanups: (() => void)[] = [() => backends.close()];
    return {
      shards: backends,
      settings: {
        ...(timeout !== undefined && { timeout }),
        ...(retry_on_failure && { retry_on_failure }),
        ...(sending_queue && { sending_queue }),
      },
      // A client connects only when it first sends, and this one never does.
      batching: { metadataKeys: connect("localhost:0").metadataKeys },
      async start() {
        const { log, meter } = context;
        const report = (endpoints: readonly string[]) => {
          if (backends.update(endpoints)) log.info({ backends: backends.names() }, "The backends are known");
        };
        const count = () => backends.names().length;
        cleanups.push(
          meter.gauge("otelcol_loadbalancer_num_backends", "Backends in use.", { exporter: context.id }, count),
          await watchBackends(config.resolver, context, report),
        );
      },
      send: (batch, abort, endpoint) =>
        backends
          .clientFor(endpoint)
          .send(batch, abort)
          .catch((error: unknown) => {
            const { remedy, retryAfter } = error instanceof ExportError ? error : new ExportError("retry", "");
            throw new ExportError(remedy, `${endpoint}: ${describeError(error)}`, retryAfter);
          }),
      stop() {
        for (const cleanup of cleanups) cleanup();
      },
    };
  },
});
