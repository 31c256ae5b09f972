import { getRequestListener } from "@hono/node-server";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { expect, test } from "vitest";
import { z } from "zod";
import {
  auditPage,
  getButton,
  getField,
  getFieldDescription,
  navigateTo,
  openDesigner,
  pollValue,
} from "../../support/designer.ts";
import { startLoopbackServer } from "../../support/loopback.ts";
import { startServer } from "../../support/server.ts";

const uri = "ui://yard/view.html";
const mimeType = "text/html;profile=mcp-app";
const text = `<!doctype html><html lang="en"><title>Yard</title><h1>Container yard</h1><script>drawStacks()</script>`;
const requestedBlocks: string[] = [];

const handler = createMcpHandler(() => {
  const yard = new McpServer({ name: "yard", version: "1" });
  yard.registerResource("view", uri, { mimeType }, async () => ({ contents: [{ uri, mimeType, text }] }));
  const toolConfig = {
    description: "Shows the stacks of one block.",
    inputSchema: z.object({ block: z.string() }),
    _meta: { ui: { resourceUri: uri } },
  };
  yard.registerTool("show-yard", toolConfig, ({ block }) => {
    requestedBlocks.push(block);
    return { content: [{ type: "text", text: block }] };
  });
  yard.registerTool(
    "count",
    { description: "Counts containers.", annotations: { readOnlyHint: true } },
    () => ({ content: [] }),
  );
  return yard;
});

test("a server is registered, a tool is allowed, and its broken app fails a check", async () => {
  const yard = await startLoopbackServer(
    getRequestListener((request) => handler.fetch(request), { overrideGlobalObjects: false }),
  );
  const server = await startServer(["--trust-origin", yard.origin]);
  const page = await openDesigner(server, "servers");
  await getField(page, "Name").fill("Yard");
  await getField(page, "URL").fill("yard");
  await getButton(page, "Register").click();
  await pollValue(() => getFieldDescription(getField(page, "URL"))).toContain("URL");
  await getField(page, "URL").fill(`${yard.origin}/mcp`);
  await page.keyboard.press("Enter");

  await getField(page, "Allow show-yard").click();
  await getButton(page, "Allow").click();
  await pollValue(() => getField(page, "Allow show-yard").isChecked()).toBe(true);
  await page.reload();
  await pollValue(() => getField(page, "Allow show-yard").isChecked()).toBe(true);

  await getField(page, "App").selectOption("show-yard");
  await getField(page, "Arguments").fill("[]");
  await getButton(page, "Run check").click();
  await pollValue(() => getFieldDescription(getField(page, "Arguments"))).toContain("Expected an object");
  await getField(page, "Arguments").fill('{"block": "C"}');
  await getButton(page, "Run check").click();
  await page.getByText("Failed", { exact: true }).waitFor();
  expect(requestedBlocks).toEqual(["C"]);
  expect(await page.locator(".findings").innerText()).toContain("drawStacks is not defined");
  expect(await page.getByRole("figure", { name: "Accessibility tree" }).innerText()).toContain(
    "Container yard",
  );
  await pollValue(() =>
    page.getByAltText("The default render").evaluate((image: any) => image.naturalWidth),
  ).toBeGreaterThan(0);
  await auditPage(page, "server");

  await getButton(page, "Edit").click();
  await getField(page, "URL").fill(`${yard.origin}/v2`);
  await getButton(page, "Save").click();
  await page.getByText("Failed", { exact: true }).waitFor({ state: "detached" });
  await pollValue(() => getField(page, "Allow show-yard").isChecked()).toBe(false);

  await navigateTo(page, "servers");
  await page.getByRole("link", { name: "Yard" }).waitFor();
  await auditPage(page, "servers");
  await page.getByRole("link", { name: "Yard" }).click();
  await getButton(page, "Delete").click();
  await getButton(page.getByRole("dialog"), "Delete").click();
  await page.getByText("No servers yet").waitFor();
});

test("a server's URL and header change in place, and the header stays unless it is replaced", async () => {
  const requests: string[] = [];
  const respond = getRequestListener((request) => handler.fetch(request), { overrideGlobalObjects: false });
  const yard = await startLoopbackServer((request, response) => {
    requests.push(`${request.url} ${request.headers.authorization}`);
    respond(request, response);
  });
  const page = await openDesigner(await startServer(["--trust-origin", yard.origin]), "servers");
  await getField(page, "Name").fill("Yard");
  await getField(page, "URL").fill(`${yard.origin}/old`);
  await getField(page, "Header value").fill("Bearer first");
  await getButton(page, "Register").click();
  await getField(page, "Allow show-yard").waitFor();
  const pollLastRequest = () => pollValue(async () => requests.at(-1));

  await getButton(page, "Edit").click();
  await getField(page, "URL").fill("yard");
  await getButton(page, "Save").click();
  await pollValue(() => getFieldDescription(getField(page, "URL"))).toContain("URL");
  await auditPage(page, "server-edit");
  await getField(page, "URL").fill(`${yard.origin}/new`);
  await getButton(page, "Save").click();
  await pollLastRequest().toBe("/new Bearer first");

  await getButton(page, "Edit").click();
  await page.getByRole("checkbox", { name: /^Keep/ }).uncheck();
  await getField(page, "Header value").fill("Bearer second");
  await getButton(page, "Save").click();
  await pollLastRequest().toBe("/new Bearer second");

  await getButton(page, "Edit").click();
  await page.getByRole("checkbox", { name: /^Keep/ }).uncheck();
  await getButton(page, "Save").click();
  await pollLastRequest().toBe("/new undefined");
});
