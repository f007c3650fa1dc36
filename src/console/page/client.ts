import type { Detail, Flagged, Overview, Review, Tap, TraceView } from "../api.js";

export class NeedsToken extends Error {}

/** The token lasts as long as the tab. */
export function setToken(token: string): void {
  sessionStorage.setItem("token", token);
}

async function call(path: string, query: Record<string, string> = {}, init: RequestInit = {}): Promise<Response> {
  const token = sessionStorage.getItem("token");
  const headers = token ? { authorization: `Bearer ${token}` } : undefined;
  const response = await fetch(`api/${path}?${new URLSearchParams(query)}`, { ...init, headers }).catch(() => {
    throw new Error("The collector does not answer.");
  });
  if (response.status === 401) throw new NeedsToken(token ? "That is not the token." : "");
  if (!response.ok) throw new Error(((await response.json()) as { error: string }).error);
  return response;
}

async function get<T>(path: string, query?: Record<string, string>): Promise<T> {
  return (await call(path, query)).json();
}

export const client = {
  overview: () => get<Overview>("overview"),
  flagged: () => get<Flagged[]>("flagged"),
  trace: (trace: string) => get<TraceView>("trace", { trace }),
  span: (trace: string, span: string) => get<Detail>("span", { trace, span }),
  tap: (exporter: string, after: number) => get<Tap>("tap", { exporter, after: String(after) }),
  review: (trace: string, review: Omit<Review, "time"> | undefined) =>
    call("review", { trace }, review ? { method: "PUT", body: JSON.stringify(review) } : { method: "DELETE" }),
  goldenSet: async () => (await call("golden-set")).blob(),
};
