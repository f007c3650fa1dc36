/** Prints the heap that `detect` holds for many live traces, and for one endless trace. Run with `--expose-gc`. */
import { VOCABULARIES } from "../load/vocabularies.js";
import { requestOf, startDetector } from "./detector.js";

const { chat, tool } = VOCABULARIES.gen_ai;
const [traces = 100_000, spans = 1_000_000] = process.argv.slice(2).map(Number);

/** A model call and the tool call that it asks for, `count` times over. */
function rounds(first: number, count: number) {
  return Array.from({ length: count }, (_, offset) => {
    const order = `A-${1000 + first + offset}`;
    const call = { id: `call_${order}`, name: "get_order", arguments: `{"id":"${order}"}` };
    const reply = { role: "assistant", content: "", tool_calls: [call] };
    return [
      { name: "chat", attributes: chat([{ role: "user", content: "List them." }], reply, { input: 900, output: 20 }) },
      { name: call.name, attributes: tool(call.name, call.arguments, `{"id":"${order}","status":"shipped"}`) },
    ];
  }).flat();
}

function heapMegabytes(): number {
  if (!gc) throw new Error("run with node --expose-gc");
  gc();
  return process.memoryUsage().heapUsed / 1e6;
}

async function measure(name: string, requests: number, request: (index: number) => ReturnType<typeof requestOf>) {
  const { collector } = await startDetector({});
  const before = heapMegabytes();
  for (let index = 0; index < requests; index++) {
    await collector.consume("in", request(index));
    if (index % 200 === 0) await collector.flush();
  }
  await collector.flush();
  console.log(`${name}: ${(heapMegabytes() - before).toFixed(1)} MB`);
  await collector.stop();
}

const steps = rounds(0, 5);
await measure(`${traces} live traces of ${steps.length} spans`, traces, (trace) => requestOf(steps, trace));
await measure(`one trace of ${spans} spans`, spans / 500, (index) =>
  requestOf(rounds(index * 250, 250), 0, index * 500),
);
