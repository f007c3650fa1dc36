/** A shelf's claim on the store's size. */
export interface Claim {
  /** Its weight when the size is shared out. */
  readonly share: number;
  /**
   * Whether it may take the room that others leave, in return for being sure of only half its part.
   * A shelf that drops its oldest data does not, since it would fill that room and never give it back.
   */
  readonly borrows: boolean;
}

interface Claimant {
  readonly bytes: number;
}

/** Shares the store's size out, so that one shelf can use most of it and yet never starve another. */
export class Quota {
  /** The bytes in the store, with a blob that several shelves share counted once. */
  used = 0;
  private readonly claims = new Map<Claimant, Claim>();
  private shares = 0;
  private assuredShares = 0;

  constructor(readonly maxBytes: number) {}

  set(shelf: Claimant, claim: Claim | undefined): void {
    if (claim) this.claims.set(shelf, claim);
    else this.claims.delete(shelf);
    const claims = [...this.claims.values()];
    this.shares = claims.reduce((sum, { share }) => sum + share, 0);
    this.assuredShares = claims.reduce((sum, each) => sum + assuredShare(each), 0);
  }

  capacityOf(shelf: Claimant): number {
    const claim = this.claims.get(shelf);
    if (!claim) return 0;
    const unit = this.maxBytes / this.shares;
    const assured = unit * assuredShare(claim);
    const unclaimed = this.maxBytes - this.used - (unit * this.assuredShares - assured);
    return Math.floor(claim.borrows ? Math.max(assured, shelf.bytes + unclaimed) : assured);
  }
}

function assuredShare({ share, borrows }: Claim): number {
  return borrows ? share / 2 : share;
}
