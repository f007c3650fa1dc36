import { type Command, Option } from "commander";

export default function (program: Command): void {
  program
    .command("components")
    .description("list the built-in components")
    .addOption(
      new Option("--format <format>", "`schema` is a JSON Schema for editors, and `reference` every option in Markdown")
        .choices(["list", "schema", "reference"])
        .default("list"),
    )
    .action(async ({ format }: { format: string }) => {
      const { Registry, SECTIONS } = await import("../../service/registry.js");
      const registry = new Registry();
      if (format === "schema") {
        const { editorSchema } = await import("../../service/schema/json-schema.js");
        console.log(JSON.stringify(await editorSchema(registry)));
      } else if (format === "reference") {
        const { referencePage } = await import("../../service/schema/reference.js");
        process.stdout.write(await referencePage(registry));
      } else {
        for (const section of SECTIONS) console.log([`${section}:`, ...registry.types(section)].join("\n  - "));
      }
    });
}
