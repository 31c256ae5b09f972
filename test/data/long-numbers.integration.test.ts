import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parseJson, unwrapJson } from "../../src/common/json.ts";
import { createEventStreamRewriter, createJsonLinesRewriter } from "../../src/common/json-stream.ts";
import { createResponse } from "../dashboards/fixtures/raw-server.js";
import { createTempDirectory, registerCleanup } from "../support/cleanup.ts";
import { callRenderView, createDirectoryWithFiles, resolveProjectPath } from "../support/dashboards.ts";
import { CLI_PATH, runCli, startServer } from "../support/server.ts";
import { createQueryRunner } from "./query-support.ts";

const { queryRows } = createQueryRunner();

const [ID, OTHER_ID] = ["1234567890123456789", "1234567890123456788"];

test.each([
  [ID, ID],
  [`-${ID}`, `-${ID}`],
  ["9007199254740991", 9007199254740991],
  ["9007199254740993", "9007199254740993"],
  ["12345678901234567.89", "12345678901234567.89"],
  ["0.12345678901234567890123", "0.12345678901234567890123"],
  ["0.10000000000000001", 0.1],
  ["1.500000000000000000", 1.5],
  ["1e30", 1e30],
  [`"a: ${ID},"`, `a: ${ID},`],
])("parseJson reads %s as %j", (literal, expected) => {
  expect(parseJson(literal)).toBe(expected);
  expect(unwrapJson(JSON.stringify(`{"a":[${literal}]}`))).toEqual({ a: [expected] });
});

test("parseJson keeps every fractional double, and every digit of an integer", () => {
  const fraction = fc.double({ min: -1e15, max: 1e15, noNaN: true });
  const property = fc.property(fraction, fc.bigInt(), (double, integer) => {
    const [first, second] = parseJson(`[${double},${integer}]`) as unknown[];
    expect([first, String(second)]).toEqual([double + 0, String(integer)]);
  });
  fc.assert(property, { seed: 1, numRuns: 1_000 });
});

test("the bound of a JSON Schema stays a number", () => {
  expect(parseJson('{"maximum": 9223372036854775807, "type": "integer"}')).toMatchObject({
    maximum: 2 ** 63,
  });
  expect(parseJson(`{"maximum": ${ID}}`)).toEqual({ maximum: ID });
});

test("the stream rewriters do not depend on chunk boundaries", async () => {
  const lines = Buffer.from(`{"é":${ID}}\r\nlog ${ID}\n[1]\n`);
  const events = `id: ${ID}\r\ndata: {"a":\r\ndata: ${ID}}\r\n\r\ndata: [1]\n\n`;
  for (let index = 1; index < events.length; index++) {
    const lineChunks = [lines.subarray(0, index), lines.subarray(index)].map(createJsonLinesRewriter(100));
    expect(Buffer.concat(lineChunks).toString()).toBe(`{"é":"${ID}"}\nlog ${ID}\n[1]\n`);
    const stream = ReadableStream.from([events.slice(0, index), events.slice(index)]);
    const rewritten = await Array.fromAsync(stream.pipeThrough(createEventStreamRewriter()));
    expect(rewritten.join("")).toBe(`id: ${ID}\ndata:{"a":"${ID}"}\n\ndata: [1]\n\n`);
  }
});

test("long ids stay distinct in a query", async () => {
  const rows = parseJson(`[{"id": ${OTHER_ID}}, {"id": ${ID}}, {"id": 7}]`);
  expect(await queryRows(rows, { groupBy: "id" })).toHaveLength(3);
  expect(await queryRows(rows, { aggregate: { n: "distinct(id)", last: "max(id)" } })).toEqual([
    { n: 3, last: ID },
  ]);
  expect(await queryRows(rows, { where: { id: ID } })).toEqual([{ id: ID }]);
  expect(await queryRows(rows, { where: { id: { gt: OTHER_ID } } })).toEqual([{ id: ID }]);
  expect(await queryRows(rows, { sort: "-id", limit: 1 })).toEqual([{ id: ID }]);
  expect(
    await queryRows(rows, { join: { from: "other", on: "id", type: "inner" } }, { other: [{ id: ID }] }),
  ).toEqual([{ id: ID }]);
});

test("a YAML view and a JSON file display every digit", async () => {
  const directory = createDirectoryWithFiles({
    "view.yaml": `keys:\n  rows: [{ n: ${ID}, m: -${OTHER_ID} }]\nrows:\n  - row: [{ widget: table, props: { data: { $key: rows } } }]\n`,
    "card.json": `{"n": ${ID}, "m": -${OTHER_ID}}`,
  });
  for (const name of ["view.yaml", "card.json"]) {
    const { stdout } = await runCli(["render", join(directory, name)]);
    expect(stdout).toContain(`>${ID}<`);
    expect(stdout).toContain(`>-${OTHER_ID}<`);
  }
});

const RAW_CALL = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"render_widget","arguments":{"widget":"table","data":[{"n":${ID}}]}}}`;

test("a raw tools/call keeps every digit over HTTP and stdio", async () => {
  const { url } = await startServer();
  const headers = { "content-type": "application/json", accept: "application/json, text/event-stream" };
  expect(await (await fetch(`${url}/mcp`, { method: "POST", headers, body: RAW_CALL })).text()).toContain(ID);

  const child = spawn(process.execPath, [CLI_PATH, "stdio"], {
    env: { VITRINE_DATA: createTempDirectory() },
  });
  const params = {
    protocolVersion: "2025-11-25",
    capabilities: {},
    clientInfo: { name: "test", version: "1" },
  };
  child.stdin.end(
    `${JSON.stringify({ jsonrpc: "2.0", id: 0, method: "initialize", params })}\n${RAW_CALL}\n`,
  );
  expect(await text(child.stdout)).toContain(ID);
});

test("mcp:call keeps every digit of structured content, and reports a partial response, on each transport", async () => {
  const upstream = createServer(async (request, response) => {
    const body = request.method === "POST" ? createResponse(await text(request)) : undefined;
    if (!body) response.writeHead(202).end();
    else if (request.url === "/json") response.setHeader("content-type", "application/json").end(body);
    else response.setHeader("content-type", "text/event-stream").end(`data: ${body}\n\n`);
  }).listen(0, "127.0.0.1");
  await once(upstream, "listening");
  registerCleanup(() => upstream.close().closeAllConnections());
  const origin = `http://127.0.0.1:${(upstream.address() as any).port}`;
  const server = await startServer(["--results", "full"]);
  const client = await server.client({ key: await server.createKey("execute") });
  const targets = {
    json: ["--url", `${origin}/json`],
    sse: ["--url", `${origin}/sse`],
    stdio: ["--", process.execPath, resolveProjectPath("test/dashboards/fixtures/raw-server.js")],
  };
  for (const [name, target] of Object.entries(targets)) {
    expect(await server.cli(["server", "add", name, ...target])).toMatchObject({ code: 0 });
    const steps = [{ id: "rows", step: "mcp:call", args: { server: name, tool: "list", path: "results" } }];
    const { content, structuredContent } = await callRenderView(client, { steps, layout: [] });
    expect(structuredContent.context.errors).toEqual([]);
    expect(structuredContent.context.keys.rows).toEqual([
      { id: ID, name: "Åsa" },
      { id: OTHER_ID, name: "Bo" },
    ]);
    expect(content[0].text).toContain("only 2 of 500 rows");
  }
});
