import type { Command } from "commander";

interface Options {
  revision?: string;
  file?: string;
  sha256?: string;
  to?: string;
}

export default function (program: Command): void {
  program
    .command("models")
    .description("manage the models that redact uses")
    .command("pull")
    .description("download a token classifier from Hugging Face, and pin its revision and hash")
    .argument("<model>", "its name, such as Xenova/bert-base-NER")
    .option("--revision <revision>", "a commit, tag or branch", "main")
    .option("--file <path>", "the ONNX file within the model (default: an 8-bit one if there is one)")
    .option("--sha256 <hash>", "the hash that the ONNX file must have")
    .option("--to <folder>", "where to put it (default: under $AGENTCOL_MODELS or ~/.cache/agentcol/models)")
    .action(async (model: string, { to, ...source }: Options) => {
      const { folderOf, pull } = await import("../../../processors/redact/ner/model-files.js");
      const { SingleBar } = await import("cli-progress");
      const { stringify } = await import("yaml");
      const bar = new SingleBar({ format: "{bar} {percentage}% | {value} of {total} MB | {eta_formatted} left" });
      const folder = to ?? folderOf(model);
      const pin = await pull({ model, ...source }, folder, (bytes, total) => {
        if (!bar.isActive) bar.start(Math.ceil(total / 1e6), 0);
        bar.update(Math.ceil(bytes / 1e6));
      }).finally(() => bar.stop());
      console.error(`Pulled into ${folder}. To use exactly this model:\n`);
      console.log(stringify({ processors: { redact: { ner: { model: to ?? model, ...pin } } } }));
    });
}
