import { execFileSync } from "node:child_process";
import { join } from "node:path";

/** A new authority in `folder`, and a function that has it issue certificates for loopback. */
export function authority(folder, name = "ca") {
  const pair = (stem) => ({ cert_file: join(folder, `${stem}.crt`), key_file: join(folder, `${stem}.key`) });
  const make = ({ cert_file, key_file }, ...args) =>
    execFileSync(
      "openssl",
      [
        "req",
        "-x509",
        "-newkey",
        "ec",
        "-pkeyopt",
        "ec_paramgen_curve:P-256",
        "-nodes",
        "-days",
        "2",
        "-keyout",
        key_file,
        "-out",
        cert_file,
        ...args,
      ],
      { stdio: "pipe" },
    );
  const own = pair(name);
  make(own, "-subj", `/CN=${name}`, "-addext", "keyUsage=keyCertSign");
  function issue(stem) {
    const extensions = ["subjectAltName=DNS:localhost,IP:127.0.0.1", "basicConstraints=CA:FALSE"].flatMap((text) => [
      "-addext",
      text,
    ]);
    make(pair(stem), "-subj", `/CN=${stem}`, "-CA", own.cert_file, "-CAkey", own.key_file, ...extensions);
    return pair(stem);
  }
  return { ca_file: own.cert_file, issue };
}
