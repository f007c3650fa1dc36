import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pino } from "pino";
import { expect, test } from "vitest";
import { Meter, systemClock } from "#src/component/index.js";
import { Batch } from "#src/otlp/index.js";
import { openStore } from "#src/store/index.js";
import { scratchFolder } from "../support/binary.js";

const PAGE = 4096;
const RECORDS = 3;

async function open(directory) {
  const surroundings = { clock: systemClock, log: pino({ level: "silent" }), meter: new Meter() };
  const { store } = await openStore({ type: "disk", directory }, undefined, surroundings);
  const shelf = store.shelf("exporters/any:queue");
  const add = () =>
    store.transact((transaction) => void shelf.force(transaction, Batch.trusted("traces", Buffer.alloc(3000), 1)));
  return { store, shelf, add };
}

test("whichever page of the file is garbled, the store opens, loses one record at most and takes more", async () => {
  const intact = scratchFolder();
  const first = await open(intact);
  for (let count = 0; count < RECORDS; count++) await first.add();
  await first.store.close();
  const file = readFileSync(join(intact, "store.mdb"));

  for (let start = 0; start < file.length; start += PAGE) {
    const directory = scratchFolder();
    for (const name of ["secret", "summary.json"]) cpSync(join(intact, name), join(directory, name));
    writeFileSync(join(directory, "store.mdb"), Buffer.from(file).fill(0xa5, start, start + PAGE));
    const { store, shelf, add } = await open(directory);
    const entries = shelf.entries();
    expect(entries.filter((entry) => shelf.read(entry)).length, `at ${start}`).toBeGreaterThanOrEqual(RECORDS - 1);
    await store.transact((transaction) => {
      for (const entry of entries) shelf.remove(transaction, entry);
    });
    await add();
    await store.close();
  }
});
