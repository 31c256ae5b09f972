// Streamable HTTP for both protocol eras, with no state that a second replica would need.
import { isLegacyRequest, PROTOCOL_VERSION_META_KEY, ProtocolErrorCode } from "@modelcontextprotocol/server";
import { Hono } from "hono";
import { cors } from "hono/cors";
import type { Services } from "../../../app/services.ts";
import { getErrorMessage } from "../../../common/errors.ts";
import { getAtPath, isRecord } from "../../../common/json.ts";
import { readJsonBody } from "../../http/body.ts";
import type { Env } from "../../http/env.ts";
import { createServerFactory } from "../server.ts";
import { createLegacyHandler, hasLegacyVersionHeader, SESSION_HEADER } from "./legacy.ts";
import { createModernHandler } from "./modern.ts";
import { createHttpPeer } from "./peer.ts";

/** The SDK's test validates the body against several schemas, so it runs only if the header and the body disagree. */
function isLegacy(request: Request, body: unknown): boolean | Promise<boolean> {
  const isLegacyBody = getAtPath(body, ["params", "_meta", PROTOCOL_VERSION_META_KEY]) === undefined;
  return isRecord(body) && isLegacyBody === hasLegacyVersionHeader(request)
    ? isLegacyBody
    : isLegacyRequest(request, body);
}

export function createMcpRoutes(services: Services): Hono<Env> {
  const createServer = createServerFactory(services);
  const handleLegacy = createLegacyHandler(createServer);
  const handleModern = createModernHandler(createServer);

  // `checkHostAndOrigin` has already refused every other origin.
  const allowOrigin = cors({ origin: (origin) => origin, exposeHeaders: [SESSION_HEADER] });

  return new Hono<Env>()
    .use((c, next) => (c.req.header("origin") ? allowOrigin(c, next) : next()))
    .post("/", async (c) => {
      let body: unknown;
      try {
        body = await readJsonBody(c);
      } catch (error) {
        const parseError = { code: ProtocolErrorCode.ParseError, message: getErrorMessage(error) };
        return c.json({ jsonrpc: "2.0", id: null, error: parseError }, 400);
      }
      const request = c.req.raw;
      const peer = await createHttpPeer(c, getAtPath(body, ["method"]));
      return ((await isLegacy(request, body)) ? handleLegacy : handleModern)(request, peer, body);
    })
    .delete("/", (c) => c.body(null, 200))
    .all("/", (c) => c.text("Vitrine's MCP endpoint takes POST.", 405, { Allow: "POST, DELETE" }));
}
