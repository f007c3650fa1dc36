import { expect, test } from "vitest";
import { NAMES, PARAMETERS, VOCABULARIES } from "#src/genai/names.js";

const code = (keys) => keys.map((key) => `\`${key}\``).join(", ");
const words = (name) => name.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);

function row(name, { request: _, isDouble: __, ...names }) {
  const written = VOCABULARIES.map((vocabulary) => names[vocabulary]?.slice(0, 1) ?? []);
  const others = new Set(
    Object.values(names)
      .flat()
      .filter((key) => !written.flat().includes(key)),
  );
  return `| ${name} | ${written.map(code).join(" | ")} | ${code([...others])} |`;
}

const HEAD = `| | ${code(VOCABULARIES).replaceAll(",", " |")} | Also read |\n|---|---|---|---|---|`;

test("the page of attribute names is the table that reads and writes them", async () => {
  await expect(`# Attribute names

The attributes that [translation](translation.md) only has to rename. An empty cell means that the vocabulary has no
such attribute, so the source stays. This page is generated from \`src/genai/names.ts\` by
\`npx vitest run test/genai/names.test.ts --update\`.

${HEAD}
${Object.entries(NAMES)
  .map(([name, names]) => row(words(name), names))
  .join("\n")}

## Request parameters

OpenInference keeps these together in \`llm.invocation_parameters\`, under the providers' names.

${HEAD}
${[...PARAMETERS].map(([name, names]) => row(name, names)).join("\n")}
`).toMatchFileSnapshot("../../docs/attribute-names.md");
});
