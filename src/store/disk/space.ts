import { randomBytes } from "node:crypto";
import { existsSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const FLOOR_BYTES = 32 << 20;
const BALLAST_BYTES = 1 << 20;

/**
 * LMDB needs room even to delete. So new data stops at a floor of free space, and a ballast file is
 * given up when something else has taken the rest.
 */
export class DiskSpace {
  private readonly ballast: string;
  private hasBallast: boolean;

  constructor(private readonly directory: string) {
    this.ballast = join(directory, "ballast");
    this.hasBallast = existsSync(this.ballast);
    if (this.aboveFloor() === 0) this.dropBallast();
  }

  /** The free bytes that new data may take. */
  aboveFloor(): number {
    const { bavail, blocks, bsize } = statfsSync(this.directory);
    // Some network file systems report no size.
    if (blocks === 0) return Number.POSITIVE_INFINITY;
    return Math.max(0, bavail * bsize - Math.min(FLOOR_BYTES, (blocks * bsize) / 8));
  }

  dropBallast(): void {
    rmSync(this.ballast, { force: true });
    this.hasBallast = false;
  }

  restoreBallast(): void {
    if (this.hasBallast || this.aboveFloor() < BALLAST_BYTES) return;
    try {
      // Random, since a file system may compress.
      writeFileSync(this.ballast, randomBytes(BALLAST_BYTES));
      this.hasBallast = true;
    } catch {
      this.dropBallast();
    }
  }
}
