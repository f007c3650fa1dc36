/** Finds a model's files in a folder, or pulls them from a Hugging Face hub into one. */
import { createHash } from "node:crypto";
import { createReadStream, createWriteStream, existsSync } from "node:fs";
import { mkdir, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, posix, sep } from "node:path";
import { pipeline } from "node:stream/promises";
import { SetupError } from "agentcol";

export interface ModelSource {
  readonly model: string;
  readonly revision?: string | undefined;
  readonly file?: string | undefined;
  readonly sha256?: string | undefined;
}

export interface ModelFiles {
  readonly onnx: string;
  readonly tokenizer: string;
  readonly config: string;
}

/** What a pull pinned. It is written last, so a folder without one is an unfinished pull. */
export interface Pin {
  readonly revision: string;
  readonly file: string;
  readonly sha256: string;
}

export type Progress = (bytes: number, total: number) => void;

const PIN_FILE = "agentcol-pin.json";
const HUB_NAME = /^\w[\w.-]*\/\w[\w.-]*$/;
/** 8-bit weights first: a quarter of the size, and faster on a CPU. */
const PREFERRED = ["model_quantized.onnx", "model_int8.onnx", "model.quant.onnx", "model.onnx"];

export function folderOf(name: string): string {
  return join(process.env.AGENTCOL_MODELS ?? join(homedir(), ".cache", "agentcol", "models"), name);
}

/** The checked files of a model. One that is named on the hub and not here yet is pulled, after `onPull`. */
export async function locate(source: ModelSource, onPull: () => void): Promise<ModelFiles> {
  let folder = source.model;
  let pin = await readPin(folder);
  if (!existsSync(folder)) {
    folder = folderOf(source.model);
    pin = await readPin(folder);
    if (!pin || !satisfies(pin, source)) {
      onPull();
      pin = await pull(source);
    }
  }
  const paths = (await readdir(folder, { recursive: true })).map((path) => path.replaceAll(sep, "/"));
  const { onnx, tokenizer, config } = choose(source.model, paths, source.file ?? pin?.file);
  const expected = source.sha256 ?? (pin?.file === onnx ? pin.sha256 : undefined);
  if (expected) checkHash(join(folder, onnx), await sha256Of(join(folder, onnx)), expected);
  return { onnx: join(folder, onnx), tokenizer: join(folder, tokenizer), config: join(folder, config) };
}

/** Downloads one commit of a model, and checks each large file against the hash that the hub lists. */
export async function pull(source: ModelSource, folder = folderOf(source.model), progress?: Progress): Promise<Pin> {
  if (!HUB_NAME.test(source.model))
    throw new SetupError(`"${source.model}" is neither a folder nor a name like owner/model`);
  try {
    return await download(source, folder, progress);
  } catch (error) {
    if (error instanceof SetupError) throw error;
    throw new SetupError(`could not pull ${source.model}: ${(error as Error).message}`);
  }
}

async function download(source: ModelSource, folder: string, progress: Progress | undefined): Promise<Pin> {
  const hub = await import("@huggingface/hub");
  const repo = source.model;
  const access = { hubUrl: process.env.HF_ENDPOINT ?? hub.HUB_URL, accessToken: process.env.HF_TOKEN };
  const headers = access.accessToken ? { authorization: `Bearer ${access.accessToken}` } : undefined;
  const { sha: revision } = await hub.modelInfo({
    name: repo,
    revision: source.revision ?? "main",
    additionalFields: ["sha"],
    ...access,
  });
  const listed = [];
  for await (const entry of hub.listFiles({ repo, revision, recursive: true, ...access })) listed.push(entry);
  const safe = listed.filter(({ path }) => !path.split(/[/\\]/).includes(".."));
  const chosen = choose(
    repo,
    safe.map(({ path }) => path),
    source.file,
  );
  // Weights past 2 GB stand beside the graph, in files named after it.
  const wanted = safe.filter(({ path }) => Object.values(chosen).includes(path) || path.startsWith(chosen.onnx));
  const total = wanted.reduce((sum, { size }) => sum + size, 0);

  await rm(join(folder, PIN_FILE), { force: true });
  let done = 0;
  let sha256 = "";
  for (const { path, lfs } of wanted) {
    const { ok, status, body } = await fetch(`${access.hubUrl}/${repo}/resolve/${revision}/${path}`, { headers });
    if (!ok || !body) throw new Error(`the hub answered ${status} for ${path}`);
    const partial = join(folder, `${path}.${process.pid}.partial`);
    await mkdir(dirname(partial), { recursive: true });
    const hash = createHash("sha256");
    try {
      await pipeline(
        body,
        async function* (chunks: AsyncIterable<Uint8Array>) {
          for await (const chunk of chunks) {
            hash.update(chunk);
            done += chunk.length;
            progress?.(done, total);
            yield chunk;
          }
        },
        createWriteStream(partial),
      );
      const actual = hash.digest("hex");
      if (path === chosen.onnx) sha256 = actual;
      checkHash(path, actual, (path === chosen.onnx ? source.sha256 : undefined) ?? lfs?.oid ?? actual);
      await rename(partial, join(folder, path));
    } finally {
      await rm(partial, { force: true });
    }
  }
  const pin = { revision, file: chosen.onnx, sha256 };
  await writeFile(join(folder, PIN_FILE), JSON.stringify(pin));
  return pin;
}

function choose(model: string, paths: readonly string[], file: string | undefined): ModelFiles {
  const graphs = paths.filter((path) => path.endsWith(".onnx")).sort();
  const preferred = PREFERRED.flatMap((name) => graphs.filter((path) => posix.basename(path) === name));
  const onnx = file ? graphs.find((path) => path === file) : (preferred[0] ?? graphs[0]);
  if (!onnx) {
    const advice = graphs.length > 0 ? `it has ${graphs.join(", ")}` : "export it to ONNX first, as docs/ner.md shows";
    throw new SetupError(`${model} has no ${file ?? "ONNX file"}: ${advice}`);
  }
  const nearest = (name: string) => {
    const found = [posix.join(posix.dirname(onnx), name), name].find((path) => paths.includes(path));
    if (!found) throw new SetupError(`${model} has no ${name}`);
    return found;
  };
  return { onnx, tokenizer: nearest("tokenizer.json"), config: nearest("config.json") };
}

function satisfies(pin: Pin, { revision = pin.revision, file = pin.file }: ModelSource): boolean {
  return pin.revision.startsWith(revision) && pin.file === file;
}

async function readPin(folder: string): Promise<Pin | undefined> {
  const file = join(folder, PIN_FILE);
  return existsSync(file) ? (JSON.parse(await readFile(file, "utf8")) as Pin) : undefined;
}

async function sha256Of(file: string): Promise<string> {
  const hash = createHash("sha256");
  await pipeline(createReadStream(file), hash);
  return hash.digest("hex");
}

function checkHash(file: string, actual: string, expected: string): void {
  if (actual !== expected) throw new SetupError(`${file} has the SHA-256 ${actual}, where ${expected} was expected`);
}
