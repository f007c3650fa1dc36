import type { Case } from "../case.js";

const forward = (name: string, rest: Omit<Case, "name">): Case => ({ name, peer: {}, storage: "memory", ...rest });

export default [
  ...(["memory", "disk"] as const).flatMap((storage) => [
    ...(["small", "gen_ai", "openinference", "large"] as const).map((load) =>
      forward(`forward/${load}/${storage}`, { load, storage }),
    ),
    forward(`fan-out/gen_ai/${storage}`, { load: "gen_ai", storage, backends: 3 }),
    forward(`one span/gen_ai/${storage}`, { load: "gen_ai", storage, perRequest: 1 }),
  ]),
  ...(["grpc", "gzip", "json", "logs"] as const).flatMap((wire) =>
    (["small", "gen_ai"] as const).map((load) => forward(`${wire}/${load}`, { load, wire })),
  ),
] satisfies Case[];
