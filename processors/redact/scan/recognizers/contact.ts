/** Ways to reach a person or a machine. */
import { isIPv4, isIPv6 } from "node:net";
import { type BuiltIn, CERTAIN, compact, LIKELY, numbers, WEAK } from "./types.js";

const LETTER = "a-zA-Z\\u00c0-\\u024f\\u0370-\\u052f";
const MAILBOX = `[${LETTER}\\d_](?:[${LETTER}\\d_.%+-]|'(?=[a-zA-Z])){0,63}`;
const DOMAIN = `(?:[${LETTER}\\d-]{1,63}\\.){1,8}(?:xn--[a-z\\d-]{2,20}|[a-zA-Z]{2,24}|[а-яА-Я]{2,8})`;
/** Images for dense screens, Git remotes, systemd units and methods in code. */
const NOT_MAIL =
  /\.(?:png|jpe?g|gif|webp|avif|svg|ico|css|js|json|ts|tgz|txt|ya?ml|service|socket)$|^git@|\.(?:to|get|is)[A-Z][a-z]+$/;

const PHONE_WORDS = [
  ...["phone*", "telephone*", "tel", "mobile", "cell", "cellphone", "fax", "msisdn", "whatsapp", "viber", "landline"],
  ...[
    "call me",
    "call us",
    "call him",
    "call her",
    "call back",
    "text me",
    "reach me",
    "contact number",
    "my number",
    "caller id",
  ],
  ...["телефон*", "тел", "моб", "мобильн*", "сотов*", "факс*", "позвон*", "перезвон*", "звонит*", "мой номер"],
  ...["telefon*", "teléfono", "téléphone"],
];
const CALLING_WORDS = [
  ...PHONE_WORDS,
  ...["call", "called", "calling", "dial", "dialed", "ring", "reach*", "contact*", "sms", "messages to", "message to"],
  ...["answering", "office", "desk", "hotline", "связ*", "контакт*"],
];

/** Amounts in thousands, dates, and ranges of years. */
const NOT_PHONE =
  /^\d{1,2}(?:[ .]\d{3})+$|000[ .]000$|^\d\d?[.-]\d\d?[.-](?:19|20)\d\d\b|^(?:19|20)\d\d-(?:19|20)\d\d$/;

/** Such as `512 256 1024`. */
const areSizes = (text: string) => text.split(/[ -]/).every((group) => +group % 32 === 0 || +group % 100 === 0);

/** Addresses that name no one: this machine, no machine, and masks. */
const IMPERSONAL_IPV4 = /^(?:127|0|255)\./;
/** Global and local ranges, or all eight groups: `dead::beef` is C++ and `1000::2` is a slice. */
const ASSIGNED_IPV6 = /^2(?!000)|^f[cde].*\d|^[^:]+(?::[^:]+){7}$/i;

const ipv4 = {
  entity: "IP_ADDRESS",
  anchor: "digits",
  // A capital before a slash is a product and its version, as in a user agent.
  pattern:
    /(?<![a-zA-Z.]|\b[A-Z][a-zA-Z]{1,20}\/|[=~>]=|(?:ersion|ерсии) [\d.]{7,15} (?:to|->|до|на) )\d{1,3}(?:\.\d{1,3}){3}(?![a-zA-Z\d]|\.(?:\d|jar|zip|tar|whl)|-(?:generic|SNAPSHOT|alpha|beta|rc)| release)/,
  normalize: (match: string) => (isIPv4(match) && !IMPERSONAL_IPV4.test(match) ? match : undefined),
} as const;

export const CONTACT: readonly BuiltIn[] = [
  {
    entity: "EMAIL_ADDRESS",
    anchor: "@",
    pattern: new RegExp(`(?<=(${MAILBOX}))@${DOMAIN}`),
    score: CERTAIN,
    normalize: (match) => (NOT_MAIL.test(match) ? undefined : match.toLowerCase()),
  },
  ...numbers(
    "PHONE_NUMBER",
    // The last ten digits are the same with and without the country's or the trunk's prefix.
    { context: CALLING_WORDS, canonical: (digits: string) => digits.slice(-10) },
    { digits: [11, 11], pattern: /^\(?\+[17]/, score: CERTAIN },
    { digits: [10, 15], pattern: /^\(?\+[2-689]/, score: CERTAIN },
    { digits: [8, 14], pattern: /^\(?\+[1-9]\d{0,2}[ ()-]/, score: LIKELY },
    { digits: [10, 13], pattern: /^(?:(?:00)?1[ .-]?)?\(\d{3}\)[ -]?\d{3}[ .-]?\d{4}$/, score: CERTAIN },
    { digits: [10, 13], pattern: /^(?:(?:00)?1[ .-])?[2-9]\d\d([.-])\d{3}\1\d{4}$/, score: LIKELY },
    {
      digits: [10, 11],
      pattern: /^(?:1 )?[2-9]\d\d [2-9]\d\d[ -]\d{4}$/,
      valid: (_, text) => !areSizes(text),
      score: LIKELY,
    },
    { digits: [10, 16], pattern: /^(?:00[1-9]\d{0,2}|011 [1-9]\d{0,2}) \d/, score: LIKELY },
    { digits: [10, 11], pattern: /^(?:[78][ -]?)?\(\d{3,5}\)[ -]?\d{1,3}[ -]?\d\d[ -]?\d\d$/, score: LIKELY },
    { digits: [11, 11], pattern: /^[78][ -]?[3489]\d\d[ -]\d{3}[ -]?\d\d[ -]?\d\d$/, score: LIKELY },
    { digits: [10, 10], pattern: /^[3489]\d\d[ -]\d{3}([ -])\d\d\1\d\d$/, score: LIKELY },
    { digits: [11, 11], pattern: /^[78] ?9\d\d ?\d{7}$/, score: LIKELY },
    { digits: [10, 11], pattern: /^0[1-9]\d{0,3}(?:[ -]\d{6,8}|([ -])\d{3,4}\1\d{3,4})$/, score: LIKELY },
    { digits: [10, 10], pattern: /^0[1-9](?:\d\d|\d \d{3}|[ .]\d\d)(?:[ .]\d\d){2,3}$/, score: LIKELY },
    { digits: [9, 11], pattern: /^\((?!(?:19|20)\d\d)\d{2,5}\) \d{3,5}[ -]\d{4}$/, score: LIKELY },
    { digits: [7, 15], pattern: /[ ().-]/, valid: (_, text) => !NOT_PHONE.test(text), score: WEAK },
    { digits: [7, 15], pattern: /^(?!1[5-9]\d{8}(?:\d{3})?$)\+?\d+$/, score: WEAK, context: PHONE_WORDS },
    { digits: [7, 15], pattern: /./, score: WEAK, context: PHONE_WORDS, labelled: true },
    { digits: [10, 12], pattern: /^\d+$/, score: WEAK, context: ["contact", "контакт"], labelled: true },
  ),
  // A version's parts are seldom so large.
  {
    ...ipv4,
    score: CERTAIN,
    normalize: (match) => (/\d{3}(?!.*\.0$)/.test(match) ? ipv4.normalize(match) : undefined),
  },
  { ...ipv4, score: LIKELY, context: ["ip", "ipv", "addr", "host"] },
  {
    entity: "IP_ADDRESS",
    anchor: ":",
    pattern:
      /(?<=(?<![\w.])([\da-fA-F]{4}))(?::[\da-fA-F]{0,4}){1,6}:(?:[\da-fA-F]{1,4}|(?<=\w:\w{1,4}::))(?!\w|:[\da-fA-F])/,
    score: CERTAIN,
    normalize: (match) =>
      isIPv6(match) && ASSIGNED_IPV6.test(match) ? new URL(`http://[${match}]`).hostname : undefined,
  },
  {
    entity: "MAC_ADDRESS",
    anchor: ":",
    pattern: /(?<=(?<!\w|\b[\da-fA-F]{2}:)([\da-fA-F]{2}))(?::[\da-fA-F]{2}){5}(?!\w|:[\da-fA-F])/,
    score: CERTAIN,
    normalize: hardwareAddress,
  },
  {
    entity: "MAC_ADDRESS",
    anchor: "code",
    pattern:
      /(?=[\d.-]{0,16}[a-fA-F])(?:[\da-fA-F]{2}(?:-[\da-fA-F]{2}){5}|[\da-f]{4}(?:\.[\da-f]{4}){2})(?![\w-]|\.\w)/,
    score: CERTAIN,
    normalize: hardwareAddress,
  },
];

function hardwareAddress(match: string): string | undefined {
  return /^(?:0+|F+)$/.test(compact(match)) ? undefined : compact(match);
}
