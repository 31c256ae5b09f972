import { once } from "node:events";
import {
  createSecureServer,
  type Http2ServerRequest,
  type Http2ServerResponse,
  type Http2Session,
} from "node:http2";
import type { AddressInfo } from "node:net";
import { getCACertificates, setDefaultCACertificates } from "node:tls";
import { expect, onTestFinished, test, vi } from "vitest";
import { type FetchOptions, fetchThroughGuard } from "../../src/network/fetch.ts";
import { createGuard } from "../../src/network/guard.ts";
import { createSelfSignedCertificate } from "../support/loopback.ts";

/** Starts a loopback server that speaks only HTTP/2, under a host name that only the guard can resolve. */
async function startHttp2Server(
  handler: (request: Http2ServerRequest, response: Http2ServerResponse) => void,
) {
  const credentials = createSelfSignedCertificate("depot.test");
  const defaultCertificates = getCACertificates();
  setDefaultCACertificates([credentials.cert]);
  const server = createSecureServer(credentials, handler);
  const sessions: Http2Session[] = [];
  server.on("session", (session) => sessions.push(session));
  onTestFinished(() => {
    setDefaultCACertificates(defaultCertificates);
    for (const session of sessions) session.destroy();
    server.close();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const { port } = server.address() as AddressInfo;
  const origin = `https://depot.test:${port}`;
  const resolve = vi.fn(async () => [{ address: "127.0.0.1", family: 4 }]);
  const guard = createGuard({ trustedOrigins: [origin], resolve });
  const fetchText = async (path: string, options?: FetchOptions) =>
    String((await fetchThroughGuard(guard, origin + path, options)).body);
  return { port, origin, sessions, resolve, guard, fetchText };
}

test("each HTTP/2 session connects to the address that the guard resolved for it", async () => {
  const { port, sessions, resolve, fetchText } = await startHttp2Server((request, response) =>
    response.end(`${request.httpVersion} ${request.authority}`),
  );
  expect(await fetchText("/")).toBe(`2.0 depot.test:${port}`);
  expect([sessions.length, resolve.mock.calls.length]).toEqual([1, 1]);

  await new Promise<void>((done) => sessions[0].close(done));
  expect(await fetchText("/")).toBe(`2.0 depot.test:${port}`);
  expect([sessions.length, resolve.mock.calls.length]).toEqual([2, 2]);
});

test("an open session serves neither another guard nor another origin of its certificate", async () => {
  const handler = vi.fn((_request, response) => response.end());
  const { port, origin, sessions, resolve, guard, fetchText } = await startHttp2Server(handler);
  await fetchText("/");

  const refusal = { code: "ADDRESS_REFUSED" };
  await expect(fetchThroughGuard(createGuard({ resolve }), origin)).rejects.toMatchObject(refusal);
  await expect(fetchThroughGuard(guard, `https://127.0.0.1:${port}`)).rejects.toMatchObject(refusal);
  expect([sessions.length, handler.mock.calls.length]).toEqual([1, 1]);
});

test("the timeout and the size limit apply over HTTP/2", async () => {
  const { fetchText } = await startHttp2Server((request, response) => {
    if (request.url === "/unfinished") response.write("x");
    else response.end("x".repeat(5000));
  });
  await expect(fetchText("/", { maxBytes: 100 })).rejects.toMatchObject({ code: "RESPONSE_TOO_LARGE" });
  await expect(fetchText("/unfinished", { timeoutMs: 200 })).rejects.toMatchObject({
    code: "UPSTREAM_TIMEOUT",
  });
  expect(await fetchText("/")).toHaveLength(5000);
});

test.each(["POST", "PUT", "DELETE"] as const)(
  "a %s that loses its session is not sent again",
  async (method) => {
    const handler = vi.fn((request) => request.stream.session.destroy());
    const { fetchText } = await startHttp2Server(handler);
    await expect(fetchText("/", { method, body: "{}" })).rejects.toThrow("the server closed the connection");
    expect(handler).toHaveBeenCalledOnce();
  },
);
