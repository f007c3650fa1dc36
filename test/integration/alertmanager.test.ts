import { execFileSync, spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { detectIn, Run } from "../detect/run.js";
import { freePort, scratchFolder } from "../support/binary.js";

test("Alertmanager takes an alert, with its trace in the annotations", async () => {
  const binary = execFileSync(join(import.meta.dirname, "../peers/alertmanager/install.sh"), {
    encoding: "utf8",
  }).trim();
  const [folder, address] = [scratchFolder(), `127.0.0.1:${await freePort()}`];
  writeFileSync(join(folder, "config.yaml"), "route: {receiver: none}\nreceivers: [{name: none}]\n");
  const flags = [
    "--config.file=config.yaml",
    "--storage.path=data",
    "--cluster.listen-address=",
    `--web.listen-address=${address}`,
  ];
  const server = spawn(binary, flags, { cwd: folder, stdio: "ignore" });
  onTestFinished(() => void server.kill("SIGKILL"));
  const firing = () => fetch(`http://${address}/api/v2/alerts`).then((reply) => reply.json());
  await expect.poll(firing).toEqual([]);

  const run = new Run().times(5, (run) => run.tool("get", {}, "x"));
  // The pipeline's clock is virtual, and the server's is not.
  const alertmanager = { endpoint: `http://${address}`, labels: { team: "agents" }, resolve_after: "876000h" };
  await detectIn(
    [run],
    { notify: ["alertmanager"], trace_url: "https://traces.example/{trace_id}" },
    { config: { exporters: { out: null, alertmanager } } },
  );
  await expect.poll(firing).toMatchObject([
    {
      labels: { alertname: "tool_loop", service: "test", severity: "error", team: "agents" },
      annotations: { trace_id: run.traceId, count: "1" },
      generatorURL: `https://traces.example/${run.traceId}`,
    },
  ]);
});
