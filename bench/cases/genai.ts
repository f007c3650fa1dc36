import type { Case } from "../case.js";

export default [
  { name: "translate/unchanged", load: "gen_ai", processors: { translate: { to: "gen_ai" } } },
  { name: "translate/flat-to-flat", load: "traceloop", processors: { translate: { to: "openinference" } } },
  { name: "content/drop", load: "gen_ai", processors: { content: { mode: "drop" } } },
  { name: "cost/gen_ai", load: "gen_ai", processors: { cost: null, genai_metrics: null } },
] satisfies Case[];
