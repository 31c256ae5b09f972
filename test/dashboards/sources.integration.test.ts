import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { registerCleanup } from "../support/cleanup.ts";
import {
  addHelpdesk,
  callRenderView,
  createDirectoryWithFiles,
  createRowLayout,
  findElements,
  getCellElements,
  getTextContent,
} from "../support/dashboards.ts";
import { callTool, parseResultJson, startServer } from "../support/server.ts";

let client: any;
const requests: string[] = [];

beforeAll(async () => {
  const api = createServer((request, response) => {
    requests.push(`${request.method} ${request.url}`);
    response.setHeader("content-type", "application/json");
    response.setHeader("link", '</stock?page=2>; rel="next"');
    response.end(JSON.stringify({ data: { stock: requests.length, items: [{ part: "Valve" }] } }));
  }).listen(0, "127.0.0.1");
  await once(api, "listening");
  registerCleanup(() => api.close());
  const origin = `http://127.0.0.1:${(api.address() as any).port}`;

  const input = { type: "object", properties: { depot: { type: "string" } } };
  const createAction = (name: string, method: string) => ({
    name,
    definition: { kind: "http", method, url: `${origin}/stock`, input },
  });
  const button = {
    tag: "button",
    action: { ref: "stock", output: { mode: "merge", map: { count: "data.stock" } } },
    children: [{ bind: "count" }],
  };
  const counter = { kind: "counter", template: button, descriptor: { description: "A count." } };
  const entries = [createAction("stock", "GET"), createAction("reorder", "POST"), counter];
  const directory = createDirectoryWithFiles({
    "entries.json": JSON.stringify(entries),
    "login.json": '{"password": "swordfish"}',
    "notes.txt": "swordfish\nand more\n",
    "visits.csv": "town,day\nOslo,01/02/2024\n",
    "towns.csv": "town,founded\nOslo,1040\n",
  });
  const server = await startServer(["--trust-origin", origin, "--files", directory]);
  expect(await server.cli(["import", join(directory, "entries.json")])).toMatchObject({ code: 0 });
  await addHelpdesk(server, "--allow-tool", "search");
  client = await server.client({ key: await server.createKey("execute") });
});

async function runStep(step: string, args: unknown, keys = {}) {
  const { context } = (await callRenderView(client, { keys, steps: [{ id: "it", step, args }], layout: [] }))
    .structuredContent;
  return context.errors[0]?.reason ?? context.keys.it;
}

describe("mcp:call", () => {
  const callHelpdesk = (tool: string, more = {}, keys = {}) =>
    runStep("mcp:call", { server: "helpdesk", tool, ...more }, keys);

  test("takes structured content, else JSON text, else text", async () => {
    const closed = { arguments: { status: "closed" } };
    expect(await callHelpdesk("list_tickets", closed)).toMatchObject({ tickets: [{ id: "T-103" }] });
    expect(await callHelpdesk("list_tickets", { ...closed, path: "tickets.0.id" })).toBe("T-103");
    expect(await callHelpdesk("stats", { path: "closed" })).toBe(0);
    expect(await callHelpdesk("motto")).toBe("Keep calm.");
  });

  test("reads an answer in CSV as a file is read", async () => {
    expect(await callHelpdesk("export", { csv: true })).toContain('Set "decimal"');
    expect(await callHelpdesk("export", { csv: { decimal: "," } })).toEqual([{ team: "Gates", hours: 1250 }]);
    expect(await callHelpdesk("stats", { csv: true })).toContain('"csv" needs text');
  });

  test("names its args when one is misspelt", async () => {
    const steps = [{ id: "it", step: "mcp:call", args: { server: "helpdesk", tool: "stats", args: {} } }];
    const { content } = await callRenderView(client, { steps, layout: [] });
    expect(content[0].text).toContain(
      'mcp:call has no "args". It takes {server, tool, arguments?, path?, csv?}',
    );
    expect(content[1].text).toContain("Calls a read-only tool");
  });

  test("leaves out an argument whose filter is cleared", async () => {
    const args = { arguments: { status: "open", state: { $key: "state" } }, path: "tickets" };
    expect(await callHelpdesk("list_tickets", args, { state: "Texas" })).toHaveLength(2);
    expect(await callHelpdesk("list_tickets", args, { state: null })).toHaveLength(3);
  });

  test("keeps its connection", async () => {
    const { pid } = await callHelpdesk("stats");
    expect(await callHelpdesk("stats")).toMatchObject({ pid });
  });

  test("calls only what is read-only or allowed by name", async () => {
    expect(await callHelpdesk("close_ticket")).toContain("--allow-tool close_ticket");
    expect(await callHelpdesk("stats", { path: "closed" })).toBe(0);
    expect(await callHelpdesk("search")).toEqual([1, 2]);
  });

  test("reports the cause of an error and the valid values", async () => {
    expect(await callHelpdesk("broken")).toBe('The tool "broken" failed: The database is away.');
    expect(await callHelpdesk("list_ticket")).toContain('Did you mean "list_tickets"?');
    expect(await callHelpdesk("stats", { path: "pids" })).toContain(
      'The fields there are: pid, closed. Did you mean "pid"?',
    );
    expect(await callHelpdesk("stats", { server: "help-desk" })).toContain('Did you mean "helpdesk"?');
  });
});

describe("actions", () => {
  test("action:run runs a saved GET, and nothing that writes", async () => {
    const args = { action: "stock", input: { depot: { $key: "depot" } }, path: "data.items" };
    expect(await runStep("action:run", args, { depot: "A&B" })).toEqual([{ part: "Valve" }]);
    expect(await runStep("action:run", { action: "reorder" })).toContain("not an http GET");
    expect(requests).toEqual(["GET /stock?depot=A%26B"]);
  });

  test("action:run reports a response that has a next page", async () => {
    const steps = [{ id: "it", step: "action:run", args: { action: "stock", path: "data.items" } }];
    const { content } = await callRenderView(client, { steps, layout: [] });
    expect(content[0].text).toContain("the Link header refers to a next page");
  });

  test("a stored widget's action changes its own cell, and not another that shows the same key", async () => {
    const cell = { widget: "counter", props: { from: "stock" } };
    const shown = await callRenderView(client, {
      keys: { stock: { count: 0 } },
      layout: createRowLayout(cell, cell),
    });
    const [button] = findElements(getCellElements(shown)[1], (element) => element.attrs?.["data-wg-action"]);
    const { id, widget, cell: place } = JSON.parse(button.attrs["data-wg-action"]);
    const { viewId } = shown.structuredContent;
    const after = await callTool(client, "execute_action", { viewId, cell: place, widget, action: id });
    expect(getCellElements(after).map(getTextContent)).toEqual(["0", String(requests.length)]);
  });
});

test("the manifest names the caller's files, servers, actions and stored kinds", async () => {
  const { files, servers, actions, widgets } = parseResultJson(
    await callTool(client, "get-framework-manifest"),
  );
  expect(files).toContainEqual({
    path: "towns.csv",
    bytes: 23,
    holds: "1 row; columns town (text), founded (number)",
  });
  expect(files).toContainEqual({ path: "visits.csv", bytes: 25, needs: "dateOrder" });
  expect(JSON.stringify(files)).not.toContain("swordfish");
  expect(servers).toMatchObject([{ server: "helpdesk", notReadOnly: "close_ticket" }]);
  expect(servers[0].tools[0]).toEqual({
    tool: "list_tickets",
    description: "Lists tickets.",
    arguments: '{status: "open"|"closed", state?: string}',
  });
  expect(actions).toEqual([{ action: "stock", input: "{depot?: string}" }]);
  expect(widgets.find(({ id }) => id === "counter")).toMatchObject({ size: expect.any(String) });
});
