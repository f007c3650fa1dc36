/** National identifiers, by ISO country code. */
import { digitAt, passesLuhn, passesVerhoeff, remainder, weightedSum } from "./checksums.js";
import {
  ANY_GROUPS,
  BARE,
  type BuiltIn,
  CHECKED,
  compact,
  digitsOf,
  LIKELY,
  numbers,
  type PatternRecognizer,
  WEAK,
} from "./types.js";

/** An identifier of letters and digits. With `context`, it is hidden only next to one of those words. */
function code(
  entity: string,
  pattern: RegExp,
  { context, valid }: { context?: readonly string[]; valid?: (code: string) => boolean } = {},
): PatternRecognizer {
  return {
    entity,
    anchor: "code",
    pattern: new RegExp(`(?:${pattern.source})\\b`),
    score: context ? WEAK : LIKELY,
    context,
    normalize: (match) => (valid?.(compact(match)) === false ? undefined : compact(match)),
  };
}

/** A number with check digits. Right after its name it is hidden even if they are wrong: a typo is still personal. */
function checked(
  entity: string,
  digits: readonly [number, number],
  context: readonly string[],
  valid: (digits: string) => boolean,
  distinctive?: RegExp,
): BuiltIn[] {
  return numbers(
    entity,
    { digits, context, pattern: ANY_GROUPS },
    ...(distinctive ? [{ pattern: distinctive, valid, score: LIKELY }] : []),
    { valid, score: CHECKED },
    { score: WEAK, labelled: true },
  );
}

const SSN_WORDS = ["ssn", "ssns", "social security", "social", "ss", "tax id", "national id"];
const LICENCE_WORDS = ["driver s licen*", "drivers licen*", "driver licen*", "driving licen*", "licence number", "dl"];
const isSsn = (digits: string) => /^(?!000|666|9)\d{3}(?!00)\d\d(?!0000)/.test(digits);
const isItin = (digits: string) => /^9\d\d(?:5\d|6[0-5]|7\d|8[0-8]|9[0-24-9])/.test(digits);

const us = [
  ...checked("US_SSN", [9, 9], SSN_WORDS, isSsn, /^\d{3}([ -])\d\d\1\d{4}$/),
  ...checked("US_ITIN", [9, 9], ["itin", "taxpayer", "tax id", "tin"], isItin, /^\d{3}-\d\d-\d{4}$/),
  ...numbers("US_PASSPORT", { context: ["passport*"] }, { digits: [8, 9], pattern: BARE, score: WEAK }),
  code("US_PASSPORT", /[A-Z]{1,2}\d{6,8}|[CFGHJK]\d[A-Z\d]{7}/, { context: ["passport*", "паспорт*"] }),
  ...numbers("US_DRIVER_LICENSE", { context: LICENCE_WORDS }, { digits: [6, 14], pattern: ANY_GROUPS, score: WEAK }),
  code("US_DRIVER_LICENSE", /[A-Z]{1,2}\d[\d-]{3,17}\d/, { context: LICENCE_WORDS }),
];

const isNhs = (digits: string) => weightedSum(digits, [10, 9, 8, 7, 6, 5, 4, 3, 2, 1]) % 11 === 0;
const NINO_PREFIX = "(?!BG|GB|NK|KN|TN|NT|ZZ)[A-CEGHJ-PR-TW-Z][A-CEGHJ-NPR-TW-Z]";
const NINO_WORDS = ["nino", "national insurance", "ni"];
const spacedNino = (prefix: string, context?: readonly string[]): PatternRecognizer => ({
  ...code("UK_NINO", new RegExp(`(?<=\\b(${prefix} ))\\d\\d ?\\d\\d ?\\d\\d ?[A-D]`), context && { context }),
  anchor: "digits",
});

const uk = [
  ...checked("UK_NHS", [10, 10], ["nhs"], isNhs),
  code("UK_NINO", new RegExp(`${NINO_PREFIX}\\d{6} ?[A-D]`)),
  code("UK_NINO", /[a-zA-Z]{2}\d{6} ?[a-dA-D]/, { context: NINO_WORDS }),
  spacedNino(NINO_PREFIX),
  spacedNino("[A-Z]{2}", NINO_WORDS),
];

const INN_WEIGHTS = [3, 7, 2, 4, 10, 3, 5, 9, 4, 6, 8];
const innDigitFits = (digits: string, index: number) =>
  (weightedSum(digits, INN_WEIGHTS.slice(-index)) % 11) % 10 === digitAt(digits, index);
const isInn = (digits: string) =>
  digits.length === 10 ? innDigitFits(digits, 9) : innDigitFits(digits, 10) && innDigitFits(digits, 11);
const isSnils = (digits: string) => (weightedSum(digits, [9, 8, 7, 6, 5, 4, 3, 2, 1]) % 101) % 100 === +digits.slice(9);
const isOgrn = (digits: string) => remainder(digits.slice(0, -1), digits.length - 2) % 10 === +digits.slice(-1);
const PASSPORT_WORDS = ["паспорт*", "загранпаспорт*", "passport*", "pasport*", "серия", "серии", "удостоверени*"];
const INN_WORDS = ["инн", "inn", "налогоплательщик*", "налогов*", "tax id", "taxpayer", "tin"];

const ru: BuiltIn[] = [
  ...numbers(
    "RU_PASSPORT",
    { context: PASSPORT_WORDS, score: WEAK },
    { digits: [10, 10], pattern: /^\d\d[ -]?\d\d[ -]?\d{3} ?\d{3}$/, score: 2 * WEAK },
    { digits: [9, 9], pattern: /^\d\d \d{7}$/ },
    { digits: [6, 6], pattern: BARE, labelled: true },
    { digits: [10, 10], pattern: /^\d\d \d\d \d{6}$/, score: LIKELY },
  ),
  {
    entity: "RU_PASSPORT",
    anchor: "digits",
    pattern: /(?<=\b(\d\d ?\d\d[ ,]{0,2}(?:№|N|No|#|[Нн]омер|number)[ .:]{0,2}))\d{6}\b/,
    score: WEAK,
    context: PASSPORT_WORDS,
    normalize: digitsOf,
  },
  ...checked(
    "RU_SNILS",
    [11, 11],
    ["снилс*", "snils", "страхов*", "пенсион*"],
    isSnils,
    /^\d{3}([ -])\d{3}\1\d{3}[ -]\d\d$/,
  ),
  ...checked("RU_INN", [10, 10], INN_WORDS, isInn),
  ...checked("RU_INN", [12, 12], INN_WORDS, isInn),
  ...checked("RU_OGRN", [13, 15], ["огрн*", "ogrn*"], isOgrn),
  ...numbers(
    "RU_OMS",
    { context: ["омс", "oms", "полис*", "polis", "енп"] },
    { digits: [16, 16], pattern: ANY_GROUPS, score: CHECKED },
  ),
  ...numbers(
    "RU_BANK_ACCOUNT",
    {},
    { digits: [20, 20], pattern: /^4[02]\d{3} ?(?:810|840|978)[\d ]+$/, score: LIKELY },
  ),
];

const dniLetterFits = (id: string) =>
  "TRWAGMYFPDXBNJZSQVHLCKE"[+id.slice(0, -1).replace(/^[XYZ]/, (first) => String("XYZ".indexOf(first))) % 23] ===
  id.at(-1);

const es = [
  code("ES_NIF", /\d{8}-?[A-Z]/, { valid: dniLetterFits }),
  code("ES_NIE", /[XYZ]-?\d{7}-?[A-Z]/, { valid: dniLetterFits }),
];

const it = [
  code("IT_FISCAL_CODE", /[A-Z]{6}[\dL-V]{2}[A-EHLMPRST][\dL-V]{2}[A-Z][\dL-V]{3}[A-Z]/),
  ...checked("IT_VAT_CODE", [11, 11], ["iva", "piva", "vat"], passesLuhn),
  code("IT_DRIVER_LICENSE", /[A-Z]{2}\d{7}[A-Z]|U1[A-Z\d]{7}[A-Z]/, { context: ["patente"] }),
  code("IT_PASSPORT", /[A-Z]{2}\d{7}/, { context: ["passaporto"] }),
  code("IT_IDENTITY_CARD", /[A-Z]{2}(?:\d{7}|\d{5}[A-Z]{2})/, { context: ["identità", "identita", "cie"] }),
];

const pl = checked(
  "PL_PESEL",
  [11, 11],
  ["pesel"],
  (digits) => weightedSum(digits, [1, 3, 7, 9, 1, 3, 7, 9, 1, 3, 1]) % 10 === 0,
);

const fi = [
  code("FI_PERSONAL_IDENTITY_CODE", /\d{6}[-+A-FU-Y]\d{3}[\dA-Y]/, {
    valid: (id) => "0123456789ABCDEFHJKLMNPRSTUVWXY"[+(id.slice(0, 6) + id.slice(-4, -1)) % 31] === id.at(-1),
  }),
];

const sg = [
  code("SG_NRIC_FIN", /[STFGM]\d{7}[A-Z]/),
  code("SG_UEN", /\d{8,9}[A-Z]|[TSR]\d\d[A-Z]{2}\d{4}[A-Z]/, { context: ["uen"] }),
];

const isAbn = (digits: string) => (weightedSum(digits, [10, 1, 3, 5, 7, 9, 11, 13, 15, 17, 19]) - 10) % 89 === 0;
const isAcn = (digits: string) => weightedSum(digits, [8, 7, 6, 5, 4, 3, 2, 1, 1]) % 10 === 0;
const isTfn = (digits: string) => weightedSum(digits, [1, 4, 3, 7, 5, 8, 6, 9, 10]) % 11 === 0;
const isMedicare = (digits: string) => weightedSum(digits, [1, 3, 7, 9, 1, 3, 7, 9]) % 10 === digitAt(digits, 8);

const au = [
  ...checked("AU_ABN", [11, 11], ["abn", "business number"], isAbn),
  ...checked("AU_ACN", [9, 9], ["acn", "company number"], isAcn),
  ...checked("AU_TFN", [9, 9], ["tfn", "tax file"], isTfn),
  ...checked("AU_MEDICARE", [10, 11], ["medicare"], isMedicare),
];

const india = [
  ...checked("IN_AADHAAR", [12, 12], ["aadhaar", "aadhar", "uidai"], passesVerhoeff, /^[2-9]\d{3} \d{4} \d{4}$/),
  code("IN_PAN", /[A-Z]{3}[ABCFGHJLPT][A-Z]\d{4}[A-Z]/),
  code("IN_GSTIN", /[0-3]\d[A-Z]{5}\d{4}[A-Z][A-Z\d]Z[A-Z\d]/),
  code("IN_VOTER", /[A-Z]{3}\d{7}/, { context: ["voter", "epic"] }),
  code("IN_VEHICLE_REGISTRATION", /[A-Z]{2}\d\d?[A-Z]{1,3}\d{4}/, { context: ["vehicle", "registration"] }),
];

const kr = numbers(
  "KR_RRN",
  { digits: [13, 13] as const, context: ["rrn", "resident registration", "주민*"] },
  { pattern: /^\d\d[01]\d[0-3]\d-[1-8]\d{6}$/, score: LIKELY },
  { pattern: BARE, score: WEAK },
);

const isThaiId = (digits: string) =>
  (11 - (weightedSum(digits, [13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2]) % 11)) % 10 === digitAt(digits, 12);
const th = checked("TH_TNIN", [13, 13], ["tnin", "thai id", "national id"], isThaiId, /^\d-\d{4}-\d{5}-\d\d-\d$/);

export const COUNTRIES = { us, uk, ru, es, it, pl, fi, sg, au, in: india, kr, th } satisfies Record<string, BuiltIn[]>;
export type Country = keyof typeof COUNTRIES;
export const DEFAULT_COUNTRIES: readonly Country[] = ["us", "uk", "ru"];
