import { z } from "zod";
import { readText, secret } from "../../../config/index.js";
import { defineExtension, describeError, type Extension, SetupError } from "../../component/index.js";
import { Htpasswd } from "./htpasswd.js";

export default defineExtension({
  type: "basicauth",
  config: z
    .strictObject({
      htpasswd: z
        .strictObject({
          file: z
            .string()
            .optional()
            .describe("A file of `user:password` lines, with passwords in bcrypt, SHA-1 or plain text."),
          inline: secret.default("").describe("The same as text. It takes precedence."),
        })
        .optional()
        .describe("For receivers."),
      client_auth: z
        .strictObject({
          username: z.string().regex(/^[^:]+$/, "a user name is not empty and has no colon"),
          password: secret,
        })
        .optional()
        .describe("For exporters."),
    })
    .refine(({ htpasswd, client_auth }) => htpasswd ?? client_auth, 'set "htpasswd" or "client_auth"'),
  create({ htpasswd, client_auth: client }) {
    const authorization = client && `Basic ${Buffer.from(`${client.username}:${client.password}`).toString("base64")}`;
    return {
      authenticate:
        htpasswd && checkerFor(new Htpasswd(`${htpasswd.file ? read(htpasswd.file) : ""}\n${htpasswd.inline}`)),
      credentials: authorization ? { headers: () => ({ authorization }) } : undefined,
    };
  },
});

function checkerFor(users: Htpasswd): Extension["authenticate"] {
  return ({ authorization = "" }) => {
    const encoded = /^basic +(\S+)$/i.exec(authorization)?.[1] ?? "";
    const [, user, password = ""] = /^([^:]*):(.*)$/s.exec(Buffer.from(encoded, "base64").toString()) ?? [];
    return user !== undefined && users.accepts(user, password);
  };
}

function read(file: string): string {
  try {
    return readText(file);
  } catch (error) {
    throw new SetupError(`cannot read the htpasswd file: ${describeError(error)}`);
  }
}
