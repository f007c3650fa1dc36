/**
 * A shelf is named `owner:part`, where the owner is a component, such as `exporters/otlp_http`.
 * An exporter's parts are `queue`, `queue@BACKEND` if it has several backends, `alerts` and `dead`.
 */

export function shelfName(owner: string, part: string): string {
  return `${owner}:${part}`;
}

export function belongsTo(shelf: string, owner: string): boolean {
  return shelf.startsWith(`${owner}:`);
}

export function isDeadLetters(shelf: string): boolean {
  return shelf.endsWith(":dead");
}

export function partsOf(shelf: string): { section: string; id: string; part: string } {
  const [, section = "", id = "", part = ""] = /^([^/]*)\/([^:]*):(.*)$/.exec(shelf) ?? [];
  return { section, id, part };
}
