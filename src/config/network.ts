// Parsers for the origins and IP address ranges that an operator configures.
import ipaddr from "ipaddr.js";
import { Refusal } from "../common/errors.ts";

const WEB_SCHEMES = new Map([
  ["http:", "http:"],
  ["https:", "https:"],
  ["ws:", "http:"],
  ["wss:", "https:"],
]);

/** Returns the http(s) origin of `address` as a URL. A WebSocket URL maps to its server's origin. */
export function getWebOrigin(address: string | URL): URL | undefined {
  const url = URL.parse(address);
  const scheme = url && WEB_SCHEMES.get(url.protocol);
  return scheme ? new URL(`${scheme}//${url.host}`) : undefined;
}

/** Normalizes `text` to an origin, or throws `INVALID_ORIGIN`. */
export function parseOrigin(text: string): string {
  const origin = getWebOrigin(text);
  if (origin && !origin.host.includes("*")) return origin.origin;
  throw new Refusal("INVALID_ORIGIN", {
    message: `"${text}" is not an origin. Write a scheme, one host and an optional port, as in http://localhost:3001.`,
  });
}

/** Parses an IP address or a CIDR range into an address and a prefix length. Throws on other input. */
export function parseAddressRange(text: string): [ipaddr.IPv4 | ipaddr.IPv6, number] {
  if (text.includes("/")) return ipaddr.parseCIDR(text);
  const address = ipaddr.process(text);
  return [address, address.kind() === "ipv4" ? 32 : 128];
}
