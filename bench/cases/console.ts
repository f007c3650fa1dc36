import type { Case } from "../case.js";

const processors = { redact: null, detect: null };
const extensions = { console: { endpoint: "127.0.0.1:24380" } };

/** Pairs that differ only in the console, which nobody visits. */
export default [
  { name: "console/forward/off", load: "gen_ai" },
  { name: "console/forward/on", load: "gen_ai", extensions },
  { name: "console/default/off", load: "gen_ai", processors },
  { name: "console/default/on", load: "gen_ai", processors, extensions },
] satisfies Case[];
