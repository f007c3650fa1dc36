import { createHash, timingSafeEqual } from "node:crypto";
import { z } from "zod";
import type { Context, Extension } from "../context.js";
import type { Reference } from "../definitions.js";
import { SetupError } from "../errors.js";

export const authConfig = z
  .strictObject({ authenticator: z.string().describe("The id of an extension, such as `bearertokenauth`.") })
  .optional();
type AuthConfig = z.output<typeof authConfig>;

export function authReferences({ auth }: { auth?: AuthConfig } = {}, ...path: string[]): Reference[] {
  return auth ? [{ section: "extensions", id: auth.authenticator, path: [...path, "auth", "authenticator"] }] : [];
}

/** The configured authenticator's side for servers or for clients, if one is configured. */
export function authenticatorOf<Side extends "authenticate" | "credentials">(
  auth: AuthConfig,
  side: Side,
  context: Context,
): Extension[Side] {
  if (!auth) return undefined;
  const found = context.extension(auth.authenticator)[side];
  if (found) return found;
  const task = side === "authenticate" ? "check requests" : "supply credentials";
  throw new SetupError(`${context.id} names the authenticator ${auth.authenticator}, which is not set up to ${task}`);
}

/** Compares secrets in a time that does not depend on where they differ. */
export function sameSecret(given: string, expected: string): boolean {
  const digest = (text: string) => createHash("sha256").update(text).digest();
  return timingSafeEqual(digest(given), digest(expected));
}
