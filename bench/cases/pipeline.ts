import type { Case } from "../case.js";
import * as peer from "../peer.js";

const TOKEN_KEYS = {
  gen_ai: "gen_ai.usage.input_tokens",
  openinference: "llm.token_count.prompt",
  traceloop: "gen_ai.usage.prompt_tokens",
};
const TARGETS = { gen_ai: "openinference", openinference: "gen_ai", traceloop: "gen_ai" } as const;
const VOCABULARIES = ["gen_ai", "openinference", "traceloop"] as const;
const MAIL = "@example.com";

const sample = {
  tail_sampling: { decision_wait: "1s", policies: [{ name: "failures", type: "signature" }, ...peer.POLICIES] },
};
const holdAll = {
  tail_sampling: { decision_wait: "1h", policies: [{ name: "slow", type: "latency", latency: { threshold_ms: 1e9 } }] },
};

function whole(load: Case["load"], from: peer.Vocabulary): Case {
  const to = TARGETS[from];
  return {
    name: `whole/${load}`,
    load,
    processors: { redact: null, detect: null, ...sample, translate: { to } },
    peer: { ...peer.redaction, ...peer.sampling, ...peer.translation(from, to) },
    samples: true,
    output: { has: TOKEN_KEYS[to], lacks: MAIL },
  };
}

function translate(load: peer.Vocabulary, to: peer.Vocabulary): Case {
  const output = { has: TOKEN_KEYS[to], lacks: TOKEN_KEYS[load] };
  return {
    name: `translate/${load}/to ${to}`,
    load,
    storage: "memory",
    processors: { translate: { to } },
    peer: peer.translation(load, to),
    output,
  };
}

function redact(load: Case["load"]): Case {
  return {
    name: `redact/${load}`,
    load,
    storage: "memory",
    processors: { redact: null },
    peer: peer.redaction,
    output: { lacks: MAIL },
  };
}

export default [
  ...VOCABULARIES.map((load) => whole(load, load)),
  whole("russian", "gen_ai"),
  whole("mixed", "gen_ai"),
  ...[...VOCABULARIES, "russian" as const, "large" as const].map(redact),
  ...VOCABULARIES.map((load) => translate(load, TARGETS[load])),
  translate("openinference", "traceloop"),
  ...VOCABULARIES.map((load) => ({ name: `detect/${load}`, load, processors: { detect: null } })),
  ...(["small", "gen_ai", "openinference"] as const).map((load) => ({
    name: `sample/${load}`,
    load,
    storage: "memory" as const,
    service: { storage: { type: "memory", max_size_mib: 4096 } },
    processors: sample,
    peer: peer.sampling,
    samples: true,
  })),
  { name: "sample/gen_ai/on disk", load: "gen_ai", processors: sample, samples: true },
  { name: "hold/gen_ai", load: "gen_ai", processors: holdAll, peer: holdAll, holds: 100_000 },
] satisfies Case[];
