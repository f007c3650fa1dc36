import { createHash } from "node:crypto";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { OverloadedError, VOCABULARIES } from "agentcol";
import { describe, expect, test } from "vitest";
import { scratchFolder } from "../support/binary.js";
import { captures } from "../support/captures.js";
import { startPipeline } from "../support/pipeline.js";
import { attributesOf, chat, LIBRARIES, libraryRun, requestWith, says, stepsOf, translated } from "../support/steps.js";

async function through(content, request, signal = "traces") {
  const { send, bytes } = await startPipeline({ content });
  await send(request, signal);
  return bytes(signal);
}

const PIXELS = Buffer.from("pixels".repeat(20));
const image = { type: "blob", modality: "image", mime_type: "image/png", content: PIXELS.toString("base64") };
const call = requestWith(
  chat({
    "gen_ai.input.messages": JSON.stringify([{ role: "user", parts: [{ type: "text", content: "QUESTION" }, image] }]),
    "gen_ai.output.messages": JSON.stringify([says("assistant", "ANSWER")]),
    "gen_ai.tool.definitions": '[{"name":"t","description":"DEFINITION"}]',
    "input.value": `QUESTION DEFINITION ${image.content}`,
  }),
);
const outline = (bytes) => stepsOf(bytes).map((step) => step && [step.kind, step.usage?.input, step.session]);

test("keep changes nothing", async () => {
  expect(await through(null, call)).toEqual(call);
});

describe.each(["drop", "offload"])("%s", (mode) => {
  const config = () => (mode === "drop" ? { mode } : { mode, directory: scratchFolder() });

  test.each(captures.filter(({ truth }) => truth.pii.length > 0))(
    "leaves nothing that was said in $name",
    async ({ traces, logs, truth }) => {
      const spans = await through(config(), traces.whole);
      const records = logs ? await through(config(), logs.whole, "logs") : "";
      expect(truth.pii.map(({ value }) => value).filter((value) => `${spans}${records}`.includes(value))).toEqual([]);
      expect(outline(spans)).toEqual(outline(traces.whole));
    },
  );

  test.each(LIBRARIES)("leaves nothing that was said through %s", async (library) => {
    const bytes = await through(config(), libraryRun(library));
    expect(bytes.toString().match(/.{0,60}(A-1|brief|shipped|Fetch an)/g)).toBeNull();
  });
});

describe.each(VOCABULARIES)("drop in %s", (vocabulary) => {
  test.each([
    [{}, []],
    [{ hide_inputs: true }, ["ANSWER"]],
    [{ hide_outputs: true }, ["QUESTION", "DEFINITION", image.content]],
    [{ hide_input_text: true }, ["ANSWER", "DEFINITION", ...(vocabulary === "traceloop" ? [] : [image.content])]],
    [{ hide_input_images: true }, ["ANSWER", "DEFINITION", ...(vocabulary === "traceloop" ? [] : ["QUESTION"])]],
    [{ hide_llm_tools: true }, ["QUESTION", "ANSWER", image.content]],
    [{ hide_llm_tools: false }, ["DEFINITION"]],
  ])("%j hides every copy", async (switches, left) => {
    const bytes = await through({ mode: "drop", ...switches }, translated(call, vocabulary));
    expect(["QUESTION", "ANSWER", "DEFINITION", image.content].filter((text) => bytes.includes(text)).sort()).toEqual(
      left.toSorted(),
    );
  });

  test("keeps the messages' structure, with their content unknown", async () => {
    const bytes = await through({ mode: "drop" }, translated(call, vocabulary));
    expect(bytes.includes("__REDACTED__")).toBe(true);
    expect(stepsOf(bytes)[0].output).toEqual([says("assistant", undefined)]);
  });
});

test("offload stores large content under its hash before it answers, and leaves a URI", async () => {
  const directory = scratchFolder();
  const { send, bytes } = await startPipeline({ content: { mode: "offload", directory, min_bytes: 100 } });
  await send(call);
  const hash = createHash("sha256").update(PIXELS).digest("hex");
  expect(readFileSync(join(directory, hash))).toEqual(PIXELS);
  const attributes = attributesOf(await bytes("traces"));
  expect(JSON.parse(attributes["gen_ai.input.messages"])[0].parts).toEqual([
    { type: "text", content: "QUESTION" },
    { type: "uri", modality: "image", mime_type: "image/png", uri: `file://${directory}/${hash}` },
  ]);
  expect(readFileSync(fileURLToPath(attributes["input.value"]), "utf8")).toBe(attributesOf(call)["input.value"]);
});

test("offload stores resent history once, and leaves its own URIs alone", async () => {
  const config = { mode: "offload", directory: scratchFolder() };
  const history = (length) =>
    requestWith(
      chat({
        "gen_ai.input.messages": JSON.stringify(["a", "b", "c"].slice(0, length).map((text) => says("user", text))),
      }),
    );
  const once = await through(config, Buffer.concat([1, 2, 3].map(history)));
  expect(await through(config, once)).toEqual(once);
  expect(readdirSync(config.directory)).toHaveLength(3);
});

test("a request whose content cannot be stored is refused, to be sent again", async () => {
  const directory = scratchFolder();
  const { send, spans } = await startPipeline({ content: { mode: "offload", directory } });
  rmSync(directory, { recursive: true });
  await expect(send(call)).rejects.toThrow(OverloadedError);
  expect(await spans()).toEqual([]);
});

test("a switch without its mode is refused, since it would hide nothing", async () => {
  await expect(startPipeline({ content: { hide_inputs: true } })).rejects.toThrow('needs "mode: drop"');
});
