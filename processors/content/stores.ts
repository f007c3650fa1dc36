import { randomUUID } from "node:crypto";
import { mkdir, open, rename, rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { describeError, SetupError } from "agentcol";
import type { S3Config } from "./config.js";

export interface StoredObject {
  /** The SHA-256 of the bytes, in hex, which is also the object's name. */
  readonly hash: string;
  readonly bytes: Buffer;
  readonly mimeType: string;
}

export interface ObjectStore {
  /** With an object's name after it, the object's URI. */
  readonly baseUri: string;
  /** Resolves once the objects would survive a crash. */
  put(objects: readonly StoredObject[]): Promise<void>;
}

const CONCURRENCY = 16;

async function eachConcurrently<T>(items: readonly T[], work: (item: T) => Promise<void>): Promise<void> {
  const waiting = items.toReversed();
  async function drain(): Promise<void> {
    try {
      for (let item = waiting.pop(); item; item = waiting.pop()) await work(item);
    } finally {
      waiting.length = 0;
    }
  }
  await Promise.all(Array.from({ length: CONCURRENCY }, drain));
}

export async function folderStore(directory: string): Promise<ObjectStore> {
  const folder = resolve(directory);
  await mkdir(folder, { recursive: true, mode: 0o700 }).catch((error) => {
    throw new SetupError(`cannot make the folder for offloaded content: ${describeError(error)}`);
  });

  /** A file has its name only once it is whole. */
  async function write({ hash, bytes }: StoredObject): Promise<void> {
    const draft = join(folder, `.${randomUUID()}`);
    try {
      await writeFile(draft, bytes, { mode: 0o600, flush: true });
      await rename(draft, join(folder, hash));
    } catch (error) {
      await rm(draft, { force: true });
      throw error;
    }
  }

  return {
    baseUri: `${pathToFileURL(folder).href}/`,
    async put(objects) {
      await eachConcurrently(objects, write);
      const names = await open(folder);
      await names.sync().finally(() => names.close());
    },
  };
}

export async function s3Store(config: S3Config): Promise<ObjectStore> {
  const { bucket, prefix, region, endpoint = `https://s3.${region}.amazonaws.com` } = config;
  const { AwsClient } = await import("aws4fetch");
  const client = new AwsClient({
    service: "s3",
    region,
    accessKeyId: config.access_key_id,
    secretAccessKey: config.secret_access_key,
    sessionToken: config.session_token,
    retries: 2,
  });

  async function upload({ hash, bytes, mimeType }: StoredObject): Promise<void> {
    const response = await client.fetch(`${endpoint.replace(/\/$/, "")}/${bucket}/${prefix}${hash}`, {
      method: "PUT",
      body: bytes,
      headers: { "content-type": mimeType, "x-amz-content-sha256": hash },
      redirect: "manual",
      signal: config.timeout > 0 ? AbortSignal.timeout(config.timeout) : undefined,
    });
    await response.body?.cancel();
    if (!response.ok) throw new Error(`the bucket ${bucket} answered HTTP ${response.status}`);
  }

  return { baseUri: `s3://${bucket}/${prefix}`, put: (objects) => eachConcurrently(objects, upload) };
}
