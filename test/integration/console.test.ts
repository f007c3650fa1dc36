/** Set SCREENSHOTS to a folder to keep a picture of each tab, light and dark. */
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { playRuns } from "#src/cli/demo/runs.js";
import { freePort, otlpReceiver, startBinary } from "../support/binary.js";
import { blockedTrace } from "../support/console.js";
import { post } from "../support/network.js";
import { tracesRequest } from "../support/otlp.js";

const ROOT = join(import.meta.dirname, "../..");
const MARKUP = `<img src="x" onerror="document.title='run'"><b>bold</b>`;
let browser;

beforeAll(async () => {
  const executablePath = execFileSync(join(ROOT, "test/peers/chromium/install.sh"), { encoding: "utf8" }).trim();
  browser = await chromium.launch({
    executablePath,
    args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
  return () => browser.close();
});

/** The default config on free ports, and a page that shows its console. */
async function openConsole(settings = {}) {
  const [receiver, endpoint] = [await otlpReceiver(), `127.0.0.1:${await freePort()}`];
  const run = await startBinary({
    ...parse(readFileSync(join(ROOT, "collector.yaml"), "utf8")),
    receivers: { otlp: receiver.config },
    extensions: { console: { endpoint, ...settings } },
  });
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 }, locale: "en-GB" });
  onTestFinished(() => page.close());
  const complaints = [];
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
  page.on("request", (request) => request.url().includes(endpoint) || complaints.push(request.url()));
  await page.goto(`http://${endpoint}/`);
  const shows = (selector, text) =>
    expect.poll(async () => (await page.locator(selector).allInnerTexts()).join("\n")).toMatch(text);
  async function screenshot(name) {
    for (const colorScheme of process.env.SCREENSHOTS ? ["dark", "light"] : []) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}-${colorScheme}.png` });
    }
  }
  const tab = (name) => page.locator("nav").getByText(name).click();
  return { run, page, url: receiver.url, complaints, shows, screenshot, tab };
}

test("from demo traffic to a golden set", async () => {
  const { page, url, complaints, shows, screenshot, tab } = await openConsole();
  await shows(".tiles", /Spans received\s+0/);
  await playRuns(`${url}/v1/traces`);
  await shows(".tiles", /Flagged traces\s+3/);
  await shows(".pipeline", /otlp[\s\S]+redact[\s\S]+detect[\s\S]+file\s+[\d.]+\/s · 24 in all/);
  await shows("table", /gpt-5-mini.+\$0\.\d+/);
  await screenshot("overview");

  await tab("Alerts");
  await page.locator(".item", { hasText: "Tool loop" }).click();
  await shows(".span.offending", "execute_tool find_parcel");
  await shows(".detail", /<PHONE_NUMBER:[\s\S]+unknown customer/);
  await screenshot("alerts");

  await tab("Live tap");
  await page.locator(".item", { hasText: "execute_tool refund" }).click();
  await shows(".detail", "<CREDIT_CARD:");
  await screenshot("tap");
  expect(await page.content()).not.toContain("4111");

  await tab("Review");
  await page.locator(".item", { hasText: "RAG starvation" }).click();
  await shows(".exchange", /How long is the kettle's warranty[\s\S]+five-year warranty/);
  await page.keyboard.type("cMade up: no page says five years.");
  await page.keyboard.press("Escape");
  await screenshot("review");
  await page.keyboard.press("f");
  await expect.poll(() => page.locator(".exchange").innerText()).not.toContain("kettle");
  await page.keyboard.press("p");
  await shows(".toolbar", "2 of 3 reviewed");
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Export golden set").click()]);
  const examples = readFileSync(await download.path(), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(examples.map(({ verdict, comment }) => `${verdict} ${comment}`).sort()).toEqual([
    "fail Made up: no page says five years.",
    "pass ",
  ]);
  expect(examples.find(({ verdict }) => verdict === "fail")).toMatchObject({
    signatures: ["rag_starvation"],
    input: expect.stringContaining("<IBAN_CODE:"),
    output: "The kettle has a five-year warranty.",
  });
  expect(complaints).toEqual([]);
});

test("markup stays text, in a trace of 5,000 spans", async () => {
  const { page, url, complaints, shows, screenshot, tab } = await openConsole();
  const { spans } = blockedTrace({ name: MARKUP, question: MARKUP, padding: 4998 });
  for (let start = 0; start < spans.length; start += 500) {
    await post(url, "traces", tracesRequest(spans.slice(start, start + 500), { resource: { "service.name": MARKUP } }));
  }
  await tab("Alerts");
  await shows(".trace header", "5,000 spans");
  await page.locator(".waterfall").evaluate((waterfall) => waterfall.scrollTo(0, waterfall.scrollHeight / 2));
  await shows(".span", "step 2505");
  expect(await page.locator(".span").count()).toBeLessThan(50);
  await page.locator(".waterfall").press("End");
  await page.locator(".span", { hasText: MARKUP }).click();
  await shows(".detail", MARKUP);
  await screenshot("large");
  expect(await page.locator("main img, main b").count()).toBe(0);
  for (const name of ["Review", "Live tap"]) {
    await tab(name);
    await shows(name === "Review" ? ".exchange" : ".wide .item", MARKUP);
    expect(await page.locator("main img, main b").count()).toBe(0);
  }
  expect(await page.title()).toBe("agentcol");
  expect(complaints).toEqual([]);
});

test("it asks for its token, and says when the collector has gone", async () => {
  const token = "0123456789abcdef0123";
  const { run, page, shows } = await openConsole({ token });
  const signIn = (text) =>
    page
      .getByLabel("Token")
      .fill(text)
      .then(() => page.keyboard.press("Enter"));
  await signIn("wrong");
  await shows("form", "That is not the token.");
  await signIn(token);
  await shows(".status", "Healthy");
  await run.stop();
  await shows(".banner", "The collector does not answer.");
});
