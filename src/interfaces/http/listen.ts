import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { getRequestListener } from "@hono/node-server";
import type { Hono } from "hono";
import { getErrorMessage, Refusal } from "../../common/errors.ts";
import type { Env } from "./env.ts";
import { createGracefulShutdown } from "./graceful-shutdown.ts";

/** Timeouts for receiving a request, so that an incomplete one does not hold its connection for long. */
const REQUEST_TIMEOUTS = {
  headersTimeout: 10_000,
  requestTimeout: 30_000,
  connectionsCheckingInterval: 2000,
};
/** Exceeds a load balancer's idle timeout, so that it never reuses a connection that this server has just closed. */
const KEEP_ALIVE_MS = 65_000;

export interface HttpListener {
  /** The server's origin, as reached from this machine. */
  url: string;
  /** Stops accepting requests and waits for those in flight. */
  close(): Promise<void>;
}

function createListenError(error: unknown, host: string, port: number): Refusal {
  const isPortInUse = error instanceof Error && "code" in error && error.code === "EADDRINUSE";
  const message = isPortInUse
    ? `Port ${port} is in use. Stop what is listening there, or choose another with --port.`
    : `Cannot listen on ${host} port ${port} (${getErrorMessage(error)}). Check --host and --port.`;
  return new Refusal("CANNOT_LISTEN", { path: "port", message, cause: error });
}

export async function startHttpListener(
  app: Hono<Env>,
  { host, port }: { host: string; port: number },
): Promise<HttpListener> {
  const server = createServer(
    { ...REQUEST_TIMEOUTS, keepAliveTimeout: KEEP_ALIVE_MS },
    getRequestListener(app.fetch),
  );
  const close = createGracefulShutdown(server);
  await once(server.listen(port, host), "listening").catch((error) => {
    throw createListenError(error, host, port);
  });
  const hostname = host === "0.0.0.0" || host === "::" ? "127.0.0.1" : host;

  return {
    url: `http://${isIPv6(hostname) ? `[${hostname}]` : hostname}:${(server.address() as AddressInfo).port}`,
    close,
  };
}
