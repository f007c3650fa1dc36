const TRACEPARENT = /^[ \t]*([\da-f]{2})-([\da-f]{32})-([\da-f]{16})-[\da-f]{2}(-.*?)?[ \t]*$/;
const isZero = (id: string) => /^0+$/.test(id);

/** The trace id of a valid W3C `traceparent`. Only versions after 00 may have further fields. */
export function traceIdOf(traceparent: string): string | undefined {
  const [, version, traceId, parentId, more] = TRACEPARENT.exec(traceparent) ?? [];
  if (!traceId || !parentId || version === "ff" || (version === "00" && more !== undefined)) return undefined;
  return isZero(traceId) || isZero(parentId) ? undefined : traceId;
}
