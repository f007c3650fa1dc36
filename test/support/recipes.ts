import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { freePort, startBinary } from "./binary.js";
import { newSpanId, newTraceId } from "./otlp.js";

/** Runs a file of `pipelines/` with every address on loopback. `adapt` may change the parsed config. */
export async function startRecipe(name, given, { adapt = (_config) => {}, folder = undefined } = {}) {
  const config = parse(readFileSync(join(import.meta.dirname, `../../pipelines/${name}.yaml`), "utf8"));
  adapt(config);
  const env = { AGENTCOL_SECRET: "one secret for the whole fleet", DECISION_WAIT: "1s", ...given };
  for (const key of ["OTLP_GRPC_ENDPOINT", "OTLP_HTTP_ENDPOINT", "HEALTH_ENDPOINT"])
    env[key] = `127.0.0.1:${await freePort()}`;
  return {
    run: await startBinary(config, { env, folder }),
    url: `http://${env.OTLP_HTTP_ENDPOINT}`,
    grpc: env.OTLP_GRPC_ENDPOINT,
    health: async () => (await fetch(`http://${env.HEALTH_ENDPOINT}`)).json(),
  };
}

/** An agent's run in the parts in which it is sent: a step, tool calls that loop or do not, a step, the root. */
export function agentRun(looping) {
  const [traceId, rootId, began] = [newTraceId(), newSpanId(), Date.now()];
  let steps = 0;
  const step = (attributes) => ({
    traceId,
    spanId: newSpanId(),
    parentSpanId: rootId,
    start: began + 2 * ++steps,
    attributes,
  });
  const call = (page) =>
    step({
      "gen_ai.operation.name": "execute_tool",
      "gen_ai.tool.name": "search",
      "gen_ai.tool.call.arguments": JSON.stringify({ customer: "jane.roe@example.com", page }),
      "gen_ai.tool.call.result": `No results on page ${page}.`,
    });
  const parts = [
    [step({})],
    Array.from({ length: looping ? 8 : 2 }, (_, index) => call(looping ? 0 : index)),
    [step({})],
    [
      {
        traceId,
        spanId: rootId,
        start: began,
        end: began + 99,
        attributes: { "gen_ai.operation.name": "invoke_agent" },
      },
    ],
  ];
  return { traceId, looping, parts, spans: parts.flat() };
}
