import {
  createCipheriv,
  createDecipheriv,
  createSecretKey,
  hkdfSync,
  type KeyObject,
  randomBytes,
  randomFillSync,
} from "node:crypto";
import { free } from "../component/index.js";

const KEY_ID_BYTES = 4;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const NONCE_START = KEY_ID_BYTES + 4;
const HEADER_BYTES = NONCE_START + NONCE_BYTES;
const SCRATCH_BYTES = 8 << 20;
/** Small enough to stay in the processor's cache between the cipher and the copy. */
const PIECE_BYTES = 120 << 10;

export function deriveKey(secret: string, purpose: string): Buffer {
  return Buffer.from(hkdfSync("sha256", secret, "agentcol", purpose, 32));
}

/**
 * Seals records with AES-256-GCM as `key id | length | nonce | ciphertext | tag`. The tag is also their
 * checksum, and the first two fields let them be found in a file whose index is lost.
 */
export class Keyring {
  private readonly keys: Map<number, KeyObject>;
  private readonly scratch = Buffer.allocUnsafe(SCRATCH_BYTES);
  readonly newestKeyId: number;
  /** Random for each process, and then counted up, so that no nonce repeats. */
  private readonly nonce = randomBytes(NONCE_BYTES);

  /** The first secret seals; all of them open. */
  constructor(secrets: readonly string[]) {
    const entries = secrets.map(
      (secret) =>
        [deriveKey(secret, "store key id").readUInt32BE(), createSecretKey(deriveKey(secret, "store"))] as const,
    );
    this.keys = new Map(entries);
    this.newestKeyId = entries[0]?.[0] ?? 0;
  }

  get keyIds(): number[] {
    return [...this.keys.keys()];
  }

  /** The result is valid only until the next call, which reuses its memory. */
  seal(...parts: Uint8Array[]): Buffer {
    const length = parts.reduce((sum, part) => sum + part.length, HEADER_BYTES + TAG_BYTES);
    const sealed = length <= SCRATCH_BYTES ? this.scratch.subarray(0, length) : Buffer.allocUnsafe(length);
    sealed.writeUInt32BE(this.newestKeyId);
    sealed.writeUInt32BE(length, KEY_ID_BYTES);
    sealed.set(this.nextNonce(), NONCE_START);
    const cipher = createCipheriv("aes-256-gcm", this.keys.get(this.newestKeyId) as KeyObject, this.nonce);
    let written = HEADER_BYTES;
    for (const part of parts) {
      for (let start = 0; start < part.length; start += PIECE_BYTES) {
        const piece = cipher.update(part.subarray(start, start + PIECE_BYTES));
        written += piece.copy(sealed, written);
        free(piece);
      }
    }
    cipher.final();
    sealed.set(cipher.getAuthTag(), written);
    return sealed;
  }

  /** The plain bytes, or nothing if the record is damaged. */
  open(sealed: Buffer): Buffer | undefined {
    const key = this.keys.get(keyIdOf(sealed));
    if (!key || sealed.length < HEADER_BYTES + TAG_BYTES) return undefined;
    const decipher = createDecipheriv("aes-256-gcm", key, sealed.subarray(NONCE_START, HEADER_BYTES));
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

/** The length that the record at the start of `bytes` claims. */
export function sealedLengthOf(bytes: Buffer): number {
  return bytes.length < NONCE_START ? 0 : bytes.readUInt32BE(KEY_ID_BYTES);
}
