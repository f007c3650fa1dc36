/** Keys that say what their value is, whatever it looks like. */
import { foldWords } from "../../finding.js";
import { digitsOf } from "./types.js";

export interface KeyRule {
  readonly entity: string;
  /** Matches the key as lower-case words with single spaces. */
  readonly key: RegExp;
  /** Whether a value without quotes runs to the end of its line, and not just of its word. */
  readonly phrase?: boolean;
  /** Whether the key is so common that another personal key must stand close by. */
  readonly ambiguous?: boolean;
  /** The form in which two spellings are equal, or nothing if this is no such value. `bare` means without quotes. */
  normalize(value: string, bare: boolean): string | undefined;
}

const endingIn = (...names: string[]) => new RegExp(`(?:^| )(?:${names.join("|")})$`);

/** Templates, masks, type names and other stand-ins for a value. */
const PLACEHOLDER =
  /^(?:<.*>|\[.*\]|\{.*\}|\$\{.*|\$\(.*|\$[A-Z_]+|%\(?\w*\)?s(?:.%s)*|%\w+%|\?|[*x•._#-]+|your[ _-].*|null|none|nil|undefined|true|false|n\/a|unknown|str(?:ing)?|text|int(?:eger)?|number|bool(?:ean)?|any|bytes|required|optional|redacted|hidden|include|omit|same-origin)$/is;
/** A call, an index, a member or a variable named after what it holds. */
const EXPRESSION =
  /^[\w.]+[([<]|^[a-z_]+(?:\.[a-z_]+)+!?$|^[$@:&*]?[a-z_]*(?:pass|pwd|secret|key|token|auth|cred)[a-z_]*$/i;

function secret(value: string, bare: boolean): string | undefined {
  if (value.length < 3 || (bare && EXPRESSION.test(value))) return undefined;
  return /^[A-Z]+(?:_[A-Z]+)+$| (?:password|key|token|secret)\b/.test(value) ? undefined : value;
}

const isRandom = (value: string) => value.length >= 12 && /\d|[a-z][A-Z].*[a-z][A-Z]/.test(value) && !/\s/.test(value);
const randomSecret = (value: string, bare: boolean) => (isRandom(value) ? secret(value, bare) : undefined);

const CAPITALISED = /^\p{Lu}[\p{L}'’.-]*(?:[ +](?:(?:van|von|de[rnl]?|d[aiu]|la|bin|al) )*\p{Lu}[\p{L}'’.-]*){0,3}$/u;
const FULL_NAME = /\p{L}\.?[ +]\p{L}/u;
const ORGANISATION = /\b(?:Inc|LLC|Ltd|Corp|GmbH|Bank|Team|Support|Agent|Assistant|Service|Bot)\b|^(?:ООО|[ОЗП]?АО) /;

const when = (condition: boolean, value: string) => (condition ? foldWords(value) : undefined);

const name = (value: string, bare: boolean) =>
  when(bare ? CAPITALISED.test(value) : /^\p{L}[\p{L}\p{M}'’., +-]{0,99}$/u.test(value), value);
const fullName = (value: string) =>
  when(CAPITALISED.test(value) && FULL_NAME.test(value) && !ORGANISATION.test(value), value);

/** A house number before or after a word, a flat, or a Russian address. */
const STREET =
  /(?:^|, ?)\d{1,6}[a-zA-Z]?,?[ +][\p{L}\d]|\p{Lu}\p{L}+[.,]?[ +]#?\d{1,5}[a-zA-Z]?(?:,|$| \p{Lu})|[а-я][.,]? ?\d/u;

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
    normalize: (value, bare) => (value.length >= 8 && (!bare || /\d/.test(value)) ? secret(value, bare) : undefined),
  },
  {
    entity: "SECRET",
    key: /^(?!.*(?:page|next|continuation|sync|cursor|[be]os|pad|stop|idempotency))(?:.* )?(?:token|secret|credentials?|pwd|sig|токен)$/,
    normalize: (value, bare) => (value.startsWith("/") ? undefined : randomSecret(value, bare)),
  },
  {
    entity: "SECRET",
    key: endingIn("authorization", "cookie"),
    phrase: true,
    normalize: (value) =>
      /^(?:\w+ )?[\w.~+/=-]*[\d=][\w.~+/=-]*$|^[\w.-]+=\S{8}/.test(value) && value.length >= 8 ? value : undefined,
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
  { entity: "PERSON", key: /^(?:user )?name$/, phrase: true, ambiguous: true, normalize: fullName },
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
    normalize: (value) => when(/^(?=.*\d)[A-Z\d][A-Z\d -]{2,9}$/.test(value), value),
  },
  {
    entity: "RU_PASSPORT",
    key: endingIn("passport seri[ae]s?", "серия паспорта", "паспорт серия"),
    normalize: (value) => (/^\d\d ?\d\d$/.test(value) ? digitsOf(value) : undefined),
  },
];

/** What a value under a rule's key is equal by, or nothing if it is not to be hidden. */
export function keyedValue(rule: KeyRule, value: string, bare: boolean): string | undefined {
  return value === "" || PLACEHOLDER.test(value) ? undefined : rule.normalize(value, bare);
}
