import { once } from "node:events";
import type { Server, ServerResponse } from "node:http";
import { Server as NetServer, type Socket } from "node:net";

/** Exceeds the longest timeout of a call. */
const DRAIN_TIMEOUT_MS = 60_000;
/** During shutdown, the time that a partly received request has to complete. */
const INCOMPLETE_REQUEST_TIMEOUT_MS = 2000;
/** During shutdown, idle connections stay open this long, because a proxy may already have sent a request on one. */
const IDLE_CONNECTION_GRACE_MS = 250;
/** A response that stays unread for one to two of these intervals is destroyed, which frees its buffer. */
const UNREAD_RESPONSE_TIMEOUT_MS = 60_000;

/**
 * Returns a function that closes `server` after its in-flight requests. `server.close()` alone would also wait for
 * a connection without a complete request, such as a browser's preconnection, and for a client that keeps sending.
 */
export function createGracefulShutdown(server: Server): () => Promise<void> {
  // Keyed by socket, because V8 retains the deleted entries of a long-lived Set until a full garbage collection.
  // A Set of responses costs a sixth of a render.
  const responseBySocket = new Map<Socket, ServerResponse | undefined>();
  const listOpenResponses = () => [...responseBySocket.values()].filter((response) => response !== undefined);
  server.on("connection", (socket) => socket.on("close", () => responseBySocket.delete(socket)));
  server.prependListener("request", ({ socket }, response) => {
    if (!server.listening) response.shouldKeepAlive = false;
    responseBySocket.set(socket, response);
    response.on(
      "close",
      () => responseBySocket.get(socket) === response && responseBySocket.set(socket, undefined),
    );
  });

  const unreadResponses = new WeakSet<ServerResponse>();
  const unreadTimer = setInterval(() => {
    for (const response of listOpenResponses()) {
      if (unreadResponses.has(response)) response.destroy();
      else if (response.writableEnded) unreadResponses.add(response);
    }
  }, UNREAD_RESPONSE_TIMEOUT_MS).unref();

  return async () => {
    const startedAt = Date.now();
    for (const response of listOpenResponses()) response.shouldKeepAlive = false;
    const drainTimer = setInterval(() => {
      const elapsedMs = Date.now() - startedAt;
      const hasCompleteRequest = listOpenResponses().some(({ req }) => req.complete);
      if (elapsedMs > (hasCompleteRequest ? DRAIN_TIMEOUT_MS : INCOMPLETE_REQUEST_TIMEOUT_MS))
        server.closeAllConnections();
      else if (elapsedMs > IDLE_CONNECTION_GRACE_MS) server.closeIdleConnections();
    }, 50);
    // `http.Server#close` closes idle connections immediately, so it is called last, only to clear its timer.
    await once(NetServer.prototype.close.call(server), "close");
    server.close();
    clearInterval(drainTimer);
    clearInterval(unreadTimer);
  };
}
