import { hash } from "node:crypto";
import type { Signature } from "agentcol";

const STREAK = 3;

/** No progress: several calls in a row each repeat an earlier call and its result, the last for the third time. */
export const toolLoop: Signature<{ name: string; digest: string }> = {
  name: "tool_loop",
  severity: "error",
  waitsFor: "settling",
  observe({ tool }, span) {
    if (tool?.name === undefined) return undefined;
    const known = tool.arguments !== undefined && tool.result !== undefined;
    return {
      name: tool.name,
      digest: known ? hash("sha1", `${tool.name}\0${tool.arguments}\0${tool.result}`, "base64") : span.spanId,
    };
  },
  judge(calls) {
    const occurrences = new Map<string, number>();
    let streak = 0;
    for (const { name, digest } of calls) {
      const count = (occurrences.get(digest) ?? 0) + 1;
      occurrences.set(digest, count);
      streak = count > 1 ? streak + 1 : 0;
      if (streak >= STREAK && count >= STREAK) {
        return {
          summary: `The agent called ${name} ${count} times with the same arguments and result.`,
          evidence: { tool: name, repeats: count },
        };
      }
    }
    return undefined;
  },
};
