import { createHmac } from "node:crypto";
import type { Operator, RedactConfig } from "./config.js";
import type { Finding } from "./finding.js";

const PSEUDONYM_DIGITS = 12;
const REMEMBERED = 16_384;
const MAX_REMEMBERED_LENGTH = 128;

/** Decides what stands in a value's place. */
export class Operators {
  private readonly pseudonyms = new Map<string, string>();

  constructor(
    private readonly operators: RedactConfig["operators"],
    private readonly key: Buffer,
  ) {}

  keeps(entity: string): boolean {
    return this.of(entity).type === "keep";
  }

  /** `text` is the value as it reads once decoded. */
  replacement({ entity, value }: Finding, text: string): string {
    const operator = this.of(entity);
    if (operator.type === "replace") return operator.new_value ?? `<${entity}>`;
    if (operator.type === "mask") return mask(text, operator);
    return this.pseudonym(entity, value);
  }

  private of(entity: string): Operator {
    return this.operators[entity] ?? this.operators.DEFAULT ?? { type: "pseudonym" };
  }

  /** Keyed, since a plain hash of a short number is undone by trying them all. */
  private pseudonym(entity: string, value: string): string {
    const subject = `${entity}:${value}`;
    let pseudonym = this.pseudonyms.get(subject);
    if (pseudonym === undefined) {
      pseudonym = `<${entity}:${createHmac("sha256", this.key).update(subject).digest("hex").slice(0, PSEUDONYM_DIGITS)}>`;
      if (this.pseudonyms.size >= REMEMBERED) this.pseudonyms.clear();
      if (subject.length <= MAX_REMEMBERED_LENGTH) this.pseudonyms.set(subject, pseudonym);
    }
    return pseudonym;
  }
}

/** At most half of a value shows, and no character that would need escaping. */
function mask(text: string, { masking_char, keep_last }: Extract<Operator, { type: "mask" }>): string {
  const characters = [...text];
  const masked = characters.length - Math.min(keep_last, characters.length >> 1);
  const shown = characters.slice(masked).join("");
  return masking_char.repeat(masked) + shown.replace(/[^\p{L}\p{N} .@-]/gu, () => masking_char);
}
