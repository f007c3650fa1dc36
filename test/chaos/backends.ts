import { grpcBackend, httpBackend } from "../support/network.js";
import { spansOf } from "../support/otlp.js";

const never = () => new Promise(() => {});
const FAULTS = ["hang", "reset", "throttle", "unavailable", "junk", "lose_answer", "too_large"];

/** How each fault looks on each protocol. */
const ANSWERS = {
  http: {
    hang: never,
    reset: (response) => void response.destroy(),
    throttle: () => ({ status: 429, headers: { "retry-after": "1" } }),
    unavailable: () => ({ status: 503, body: "<html>busy</html>" }),
    junk: () => ({ status: 200, body: Buffer.from([0x0a, 0xff, 0xff, 0xff, 0x07]) }),
    lose_answer: (response) => void response.destroy(),
    too_large: () => ({ status: 413 }),
    invalid: () => ({ status: 400 }),
  },
  grpc: {
    hang: never,
    reset: () => ({ code: 1 }),
    throttle: () => ({ code: 10 }),
    unavailable: () => ({ code: 14 }),
    lose_answer: never,
    too_large: () => ({ code: 8 }),
    invalid: () => ({ code: 3 }),
  },
};
/** The faults that come after the backend has taken the data. */
const TAKEN = new Set([undefined, "junk", "lose_answer"]);

/** A backend that fails as `weather.mode` says: "calm", "stormy" or "down". It never takes a span marked as poison. */
export async function faultyBackend(protocol, account, weather, random) {
  const faultFor = (spans) => {
    if (weather.mode === "down") return "unavailable";
    const fault = weather.mode === "stormy" && random.chance(0.2) ? random.pick(FAULTS) : undefined;
    if (!TAKEN.has(fault) && (fault !== "too_large" || spans.length > 1)) return fault;
    if (spans.some(({ attributes }) => attributes.poison)) return "invalid";
    return TAKEN.has(fault) ? fault : undefined;
  };
  const backend = await (protocol === "http" ? httpBackend : grpcBackend)(({ body }, response) => {
    // The ledger is the record; a long run's requests would not fit in memory.
    backend.attempts.length = backend.requests.length = 0;
    const spans = spansOf(body);
    const fault = faultFor(spans);
    if (TAKEN.has(fault)) account.arrive(spans);
    if (fault === "invalid" && spans.length === 1) account.refuse(spans[0]);
    return ANSWERS[protocol][fault]?.(response);
  });
  return backend;
}
