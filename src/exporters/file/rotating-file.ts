import { existsSync } from "node:fs";
import { type FileHandle, mkdir, open, readdir, rename, rm, stat } from "node:fs/promises";
import { basename, dirname, extname, join } from "node:path";

export interface Rotation {
  readonly max_megabytes: number;
  readonly max_backups: number;
  readonly max_days: number;
}

const NEWLINE = 0x0a;
const DAY = 86_400_000;
const STAMP = /^-\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d\.\d{3}$/;

/** A file of records that only grows, and is renamed with a timestamp when it reaches its size. */
export class RotatingFile {
  private handle: FileHandle | undefined;
  private size = 0;
  private last: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly path: string,
    private readonly rotation: Rotation,
    /** Whether records are lines, so that one torn by a crash can be ended. */
    private readonly holdsLines: boolean,
  ) {}

  /** Resolves once the record is synced to disk. Records are written one at a time. */
  append(record: Buffer): Promise<void> {
    const appended = this.last.then(() => this.write(record));
    // After a failed write the file is opened again, which ends the torn line.
    this.last = appended.catch(() => this.close().catch(() => {}));
    return appended;
  }

  async open(): Promise<FileHandle> {
    if (this.handle) return this.handle;
    await mkdir(dirname(this.path), { recursive: true });
    const handle = await open(this.path, "a+", 0o600);
    this.handle = handle;
    this.size = (await handle.stat()).size;
    const { buffer } = this.size > 0 ? await handle.read(Buffer.alloc(1), 0, 1, this.size - 1) : { buffer: [NEWLINE] };
    if (this.holdsLines && buffer[0] !== NEWLINE) await handle.appendFile("\n");
    return handle;
  }

  async close(): Promise<void> {
    const { handle } = this;
    this.handle = undefined;
    await handle?.close();
  }

  private async write(record: Buffer): Promise<void> {
    // A pipe or a terminal, such as /dev/stdout, can be neither rotated nor synced.
    const regular = (await (await this.open()).stat()).isFile();
    if (regular && this.size > 0 && this.size + record.length > this.rotation.max_megabytes * 2 ** 20)
      await this.rotate();
    const handle = await this.open();
    await handle.appendFile(record);
    if (regular) await handle.datasync();
    this.size += record.length;
  }

  private async rotate(): Promise<void> {
    await this.close();
    const folder = dirname(this.path);
    const extension = extname(this.path);
    const stem = basename(this.path, extension);
    const backupAt = (time: number) =>
      join(folder, `${stem}-${new Date(time).toISOString().slice(0, -1).replaceAll(":", "-")}${extension}`);
    let time = Date.now();
    while (existsSync(backupAt(time))) time++;
    await rename(this.path, backupAt(time));

    const isBackup = (name: string) =>
      name.startsWith(stem) &&
      name.endsWith(extension) &&
      STAMP.test(name.slice(stem.length, name.length - extension.length));
    const newestFirst = (await readdir(folder)).filter(isBackup).sort().reverse();
    const { max_backups, max_days } = this.rotation;
    for (const [index, name] of newestFirst.entries()) {
      const backup = join(folder, name);
      const tooOld = max_days > 0 && Date.now() - (await stat(backup)).mtimeMs > max_days * DAY;
      if (tooOld || (max_backups > 0 && index >= max_backups)) await rm(backup);
    }
  }
}
