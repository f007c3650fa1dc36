/** Keys that say what their value is, whatever it looks like. */
import { foldWords } from "../../finding.js";
import { digitsOf } from "./types.js";

export interface KeyRule {
  readonly entity: string;
  /** Matches the key as lower-case words with single spaces. */
  readonly key: RegExp;
  /** Whether a value without quotes runs to the end of its line, and not just of its word. */
  readonly phrase?: boolean;
  /** For a key too common to tell by itself: what must stand close by. */
  readonly nearby?: RegExp;
  /** The form in which two spellings are equal, or nothing if this is no such value. `bare` means without quotes. */
  normalize(value: string, bare: boolean): string | undefined;
}

/** No name, date or address is longer. */
const MAX_PLAIN_VALUE = 300;

const endingIn = (...names: string[]) => new RegExp(`(?:^| )(?:${names.join("|")})$`);

/** Templates, masks, type names and other stand-ins for a value. */
const PLACEHOLDER =
  /^(?:<.*>|\[.*\]|\{.*\}|\$\{.*|\$\(.*|\$[A-Z_]+|%\(?\w*\)?s(?:.%s)*|%\w+%|\?|[*x•._#-]+|your[ _-].*|null|none|nil|undefined|true|false|n\/a|unknown|str(?:ing)?|text|int(?:eger)?|number|bool(?:ean)?|any|bytes|required|optional|redacted|hidden|include|omit|same-origin|(?:first|last|full) name)$/is;
/** A call, an index, a member or a variable named after what it holds. */
const EXPRESSION =
  /^[\w.]+[([<]|^[a-zA-Z_]+(?:\.[a-zA-Z_]+)+!?$|^[$@:&*]?(?:[a-z]+_)*(?:pass(?:word)?|pwd|secret|key|token|auth)(?:_[a-z]+)*$|^[a-z]+(?:Pass(?:word)?|Secret|Key|Token)$/;
/** The name of a variable, or a message about a secret. */
const ABOUT_SECRET =
  /^[A-Z]+(?:_[A-Z]+)+$|^process\.env\.|\.\.\.$|\byour[_-]| (?:[Pp]assword|[Kk]ey|token|secret|required|must|short|invalid)\b/;

function secret(value: string, bare: boolean): string | undefined {
  if (value.length < 3 || (bare && EXPRESSION.test(value))) return undefined;
  return ABOUT_SECRET.test(value) ? undefined : value;
}

const isRandom = (value: string) => value.length >= 12 && /\d|[a-z][A-Z].*[a-z][A-Z]/.test(value) && !/\s/.test(value);
const randomSecret = (value: string, bare: boolean) => (isRandom(value) ? secret(value, bare) : undefined);

const CAPITALISED = /^\p{Lu}[\p{L}'’.-]*(?:[ +](?:(?:van|von|de[rnl]?|d[aiu]|la|bin|al) )*\p{Lu}[\p{L}'’.-]*){0,3}$/u;
const FULL_NAME = /\p{L}\.?[ +]\p{L}/u;
/** Companies and software, and what a speaker says after `Customer:` in a transcript. */
const NO_PERSON =
  /\b(?:Inc|LLC|Ltd|Corp|GmbH|Bank|Team|Support|Agent|Assistant|Services?|Bot|Engineering|Platform|Google|Microsoft|Hi|Hello|Hey|Thanks?|Yes|No|OK|Okay|Sure|Good|I|My|The)\b|Здравствуйте|Добрый|^(?:ООО|[ОЗП]?АО) /;

const when = (condition: boolean, value: string) => (condition ? foldWords(value) : undefined);

const name = (value: string, bare: boolean) =>
  when(bare ? CAPITALISED.test(value) : /^\p{L}[\p{L}\p{M}'’., +-]{0,99}$/u.test(value), value);
const fullName = (value: string) =>
  when(CAPITALISED.test(value) && FULL_NAME.test(value) && !NO_PERSON.test(value), value);

/** A house number before or after a word, a flat, or a Russian address. */
const STREET =
  /(?:^|, ?)\d{1,6}[a-zA-Z]?,?[ +][\p{L}\d]|\p{Lu}\p{L}+[.,]?[ +]#?\d{1,5}[a-zA-Z]?(?:,|$| \p{Lu})|[а-я][.,]? ?\d/u;

const PERSONAL_KEY = /(?:e-?mail|phone|ssn|dob|birth|card|passport)[a-z_]{0,12}["']?\s?[:=]\s?(?![\s{])/i;
const passportPart = (shape: RegExp) => (value: string) => (shape.test(value) ? digitsOf(value) : undefined);
const passportSeries = passportPart(/^\d\d ?\d\d$/);

const PEOPLE = "customer|client|patient|passenger|guest|employee|applicant|recipient|payee|payer|beneficiary|holder";

export const KEY_RULES: readonly KeyRule[] = [
  {
    entity: "SECRET",
    key: endingIn(
      "(?:pg|db)?password",
      "passwd",
      "pass ?phrase",
      "passcode",
      "(?:db|smtp|user) (?:pass|pwd)",
      "пароль",
    ),
    normalize: secret,
  },
  {
    entity: "SECRET",
    key: endingIn(
      "(?:api|access|secret|private|signing|encryption|master|account|license|subscription) ?key",
      "(?:access|refresh|auth|api|session|bearer|bot|id|security) ?token",
      "(?:client|app|api|jwt|webhook) secret",
    ),
    normalize: (value, bare) =>
      value.length >= 8 && (!bare || /\d|^[^_]{16}/.test(value)) ? secret(value, bare) : undefined,
  },
  {
    entity: "SECRET",
    key: /^(?!.*(?:page|next|continuation|sync|cursor|[be]os|pad|stop|idempotency))(?:.* )?(?:token|secret|credentials?|sig|токен)$/,
    normalize: (value, bare) => (value.startsWith("/") ? undefined : randomSecret(value, bare)),
  },
  {
    entity: "SECRET",
    key: endingIn("pass", "pwd", "pw"),
    normalize: (value, bare) => (/^(?=.*\d)(?=.*\p{L})[^\s/]{6,128}$/u.test(value) ? secret(value, bare) : undefined),
  },
  {
    entity: "SECRET",
    key: endingIn("authorization", "cookie"),
    phrase: true,
    normalize: (value) =>
      /^(?:\w+ )?(?=[\w.~+/-]*[\d=])[\w.~+/=-]+$|^[\w.-]+=\S{8}/.test(value) && value.length >= 8 ? value : undefined,
  },
  {
    entity: "SECRET",
    key: endingIn("cv[vc]", "security code", "pin(?: code)?", "otp", "пин(?: код)?"),
    normalize: (value) => when(/^\d{3,8}$/.test(value), value),
  },
  {
    entity: "PERSON",
    key: endingIn(
      "(?:first|last|middle|given|family|maiden|sur|fore|legal) ?name",
      `(?:${PEOPLE.replace("client|", "")}|cardholder|contact|person) name`,
      ...["patronymic", "name on card", "fio", "фио", "ф и о", "фамилия", "отчество"],
    ),
    phrase: true,
    normalize: name,
  },
  { entity: "PERSON", key: endingIn("full ?name", "имя"), phrase: true, normalize: name },
  {
    entity: "PERSON",
    key: endingIn(
      PEOPLE,
      "cardholder",
      "owner",
      "клиент",
      "пациент",
      "получатель",
      "плательщик",
      "владелец",
      "заявитель",
    ),
    phrase: true,
    normalize: fullName,
  },
  { entity: "PERSON", key: /^(?:user )?name$/, phrase: true, nearby: PERSONAL_KEY, normalize: fullName },
  {
    entity: "DATE_TIME",
    key: endingIn("dob", "date of birth", "birth ?(?:date|day)", "дата рождения"),
    phrase: true,
    normalize: (value) => when(/\d\d/.test(value) && value.length <= 32, value),
  },
  {
    entity: "LOCATION",
    key: endingIn("address(?: line)?", "street", "адрес(?: [а-я]+)?", "улица", "прописка"),
    phrase: true,
    normalize: (value) => when(STREET.test(value) && !/[:(={]/.test(value), value),
  },
  {
    entity: "LOCATION",
    key: endingIn("zip ?(?:code)?", "post(?:al)? ?code", "почтовый индекс"),
    phrase: true,
    normalize: (value) => when(/^(?=.*\d)(?!\d+ ?[KMG]B$)[A-Z\d][A-Z\d -]{2,9}$/.test(value), value),
  },
  {
    entity: "RU_PASSPORT",
    key: endingIn("passport seri[ae]s?", "серия паспорта", "паспорт серия"),
    normalize: passportSeries,
  },
  {
    entity: "RU_PASSPORT",
    key: /^(?:seri[ae]s?|серия)$/,
    nearby: /passport|паспорт|(?:number|номер)["']?: ?["']?\d{6}\b/i,
    normalize: passportSeries,
  },
  {
    entity: "RU_PASSPORT",
    key: /^(?:number|номер)$/,
    nearby: /(?:seri[ae]s?|серия)["']?: ?["']?\d\d ?\d\d\b/i,
    normalize: passportPart(/^\d{6}$/),
  },
];

/** What a value under a rule's key is equal by, or nothing if it is not to be hidden. */
export function keyedValue(rule: KeyRule, value: string, bare: boolean): string | undefined {
  if (value.length > MAX_PLAIN_VALUE && rule.phrase && rule.entity !== "SECRET") return undefined;
  return value === "" || PLACEHOLDER.test(value) ? undefined : rule.normalize(value, bare);
}
