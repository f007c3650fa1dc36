/**
 * OpenTelemetry's consistent probability sampling: an item is kept when its 56 bits of randomness
 * are at least the threshold, so a threshold of 0 keeps everything.
 */
const HEX_DIGITS = 14;
const RANGE = 2 ** 56;

/** The threshold that no randomness reaches. */
export const NEVER_SAMPLE = 1n << 56n;

/** Rounded as the Collector rounds it: to `precision` hex digits after any leading 0s or Fs. */
export function thresholdOf(probability: number, precision = HEX_DIGITS): bigint {
  if (probability >= 1) return 0n;
  if (!(probability >= 1 / RANGE)) return NEVER_SAMPLE;
  const exponent = Math.floor(Math.log2(Math.min(probability, 1 - probability))) + 1;
  const shift = BigInt(4 * Math.max(0, HEX_DIGITS - precision - Math.trunc(-exponent / 4)));
  const exact = NEVER_SAMPLE - BigInt(Math.round(probability * RANGE));
  return ((exact + ((1n << shift) >> 1n)) >> shift) << shift;
}

export function probabilityOf(threshold: bigint): number {
  return Number(NEVER_SAMPLE - threshold) / RANGE;
}

export function formatRandomness(randomness: bigint): string {
  return randomness.toString(16).padStart(HEX_DIGITS, "0");
}

export function formatThreshold(threshold: bigint): string {
  return formatRandomness(threshold).replace(/0+$/, "") || "0";
}

/** Nothing if the text is not 14 hex digits. */
export function parseRandomness(text: string): bigint | undefined {
  return /^[\da-f]{14}$/i.test(text) ? BigInt(`0x${text}`) : undefined;
}

/** Nothing if the text is not 1 to 14 hex digits. */
export function parseThreshold(text: string): bigint | undefined {
  return text === "" ? undefined : parseRandomness(text.padEnd(HEX_DIGITS, "0"));
}
