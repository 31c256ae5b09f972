// Protection against cross-site requests and DNS rebinding.
import { isIP } from "node:net";
import type { Context, MiddlewareHandler } from "hono";
import { LRUCache } from "lru-cache";
import { isLocalServer } from "../../app/services.ts";
import { Refusal } from "../../common/errors.ts";
import { truncateText } from "../../common/text.ts";
import type { Settings } from "../../config/settings.ts";
import { isLoopbackHost } from "../../network/address.ts";
import type { Env } from "./env.ts";

function getRequestHost({ req }: Context<Env>): string {
  return req.header("host") ?? new URL(req.url).host;
}

/** Returns the origin at which the client reaches this server. */
export function getOwnOrigin(c: Context<Env>): string {
  return c.get("services").settings.publicUrl ?? `http://${getRequestHost(c)}`;
}

function isOwnOrigin(c: Context<Env>, origin: string): boolean {
  return origin === getOwnOrigin(c) || origin === `http://${getRequestHost(c)}`;
}

function isAllowedHost(settings: Settings, host: string): boolean {
  const url = /^[\w.:[\]-]+$/.test(host) ? URL.parse(`http://${host}`) : null;
  if (!url) return false;
  if (isLoopbackHost(url.hostname)) return true;
  if (isLocalServer(settings)) return false;
  // DNS rebinding needs a hostname, so any IP address is allowed.
  const isAddress = isIP(url.hostname.replace(/^\[|\]$/g, "")) !== 0;
  return (
    isAddress ||
    url.hostname === settings.host ||
    url.hostname === URL.parse(settings.publicUrl ?? "")?.hostname
  );
}

/** A developer's own host on another port may use `/mcp`, which takes no cookie. */
function isLocalMcpClient(c: Context<Env>, origin: string): boolean {
  const hostname = URL.parse(origin)?.hostname;
  return (
    c.req.path === "/mcp" &&
    isLocalServer(c.get("services").settings) &&
    !!hostname &&
    isLoopbackHost(hostname)
  );
}

/** Reads `Sec-Fetch-Site`, in case a proxy strips `Origin`. A GET is exempt, because it may be a navigation. */
function isCrossOriginWrite({ req }: Context<Env>): boolean {
  const site = req.header("sec-fetch-site");
  return req.method !== "GET" && (site === "same-site" || site === "cross-site");
}

export function checkHostAndOrigin(settings: Settings): MiddlewareHandler<Env> {
  const allowedHostCache = new LRUCache<string, boolean>({
    max: 100,
    memoMethod: (host) => isAllowedHost(settings, host),
  });
  return (c, next) => {
    const host = getRequestHost(c);
    if (!allowedHostCache.memo(host)) {
      const message = `This server does not answer to the host "${truncateText(host, 80)}". Start it with --public-url to give it that name.`;
      throw new Refusal("FORBIDDEN", { message });
    }
    const origin = c.req.header("origin");
    const isCrossOrigin = (origin !== undefined && !isOwnOrigin(c, origin)) || isCrossOriginWrite(c);
    if (isCrossOrigin && !isLocalMcpClient(c, origin ?? "")) {
      const originLabel = origin === undefined ? "another origin" : `"${truncateText(origin, 80)}"`;
      throw new Refusal("FORBIDDEN", { message: `A page on ${originLabel} may not call this server.` });
    }
    return next();
  };
}
