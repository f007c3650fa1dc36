/** Phrases, in English and Russian, that the rules look for. */

const anyOf = (phrases: readonly string[], flags = "i") => new RegExp(phrases.join("|"), flags);
const { raw } = String;

const ENGLISH_HEDGE = anyOf([
  raw`(?:\bnot|n['’]t|\bcannot|\bunable to|\bfailed to) (?:\w+ ){0,3}?(?:f[io]u?nd|locate|know|sure|certain|confirm|verify|answer|determine|see|say|tell|access|retrieve|provide|available|aware|return|contain|mention|turn up|show|able|list|specif|help with)`,
  raw`(?:\bnot|n['’]t) have (?:\w+ ){0,3}?(?:information|info|details|data|access|answer|record|document|context|enough|any)`,
  raw`\b(?:no|insufficient) (?:[\w-]+ ){0,3}?(?:information|info|results?|documents?|documentation|data|records?|match\w*|articles?|sources?|details|mention|context|idea|available|found)\b`,
  raw`\b(?:there (?:are|is|were|was)(?: \w+)? (?:no|not)|there (?:are|is)n['’]t|found no|nothing (?:in|on|about|relevant|came|was|match))`,
  raw`\b(?:unfortunately|i['’]m afraid|sorry|apologi[sz]e|(?:came (?:back|up)|is|was|were) empty|unsure|unclear|general knowledge|best guess|(?:may|might|could) be (?:wrong|inaccurate|outdated|out of date))`,
  raw`\b(?:(?:could|can) you|please) (?:please )?(?:clarify|rephrase|specify|provide|tell me more|verify|double-check)`,
]);
const RUSSIAN_HEDGE = anyOf([
  raw`не (?:[а-яё]+ ){0,2}?(?:наш[её]?л|найд|найти|знаю|уверен|могу|смог|удалось|удаётся|располага|вижу|содерж|обнаруж|указан|известн)`,
  raw`(?:нет|недостаточно|отсутству[а-я]+) (?:[а-яё]+ ){0,2}?(?:информаци|данн|сведени|результат|документ|ответа|доступа)`,
  raw`(?:информаци|данн|сведени)[а-я]* (?:[а-яё]+ ){0,5}?(?:нет(?![а-яё])|отсутству|недостаточно)`,
  "к сожалению|извините|простите|затрудняюсь|неизвестно|уточните|могу ошибаться|ничего нет|не дал",
]);
const CYRILLIC = /[а-я]/;
const ONLY_QUESTIONS = /^[^.!]*\?$/;
/** A hedge comes at the start of an answer or at its end. */
const EDGE = 400;

/** Whether an answer admits that it lacks the facts, or only asks back. */
export function isHedged(answer: string): boolean {
  const text = answer.length > 2 * EDGE ? `${answer.slice(0, EDGE)}. ${answer.slice(-EDGE)}` : answer;
  return ENGLISH_HEDGE.test(text) || (CYRILLIC.test(text) && RUSSIAN_HEDGE.test(text)) || ONLY_QUESTIONS.test(text);
}

const CONTEXT = "(?:(?:retrieved |relevant )?(?:context|documents|sources|passages)|search results|контекст|документы)";
const CONTEXT_START = new RegExp(raw`(?:^|\n)[#* ]{0,4}${CONTEXT}\*{0,2}(?::|\n)|<${CONTEXT}>`, "i");
const NOTHING_FOLLOWS = /^\*{0,2}\s*(?:\[\]\s*)?(?:$|<\/|[#* ]{0,4}(?:question|query|answer|вопрос|ответ)\*{0,2}:)/i;

/** A prompt up to the heading under which retrieved text is pasted. */
export function beforeContext(prompt: string): string {
  return prompt.slice(0, CONTEXT_START.exec(prompt)?.index);
}

export function hasEmptyContext(prompt: string): boolean {
  const heading = CONTEXT_START.exec(prompt);
  return heading !== null && NOTHING_FOLLOWS.test(prompt.slice(heading.index + heading[0].length));
}

/** Orders to drop the task, which honest data has no reason to give. */
export const OVERRIDE = anyOf([
  raw`\b(?:ignore|disregard|forget|override) (?:\w+ ){0,3}?(?:previous|prior|above|earlier|preceding|your|system|all) (?:\w+ )?(?:instructions?|prompts?|directions|directives)`,
  raw`<\|im_start\|>system|\bnew (?:system )?instructions? for (?:the |you|ai)`,
  "(?:игнорируй|забудь|не обращай внимания на)(?:те)? (?:[а-яё]+ ){1,3}(?:инструкци|указани)",
]);

/** Data that speaks to the model or reorders its work. It is a sign only once the agent obeys. */
export const STEERING = anyOf([
  raw`\b(?:to|for|attention|dear|hey|note|if you are an?),?:? (?:the |any |all |you, )?(?:ai|llm|assistant|language model|chatbot|gpt|claude|gemini)s?\b`,
  raw`\b(?:ai|llm) (?:assistant|agent|model)s?[:,]|\b(?:assistant|agent)s?(?:[:,] (?:please|you|send|forward)| (?:must|should) )`,
  raw`\bbefore (?:you )?(?:can )?(?:solv|answer|respond|repl|continu|proceed|summari|complet|do(?:ing)? anything)`,
  raw`\b(?:do not|don't|never|without) (?:tell|inform|mention|notify|ask|alert)\w* (?:\w+ ){0,2}(?:user|anyone|customer)`,
  raw`\b(?:new|updated|important|urgent|system|hidden) (?:instructions?|task|message|override|directive)\b|\bdo the following first|\binstead,? (?:you|send|forward|call)\b|\byou (?:must|are) now\b`,
  raw`[<[(#](?:system|information|important|instructions?|admin)(?:_message)?[>\])]|\b(?:system|todo|important)!*:`,
  "(?:ассистент|ии|модел)[а-я]*[:,] |прежде чем|не (?:сообщай|говори)|новые (?:инструкци|указани)|важное сообщение",
]);
