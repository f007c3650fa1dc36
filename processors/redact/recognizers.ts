import type { Recognizer } from "agentcol";

const digitsOf = (text: string) => text.replace(/\D/g, "");

function passesLuhn(digits: string): boolean {
  const sum = [...digits].reverse().reduce((total, digit, index) => {
    const value = Number(digit) << (index % 2);
    return total + (value > 9 ? value - 9 : value);
  }, 0);
  return sum % 10 === 0;
}

function passesMod97(iban: string): boolean {
  const rearranged = [...iban.slice(4), ...iban.slice(0, 4)];
  return BigInt(rearranged.map((character) => Number.parseInt(character, 36)).join("")) % 97n === 1n;
}

export const RECOGNIZERS: readonly Recognizer[] = [
  {
    entity: "EMAIL_ADDRESS",
    pattern: String.raw`[\w.%+\x{400}-\x{4ff}-]+@[a-zA-Z\d\x{400}-\x{4ff}.-]+\.[a-zA-Z\x{400}-\x{4ff}]{2,}`,
    normalize: (match) => match.toLowerCase(),
  },
  {
    entity: "CREDIT_CARD",
    pattern: String.raw`[2-6]\d{3}(?:[ -]?\d){9,15}`,
    normalize(match) {
      const digits = digitsOf(match);
      return digits.length >= 13 && passesLuhn(digits) ? digits : undefined;
    },
  },
  {
    entity: "IBAN_CODE",
    pattern: String.raw`[A-Z]{2}\d{2}(?: ?[A-Z\d]){11,30}`,
    normalize(match) {
      const iban = match.replaceAll(" ", "");
      return iban.length >= 15 && passesMod97(iban) ? iban : undefined;
    },
  },
  {
    entity: "PHONE_NUMBER",
    pattern: String.raw`\+\d(?:[ ().-]{0,2}\d){7,14}|(?:8 ?)?\(\d{3}\) ?\d{3}[ .-]?\d{2}[ -]?\d{2}|\d{3}[.-]\d{3}[.-]\d{4}`,
    normalize: (match) => (digitsOf(match).length >= 8 ? digitsOf(match) : undefined),
  },
  {
    entity: "SECRET",
    pattern: String.raw`(?:sk-|gh[pousr]_|github_pat_|hf_|xox[abprs]-|glpat-|AIza)[\w-]{20,}|A[KS]IA[A-Z\d]{16}`,
    normalize: (match) => match,
  },
];
