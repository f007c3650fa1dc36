/** Lets requests through to the pipelines, or holds them while those are being replaced. */
export class Gate {
  private inside = 0;
  private emptied: (() => void) | undefined;
  /** Set while the gate is closed. */
  private opened: Promise<void> | undefined;
  private settle: { resolve(): void; reject(error: Error): void } | undefined;

  async pass(work: () => Promise<void>): Promise<void> {
    while (this.opened) await this.opened;
    this.inside++;
    try {
      await work();
    } finally {
      if (--this.inside === 0) this.emptied?.();
    }
  }

  /** Resolves once no request is inside. */
  async close(): Promise<void> {
    this.opened ??= new Promise((resolve, reject) => {
      this.settle = { resolve, reject };
    });
    if (this.inside === 0) return;
    await new Promise<void>((resolve) => {
      this.emptied = resolve;
    });
  }

  open(): void {
    this.opened = undefined;
    this.settle?.resolve();
  }

  /** Turns away those that wait at the closed gate, and all that come later. */
  refuse(error: Error): void {
    this.opened?.catch(() => {});
    this.settle?.reject(error);
  }
}
