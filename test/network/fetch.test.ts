import type { RequestListener } from "node:http";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { type FetchOptions, fetchThroughGuard } from "../../src/network/fetch.ts";
import { createGuard } from "../../src/network/guard.ts";
import { createSelfSignedCertificate, startLoopbackServer } from "../support/loopback.ts";

async function startTrustedServer(handler: RequestListener, listenOptions = {}) {
  const server = await startLoopbackServer(handler, listenOptions);
  const guard = createGuard({ trustedOrigins: [server.origin] });
  const fetchPath = (path = "/", options?: FetchOptions) =>
    fetchThroughGuard(guard, server.origin + path, options);
  return { ...server, guard, fetchPath };
}

test("posts, reads the response and reuses its connections", async () => {
  const { fetchPath, seen } = await startTrustedServer((request, response) => {
    request.pipe(response.setHeader("content-type", "Application/JSON; charset=utf-8"));
  });
  for (let round = 0; round < 10; round++) {
    const response = await fetchPath("/", { method: "POST", body: '"Århus"' });
    expect([response.mediaType, response.body.toString()]).toEqual(["application/json", '"Århus"']);
  }
  expect(seen.connections).toBeLessThanOrEqual(2);
});

test("an untrusted loopback server is never connected to, by address or by name", async () => {
  const { port, seen } = await startLoopbackServer((_request, response) => response.end());
  const guard = createGuard({ resolve: async () => [{ address: "127.0.0.1", family: 4 }] });
  for (const origin of ["http://127.0.0.1", "https://127.0.0.1", "https://depot.test"]) {
    await expect(fetchThroughGuard(guard, `${origin}:${port}`)).rejects.toThrow(
      `--trust-origin ${origin}:${port}`,
    );
  }
  expect(seen.connections).toBe(0);
});

test("the socket goes to the address that the guard resolved", async () => {
  const { port } = await startLoopbackServer((request, response) => response.end(request.headers.host));
  const origin = `http://depot.test:${port}`;
  const guard = createGuard({
    trustedOrigins: [origin],
    resolve: async () => [{ address: "127.0.0.1", family: 4 }],
  });
  expect(String((await fetchThroughGuard(guard, origin)).body)).toBe(`depot.test:${port}`);
});

test("trusting an origin does not skip certificate validation", async () => {
  const { fetchPath } = await startTrustedServer((_request, response) => response.end(), {
    tls: createSelfSignedCertificate(),
  });
  await expect(fetchPath()).rejects.toThrow("its TLS certificate is not valid");
});

test("an error message contains neither the request nor the response", async () => {
  const { fetchPath, origin } = await startTrustedServer((_request, response) =>
    response.writeHead(500, "secret").end("secret"),
  );
  await expect(fetchPath("/secret?key=secret")).rejects.toMatchObject({
    message: `${origin} responded with HTTP 500.`,
  });
  const error = await fetchPath("/", { headers: { "x-key": "secret\r\nx-other: 1" } }).catch(
    (error) => error,
  );
  expect(error.message).toMatch(/header is not valid/);
  expect(error.message).not.toContain("secret");
});

test.each([
  ["gzip", gzipSync],
  ["br", brotliCompressSync],
])("the size limit counts %s after decompression", async (encoding, compress) => {
  const compressed = compress(Buffer.alloc(100_000));
  const { fetchPath } = await startTrustedServer((_request, response) =>
    response.setHeader("content-encoding", encoding).end(compressed),
  );
  expect((await fetchPath("/", { maxBytes: 100_000 })).body).toHaveLength(100_000);
  await expect(fetchPath("/", { maxBytes: 99_999 })).rejects.toMatchObject({ code: "RESPONSE_TOO_LARGE" });
});

test("the timeout covers the headers and the body, and a caller's abort keeps its reason", async () => {
  const { fetchPath } = await startTrustedServer(
    (request, response) => request.url === "/drip" && response.write("…"),
  );
  for (const path of ["/silent", "/drip"]) {
    await expect(fetchPath(path, { timeoutMs: 100 })).rejects.toMatchObject({ code: "UPSTREAM_TIMEOUT" });
  }
  await expect(fetchPath("/", { signal: AbortSignal.timeout(20) })).rejects.toMatchObject({
    name: "TimeoutError",
  });
});

test("redirects are followed only if `redirects` is set, through the guard, and without the headers", async () => {
  const otherServer = await startLoopbackServer((request, response) =>
    response.end(request.headers["x-key"] ?? "no key"),
  );
  const { fetchPath, guard, origin } = await startTrustedServer((request, response) => {
    response.writeHead(302, { location: request.url === "/loop" ? "/loop" : otherServer.origin }).end();
  });
  await expect(fetchPath()).rejects.toMatchObject({ code: "UPSTREAM_REDIRECT" });
  await expect(fetchPath("/loop", { redirects: 3 })).rejects.toMatchObject({ code: "UPSTREAM_REDIRECT" });
  await expect(fetchPath("/", { redirects: 3 })).rejects.toMatchObject({ code: "ADDRESS_REFUSED" });
  expect(otherServer.seen.connections).toBe(0);
  const response = await fetchThroughGuard(guard.withTrustedOrigins([otherServer.origin]), origin, {
    redirects: 1,
    headers: { "X-Key": "k" },
  });
  expect(String(response.body)).toBe("no key");
});

test("a write that loses its keep-alive connection is not sent again", async () => {
  let writeCount = 0;
  const { fetchPath } = await startTrustedServer((request, response) =>
    request.method === "GET" ? response.end() : ++writeCount && request.destroy(),
  );
  for (const method of ["POST", "PUT", "DELETE"] as const) {
    await fetchPath();
    await expect(fetchPath("/", { method })).rejects.toThrow("the server closed the connection");
  }
  expect(writeCount).toBe(3);
});

test("a write that times out before it has connected is never sent", async () => {
  const methods: unknown[] = [];
  const { port, seen } = await startLoopbackServer(
    (request, response) => methods.push(request.method) && response.end(),
  );
  const origin = `http://depot.test:${port}`;
  let resolveLookup = (_addresses: any) => {};
  const lookup = new Promise<any>((resolve) => {
    resolveLookup = resolve;
  });
  const guard = createGuard({ trustedOrigins: [origin], resolve: () => lookup });
  const write = fetchThroughGuard(guard, origin, { method: "POST", body: "{}", timeoutMs: 50 });
  await expect(write).rejects.toMatchObject({ code: "UPSTREAM_TIMEOUT" });
  resolveLookup([{ address: "127.0.0.1", family: 4 }]);
  await expect.poll(() => seen.connections).toBeGreaterThan(0);
  await fetchThroughGuard(guard, origin);
  expect(methods).toEqual(["GET"]);
});
