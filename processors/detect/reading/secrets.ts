/** Keys and tokens with a known shape, and what `redact` leaves in their place. */
const SECRET =
  /<SECRET(?::[\da-f]+)?>|-----BEGIN [A-Z ]{0,20}PRIVATE KEY|\b(?:(?:sk-|[sr]k_live_|gh[pousr]_|github_pat_|hf_|xox[abprs]-|glpat-|AIza|npm_|whsec_)[\w-]{20,}|A[KS]IA[A-Z\d]{16}\b|eyJ[\w-]{10,512}\.eyJ[\w-]{10,})/g;
const PLACEHOLDER = /x{8}|your[_-]|example|placeholder/i;

export function secretsIn(text: string): string[] {
  return text.match(SECRET)?.filter((secret) => !PLACEHOLDER.test(secret)) ?? [];
}

const PLAIN_NAME = /^(?:[\w.:/#|-]|<[A-Z_]+:[\da-f]+>){1,128}$/;
/** Phone, card, account and insurance numbers, alone or between separators, and IP addresses. */
const PERSONAL_NUMBER =
  /^[\d.-]{9,}$|(?<![a-z\d])(?:\d{9,11}|[2-6]\d{13,18}|\d{3}[.-]\d{2,3}[.-]\d{4}|(?:\d{4}-){3}\d{4}|\d{1,3}(?:\.\d{1,3}){3}|[A-Z]{2}\d{2}[A-Z\d]{11,30})(?![a-z\d])/;

/** Whether a name or id that a sender or a model chose is fit for an alert: no prose, address or secret. */
export function isPlainName(name: string): boolean {
  return PLAIN_NAME.test(name) && !PERSONAL_NUMBER.test(name) && secretsIn(name.replace(/<\w+:\w+>/g, "")).length === 0;
}

export function toolLabel(name: string): string {
  return isPlainName(name) ? name : "a tool";
}
