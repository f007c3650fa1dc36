import { beforeAll, expect, test } from "vitest";
import { freePort, otlpReceiver, startBinary } from "../support/binary.js";
import { captures } from "../support/captures.js";
import { post } from "../support/network.js";
import { spansOf } from "../support/otlp.js";
import { peerFile, startPeer } from "../support/peer.js";
import { libraryRun } from "../support/steps.js";

const port = await freePort();
const url = `http://127.0.0.1:${port}`;

beforeAll(() =>
  startPeer(
    "phoenix",
    (folder) => ({
      args: [peerFile("phoenix/serve.py")],
      env: {
        PHOENIX_HOST: "127.0.0.1",
        PHOENIX_PORT: port,
        PHOENIX_WORKING_DIR: folder,
        PHOENIX_TELEMETRY_ENABLED: "false",
        PHOENIX_ALLOW_EXTERNAL_RESOURCES: "false",
        PHOENIX_ALLOWED_SANDBOX_PROVIDERS: "NONE",
        PHOENIX_DISABLE_AGENT_ASSISTANT: "true",
      },
    }),
    async () => expect((await fetch(`${url}/healthz`)).ok).toBe(true),
  ),
);

/** Sends through the collector, and returns what Phoenix then has: its spans, and its own token total. */
async function throughPhoenix(project, request) {
  const receiver = await otlpReceiver();
  await startBinary({
    receivers: { otlp: receiver.config },
    exporters: { otlp_http: { backend: "phoenix", endpoint: url, project } },
    service: { pipelines: { traces: { receivers: ["otlp"], exporters: ["otlp_http"] } } },
  });
  await post(receiver.url, "traces", request);
  const read = async () =>
    (await fetch(`${url}/v1/projects/${project}/spans?limit=1000`).then((reply) => (reply.ok ? reply.json() : {})))
      .data;
  await expect.poll(read, { timeout: 120_000, interval: 250 }).toHaveLength(spansOf(request).length);
  const query = "{ projects(first: 100) { edges { node { name tokenCountPrompt } } } }";
  const reply = await fetch(`${url}/graphql`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ query }),
  });
  const { node } = (await reply.json()).data.projects.edges.find((edge) => edge.node.name === project);
  const spans = await read();
  return {
    ofKind: (kind) => spans.filter((span) => span.span_kind === kind).map((span) => span.attributes),
    promptTokens: node.tokenCountPrompt,
  };
}

const answersOf = (calls) => calls.flatMap((call) => call["llm.output_messages.0.message.content"] || []);

test.each(["traceloop-0.14-openai", "traceloop-openai", "traceloop-langchain", "vercel-ai-7"])(
  "Phoenix reads the kinds, messages and tokens of %s",
  async (library) => {
    const { traces, truth } = captures.find(({ name }) => name === `${library}/agent_healthy`);
    const { ofKind, promptTokens } = await throughPhoenix(library, traces.whole);
    const calls = ofKind("LLM").sort((a, b) => a["llm.token_count.prompt"] - b["llm.token_count.prompt"]);
    expect(calls.map((call) => [call["llm.token_count.prompt"], call["llm.token_count.completion"]])).toEqual(
      truth.llm_calls.map((call) => [call.input_tokens, call.output_tokens]),
    );
    expect(promptTokens).toBe(truth.llm_calls.reduce((sum, call) => sum + call.input_tokens, 0));
    expect(calls[0]).toMatchObject({
      "llm.input_messages.0.message.role": "system",
      "llm.input_messages.1.message.content": "Order A-1042 is late. What happened?",
    });
    expect(answersOf(calls)).toEqual([truth.llm_calls.at(-1).output_text]);
    expect(
      ofKind("TOOL")
        .map((tool) => tool["tool.name"])
        .sort(),
    ).toEqual(truth.tool_calls.map(({ name }) => name).sort());
    expect(ofKind("UNKNOWN")).toEqual([]);
  },
);

test("Phoenix reads the AI SDK's own keys, with cached tokens and no agent's repeat", async () => {
  const { ofKind, promptTokens } = await throughPhoenix("vercel-6", libraryRun("vercel-6"));
  expect(promptTokens).toBe(5400);
  expect(
    ofKind("LLM")
      .map((call) => call["llm.token_count.prompt_details.cache_read"])
      .sort(),
  ).toEqual([0, 0, 1024, 200]);
  expect(answersOf(ofKind("LLM"))).toEqual(Array(2).fill("Order A-1 has shipped."));
  expect(ofKind("AGENT").map((agent) => agent["input.value"])).toEqual(Array(2).fill("Where is order A-1?"));
});
