import { readdirSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { ConfigDocument, ConfigError, formatProblem, readSource, suggest } from "../../../config/index.js";
import { describeError, SetupError } from "../../component/index.js";
import type { AnyBatch, Signal } from "../../otlp/index.js";
import { loadPlan, type Plan } from "../../service/index.js";
import { OfflineCollector } from "../offline/collector.js";
import { printable } from "../offline/printable.js";
import { type Miss, missesOf } from "./check.js";
import { type CaseFile, caseFile, type TestCase } from "./schema.js";
import { Script } from "./script.js";

const SUFFIX = /\.test(\.ya?ml)$/;
/** Every case begins at the same moment, so that prices and day budgets come out alike in every run. */
const START = Date.parse("2026-06-01T09:00:00Z");

/** Prints a line a case, and says whether all passed. */
export async function runTests(paths: readonly string[]): Promise<boolean> {
  const outcomes: boolean[] = [];
  for (const file of paths.flatMap(caseFilesAt)) {
    console.log(file);
    try {
      for await (const { name, problems } of runFile(file)) outcomes.push(announce(name, problems));
    } catch (error) {
      if (!(error instanceof ConfigError || error instanceof SetupError)) throw error;
      outcomes.push(announce("cannot be run", error.message.split("\n")));
    }
  }
  const passed = outcomes.filter(Boolean).length;
  console.log(`\n${passed} passed, ${outcomes.length - passed} failed`);
  return passed === outcomes.length;
}

function announce(name: string, problems: readonly string[]): boolean {
  console.log(`  ${problems.length === 0 ? "ok  " : "FAIL"}  ${name}`);
  for (const problem of problems) console.log(`        ${printable(problem)}`);
  return problems.length === 0;
}

function caseFilesAt(path: string): string[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new SetupError(`there is no file or folder ${path}`);
  if (!stats.isDirectory()) return [path];
  const names = readdirSync(path, { recursive: true, encoding: "utf8" }).filter((name) => SUFFIX.test(name));
  if (names.length === 0) throw new SetupError(`there is no *.test.yaml file in ${path}`);
  return names.sort().map((name) => join(path, name));
}

async function* runFile(file: string): AsyncIterable<{ name: string; problems: string[] }> {
  const document = new ConfigDocument([readSource(`file:${file}`, {})]);
  const parsed = document.parse([], caseFile);
  if (parsed && !parsed.config && !SUFFIX.test(file)) document.report([], 'name the config to test with "config:"');
  document.throwIfInvalid();
  const { config = [basename(file).replace(SUFFIX, "$1")], set, environment, cases } = parsed as CaseFile;
  const folder = dirname(file);
  const configs = config.map((path) => `file:${isAbsolute(path) ? path : join(folder, path)}`);
  const plan = await loadPlan({ file: configs, set, environment });
  for (const [index, testCase] of cases.entries()) {
    for (const [path, message] of await runCase(testCase, plan, folder))
      document.report(["cases", index, ...path], message);
    yield { name: testCase.name, problems: document.errors.splice(0).map(formatProblem) };
  }
}

async function runCase({ send, settle, expect }: TestCase, plan: Plan, folder: string): Promise<Miss[]> {
  const received = new Map([...plan.exporters.keys()].map((id) => [id, [] as AnyBatch[]]));
  const offline = await OfflineCollector.start(plan, START, (exporter, batch) => received.get(exporter)?.push(batch));
  const script = new Script(folder);
  const misses: Miss[] = [];
  for (const [index, step] of send.entries()) {
    try {
      for await (const batch of script.requestsOf(step, offline.clock.now())) {
        await offline.collector.consume(step.receiver ?? firstReceiver(plan, batch.signal), batch);
      }
    } catch (error) {
      misses.push([["send", index], describeError(error)]);
    }
    await offline.wait(step.wait);
  }
  await offline.finish(settle);

  for (const [exporter, expected] of Object.entries(expect)) {
    const batches = received.get(exporter);
    const unknown: Miss = [[], `no such exporter runs; ${suggest(exporter, [...received.keys()])}`];
    for (const [path, message] of batches ? missesOf(expected, batches) : [unknown]) {
      misses.push([["expect", exporter, ...path], message]);
    }
  }
  return misses;
}

function firstReceiver({ pipelines, receivers }: Plan, signal: Signal): string {
  const starts = pipelines.filter((pipeline) => pipeline.signal === signal).flatMap((pipeline) => pipeline.receivers);
  const first = starts.find((id) => receivers.has(id));
  if (first === undefined) throw new SetupError(`the config has no ${signal} pipeline`);
  return first;
}
