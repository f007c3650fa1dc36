import { freePort, otlpReceiver, startBinary } from "../support/binary.js";
import { httpBackend, post } from "../support/network.js";
import { startPipeline } from "../support/pipeline.js";

async function verdictExtension() {
  const endpoint = `127.0.0.1:${await freePort()}`;
  const ask = async (subject) =>
    (await (await fetch(`http://${endpoint}/v1/verdict?${new URLSearchParams(subject)}`)).json()).verdict;
  return { extensions: { verdict: { endpoint } }, ask };
}

/** `detect` and the circuit breaker in this process. `ask` gives the verdict on a query. */
export async function startBreaker(detect) {
  const { extensions, ask } = await verdictExtension();
  const pipeline = await startPipeline(
    { detect: { notify: ["out/alerts"], ...detect } },
    { config: { extensions }, service: { extensions: ["verdict"] } },
  );
  return { ...pipeline, ask };
}

/** Where the spans and the alerts of `startDetecting` go. */
export async function startBackends() {
  const [traces, hook] = await Promise.all([httpBackend(), httpBackend()]);
  return { traces, hook };
}

/** `detect` and the circuit breaker in the built binary. */
export async function startDetecting(
  { traces, hook },
  detect,
  { folder = undefined, webhook = {}, service = {} } = {},
) {
  const [receiver, { extensions, ask }] = await Promise.all([otlpReceiver(), verdictExtension()]);
  const config = {
    receivers: { otlp: receiver.config },
    processors: { detect: { notify: ["webhook"], ...detect } },
    exporters: { otlphttp: { endpoint: traces.url }, webhook: { endpoint: hook.url, ...webhook } },
    extensions,
    service: {
      extensions: ["verdict"],
      pipelines: { traces: { receivers: ["otlp"], processors: ["detect"], exporters: ["otlphttp"] } },
      ...service,
    },
  };
  const binary = await startBinary(config, { folder });
  async function send(request) {
    const { status } = await post(receiver.url, "traces", request);
    if (status !== 200) throw new Error(`The collector answered ${status}`);
  }
  return { folder: binary.folder, stop: binary.stop, send, ask };
}
