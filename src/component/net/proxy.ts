import { getProxyForUrl } from "proxy-from-env";
import { isLoopback } from "./listen.js";

/** The proxy that the environment names for `url`. As in Go, loopback is always reached directly. */
export function environmentProxy(url: URL): string | undefined {
  return isLoopback(url.hostname) ? undefined : getProxyForUrl(url.href) || undefined;
}
