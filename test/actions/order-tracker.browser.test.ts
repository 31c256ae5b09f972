// The shipped example from import to the last click, in the real frame.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { registerCleanup } from "../support/cleanup.ts";
import {
  collectFindings,
  getFrameText,
  getToolCallArguments,
  interceptToolCalls,
  openWidget,
  saveScreenshot,
} from "../support/frame.ts";
import { callTool, parseResultJson, startServer, stopProcess } from "../support/server.ts";

const TOKEN = "orders-demo-token";
const file = (name: string) =>
  fileURLToPath(new URL(`../../examples/order-tracker/${name}`, import.meta.url));

const api = spawn(process.execPath, [file("api.js"), "0"], { env: { ...process.env, ORDERS_TOKEN: TOKEN } });
registerCleanup(() => stopProcess(api));
const [origin = ""] = String(await once(api.stdout, "data")).match(/http:\S+/) ?? [];
const server = await startServer(["--trust-origin", origin]);
const client = await server.client({ key: await server.createKey("execute,check") });

const actions = readFileSync(file("actions.json"), "utf8").replaceAll("http://127.0.0.1:4010", origin);
await server.cli(["secret", "set", "orders-token"], { input: TOKEN });
const imported = await server.cli(["import", file("widget.json"), "-"], { input: actions });
const tracker = { widget: "order-tracker", data: {} };

test("it imports without a note, and passes check_draft without running its load", async () => {
  expect(imported).toMatchObject({ code: 0, stderr: "" });
  const entry = JSON.parse(readFileSync(file("widget.json"), "utf8"));
  const verdict = parseResultJson(await callTool(client, "check_draft", { entry }));
  expect(verdict).toMatchObject({ ok: true, notes: [], check: { findings: [] } });
  expect(verdict.check.snapshot.tree).not.toContain("Northside Bakery");
});

test.each([
  ["light", 760],
  ["dark", 1280],
  ["light", 320],
] as const)("it loads its orders and holds in %s at %i pixels", async (theme, width) => {
  const live = await openWidget(client, tracker, { theme, viewport: { width, height: 800 } });
  await expect.poll(() => getFrameText(live)).toContain("1 bag of Decaf");
  await saveScreenshot(live, `order-tracker-${theme}-${width}`);
  expect(await collectFindings(live)).toEqual([]);
});

test("the reader places, ships and cancels orders, and the token stays on the server", async () => {
  const traffic: unknown[] = [];
  const watched = interceptToolCalls(client, async (request, proceed) => {
    const result = await proceed();
    traffic.push(request, result);
    return result;
  });
  const live = await openWidget(watched, tracker);
  const button = (name: string) => live.frame.getByRole("button", { name });
  const row = (id: number) => live.frame.getByRole("listitem").filter({ hasText: `#${id}` });

  await row(1044).waitFor();
  await live.frame.getByLabel("Customer").fill("Depot <Nine> & Co");
  await live.frame.getByLabel("Product").selectOption("Decaf");
  await live.frame.getByLabel("Bags").fill("3");
  await button("Place order").click();
  expect(await row(1045).innerText()).toMatch(/Depot <Nine> & Co.*3 bags of Decaf.*€78\.00/s);

  await button("Ship order 1045").click();
  await button("Cancel order 1044").click();
  await row(1044).waitFor({ state: "detached" });
  expect(await row(1045).innerText()).toContain("In transit");
  expect(getToolCallArguments(live, "execute_action").map(({ args }) => args)).toEqual([
    {},
    { customer: "Depot <Nine> & Co", product: "Decaf", bags: 3 },
    { id: 1045, status: "shipped" },
    { id: 1044 },
  ]);
  await expect.poll(() => JSON.stringify(live.recording.modelContext)).toContain("Depot <Nine> & Co");

  await button("Draft invoice for order 1041").click();
  await expect
    .poll(() => live.recording.messages)
    .toEqual(["Draft an invoice to Harbour Café for order 1041."]);

  // Someone else ships the order, so the API refuses to cancel it.
  const headers = { authorization: `Bearer ${TOKEN}` };
  await fetch(`${origin}/orders/1043`, { method: "PATCH", headers, body: '{"status":"shipped"}' });
  await button("Cancel order 1043").click();
  await expect.poll(() => getFrameText(live)).toContain("HTTP 409");
  expect(await row(1043).count()).toBe(1);
  await saveScreenshot(live, "order-tracker-failed");

  const [{ viewId }] = getToolCallArguments(live, "execute_action");
  expect(JSON.stringify(await callTool(client, "get_view", { viewId }))).toContain("Depot <Nine> & Co");
  expect(JSON.stringify(traffic) + (await live.frame.content())).not.toContain(TOKEN);
});

test("the short version in the manual loads its orders and cancels one", async () => {
  const input = readFileSync(file("order-list.json"), "utf8").replace("http://127.0.0.1:4010", origin);
  expect(await server.cli(["import", "-"], { input })).toMatchObject({ code: 0, stderr: "" });
  const body = JSON.stringify({ customer: "Pier Kiosk", product: "Decaf", bags: 2 });
  await fetch(`${origin}/orders`, { method: "POST", headers: { authorization: `Bearer ${TOKEN}` }, body });
  const widget = "order-list";
  const { viewId } = (await callTool(client, "render_widget", { widget, data: {} })).structuredContent;
  const run = async (action, args?) =>
    (await callTool(client, "execute_action", { widget, viewId, action, args })).structuredContent;
  const { tree, payload } = await run("load");
  const button = tree.children.flatMap(({ children }) => children).find(({ tag }) => tag === "button");
  const { id, args } = JSON.parse(button.attrs["data-wg-action"]);
  expect((await run(id, args)).payload.data.orders).toEqual(
    payload.data.orders.filter((order) => order.id !== args.id),
  );
});
