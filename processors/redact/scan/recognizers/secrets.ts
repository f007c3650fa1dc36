import { type BuiltIn, CERTAIN, type PatternRecognizer } from "./types.js";

/** The formats of keys that their vendors mark with a prefix. */
const VENDOR_KEYS = {
  "OpenAI, Anthropic, OpenRouter, Langfuse": /sk-(?:proj|ant|svcacct|admin|or|lf)-[\w-]{20,}/,
  "OpenAI's older keys, DeepSeek, LiteLLM": /sk-(?=[\w-]{0,32}[a-zA-Z\d]{12})(?=[\w-]{0,64}[A-Z\d])[\w-]{20,}/,
  "Stripe, Clerk": /(?:[sr]k_(?:live|test|prod)|whsec)_[a-zA-Z\d]{16,}/,
  GitHub: /gh[pousr]_[a-zA-Z\d]{20,}|github_pat_\w{22,}/,
  GitLab: /gl(?:pat|dt|rt|ptt|cbt|oas)-[\w-]{20,}(?:\.\w\w\.\w{9})?/,
  AWS: /(?:AKIA|ASIA|ABIA|ACCA)[A-Z\d]{16}\b|ABSK[a-zA-Z\d+/]{60,}=*/,
  Google: /AIza[\w-]{30,}|GOCSPX-[\w-]{20,}/,
  Slack: /(?:xox[abeprs]|xapp)-\d[\w-]{10,}/,
  "Hugging Face, Groq, Replicate, npm": /(?:hf|gsk|r8|npm)_[a-zA-Z\d]{30,}/,
  "xAI, Perplexity, Tavily, NVIDIA, Cerebras": /(?:xai|pplx|tvly(?:-dev|-prod)?|csk)-[a-zA-Z\d]{30,}|nvapi-[\w-]{40,}/,
  "LangSmith, Pinecone": /(?:lsv2_(?:pt|sk)|pcsk)_\w{30,}/,
  Yandex: /AQVN[\w-]{30,}|y[0-3]_[\w-]{50,}|YC[MNOP][\w-]{37}\b/,
  "PyPI, Docker": /pypi-Ag[\w-]{50,}|dckr_pat_[\w-]{20,}/,
  "Shopify, DigitalOcean, Databricks, Twilio": /(?:shp(?:at|ca|pa|ss)_|do[opr]_v1_|dapi|SK)[\da-f]{32,}\b/,
  "Grafana, Sentry, Linear, Notion": /(?:glsa|glc|sntry[su]|lin_api|ntn)_[\w+/]{30,}=*/,
  Atlassian: /ATATT3[\w=-]{50,}/,
  age: /AGE-SECRET-KEY-1[A-Z\d]{58}/,
  JWT: /eyJ[\w-]{8,}\.[\w-]{2,}\.[\w-]*(?:\.[\w-]{16,}\.[\w-]{16,})?/,
};

/** What documentation writes where a key would go. */
const SAMPLE = /x{12}|X{12}|your[_-]|YOUR[_-]|[_-](?:here|HERE)$/;

const secret = (anchor: PatternRecognizer["anchor"], pattern: RegExp): PatternRecognizer => ({
  entity: "SECRET",
  anchor,
  pattern,
  score: CERTAIN,
  normalize: (match) => (SAMPLE.test(match) ? undefined : match),
});

const SCHEME = /(?<=\b(?:[Bb]earer|BEARER|OAuth|Api-Key|ApiKey) )/.source;

export const SECRETS: readonly BuiltIn[] = [
  ...Object.values(VENDOR_KEYS).map((pattern) => secret("token", pattern)),
  // Keys whose prefix ends in a dot: SendGrid, Google's OAuth, Vault and Yandex's IAM.
  secret("token", /(?<=\b(SG\.|ya29\.|hv[sb]\.|t1\.))[\w-]{20,}(?:\.[\w-]{20,})?/),
  secret("token", /(?<=hooks\.slack\.com\/services\/\w{8,14}\/\w{8,14}\/|\/api\/webhooks\/\d{17,20}\/)[\w-]{20,}/),
  secret("token", new RegExp(`${SCHEME}(?=[\\w-]{1,64}[A-Z]|[a-z]{20})(?![A-Z_]{1,64}\\b)[\\w.~+/-]{15,}=*`)),
  secret("code", new RegExp(`${SCHEME}[\\w.~+/-]{7,}[\\w+/]=*`)),
  secret(
    "code",
    /(?<=(?:[Pp]assword|[Pp]asscode|[Пп]ароль)(?: (?:for|от|для|к) [^\s"]{1,24}(?: is|:| -)| is:?| was| to| -)? )(?=[\d-]{0,64}[a-zA-Z])[^\s"'\\<]{5,64}[^\s"'\\<.,;)]/,
  ),
  secret(
    "code",
    /(?<=\b(?:(?:API|api|secret|access)[ _]key|[Tt]oken)(?: is:?)? |(?:[Тт]окен|[Кк]люч(?: API)?)(?: -)? )(?=[\w-]{0,64}[a-zA-Z\d]{16})[\w+/-]{20,}=*/,
  ),
  // A Telegram bot's token.
  secret(":", /(?<=(?<!\d)(\d{8,10})):AA[\w-]{30,}/),
  secret(":", /(?<=curl [^\n]{0,200}(?:-u|--user) ['"]?[\w.@-]{1,64}):(?![$<{])[^\s"'\\]{4,128}/),
  secret(
    "@",
    /(?<=:\/\/[^\s:/"]{0,64}:(?![$<{*]|pass(?:word)?@)([^\s/"]{1,128}))(?=@[\w.[-]{1,253}(?![^\s/"]{0,64}@))/,
  ),
  {
    ...secret("token", /(?<=\b[Bb]asic )[a-zA-Z\d+/]{12,}=*/),
    normalize: (match) => (/^[ -~]+:[ -~]*$/.test(Buffer.from(match, "base64").toString("latin1")) ? match : undefined),
  },
  {
    // A key that was cut off has no last line, and is hidden as far as it goes.
    ...secret(
      "text",
      /-----BEGIN [A-Z\d ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----(?:\s{1,40}[\w-]{4,12}: [^"\\\n]{1,80}){0,4}(?:[\s\\]{0,40}[a-zA-Z\d+/=]{16,4096}){1,400}(?:[\s\\a-zA-Z\d+/=]{0,120}-----END [A-Z\d ]{1,40}-----)?/,
    ),
    normalize: (match) => match.replace(/\s/g, ""),
  },
];
