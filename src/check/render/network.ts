import { type Csp, cspLists } from "../../browser/host/csp.ts";
import type { AddressGuard } from "../../network/guard.ts";
import type { RenderProxy } from "../browser/proxy.ts";

interface NetworkPolicy {
  guard: AddressGuard;
  /** Whether the widget may reach the loopback origins that it declares. */
  trustLoopback: boolean;
}

const getSourceHost = (source: string) =>
  /^(?:\w+:\/\/)?(\[.*\]|[^:/]+)/.exec(source)?.[1]?.toLowerCase() ?? "";

/** Allows the hosts that `csp` declares through `proxy` and the guard, as a second layer behind the CSP. */
export async function allowDeclaredHosts(proxy: RenderProxy, csp: Csp | undefined, policy: NetworkPolicy) {
  const sources = cspLists.flatMap((list) => csp?.[list] ?? []);
  let { guard } = policy;
  if (policy.trustLoopback && sources.length > 0) {
    const { isLoopbackHost } = await import("../../network/address.ts");
    const loopbackOrigins = sources
      .flatMap((source) => (source.includes("://") ? source : [`http://${source}`, `https://${source}`]))
      .filter(
        (source) => isLoopbackHost(getSourceHost(source)) && !source.includes("*") && URL.canParse(source),
      );
    guard = guard.withTrustedOrigins(loopbackOrigins);
  }

  const hosts = sources.map(getSourceHost);
  const isDeclared = (hostname: string) =>
    hosts.some((host) => (host.startsWith("*.") ? hostname.endsWith(host.slice(1)) : hostname === host));
  // An embedded page has its own CSP, and may need any public host.
  proxy.allowHosts(guard, (hostname) => Boolean(csp?.frameDomains?.length) || isDeclared(hostname));
}
