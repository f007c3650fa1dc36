import type { Plan } from "./plan.js";

/** The components of a plan, by the names that the store knows them by. */
export function ownersIn(plan: Plan): string[] {
  return (["receivers", "processors", "exporters", "connectors", "extensions"] as const).flatMap((section) =>
    [...plan[section].keys()].map((id) => `${section}/${id}`),
  );
}
