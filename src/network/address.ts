import { isIP } from "node:net";
import ipaddr from "ipaddr.js";
import type { ServerTarget } from "./mcp/connection.ts";

const GLOBAL_UNICAST = ipaddr.IPv6.parseCIDR("2000::/3");
const NAT64 = ipaddr.IPv6.parseCIDR("64:ff9b::/96");

/** Returns the IPv4 address embedded in an IPv4-mapped, NAT64 or 6to4 address. */
function getEmbeddedIpv4(address: ipaddr.IPv6): ipaddr.IPv4 | undefined {
  const bytes = address.toByteArray();
  if (address.isIPv4MappedAddress() || address.match(NAT64)) return new ipaddr.IPv4(bytes.slice(12));
  if (address.range() === "6to4") return new ipaddr.IPv4(bytes.slice(2, 6));
  return undefined;
}

/** Whether `text` is a globally routable unicast IP address. */
export function isPublicAddress(text: string): boolean {
  if (!isIP(text) || !ipaddr.isValid(text)) return false;
  // The parser reads the obsolete form `::1.2.3.4` as a mapped address, which it is not.
  if (/^::\d+\./.test(text)) return false;
  const address = ipaddr.parse(text);
  if (address instanceof ipaddr.IPv4) return address.range() === "unicast";
  const embeddedAddress = getEmbeddedIpv4(address);
  if (embeddedAddress) return embeddedAddress.range() === "unicast";
  return address.match(GLOBAL_UNICAST) && address.range() === "unicast";
}

/** Whether `hostname` is `localhost`, a subdomain of it, or a loopback address. */
export function isLoopbackHost(hostname: string): boolean {
  const host = hostname.replace(/^\[|\]$/g, "");
  if (host === "localhost" || host.endsWith(".localhost")) return true;
  return isIP(host) !== 0 && ipaddr.isValid(host) && ipaddr.process(host).range() === "loopback";
}

/** Whether `target` is a local server that the operator specified. Its widgets may reach declared loopback origins. */
export function isTrustedLocalServer(target: ServerTarget): boolean {
  return target.transport === "stdio" || (target.trusted && isLoopbackHost(new URL(target.url).hostname));
}
