import type { Command } from "commander";
import { type ConfigFlags, withConfigFlags } from "../config-options.js";
import type { ReplayFlags } from "../queue.js";

export default function (program: Command): void {
  const queue = program.command("queue").description("see and manage stored data, whether or not the collector runs");
  const add = (name: string) => withConfigFlags(queue.command(name));
  const actions = () => import("../queue.js");
  const NAME = "a queue as `ls` names it, or an exporter's id for all of its queues";

  add("ls")
    .description("list the queues that hold data")
    .option("--json", "print JSON")
    .action(async (flags: ConfigFlags & { json?: boolean }) => (await actions()).list(flags));
  add("replay")
    .description("queue dead letters again, or give orphaned data to another component")
    .argument("[name]", `${NAME} (default: the dead letters of every exporter)`)
    .option("--to <id>", "the component that takes the data, as it was stored")
    .option("--as-stored", "allow --to an exporter whose own processors the data will skip")
    .action(async (name: string | undefined, flags: ReplayFlags) => (await actions()).replay(name, flags));
  add("purge")
    .description("delete stored data for good")
    .argument("<name>", NAME)
    .action(async (name: string, flags: ConfigFlags) => (await actions()).purge(name, flags));
  add("drain")
    .description("send what is queued, and wait until the queues are empty")
    .option("--timeout <duration>", "fail after this long; 0 for no limit", "5m")
    .action(async (flags: ConfigFlags & { timeout: string }) => (await actions()).drain(flags));
}
