import { CODECS } from "../../component/index.js";
import { RpcCode } from "../../otlp/replies.js";
import { Refusal } from "./refusal.js";

export function inflate(body: Buffer, encoding: string | undefined, limit: number): Buffer | Promise<Buffer> {
  const name = encoding?.toLowerCase();
  if (!name || name === "identity" || body.length === 0) return body;
  const codec = CODECS.get(name);
  if (!codec)
    throw new Refusal(415, RpcCode.UNIMPLEMENTED, `unknown compression; use one of: ${[...CODECS.keys()].join(", ")}`);
  return codec.decompress(body, limit);
}
