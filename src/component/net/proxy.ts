import { getProxyForUrl } from "proxy-from-env";

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** The proxy that the environment names for `url`. As in Go, loopback is always reached directly. */
export function environmentProxy(url: URL): string | undefined {
  return LOOPBACK.test(url.hostname) ? undefined : getProxyForUrl(url.href) || undefined;
}
