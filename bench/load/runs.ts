import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";

export interface RunMessage {
  readonly role: string;
  readonly content: string;
  readonly tool_calls?: readonly { readonly id: string; readonly name: string; readonly arguments: string }[];
}

/** One agent run, as its chat messages. */
export type Run = readonly RunMessage[];

/** The lines of every gzipped JSON Lines file in a folder. */
export function readJsonLines<T>(folder: string): T[] {
  return readdirSync(folder)
    .filter((name) => name.endsWith(".jsonl.gz"))
    .flatMap((name) =>
      String(gunzipSync(readFileSync(join(folder, name))))
        .trim()
        .split("\n"),
    )
    .map((line) => JSON.parse(line) as T);
}

/** Reads a folder of runs, each a line with `messages`, and mixes its files. */
export function readRuns(folder: string): Run[] {
  const runs = readJsonLines<{ messages: RunMessage[] }>(folder).map(({ messages }) =>
    messages.map((message) => ({ ...message, content: message.content ?? "" })),
  );
  const random = seeded(1);
  return runs
    .map((run) => [random(), run] as const)
    .sort(([a], [b]) => a - b)
    .map(([, run]) => run);
}

const WORDS = {
  english: `the order was shipped on Tuesday and your refund will arrive after we check a booking for flight with two
    passengers please confirm that you want to change this address because our policy allows one free exchange`,
  russian: `заказ был отправлен во вторник и возврат придёт после того как мы проверим бронирование на рейс для двух
    пассажиров подтвердите пожалуйста что вы хотите изменить этот адрес поскольку правила допускают один обмен`,
};

/** Support conversations of random words, with an e-mail address and a phone number in each. */
export function inventRuns(language: keyof typeof WORDS, count = 300): Run[] {
  const random = seeded(2);
  const words = WORDS[language].split(/\s+/);
  const number = (limit: number) => Math.floor(random() * limit);
  const prose = (length: number) => `${Array.from({ length }, () => words[number(words.length)]).join(" ")}.`;
  const system = { role: "system", content: prose(250) };
  const turn = (index: number): RunMessage[] => {
    const order = `W${number(1e7)}`;
    const items = Array.from({ length: 3 }, () => ({
      id: String(number(1e10)),
      price: number(1e5) / 100,
      note: prose(12),
    }));
    return [
      {
        role: "user",
        content:
          index === 0 ? `${prose(15)} user${number(1e6)}@example.com, +44 20 7946 0${100 + number(900)}` : prose(20),
      },
      {
        role: "assistant",
        content: "",
        tool_calls: [{ id: `c${index}`, name: "get_order", arguments: JSON.stringify({ order }) }],
      },
      { role: "tool", content: JSON.stringify({ order, items }) },
      { role: "assistant", content: prose(50) },
    ];
  };
  return Array.from({ length: count }, () => [
    system,
    ...Array.from({ length: 3 + number(8) }, (_, index) => turn(index)).flat(),
  ]);
}

export function seeded(seed: number): () => number {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}
