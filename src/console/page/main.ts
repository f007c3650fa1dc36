import type { Overview } from "../api.js";
import { alertsView } from "./alerts.js";
import { client, NeedsToken, setToken } from "./client.js";
import { el } from "./dom.js";
import { overviewView } from "./overview.js";
import { reviewView } from "./review.js";
import { tapView } from "./tap.js";
import type { View } from "./view.js";

const POLL = 1000;
const ERROR_TIME = 6000;
const VIEWS = new Map<string, () => View>([
  ["overview", overviewView],
  ["alerts", alertsView],
  ["review", reviewView],
  ["tap", tapView],
]);

const byId = (id: string) => document.getElementById(id) as HTMLElement;
let shown: { name: string; view: View } | undefined;
let signingIn = false;
let lastError = { message: "", time: 0 };

function viewNamed(name: string): View {
  if (shown?.name !== name) {
    shown = { name, view: (VIEWS.get(name) ?? overviewView)() };
    byId("view").replaceChildren(shown.view.element);
    for (const tab of document.querySelectorAll("nav a"))
      tab.ariaCurrent = String(tab.matches(`[href="#${CSS.escape(name)}"]`));
  }
  return shown.view;
}

function showStatus(text: string, tone: string, problems: readonly string[]): void {
  const recent = Date.now() - lastError.time < ERROR_TIME ? [lastError.message] : [];
  Object.assign(byId("status"), { textContent: text, className: `status ${tone}` });
  byId("banner").textContent = [...new Set([...recent, ...problems])].join(" · ");
}

function showOverview({ problems, flagged, unreviewed }: Overview): void {
  byId("flagged").textContent = String(flagged || "");
  byId("unreviewed").textContent = String(unreviewed || "");
  if (problems.length > 0) showStatus("Impaired", "warning", problems);
  else showStatus("Healthy", "good", []);
}

function askForToken(message: string): void {
  const field = Object.assign(el("input"), { type: "password", ariaLabel: "Token", required: true, pattern: "[!-~]+" });
  const hint = el("p", message ? "toned error" : "muted", message || "Enter the token from the console's config.");
  const form = el(
    "form",
    "card stack sign-in",
    el("h1", "", "Sign in"),
    hint,
    field,
    el("button", "", "Open the console"),
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    setToken(field.value);
    signingIn = false;
    void refresh();
  };
  signingIn = true;
  shown = undefined;
  byId("view").replaceChildren(form);
  field.focus();
}

async function refresh(): Promise<void> {
  if (signingIn) return;
  try {
    const overview = await client.overview();
    const [name, subject = ""] = location.hash.slice(1).split("/");
    showOverview(overview);
    await viewNamed(name || "overview").refresh(overview, subject);
  } catch (error) {
    if (error instanceof NeedsToken) askForToken(error.message);
    else showStatus("Not up to date", "error", [(error as Error).message]);
  }
}

addEventListener("hashchange", refresh);
addEventListener("keydown", (event) => shown?.view.onKey?.(event));
// What a visitor's action could not do, such as store a verdict.
addEventListener("unhandledrejection", ({ reason }) => {
  lastError = { message: (reason as Error).message, time: Date.now() };
  byId("banner").textContent = lastError.message;
});

for (;;) {
  if (!document.hidden || !shown) await refresh();
  await new Promise((resolve) => setTimeout(resolve, POLL));
}
