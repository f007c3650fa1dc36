import { expect, test } from "vitest";
import { NAMES, PARAMETERS, VOCABULARIES } from "#src/genai/names.js";

const code = (keys) => keys.map((key) => `\`${key}\``).join(", ");

function cellsOf([name, { request: _, isDouble: __, ...names }]) {
  const written = VOCABULARIES.map((vocabulary) => names[vocabulary]?.slice(0, 1) ?? []);
  const others = new Set(
    Object.values(names)
      .flat()
      .filter((key) => !written.flat().includes(key)),
  );
  return [name.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`), ...written.map(code), code([...others])];
}

/** With its columns aligned, as the formatter leaves it. */
function table(entries) {
  const rows = [["", ...VOCABULARIES.map((name) => code([name])), "Also read"], ...entries.map(cellsOf)];
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  return rows
    .toSpliced(
      1,
      0,
      widths.map((width) => "-".repeat(width)),
    )
    .map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`)
    .join("\n");
}

test("the page of attribute names is the table that reads and writes them", async () => {
  await expect(`# Attribute names

The attributes that [translation](translation.md) only has to rename. An empty cell means that the vocabulary has no
such attribute, so the source stays. This page is generated from \`src/genai/names.ts\` by
\`npx vitest run test/genai/names.test.ts --update\`.

${table(Object.entries(NAMES))}

## Request parameters

OpenInference keeps these together in \`llm.invocation_parameters\`, under the providers' names.

${table([...PARAMETERS])}
`).toMatchFileSnapshot("../../docs/attribute-names.md");
});
