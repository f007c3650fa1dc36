import type { Case } from "../case.js";

const redact = { redact: null };
const detect = { detect: null };
const translate = (load: string) => ({ translate: { to: load === "gen_ai" ? "openinference" : "gen_ai" } });
const sample = {
  tail_sampling: {
    decision_wait: "1s",
    policies: [
      { name: "failures", type: "signature" },
      { name: "errors", type: "status_code", status_code: { status_codes: ["ERROR"] } },
      { name: "baseline", type: "probabilistic", probabilistic: { sampling_percentage: 10 } },
    ],
  },
};

export default [
  { name: "forward/small", load: "small" },
  { name: "forward/gen_ai", load: "gen_ai" },
  { name: "redact/russian", load: "russian", processors: redact },
  ...(["gen_ai", "openinference", "traceloop"] as const).flatMap((load) => [
    { name: `redact/${load}`, load, processors: redact },
    { name: `translate/${load}`, load, processors: translate(load) },
    { name: `detect/${load}`, load, processors: detect },
    { name: `sample/${load}`, load, processors: sample, samples: true },
    { name: `whole/${load}`, load, processors: { ...redact, ...detect, ...sample, ...translate(load) }, samples: true },
  ]),
] satisfies Case[];
