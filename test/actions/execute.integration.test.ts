// execute_action through the built server and the official client, against local mock APIs.
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { beforeEach, expect, test } from "vitest";
import { createTempDirectory, registerCleanup } from "../support/cleanup.ts";
import { createSelfSignedCertificate } from "../support/loopback.ts";
import { callTool, parseResultJson, spawnServer } from "../support/server.ts";

const SECRET = 'tk/9+"a&b<c> 7Qx=';
let requests: any[] = [];
let respond: (response: any, request: any) => void;
const sendJson = (response, value) =>
  response.setHeader("content-type", "application/json").end(JSON.stringify(value));
beforeEach(() => {
  requests = [];
  respond = (response) => sendJson(response, { state: "done" });
});

async function startApi(tls?: object) {
  const handler: RequestListener = async (request, response) => {
    const recordedRequest = {
      method: request.method,
      url: request.url,
      headers: request.headers,
      body: await text(request),
    };
    requests.push(recordedRequest);
    respond(response, recordedRequest);
  };
  const api = tls ? createTlsServer(tls, handler) : createServer(handler);
  await once(api.listen(0, "127.0.0.1"), "listening");
  registerCleanup(() => api.close().closeAllConnections());
  return `${tls ? "https" : "http"}://127.0.0.1:${(api.address() as any).port}`;
}

const certificate = createSelfSignedCertificate();
const authority = join(createTempDirectory(), "authority.pem");
writeFileSync(authority, certificate.cert);
const [plain, secure, forged, untrusted] = await Promise.all([
  startApi(),
  startApi(certificate),
  startApi(createSelfSignedCertificate()),
  startApi(),
]);
const closedServer = createServer().listen(0, "127.0.0.1");
await once(closedServer, "listening");
const closedOrigin = `http://127.0.0.1:${(closedServer.address() as any).port}`;
closedServer.close();
const trust = [plain, secure, forged, closedOrigin].flatMap((origin) => ["--trust-origin", origin]);
const server = await spawnServer([...trust, "--actions-per-minute", "6000", "--log-level", "debug"], {
  env: { NODE_EXTRA_CA_CERTS: authority },
});

const input = {
  type: "object",
  properties: {
    id: {},
    size: { type: "integer" },
    by: {},
    v: {},
    on: { format: "date" },
    tel: { format: "phone" },
  },
};
const http = (more = {}) => ({ kind: "http", method: "GET", url: `${plain}/`, input, ...more });
const credentials = {
  headers: { Authorization: { secret: "token", prefix: "Bearer " } },
  query: { k: { secret: "token" }, v: "2" },
};
const bindings = {
  get: { definition: http() },
  ...Object.fromEntries(
    ["GET", "POST", "PUT", "PATCH", "DELETE"].map((method) => [
      method,
      {
        definition: http({ method, url: `${secure}/items/{id}`, ...credentials }),
        input: { by: { const: "air" } },
      },
    ]),
  ),
  strict: { definition: http({ output: { required: ["state"] } }) },
  prompt: { definition: { kind: "prompt", text: ["Hello"] } },
  dangling: { ref: "lost" },
  unset: { definition: http({ headers: { "X-Key": { secret: "unset" } } }) },
  forged: { definition: http({ method: "POST", url: forged }) },
  untrusted: { definition: http({ method: "POST", url: untrusted }) },
  refused: { definition: http({ method: "POST", url: closedOrigin }) },
  write: { definition: http({ method: "POST", output: { properties: { id: { type: "integer" } } } }) },
};
const getBindingId = (name) => `children.${Object.keys(bindings).indexOf(name)}`;
const descriptor = {
  description: "d",
  dataSchema: { properties: { state: { type: "string", format: "date" } } },
};
const controls = ["size", "other"].map((name) => ({ tag: "select", attrs: { name } }));
const entries = [
  {
    kind: "panel",
    descriptor,
    template: {
      tag: "div",
      children: [...Object.values(bindings).map((action) => ({ tag: "button", action })), { bind: "state" }],
    },
  },
  {
    kind: "entry-form",
    descriptor,
    load: { ref: "write" },
    template: { tag: "form", action: { ref: "write" }, children: controls },
  },
  {
    kind: "listing",
    descriptor,
    load: { definition: http({ url: `${plain}/list` }), input: { id: "shelf" } },
    template: {
      tag: "div",
      children: [{ mode: "reload" }, {}].map((output) => ({
        tag: "button",
        action: { ref: "write", output },
      })),
    },
  },
  { name: "write", definition: http({ method: "POST" }) },
  { name: "read", definition: http(credentials) },
];
await server.cli(["secret", "set", "token"], { input: `${SECRET}\r\n` });
await server.importEntries(entries);
const key = await server.createKey("execute");
const client = await server.client({ key });

const payload = { kind: "panel", data: { state: "new" } };
const execute = (name, more = {}, as = client) =>
  callTool(as, "execute_action", { widget: "panel", action: getBindingId(name), payload, ...more });
const onView = (viewId, name, more = {}, as = client) =>
  execute(name, { payload: undefined, viewId, ...more }, as);
const render = async (input) => (await callTool(client, "render_widget", input)).structuredContent;
const stored = async (viewId) => JSON.stringify(await callTool(client, "get_view", { viewId }));

test("applies the response and renders again, keeping hints, meta and theme", async () => {
  const preservedFields = { hints: { a: 1 }, meta: { title: "T" }, theme: { accent: "red" } };
  const { structuredContent, content } = await execute("get", {
    payload: { ...payload, ...preservedFields },
  });
  expect(structuredContent.payload).toEqual({ kind: "panel", data: { state: "done" }, ...preservedFields });
  expect(structuredContent.html).toContain("done</div>");
  expect(content[0].text).toMatch(
    /Action notes: 12 http actions.*1 prompt action.*1 disabled \(unresolved\)/,
  );
});

test("a payload may be written as the arguments of render_widget were", async () => {
  const sent = { kind: "panel", data: '{"kept": 1}', meta: '{"title": "T"}', theme: "dark" };
  expect((await execute("get", { payload: sent })).structuredContent.payload).toEqual({
    kind: "panel",
    data: { kept: 1, state: "done" },
    meta: { title: "T" },
    theme: expect.objectContaining({ bg: "#0f131c" }),
  });
});

test("outside a group, item may repeat the widget's kind", async () => {
  expect((await execute("get", { item: "panel" })).structuredContent.payload.data).toEqual({ state: "done" });
});

test.each(["GET", "POST", "PUT", "PATCH", "DELETE"])("sends a %s over https", async (method) => {
  await execute(method, { args: { id: "a/b?c#é", size: 2, by: "sea" } });
  const [{ url, body, headers, ...request }] = requests;
  const inBody = method.startsWith("P");
  expect(request.method).toBe(method);
  expect(url).toBe(
    `/items/a%2Fb%3Fc%23%C3%A9?k=${encodeURIComponent(SECRET)}&v=2${inBody ? "" : "&size=2&by=air"}`,
  );
  expect(body).toBe(inBody ? '{"size":2,"by":"air"}' : "");
  expect(headers.authorization).toBe(`Bearer ${SECRET}`);
});

test("a form's text becomes the declared type, and its other controls are left out", async () => {
  const form = { widget: "entry-form", action: "", payload: { kind: "entry-form", data: {} } };
  await execute("", { ...form, args: { size: "3", other: "x" } });
  expect(requests[0].body).toBe('{"size":3}');
});

test.each([
  ["get", { payload: undefined }, "MISSING_FIELD", "payload"],
  ["get", { payload: { ...payload, theme: { bg: "a;" } } }, "INVALID_TYPE", "payload.theme.bg"],
  ["get", { payload: { ...payload, hints: 1 } }, "INVALID_TYPE", "payload.hints"],
  ["get", { widget: "card" }, "INVALID_TYPE", "payload.kind"],
  ["get", { at: "data.items.0", item: "panel" }, "INVALID_TYPE", "at"],
  ["get", { widget: "lost", payload: { kind: "lost", data: 1 } }, "UNKNOWN_KIND", "widget"],
  ["get", { action: "children.99" }, "UNKNOWN_ACTION", "action"],
  ["dangling", {}, "UNKNOWN_ACTION", "action"],
  ["prompt", {}, "ACTION_NOT_HTTP", "action"],
  [
    "",
    { widget: "entry-form", action: "load", payload: { kind: "entry-form", data: {} } },
    "ACTION_NOT_HTTP",
    "action",
  ],
  ["get", { args: { size: "2" } }, "INVALID_ACTION_INPUT", "args.size"],
  ["get", { args: { tel: "x", on: "2026-02-30" } }, "INVALID_ACTION_INPUT", "args.on"],
  ["get", { args: { url: "x" } }, "INVALID_ACTION_INPUT", "args.url"],
  ["GET", { args: { id: 1, v: "3" } }, "INVALID_ACTION_INPUT", "args.v"],
  ["DELETE", { args: { id: ".." } }, "INVALID_ACTION_INPUT", "args.id"],
  ["DELETE", {}, "INVALID_ACTION_INPUT", "args.id"],
  ["unset", {}, "UNKNOWN_SECRET", "headers.X-Key"],
  ["forged", {}, "ACTION_FETCH_FAILED", ""],
  ["untrusted", {}, "ACTION_FETCH_FAILED", ""],
  ["refused", {}, "ACTION_FETCH_FAILED", ""],
])("%s with %j is %s, and no request is sent", async (name, more, code, path) => {
  const error = parseResultJson(await execute(name, more));
  expect(error).toMatchObject({ code, path });
  expect(error.effect).toBeUndefined();
  expect(requests).toEqual([]);
});

const asJson = { "content-type": "application/json" };
const oversizedGzip = gzipSync(JSON.stringify({ state: "x".repeat(300_000) }));

test.each([
  ["an error", 500, asJson, '{"state":"PRIVATE"}', "ACTION_FETCH_FAILED", ""],
  ["a redirect", 302, { location: "/PRIVATE" }, "", "ACTION_FETCH_FAILED", ""],
  ["HTML", 200, { "content-type": "text/html" }, "PRIVATE", "ACTION_FETCH_FAILED", ""],
  ["broken JSON", 200, asJson, "PRIVATE", "ACTION_FETCH_FAILED", ""],
  [
    "too much, once unpacked",
    200,
    { ...asJson, "content-encoding": "gzip" },
    oversizedGzip,
    "ACTION_FETCH_FAILED",
    "",
  ],
  ["deep nesting", 200, asJson, "[".repeat(50_000) + "]".repeat(50_000), "INVALID_ACTION_OUTPUT", "response"],
  [
    "a response that fails the action's schema",
    200,
    asJson,
    '{"a":"PRIVATE"}',
    "INVALID_ACTION_OUTPUT",
    "response.state",
  ],
  [
    "a response that fails the widget's schema",
    200,
    asJson,
    '{"state":["PRIVATE"]}',
    "INVALID_ACTION_OUTPUT",
    "",
  ],
])(
  "%s fails after one request, quotes nothing and keeps the view",
  async (_name, status, headers, body, code, path) => {
    const { viewId } = await render({ widget: "panel", data: payload.data });
    const before = await stored(viewId);
    respond = (response) => response.writeHead(status, headers).end(body);
    const error = parseResultJson(await onView(viewId, "strict"));
    expect(error).toMatchObject({ code, path });
    expect(error.effect).toBeUndefined();
    expect(JSON.stringify(error)).not.toContain("PRIVATE");
    expect(requests).toHaveLength(1);
    expect(await stored(viewId)).toBe(before);
  },
);

const createResponder =
  (status: number, body = "", headers: object = asJson) =>
  (response) =>
    response.writeHead(status, headers).end(body);

test.each([
  ["200 text/plain", "applied", createResponder(200, "OK", { "content-type": "text/plain" })],
  ["invalid JSON", "applied", createResponder(201, "{")],
  ["an oversized body", "applied", createResponder(200, JSON.stringify("x".repeat(300_000)))],
  ["a violation of the output schema", "applied", createResponder(200, '{"id": "x"}')],
  ["a violation of the widget's schema", "applied", createResponder(200, '{"state": []}')],
  ["a body that cannot be merged", "applied", createResponder(200, "[1]")],
  ["a connection reset", "unknown", (response) => response.socket.resetAndDestroy()],
  ["a closed connection", "unknown", (response) => response.socket.end()],
  ["a timeout", "unknown", () => {}],
  ["500", "unknown", createResponder(500)],
  ["504", "unknown", createResponder(504)],
  ["303", "unknown", createResponder(303, "", { location: "/orders/1" })],
  ["422", undefined, createResponder(422)],
  ["429", undefined, createResponder(429)],
])("a POST that gets %s has the effect %s", { timeout: 20_000 }, async (_name, effect, responder) => {
  respond = responder;
  const error = parseResultJson(await execute("write"));
  expect(error.effect).toBe(effect);
  expect(/do not repeat it/.test(error.message)).toBe(effect === "applied");
  expect(/may have acted/.test(error.message)).toBe(effect === "unknown");
  expect(requests).toHaveLength(1);
});

test("a long integer passes integer schemas, and reaches the API as a number with every digit", async () => {
  const id = "1234567890123456789";
  respond = createResponder(200, `{"id": ${id}}`);
  const form = { widget: "entry-form", action: "", payload: { kind: "entry-form", data: {} } };
  await execute("", { ...form, args: { size: id } });
  expect(requests[0].body).toBe(`{"size":${id}}`);
  expect((await execute("write")).structuredContent.payload.data.id).toBe(id);
});

test("an empty response changes nothing, and a long id keeps its digits", async () => {
  respond = (response) => response.writeHead(204).end();
  expect((await execute("get")).structuredContent.payload).toEqual(payload);
  respond = (response) => response.writeHead(200, asJson).end('{"id": 1234567890123456789}');
  expect((await execute("get")).structuredContent.payload.data.id).toBe("1234567890123456789");
});

test("an echoed secret reaches no result, view, log, export or file", async () => {
  respond = (response, { url, headers: { authorization } }) =>
    sendJson(response, { state: authorization, url, [SECRET]: btoa(SECRET), json: JSON.stringify(SECRET) });
  const result = await execute("GET", { args: { id: 1 } });
  expect(result.structuredContent.payload.data).toEqual({
    state: "Bearer ***",
    url: "/items/1?k=***&v=2&by=air",
    "***": "***",
    json: '"***"',
  });
  const files = readdirSync(server.dataDir, { withFileTypes: true }).filter((entry) => entry.isFile());
  const outputs = [
    JSON.stringify([result, await callTool(client, "list_actions")]),
    server.output(),
    (await server.cli(["export"])).stdout,
    ...files.map(({ name }) => readFileSync(join(server.dataDir, name), "latin1")),
  ];
  for (const output of outputs) expect(output.includes("7Qx=")).toBe(false);
});

test("works on the full data of a truncated view, and overlapping actions both count", async () => {
  const rows = Array.from({ length: 20_000 }, (_, id) => ({ id }));
  const { viewId, truncated } = await render({ widget: "panel", data: { rows } });
  expect(truncated).toBeDefined();
  const waiting: (() => void)[] = [];
  respond = (response, { url }) => {
    waiting.push(() => sendJson(response, { [url]: true }));
    if (waiting.length === 8) for (const answer of waiting) answer();
  };
  await Promise.all(Array.from({ length: 8 }, (_, id) => onView(viewId, "get", { args: { id } })));
  respond = (response) => sendJson(response, {});
  const last = (await onView(viewId, "get")).structuredContent;
  expect(last.viewId).toBe(viewId);
  expect(Object.keys(last.payload.data)).toHaveLength(9);
  expect(last.truncated).toContainEqual(expect.objectContaining({ total: 20_000 }));
});

const listing = { kind: "listing", data: { shelf: "A", state: "new" } };

test("the mode reload discards the response and runs the load, on a payload and on a view", async () => {
  respond = (response, { method }) => sendJson(response, method === "GET" ? { state: "listed" } : { row: 1 });
  const { viewId } = await render({ widget: "listing", data: listing.data });
  for (const source of [{ payload: listing }, { payload: undefined, viewId }]) {
    requests = [];
    const result = await execute("", { widget: "listing", action: "children.0", ...source });
    expect(requests.map(({ method, url }) => `${method} ${url}`)).toEqual(["POST /", "GET /list?id=A"]);
    expect(result.structuredContent.payload.data).toEqual({ shelf: "A", state: "listed" });
  }
  respond = (response, { method }) => response.writeHead(method === "GET" ? 503 : 204).end();
  expect(
    parseResultJson(await onView(viewId, "", { widget: "listing", action: "children.0" })),
  ).toMatchObject({
    code: "ACTION_FETCH_FAILED",
    effect: "applied",
    message: expect.stringMatching(/^The action went through.*503/),
  });
});

/** Runs an action twice, so that the response to the first call arrives after the second is stored. */
async function runOutOfOrder(run: () => Promise<any>) {
  const pendingResponse = new Promise<any>((resolve) => {
    respond = resolve;
  });
  const slow = run();
  const slowResponse = await pendingResponse;
  respond = (response) => sendJson(response, { state: "newer" });
  await run();
  sendJson(slowResponse, { state: "older" });
  return slow;
}

test("when a late response overwrites a newer one, the load resolves the conflict", async () => {
  const { viewId } = await render({ widget: "listing", data: listing.data });
  const result = await runOutOfOrder(() => onView(viewId, "", { widget: "listing", action: "children.1" }));
  expect(requests.map(({ method }) => method)).toEqual(["POST", "POST", "GET"]);
  expect(result.structuredContent.payload.data.state).toBe("newer");
  expect(await stored(viewId)).not.toContain("older");
  expect(JSON.stringify(result)).not.toContain("View notes");
});

test("without a load, the result names the field that may be stale", async () => {
  const { viewId } = await render({ widget: "panel", data: payload.data });
  const { content } = await runOutOfOrder(() => onView(viewId, "get"));
  expect(content.at(-1).text).toMatch(/^View notes: another call changed data\.state /);
  expect(JSON.stringify(await onView(viewId, "get"))).not.toContain("View notes");
});

test("in a group, only that item changes", async () => {
  const {
    viewId,
    payload: group,
    html,
  } = await render({ widget: "group", data: { items: [payload, payload] } });
  expect(html).toContain("data.items.1");
  const itemLocation = { widget: "group", at: "data.items.1", item: "panel" };
  for (const result of [
    await execute("get", { ...itemLocation, payload: group }),
    await onView(viewId, "get", itemLocation),
  ]) {
    expect(result.structuredContent.payload.data.items.map(({ data }) => data.state)).toEqual([
      "new",
      "done",
    ]);
  }
});

test("a dashboard runs a saved GET, and an action changes one cell", async () => {
  respond = (response) => sendJson(response, { state: "from-step" });
  const cell = { widget: "panel", props: { data: { $key: "parcel" } } };
  const dashboard = await callTool(client, "render-view", {
    steps: [{ id: "parcel", step: "action:run", args: { action: "read" } }],
    layout: { rows: [{ row: [cell, cell] }] },
  });
  const { viewId, tree } = dashboard.structuredContent;
  const [name] = JSON.stringify(tree).match(/(?<=cell\\":\\")[^\\]+/) ?? [];
  respond = (response) => sendJson(response, { state: "from-button" });
  expect((await onView(viewId, "get", { cell: name })).isError).toBeUndefined();
  expect(await stored(viewId)).toMatch(/from-button.*from-step/);
});

test("needs the execute scope, and the view's own account", async () => {
  const { viewId } = await render({ widget: "panel", data: {} });
  await server.addAccount("other");
  const [reader, other] = await Promise.all([
    server.createKey(),
    server.createKey("execute", { account: "other" }),
  ]);
  const codeAs = async (key) =>
    parseResultJson(await onView(viewId, "get", {}, await server.client({ key }))).code;
  expect(await Promise.all([undefined, reader, other].map(codeAs))).toEqual([
    "FORBIDDEN_SCOPE",
    "FORBIDDEN_SCOPE",
    "UNKNOWN_VIEW",
  ]);
  expect(requests).toEqual([]);
});

test("a wrong master key is a clear error that destroys nothing, and the rate limit applies", async () => {
  const env = { VITRINE_DATA: server.dataDir, VITRINE_SECRET_KEY: btoa("k".repeat(32)) };
  const wrongKeyClient = await (await spawnServer([...trust, "--actions-per-minute", "2"], { env })).client({
    key,
  });
  const errors = [];
  for (let round = 0; round < 3; round++)
    errors.push(parseResultJson(await execute("GET", { args: { id: 1 } }, wrongKeyClient)));
  expect(errors[0]).toMatchObject({
    code: "UNKNOWN_SECRET",
    message: expect.stringContaining("VITRINE_SECRET_KEY"),
  });
  expect(errors[2]).toMatchObject({ code: "RATE_LIMITED" });
  expect(requests).toEqual([]);
  const secretSetResult = await server.cli(["secret", "set", "token"], { env, input: "another value" });
  expect(secretSetResult).toMatchObject({ code: 1, stderr: expect.stringContaining("WRONG_MASTER_KEY") });
});

test("loads an image for a caller with a key, through the guard", async () => {
  const load = (url, as = client) => callTool(as, "load_image", { url });
  respond = (response, { url }) => {
    if (url === "/moved") response.writeHead(302, { location: "/a.png" }).end();
    else if (url === "/page") sendJson(response, {});
    else
      response
        .writeHead(200, { "content-type": "image/png" })
        .end(url === "/huge" ? Buffer.alloc(2 ** 20 + 1) : "png");
  };
  expect((await load(`${plain}/moved`)).content).toEqual([
    { type: "image", mimeType: "image/png", data: btoa("png") },
  ]);
  const refused = [
    load(`${plain}/page`),
    load(`${plain}/huge`),
    load(untrusted),
    load(plain, await server.client()),
  ];
  expect((await Promise.all(refused)).map((result) => parseResultJson(result).code)).toEqual([
    "NOT_AN_IMAGE",
    "RESPONSE_TOO_LARGE",
    "ADDRESS_REFUSED",
    "FORBIDDEN_SCOPE",
  ]);
});

test("a truncated payload resolves to its full view", async () => {
  const data = { lines: Array.from({ length: 20_000 }, (_, index) => `line ${index}`) };
  const { structuredContent: cut } = await callTool(client, "render_widget", { widget: "panel", data });
  expect(cut.payload.data.lines.length).toBeLessThan(20_000);
  const { structuredContent: after } = await execute("get", { payload: cut.payload });
  expect(after).toMatchObject({ viewId: cut.viewId, payload: { data: { state: "done" } } });
  expect(after.truncated).toContainEqual(
    expect.objectContaining({ path: "payload.data.lines", total: 20_000 }),
  );
});
