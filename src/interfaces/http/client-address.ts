import type { HttpBindings } from "@hono/node-server";
import type { Context } from "hono";
import ipaddr from "ipaddr.js";
import { parseAddressRange } from "../../config/network.ts";
import type { Env } from "./env.ts";

type Address = ipaddr.IPv4 | ipaddr.IPv6;

function parseAddress(text: string): Address | undefined {
  // Some proxies add the port.
  const address = text.trim().replace(/^\[(.+)\](:\d+)?$|^([\d.]+):\d+$/, "$1$3");
  return ipaddr.isValid(address) ? ipaddr.process(address) : undefined;
}

/**
 * Returns the client's address or IPv6 network, for rate limiting. `forwardedFor` is read from its end while each
 * hop is in `proxies`, because the client can forge any earlier entry.
 */
function resolveClientNetwork(
  socketAddress: string,
  forwardedFor: string,
  proxies: readonly string[],
): string {
  const ranges = proxies.map(parseAddressRange);
  const isProxy = (address: Address) =>
    ranges.some((range) => range[0].kind() === address.kind() && address.match(range));
  const hops = forwardedFor.split(",");
  let client = parseAddress(socketAddress);
  while (client && isProxy(client)) {
    const previousHop = parseAddress(hops.pop() ?? "");
    if (!previousHop) break;
    client = previousHop;
  }
  // One IPv6 subscriber has a whole /64.
  if (client instanceof ipaddr.IPv6)
    return new ipaddr.IPv6([...client.parts.slice(0, 4), 0, 0, 0, 0]).toString();
  return client?.toString() ?? "unknown";
}

export function getClientAddress(c: Context<Env>): string {
  const socket = (c.env as Partial<HttpBindings> | undefined)?.incoming?.socket;
  const forwardedFor = c.req.header("x-forwarded-for") ?? "";
  return resolveClientNetwork(
    socket?.remoteAddress ?? "",
    forwardedFor,
    c.var.services.settings.trustProxies,
  );
}
