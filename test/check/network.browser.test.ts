import { createHash } from "node:crypto";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { afterAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { createChecker } from "../../src/check/index.ts";
import { createGuard } from "../../src/network/guard.ts";
import { createTestApp, getFindingCodes, startHttpServer } from "../support/mcp-app.ts";

const receivedRequests: string[] = [];
const resolvedHosts: string[] = [];

const privateServer = await startHttpServer((request, response) => {
  receivedRequests.push(`inner ${request.url}`);
  response.setHeader("access-control-allow-origin", "*").end("secret");
});
privateServer.server.on(
  "upgrade",
  (_request, socket) => receivedRequests.push("inner socket") && socket.destroy(),
);

const trustedServer = await startHttpServer((request, response) => {
  response.setHeader("access-control-allow-origin", "*");
  if (request.url === "/redirect")
    response.writeHead(302, { location: `${privateServer.origin}/after` }).end();
  else if (request.url === "/slow") setTimeout(() => response.end("Faro"), 2500);
  else if (request.url === "/stream")
    response.writeHead(200, { "content-type": "text/event-stream" }).write("data: Braga\n\n");
  else response.writeHead(request.url === "/city" ? 200 : 404).end("Porto");
});
trustedServer.server.on("upgrade", (request, socket) => {
  const key = `${request.headers["sec-websocket-key"]}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`;
  const accept = createHash("sha1").update(key).digest("base64");
  socket.on("error", () => {});
  socket.write(
    `HTTP/1.1 101 OK\r\nupgrade: websocket\r\nconnection: upgrade\r\nsec-websocket-accept: ${accept}\r\n\r\n`,
  );
  socket.write(Buffer.from([0x81, 5, ...Buffer.from("Evora")]));
});

const guard = createGuard({
  trustedOrigins: [trustedServer.origin],
  resolve: async (host) => (resolvedHosts.push(host) ? [{ address: "127.0.0.1", family: 4 }] : []),
});
const checker = createChecker({ guard });
const toWebSocketOrigin = (origin: string) => origin.replace("http", "ws");
const origins = [trustedServer.origin, privateServer.origin];
const csp = { connectDomains: [...origins, ...origins.map(toWebSocketOrigin)], resourceDomains: origins };
const checkScript = (onResult: string, options = {}) =>
  checker.check(createTestApp({ body: "Loading…", csp, onResult }), { toolName: "app", ...options });
const createFetchScript = (url: string) =>
  `show(await fetch("${url}").then((r) => r.text(), () => "Offline"))`;

beforeEach(() => {
  receivedRequests.length = 0;
  resolvedHosts.length = 0;
});
afterAll(async () => {
  await checker.close();
  privateServer.close();
  trustedServer.close();
});

test.for([
  ["a fetch", createFetchScript(`${trustedServer.origin}/city`), "Porto"],
  ["a slow fetch", createFetchScript(`${trustedServer.origin}/slow`), "Faro"],
  [
    "an event stream",
    `new EventSource("${trustedServer.origin}/stream").onmessage = (e) => show(e.data)`,
    "Braga",
  ],
  [
    "a WebSocket",
    `new WebSocket("${toWebSocketOrigin(trustedServer.origin)}").onmessage = (e) => show(e.data)`,
    "Evora",
  ],
])("%s to a declared, trusted origin works", async ([, script, text]) => {
  const result = await checkScript(script);
  expect(getFindingCodes(result)).toEqual([]);
  expect(result.snapshot?.tree).toContain(text);
});

test.for([
  ["a fetch", createFetchScript(`${privateServer.origin}/a`), `${privateServer.origin}/a`],
  ["a redirect", createFetchScript(`${trustedServer.origin}/redirect`), `${privateServer.origin}/after`],
  ["an image", `show('Hi <img src="${privateServer.origin}/a.png">')`, `${privateServer.origin}/a.png`],
  [
    "a WebSocket",
    `show("Hi"); new WebSocket("${toWebSocketOrigin(privateServer.origin)}")`,
    `${toWebSocketOrigin(privateServer.origin)}/`,
  ],
])("%s to a declared private origin is refused", async ([, script, url]) => {
  const result = await checkScript(script);
  expect(getFindingCodes(result)).toEqual(["request-refused"]);
  expect(result.findings[0]?.fix).toContain(`--trust-origin ${privateServer.origin}`);
  expect(result.blockedRequests).toEqual([url]);
  expect(receivedRequests).toEqual([]);
});

test("a local server's widget reaches the loopback origins that it declares", async () => {
  const result = await checkScript(createFetchScript(`${privateServer.origin}/a`), { trustLoopback: true });
  expect(result.snapshot?.tree).toContain("secret");
});

test("a declared name is resolved by the guard, and an undeclared one is never resolved", async () => {
  const [declared, undeclared] = ["api", "other"].map(
    (name) => `https://${name}.example.invalid:${privateServer.port}`,
  );
  const body = `Hi <link rel="preconnect" href="${undeclared}"><img src="${undeclared}/a.png">`;
  const appOptions = {
    body,
    csp: { connectDomains: [declared] },
    onResult: createFetchScript(`${declared}/a`),
  };
  const result = await checker.check(createTestApp(appOptions), { toolName: "app" });
  expect(getFindingCodes(result)).toEqual(["csp-violation", "request-refused"]);
  expect(result.blockedRequests).toEqual([`${undeclared}/a.png`, `${declared}/a`]);
  expect(new Set(resolvedHosts)).toEqual(new Set(["api.example.invalid"]));
});

test.for([
  ["ws", "it is not https", []],
  ["wss", "it is not a public address", ["live.example.invalid"]],
])("a socket over %s is refused because %s", async ([scheme, reason, expectedHosts]) => {
  const origin = `${scheme}://live.example.invalid:${privateServer.port}`;
  const appOptions = {
    body: "Hi",
    csp: { connectDomains: [origin] },
    onResult: `new WebSocket("${origin}")`,
  };
  const result = await checker.check(createTestApp(appOptions), { toolName: "app" });
  expect(result.findings[0]).toMatchObject({
    code: "request-refused",
    message: expect.stringContaining(reason),
  });
  expect([...new Set(resolvedHosts)]).toEqual(expectedHosts);
});

test("a TLS handshake reaches a trusted https origin", async () => {
  const firstBytes: number[] = [];
  const tlsServer = createServer((socket) =>
    socket.once("data", ([first]) => firstBytes.push(first) && socket.end()),
  );
  onTestFinished(() => void tlsServer.close());
  await once(tlsServer.listen(0, "127.0.0.1"), "listening");
  const origin = `https://127.0.0.1:${(tlsServer.address() as AddressInfo).port}`;
  const appOptions = { csp: { connectDomains: [origin] }, onResult: createFetchScript(origin) };
  await checker.check(createTestApp(appOptions), { toolName: "app", trustLoopback: true });
  expect(firstBytes).toContain(0x16);
});

test("a declared file that is missing is an error, and an API's status a warning", async () => {
  const result = await checkScript(
    `show('Hi <img src="${trustedServer.origin}/gone.png">'); await fetch("${trustedServer.origin}/gone")`,
  );
  expect(getFindingCodes(result)).toEqual(["resource-failed"]);
  expect(getFindingCodes(result, "warning")).toContain("request-status");
});

test("WebRTC cannot bypass the proxy", async () => {
  const stun = createSocket("udp4").on("message", () => receivedRequests.push("udp"));
  onTestFinished(() => void stun.close());
  await once(stun.bind(0, "127.0.0.1"), "listening");
  const widget = await checker.open(createTestApp({ body: "Hi" }), { toolName: "app" });
  await widget.frame.evaluate(async (port) => {
    const peer = new RTCPeerConnection({ iceServers: [{ urls: `stun:127.0.0.1:${port}` }] });
    peer.createDataChannel("a");
    await peer.setLocalDescription();
    await new Promise((resolve) => {
      peer.onicecandidate = ({ candidate }) => candidate ?? resolve(0);
      setTimeout(resolve, 1500);
    });
  }, stun.address().port);
  await widget.close();
  expect(receivedRequests).toEqual([]);
});
