import { z } from "zod";
import { readText, secret } from "../../../config/index.js";
import { defineExtension, describeError, Reloaded, SetupError, sameSecret } from "../../component/index.js";

const RELOAD_INTERVAL = 1000;
const token = secret.trim().min(1, "the token is empty");

export default defineExtension({
  type: "bearertokenauth",
  config: z
    .strictObject({
      token: token.optional().describe("The token."),
      tokens: z.array(token).min(1).optional().describe("Receivers accept any of these; exporters send the first."),
      filename: z.string().optional().describe("A file with a token on each line. Changes to it take effect at once."),
      scheme: z.string().default("Bearer").describe("The word before the token."),
      header: z.string().default("Authorization").describe("The header that carries it."),
    })
    .refine(
      ({ token, tokens, filename }) => (token ? !tokens : tokens || filename),
      'set one of "token", "tokens" and "filename"',
    ),
  create({ token = "", tokens = [token], filename, scheme, header }, { log }) {
    const name = header.toLowerCase();
    const read = () => (filename ? tokensIn(filename) : tokens).map((each) => `${scheme} ${each}`.trim());
    const values = new Reloaded(read, filename ? RELOAD_INTERVAL : 0, log);
    return {
      authenticate: (headers) => values.current.some((value) => sameSecret(String(headers[name] ?? ""), value)),
      credentials: { headers: () => ({ [name]: values.current[0] as string }) },
    };
  },
});

function tokensIn(filename: string): string[] {
  try {
    // What follows a token on its line is a comment.
    const tokens = readText(filename).match(/(?<=^[ \t]*)[^\s#]\S*/gm);
    if (!tokens) throw new Error(`${filename} holds no token`);
    return [...tokens];
  } catch (error) {
    throw new SetupError(`cannot read the tokens: ${describeError(error)}`);
  }
}
