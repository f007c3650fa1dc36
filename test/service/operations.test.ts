import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { freePort, scratchFolder } from "../support/binary.js";
import { QUICK_RETRIES, startForwarder } from "../support/forwarder.js";
import { httpBackend, post } from "../support/network.js";
import { logsRequest, tracesRequest } from "../support/otlp.js";

const rewrite = ({ folder }, config) =>
  writeFileSync(join(folder, "config.yaml"), typeof config === "string" ? config : stringify(config));
const countOf = (text, { stderr }) => stderr.split(text).length - 1;

test("a reload under traffic refuses nothing, and carries the queue over to the mended exporter", async () => {
  const [broken, mended] = [await httpBackend(() => ({ status: 404 })), await httpBackend()];
  const { url, run, config } = await startForwarder({ otlp_http: { endpoint: broken.url, ...QUICK_RETRIES } });
  const sent = [];
  const send = async () => {
    const name = `span ${sent.length}`;
    expect((await post(url, "traces", tracesRequest([{ name }]))).status).toBe(200);
    sent.push(name);
  };
  await send();
  config.exporters.otlp_http.endpoint = mended.url;
  config.service.pipelines.logs = { receivers: ["otlp"], exporters: ["otlp_http"] };
  rewrite(run, config);
  run.child.kill("SIGHUP");
  while (!run.stderr.includes("Reloaded the config")) await send();
  expect((await post(url, "logs", logsRequest([{}]))).status).toBe(200);
  await run.stop();
  expect(
    mended
      .spans()
      .map(({ name }) => name)
      .sort(),
  ).toEqual(sent.sort());
  expect(countOf("Listening", run)).toBe(2);
});

test("with --watch, a file that is broken or cannot start leaves the old pipelines serving", async () => {
  const backend = await httpBackend();
  const { url, run, config } = await startForwarder({ otlp_http: { endpoint: backend.url } }, { args: ["--watch"] });
  const cannotStart = {
    ...config,
    exporters: { otlp_http: { endpoint: backend.url, tls: { ca_file: "missing.pem" } } },
  };
  const needsRestart = { ...config, service: { ...config.service, storage: { type: "memory" } } };
  for (const [bad, cause] of [
    ["receivers: [", "config.yaml:1"],
    [cannotStart, "missing.pem"],
    [needsRestart, "service.storage needs a restart"],
  ]) {
    rewrite(run, bad);
    await expect.poll(() => run.stderr).toContain(cause);
    expect((await post(url, "traces", tracesRequest([{}]))).status).toBe(200);
  }
  await expect.poll(() => backend.spans().length).toBeGreaterThanOrEqual(3);
});

test("health follows the queue, metrics have the Collector's names, and file_storage places the store", async () => {
  let status = 503;
  const backend = await httpBackend(() => ({ status }));
  const [health, port, directory] = [`127.0.0.1:${await freePort()}`, await freePort(), join(scratchFolder(), "queue")];
  const { url } = await startForwarder(
    { otlp_http: { endpoint: backend.url, ...QUICK_RETRIES } },
    {
      extensions: { health_check: { endpoint: health }, file_storage: { directory, fsync: true } },
      service: {
        storage: { max_size_mib: 1 },
        telemetry: { metrics: { readers: [{ pull: { exporter: { prometheus: { port } } } }] } },
      },
    },
  );
  const probe = async (path) => (await fetch(`http://${health}${path}`)).status;
  expect([await probe("/"), existsSync(directory)]).toEqual([200, true]);
  for (const _ of [1, 2]) await post(url, "traces", tracesRequest([{ name: "x".repeat(700_000) }]));
  expect([await probe("/"), await probe("/live")]).toEqual([503, 200]);
  status = 200;
  await expect.poll(() => probe("/")).toBe(200);

  const metrics = await (await fetch(`http://127.0.0.1:${port}/metrics`)).text();
  for (const outcome of ["accepted", "refused"])
    expect(metrics).toContain(`\notelcol_receiver_${outcome}_spans{receiver="otlp",transport="http"} 1\n`);
  expect(metrics).toMatch(/^otelcol_exporter_sent_spans{exporter="otlp_http"} 1$/m);
  expect(metrics).toMatch(/^otelcol_process_uptime \d/m);
});
