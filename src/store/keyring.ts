import { createCipheriv, createDecipheriv, hkdfSync, randomBytes, randomFillSync } from "node:crypto";

const KEY_ID_BYTES = 4;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const HEADER_BYTES = KEY_ID_BYTES + NONCE_BYTES;

export function deriveKey(secret: string, purpose: string): Buffer {
  return Buffer.from(hkdfSync("sha256", secret, "agentcol", purpose, 32));
}

/** Seals records with AES-256-GCM as `key id | nonce | ciphertext | tag`. The tag is also their checksum. */
export class Keyring {
  private readonly keys: Map<number, Buffer>;
  readonly newestKeyId: number;
  /** Random for each process, and then counted up, so that no nonce repeats. */
  private readonly nonce = randomBytes(NONCE_BYTES);

  /** The first secret seals; all of them open. */
  constructor(secrets: readonly string[]) {
    const entries = secrets.map(
      (secret) => [deriveKey(secret, "store key id").readUInt32BE(), deriveKey(secret, "store")] as const,
    );
    this.keys = new Map(entries);
    this.newestKeyId = entries[0]?.[0] ?? 0;
  }

  knows(keyId: number): boolean {
    return this.keys.has(keyId);
  }

  seal(...parts: Uint8Array[]): Buffer {
    const header = Buffer.allocUnsafe(HEADER_BYTES);
    header.writeUInt32BE(this.newestKeyId);
    header.set(this.nextNonce(), KEY_ID_BYTES);
    const cipher = createCipheriv("aes-256-gcm", this.keys.get(this.newestKeyId) as Buffer, this.nonce);
    return Buffer.concat([header, ...parts.map((part) => cipher.update(part)), cipher.final(), cipher.getAuthTag()]);
  }

  /** The plain bytes, or nothing if the record is damaged. */
  open(sealed: Buffer): Buffer | undefined {
    const key = this.keys.get(keyIdOf(sealed));
    if (!key || sealed.length < HEADER_BYTES + TAG_BYTES) return undefined;
    const decipher = createDecipheriv("aes-256-gcm", key, sealed.subarray(KEY_ID_BYTES, HEADER_BYTES));
    decipher.setAuthTag(sealed.subarray(-TAG_BYTES));
    const plain = decipher.update(sealed.subarray(HEADER_BYTES, -TAG_BYTES));
    try {
      decipher.final();
      return plain;
    } catch {
      return undefined;
    }
  }

  private nextNonce(): Buffer {
    const count = (this.nonce.readUInt32BE(NONCE_BYTES - 4) + 1) >>> 0;
    if (count === 0) randomFillSync(this.nonce);
    else this.nonce.writeUInt32BE(count, NONCE_BYTES - 4);
    return this.nonce;
  }
}

export function keyIdOf(sealed: Buffer): number {
  return sealed.length < KEY_ID_BYTES ? 0 : sealed.readUInt32BE();
}
