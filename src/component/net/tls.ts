import { isIP } from "node:net";
import {
  type ConnectionOptions,
  createSecureContext,
  rootCertificates,
  type SecureContextOptions,
  type SecureVersion,
  type TlsOptions,
} from "node:tls";
import { z } from "zod";
import { duration, lacking, noEffect, readText, secret } from "../../../config/index.js";
import { describeError, SetupError } from "../errors.js";

const version = z.string().regex(/^1\.[0-3]$/, 'expected "1.0", "1.1", "1.2" or "1.3"');
const file = (what: string) => z.string().optional().describe(`A PEM file with ${what}.`);

const common = {
  ca_file: file("the authorities to trust"),
  ca_pem: z.string().optional().describe("The same as text."),
  include_system_ca_certs_pool: z
    .boolean()
    .default(false)
    .describe("Trust Node's built-in authorities as well as `ca_file`."),
  cert_file: file("our certificate chain"),
  cert_pem: z.string().optional().describe("The same as text."),
  key_file: file("our private key"),
  key_pem: secret.optional().describe("The same as text."),
  min_version: version.default("1.2").describe("The oldest TLS version."),
  max_version: version.optional().describe("The newest TLS version."),
  reload_interval: duration.prefault("1m").describe("How often the files are read again; 0 for never."),
  cipher_suites: lacking("start Node with --tls-cipher-list"),
  curve_preferences: lacking("Node's default curves are used"),
  tpm: lacking("use key_file"),
};

type Common = z.output<z.ZodObject<typeof common>>;
const hasCertificate = (tls: Common) => Boolean(tls.cert_file || tls.cert_pem);
const hasKey = (tls: Common) => Boolean(tls.key_file || tls.key_pem);

export const tlsClientConfig = z
  .strictObject({
    insecure: z.boolean().default(false).describe("Send in plain text. For HTTP, the URL's scheme decides."),
    insecure_skip_verify: z.boolean().default(false).describe("Accept any certificate."),
    server_name_override: z.string().optional().describe("The name that the certificate must have."),
    ...common,
  })
  .refine((tls) => hasCertificate(tls) === hasKey(tls), "give both a certificate and its key, or neither");
export type TlsClientConfig = z.output<typeof tlsClientConfig>;

export const tlsServerConfig = z
  .strictObject({
    ...common,
    client_ca_file: file("the authorities that clients' certificates must come from"),
    client_ca_file_reload: noEffect,
  })
  .refine((tls) => hasCertificate(tls) && hasKey(tls), 'set "cert_file" and "key_file"');
export type TlsServerConfig = z.output<typeof tlsServerConfig>;

/** Node's options for a client, with the files read now. Throws `SetupError`. */
export function tlsClientOptions(tls: TlsClientConfig): ConnectionOptions {
  const name = tls.server_name_override;
  return {
    ...contextOptions(tls),
    rejectUnauthorized: !tls.insecure_skip_verify,
    ...(name && !isIP(name) && { servername: name }),
  };
}

export function tlsServerOptions(tls: TlsServerConfig): TlsOptions {
  const mutual = Boolean(tls.client_ca_file);
  const options = contextOptions({
    ...tls,
    ca_file: tls.client_ca_file,
    ca_pem: undefined,
    include_system_ca_certs_pool: false,
  });
  return { ...options, requestCert: mutual, rejectUnauthorized: mutual };
}

function contextOptions(tls: Common): SecureContextOptions {
  const pem = (path: string | undefined, text: string | undefined) => (path ? readText(path) : text);
  const protocol = (number: string) => `TLSv${number.replace(/\.0$/, "")}` as SecureVersion;
  try {
    const ca = pem(tls.ca_file, tls.ca_pem);
    if (ca !== undefined && !ca.includes("CERTIFICATE-----"))
      throw new Error("the authorities hold no PEM certificate");
    const options = {
      ca: ca && tls.include_system_ca_certs_pool ? [...rootCertificates, ca] : ca,
      cert: pem(tls.cert_file, tls.cert_pem),
      key: pem(tls.key_file, tls.key_pem),
      minVersion: protocol(tls.min_version),
      maxVersion: protocol(tls.max_version ?? "1.3"),
    };
    if (options.cert) createSecureContext(options);
    return options;
  } catch (error) {
    throw new SetupError(`cannot load the TLS files: ${describeError(error)}`);
  }
}
