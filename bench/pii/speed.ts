/** The speed of redaction by itself, in CPU time: decoding a request, redacting it and encoding it again. */
import { Command } from "commander";
import { config } from "../../processors/redact/config.js";
import { Redactor } from "../../processors/redact/redactor.js";
import { Batch, fromObject } from "../../src/index.js";
import { Load, type LoadName } from "../load/index.js";
import { inventRuns, readRuns, seeded } from "../load/runs.js";
import { agentcol, context, installPeer, presidio, TEST_MODEL } from "./systems.js";

const program = new Command("speed")
  .argument("[pattern]", "run only the cases whose name matches; `ner` runs only if asked for", "^(?!ner)")
  .option("--runs <folder>", "real agent runs, in place of invented ones")
  .option("--seconds <seconds>", "CPU time for each case", "2")
  .parse();
const options = program.opts<{ runs?: string; seconds: string }>();
const pattern = new RegExp(program.processedArgs[0]);
const runs = options.runs ? readRuns(options.runs) : inventRuns("english");
const random = seeded(3);

function cpuSeconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

function measure(
  name: string,
  settings: object,
  requests: () => (round: number) => Iterable<{ bytes: Buffer; count: number }>,
): void {
  if (!pattern.test(name)) return;
  const round = requests();
  const redactor = new Redactor(config.parse(settings), context);
  const total = { seconds: 0, bytes: 0, spans: 0 };
  for (let number = 0; total.seconds < Number(options.seconds); number++) {
    for (const { bytes, count } of round(number)) {
      const began = cpuSeconds();
      redactor.redact(Batch.decode("traces", bytes)).encode();
      if (number === 0) continue;
      total.seconds += cpuSeconds() - began;
      total.bytes += bytes.length;
      total.spans += count;
    }
  }
  const rate = (total.bytes / 1e6 / total.seconds).toFixed(1);
  console.log(
    `${name.padEnd(32)} ${rate.padStart(7)} MB/s ${((total.seconds * 1e6) / total.spans).toFixed(1).padStart(10)} µs a span`,
  );
}

/** One attribute of about `size` bytes, made of `part` over and over. */
function attribute(part: () => string, size: number) {
  const parts: string[] = [];
  for (let length = 0; length < size; length += parts.at(-1)?.length ?? 0) parts.push(part());
  const attributes = [{ key: "output.value", value: { stringValue: parts.join("") } }];
  const bytes = fromObject("traces", { resourceSpans: [{ scopeSpans: [{ spans: [{ attributes }] }] }] });
  return () => [{ bytes, count: 1 }];
}

const integer = (digits: number) => Math.floor((0.1 + 0.9 * random()) * 10 ** digits);
const escaped = (text: string) =>
  text.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
const russian = inventRuns("russian", 20).flat();

const TEXTS: Record<string, () => string> = {
  "digit-dense JSON": () =>
    `${JSON.stringify({ id: integer(10), ts: 1_798_000_000_000 + integer(8), price: integer(5) / 100, at: [random(), random()], codes: [integer(4), integer(7), integer(16)] })},`,
  "escaped Cyrillic": () => escaped(JSON.stringify(russian[Math.floor(random() * russian.length)])),
  "digits and spaces": () => `${integer(3)} `,
  "one word": () => "a1-",
  "keys without values": () => 'password:"token=',
  addresses: () => `u${integer(6)}@example.com `,
  "at signs and colons": () => "a@b:c.",
  backslashes: () => "\\\\\\\\",
};

for (const name of ["gen_ai", "openinference", "traceloop", "russian", "small"] satisfies LoadName[]) {
  for (const [suffix, settings] of [
    ["", {}],
    [", no memory", { memory_mib: 0 }],
  ] as const) {
    measure(name + suffix, settings, () => {
      const load = new Load(name, runs, 128);
      return (round) => load.round(round);
    });
  }
}
for (const [name, part] of Object.entries(TEXTS)) {
  for (const megabytes of [0.1, 10])
    measure(`${name}, ${megabytes} MB`, { memory_mib: 0 }, () => attribute(part, megabytes * 1e6));
}

if (pattern.test("ner")) {
  installPeer();
  // Each model call carries all that was said before it. Both systems get every message of every call.
  const messages = runs.slice(0, 3).flatMap((run) => {
    const said = run
      .filter(({ role, content }) => role !== "system" && content)
      .slice(0, 12)
      .map(({ role, content }) => ({ role, content: content.slice(0, 1000) }));
    return said.flatMap(({ role }, index) =>
      role === "assistant" ? said.slice(0, index + 1).map(({ content }) => content) : [],
    );
  });
  console.log(`${messages.length} messages, ${messages.join("").length} characters`);
  for (const file of ["model.onnx", "model_quantized.onnx"]) {
    let began = 0;
    await agentcol(messages, { ner: { model: TEST_MODEL.folder, file } }, () => {
      began = performance.now();
    });
    console.log(`agentcol, ${file}: ${((performance.now() - began) / 1000).toFixed(1)} s on the clock, on one thread`);
  }
  const seconds = presidio(messages, TEST_MODEL.name, true).reduce((sum, { seconds }) => sum + seconds, 0);
  console.log(`Presidio: ${seconds.toFixed(1)} s of CPU, on one thread`);
}
