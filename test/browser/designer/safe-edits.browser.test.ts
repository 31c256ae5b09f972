// Edits in the designer that could lose or break saved work.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { registerCleanup } from "../../support/cleanup.ts";
import {
  auditPage,
  getButton,
  getField,
  getFieldDescription,
  getPreviewFrame,
  navigateTo,
  openDesigner,
  pasteText,
  pollValue,
  replaceText,
  saveDocument,
} from "../../support/designer.ts";
import { callTool, startServer } from "../../support/server.ts";

const requests: string[] = [];
const api = createServer(async (request, response) => {
  requests.push(`${request.url} ${await text(request)}`.trim());
  response.setHeader("content-type", "application/json").end('{"rows": [{"port": "Ghent"}]}');
});
await once(api.listen(0, "127.0.0.1"), "listening");
registerCleanup(() => api.close().closeAllConnections());
const apiOrigin = `http://127.0.0.1:${(api.address() as AddressInfo).port}`;
const server = await startServer(["--trust-origin", apiOrigin]);
const client = await server.client({ key: await server.createKey("execute") });

const importEntries = (entries: unknown, ...flags: string[]) =>
  server.cli(["import", "-", ...flags], {
    input: typeof entries === "string" ? entries : JSON.stringify(entries),
  });
const exportEntries = async () => (await server.cli(["export"])).stdout;

test("the builder runs no step for a name, refuses invalid JSON at its field and keeps the previous version", async () => {
  await importEntries({
    name: "list-ports",
    definition: { kind: "http", method: "GET", url: `${apiOrigin}/ports` },
  });
  const steps = [{ id: "ports", step: "action:run", args: { action: "list-ports", path: "rows" } }];
  for (const span of [4, 6]) {
    const tabs = [
      { label: "Ports", rows: [{ row: [{ span, props: { from: "ports" }, widget: "table" }] }] },
      { label: "Detail", rows: [{ row: [{ widget: "card", props: { data: { title: "Quay" } } }] }] },
    ];
    await callTool(client, "save-dashboard", { id: "ports", name: "Ports", steps, layout: { tabs } });
  }
  const page = await openDesigner(server, "dashboards/saved/ports");
  await getPreviewFrame(page).getByRole("cell", { name: "Ghent" }).waitFor();
  await getButton(page, "Save").click();
  await page.getByText("Saved Ports.").waitFor();
  const previous = (await callTool(client, "load-dashboard", { id: "ports", previous: true }))
    .structuredContent;
  expect(previous.layout.tabs[0].rows[0].row[0].span).toBe(4);

  const requestCount = requests.length;
  await getField(page, "Name").press("End");
  await getField(page, "Name").pressSequentially(" now", { delay: 400 });
  await getPreviewFrame(page).getByRole("heading", { name: "Ports now" }).waitFor();
  expect(requests).toHaveLength(requestCount);

  const stepSummary = page.locator(".step > summary");
  await stepSummary.click();
  await getField(page, "input").fill('{"port": ');
  await stepSummary.click();
  await page.reload();
  await getButton(page, "Save").click();
  await pollValue(() => getField(page, "input").evaluate((input) => input === document.activeElement)).toBe(
    true,
  );
  expect(await getFieldDescription(getField(page, "input"))).toContain("Not JSON yet");
  await auditPage(page, "builder-invalid-json");
  await getField(page, "input").fill("");

  await getButton(page, "Detail").click();
  await page.locator(".block", { hasText: "card" }).click();
  await getField(page, "Or the data itself").fill("{title: 1}");
  await getButton(page, "Ports").click();
  await getField(page, "Or the data itself").waitFor({ state: "detached" });
  await getButton(page, "Save").click();
  expect(await getFieldDescription(getField(page, "Or the data itself"))).toContain("Not JSON yet");
  expect((await callTool(client, "load-dashboard", { id: "ports" })).structuredContent.name).toBe("Ports");
  await getField(page, "Or the data itself").fill('{"title": "Berth"}');
  await saveDocument(page);
});

test("a breaking change and a deletion name the dashboard, in the designer and the CLI", async () => {
  const createSchema = (...required: string[]) => ({ name: "ship", schema: { type: "object", required } });
  const widget = {
    kind: "ship-card",
    template: { bind: "name" },
    descriptor: { description: "A ship.", dataSchemaRef: "ship" },
  };
  await importEntries([createSchema(), widget]);
  await callTool(client, "save-dashboard", {
    name: "Fleet",
    layout: [{ row: [{ widget: "ship-card", props: { data: { name: "Ada" } } }] }],
  });

  const refusedImport = await importEntries(createSchema("flag"));
  expect(refusedImport).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/dashboard "Fleet".*data\.flag.*--allow-breaking/s),
  });
  expect(await server.cli(["remove", "widget", "ship-card"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('dashboard "Fleet"'),
  });

  const page = await openDesigner(server, "widgets");
  await page
    .getByRole("row", { name: /ship-card/ })
    .getByRole("link", { name: "Fleet" })
    .waitFor();
  await navigateTo(page, "schemas/saved/ship");
  await replaceText(page, createSchema("flag"));
  await getButton(page, "Save").click();
  await page.getByRole("dialog").getByRole("link", { name: "Fleet" }).waitFor();
  await auditPage(page, "breaking-change");
  await getButton(page, "Cancel").click();
  expect(await exportEntries()).not.toContain("flag");
  await getButton(page, "Save").click();
  await getButton(page, "Save anyway").click();
  await page.getByText("Saved ship.").waitFor();
  expect((await importEntries(createSchema("flag", "port"), "--allow-breaking")).stdout).toContain(
    "changed schema ship",
  );
});

test("discarding the one conflict of a list saves the other entries", async () => {
  await importEntries({ name: "berth", schema: { type: "object" } });
  const page = await openDesigner(server, "schemas");
  await page.getByRole("link", { name: "berth" }).waitFor();
  await pasteText(
    page,
    JSON.stringify([
      { name: "berth", schema: { type: "array" } },
      { name: "crane", schema: {} },
    ]),
  );
  await getButton(page, "Save").click();
  await getButton(page, "Discard mine").click();
  await page.locator(".page-title").getByText("Saved", { exact: true }).waitFor();
  expect(JSON.parse(await exportEntries())).toEqual(
    expect.arrayContaining([
      { name: "berth", schema: { type: "object" } },
      { name: "crane", schema: {} },
    ]),
  );
});

test("a binding's long constant keeps every digit through the editor, export, import and the request", async () => {
  const digits = "1234567890123456789";
  const properties = { id: { type: "integer" }, typed: { type: "integer" }, untyped: {} };
  const definition = {
    kind: "http",
    method: "POST",
    url: `${apiOrigin}/orders/{id}`,
    input: { type: "object", properties },
  };
  const input = { id: { const: "DIGITS" }, typed: { const: "DIGITS" }, untyped: { const: ["DIGITS"] } };
  const widget = {
    kind: "pay-button",
    template: { tag: "button", action: { definition, input }, children: ["Pay"] },
    descriptor: { description: "Pays." },
  };
  const page = await openDesigner(server, "widgets");
  await getButton(page, "New widget").click();
  await replaceText(page, JSON.stringify(widget).replaceAll('"DIGITS"', digits));
  await getButton(page, "Format").click();
  await saveDocument(page);
  await page.reload();
  await page.getByText(digits).first().waitFor();

  const exported = await exportEntries();
  expect(exported.match(new RegExp(` ${digits}\\b`, "g"))).toHaveLength(3);
  await server.cli(["remove", "widget", "pay-button"]);
  expect((await importEntries(exported)).stdout).toContain("added widget pay-button");
  const result = await callTool(client, "execute_action", {
    widget: "pay-button",
    action: "",
    payload: { kind: "pay-button", data: {} },
  });
  expect(requests.at(-1), JSON.stringify(result)).toBe(
    `/orders/${digits} {"typed":${digits},"untyped":[${digits}]}`,
  );
});
