import { once } from "node:events";
import { createServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import { type AddressInfo, connect } from "node:net";
import { type Duplex, pipeline } from "node:stream";
import { Refusal } from "../../common/errors.ts";
import type { AddressGuard, PinnedAddress } from "../../network/guard.ts";

/** The HTTP proxy for all traffic of one browser context. It also serves the host page and the widget's document. */
export interface RenderProxy {
  url: string;
  /** Serves `html` at `url` with `policy` as its CSP. The headers are flushed even while `html` is pending. */
  serveDocument(url: string, html: string | Promise<string>, policy: string): void;
  /** Until this is called, every request is refused. `isAllowedHost` is evaluated before the DNS lookup. */
  allowHosts(guard: AddressGuard, isAllowedHost: (hostname: string) => boolean): void;
  /** Returns the refusal that prevented the connection to the host and port of `url`, if any. */
  getRefusal(url: string): Refusal | undefined;
  close(): void;
}

const MAX_CONNECTIONS = 256;
const TLS_HANDSHAKE = 0x16;

const getPort = (url: URL) => Number(url.port || (/^(https|wss):/.test(url.protocol) ? 443 : 80));
const getAuthority = (url: URL) => `${url.hostname}:${getPort(url)}`;

export async function startProxy(): Promise<RenderProxy> {
  const documents = new Map<string, { path: string; html: string | Promise<string>; policy: string }>();
  const refusals = new Map<string, Refusal>();
  const sockets = new Set<Duplex>();
  let egressPolicy: { guard: AddressGuard; isAllowedHost: (hostname: string) => boolean } | undefined;

  async function pinAllowedUrl(url: URL): Promise<PinnedAddress | undefined> {
    try {
      if (egressPolicy?.isAllowedHost(url.hostname)) return await egressPolicy.guard.pinUrl(url);
      throw new Refusal("ADDRESS_REFUSED", {
        message: `${url.host} is refused: the resource does not declare it.`,
      });
    } catch (error) {
      if (error instanceof Refusal) refusals.set(getAuthority(url), error);
      return undefined;
    }
  }

  async function forwardRequest(incoming: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const address = incoming.url ?? "";
    if (!address.startsWith("http://") || !URL.canParse(address)) return response.destroy();
    const url = new URL(address);
    const document = documents.get(url.origin);
    if (document) {
      const headers = {
        "content-type": "text/html; charset=utf-8",
        "content-security-policy": document.policy,
      };
      const isFound = url.pathname === document.path;
      response.writeHead(isFound ? 200 : 404, headers).flushHeaders();
      return response.end(isFound ? await document.html : "");
    }

    const pin = await pinAllowedUrl(url);
    if (!pin || response.destroyed) return response.destroy();
    const { "proxy-connection": _, ...headers } = incoming.headers;
    const path = url.pathname + url.search;
    const outgoing = request({ ...pin, path, method: incoming.method, headers, agent: false });
    outgoing.on("response", (upstreamResponse) => {
      try {
        response.writeHead(upstreamResponse.statusCode ?? 502, upstreamResponse.rawHeaders).flushHeaders();
        pipeline(upstreamResponse, response, () => {});
      } catch {
        // Node parses some statuses and headers that `writeHead` rejects.
        response.destroy();
      }
    });
    outgoing.on("error", () => response.destroy());
    response.on("close", () => outgoing.destroy());
    return incoming.pipe(outgoing);
  }

  /** A CONNECT request has no scheme, and is also used for ws://. The first byte indicates whether it carries TLS. */
  async function openTunnel(incoming: IncomingMessage, client: Duplex): Promise<unknown> {
    client.on("error", () => {}).write("HTTP/1.1 200 Connection Established\r\n\r\n");
    await once(client, "readable");
    const firstChunk: Buffer | null = client.read();
    const scheme = firstChunk?.[0] === TLS_HANDSHAKE ? "https" : "http";
    const pin = firstChunk && (await pinAllowedUrl(new URL(`${scheme}://${incoming.url}`)));
    if (!pin || client.destroyed) return client.destroy();
    const upstream = connect(pin, () => {
      upstream.write(firstChunk);
      pipeline(client, upstream, client, () => {});
    });
    upstream.on("error", () => client.destroy());
    return client.on("close", () => upstream.destroy());
  }

  const server = createServer((incoming, response) =>
    forwardRequest(incoming, response).catch(() => response.destroy()),
  );
  server.maxConnections = MAX_CONNECTIONS;
  server.on("connect", (incoming, client) => openTunnel(incoming, client).catch(() => client.destroy()));
  server.on("connection", (socket) => {
    sockets.add(socket.unref().on("close", () => sockets.delete(socket)));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    serveDocument(address, html, policy) {
      const { origin, pathname: path } = new URL(address);
      documents.set(origin, { path, html, policy });
    },
    allowHosts(guard, isAllowedHost) {
      egressPolicy = { guard, isAllowedHost };
    },
    getRefusal: (url) => (URL.canParse(url) ? refusals.get(getAuthority(new URL(url))) : undefined),
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
