import { hash } from "node:crypto";
import { passesLuhn, remainder } from "./checksums.js";
import { ANY_GROUPS, type BuiltIn, CERTAIN, CHECKED, compact, LIKELY, numbers, WEAK } from "./types.js";

const CARD_WORDS = [
  ...["card", "cards", "cc", "ccn", "pan", "credit", "debit", "visa", "mastercard", "amex", "maestro", "unionpay"],
  ...["cardnumber", "creditcard", "карт*", "мир"],
];

/** The prefixes and lengths that payment networks issue. */
const ISSUED =
  /^(?:4\d{15}(?:\d{3})?|(?:5[0-8]|2[2-7])\d{14}|(?:220[0-4]|35\d\d|6\d{3})\d{12}(?:\d{3})?|3[47]\d{13}|3[0689]\d{12}|(?:8600|9860)\d{12})$/;
const CARD_GROUPS = /^\d{4}([ .+-]| {2})(?:\d{4}\1\d{4}\1\d{3,4}(?:\1\d{3})?|\d{6}\1\d{4,5})$/;

const isCard = (digits: string) => passesLuhn(digits) && ISSUED.test(digits);

/** The length of an IBAN, and the countries that use it. */
const IBAN_COUNTRIES = {
  15: "NO",
  16: "BE",
  18: "DK FI FK FO GL NL SD",
  19: "MK SI",
  20: "AT BA EE KZ LT LU MN XK",
  21: "CH HR LI LV",
  22: "BG BH CR DE GB GE IE ME RS VA",
  23: "AE GI IL IQ OM SO TL",
  24: "AD CZ ES MD PK RO SA SE SK TN VG",
  25: "LY PT ST",
  26: "IS TR",
  27: "BI DJ FR GR IT MC MR SM",
  28: "AL AZ BY CY DO GT HN HU LB NI PL SV",
  29: "BR EG PS QA UA",
  30: "JO KW MU YE",
  31: "MT SC",
  32: "LC",
  33: "RU",
};
const IBAN_LENGTHS = new Map(
  Object.entries(IBAN_COUNTRIES).flatMap(([length, countries]) => countries.split(" ").map((code) => [code, +length])),
);

/** An IBAN's groups run on into the words after it, so its country says where it ends. */
function ibanExtent(match: string): number {
  let wanted = IBAN_LENGTHS.get(match.slice(0, 2).toUpperCase()) ?? 0;
  let end = 0;
  for (; wanted > 0 && end < match.length; end++) if (!" -".includes(match.charAt(end))) wanted--;
  return wanted === 0 && !/\w/.test(match.charAt(end)) ? end : 0;
}

const iban = {
  entity: "IBAN_CODE",
  anchor: "code",
  pattern: /[a-zA-Z]{2}\d\d(?:[ -]?[a-zA-Z\d]){11,30}/,
  extent: ibanExtent,
} as const;

function checkedIban(match: string): string | undefined {
  const code = compact(match);
  return remainder(code.slice(4) + code.slice(0, 4), 97) === 1 ? code : undefined;
}

const BASE58 = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";

/** 25 bytes, of which the last four begin the double SHA-256 of the others. */
function checkedBase58(address: string): string | undefined {
  const number = [...address].reduce((sum, character) => sum * 58n + BigInt(BASE58.indexOf(character)), 0n);
  const bytes = Buffer.from(number.toString(16).padStart(50, "0"), "hex");
  const digest = hash("sha256", hash("sha256", bytes.subarray(0, 21), "buffer"), "buffer");
  return digest.subarray(0, 4).equals(bytes.subarray(21)) ? address : undefined;
}

const base58 = { entity: "CRYPTO", anchor: "token", pattern: /[13LMDT][1-9A-HJ-NP-Za-km-z]{25,34}\b/ } as const;

export const FINANCE: readonly BuiltIn[] = [
  ...numbers(
    "CREDIT_CARD",
    { context: CARD_WORDS },
    { digits: [14, 19], pattern: CARD_GROUPS, valid: isCard, score: CERTAIN },
    { digits: [14, 19], pattern: /^\d+$|^\d{8} \d{8}$|^\d{6} \d{10,13}$/, valid: isCard, score: LIKELY },
    { digits: [12, 19], pattern: /^(?!1[5-7]|19)\d+(?:[ -]\d+)*$/, valid: passesLuhn, score: CHECKED },
    { digits: [15, 16], pattern: CARD_GROUPS, score: WEAK, labelled: true },
  ),
  { ...iban, score: CERTAIN, normalize: checkedIban },
  { ...iban, score: WEAK, context: ["iban"], labelled: true, normalize: compact },
  ...numbers(
    "US_BANK_NUMBER",
    { context: ["bank account", "account number", "account no", "acct", "routing", "checking account"] },
    { digits: [8, 17], pattern: ANY_GROUPS, score: WEAK, labelled: true },
  ),
  { ...base58, score: CERTAIN, normalize: checkedBase58 },
  { ...base58, score: WEAK, context: ["wallet*", "btc", "bitcoin", "кошел*"] },
  { entity: "CRYPTO", anchor: "token", pattern: /(?:bc|ltc)1[qp][02-9ac-hj-np-z]{37,58}\b/, score: CERTAIN },
  {
    entity: "CRYPTO",
    anchor: "token",
    pattern: /0x(?!0{30})[\da-fA-F]{40}\b/,
    score: LIKELY,
    normalize: (match) => match.toLowerCase(),
  },
];
