import { expect, test } from "vitest";
import { TOKENS } from "../../../src/widgets/theme/tokens.ts";
import {
  auditPage,
  getButton,
  getField,
  getFieldDescription,
  getPreviewFrame,
  navigateTo,
  openDesigner,
  pollValue,
  replaceText,
  saveDocument,
} from "../../support/designer.ts";
import { startLoopbackServer } from "../../support/loopback.ts";
import { startServer } from "../../support/server.ts";

const SECRET = "tide-table-2f9a61";

test("a theme has a control for every token, previews live and warns of low contrast", async () => {
  const page = await openDesigner(await startServer(), "themes");
  await getButton(page, "New theme").click();
  await getPreviewFrame(page).locator(".wg-card").first().waitFor();
  await getField(page, "Name").fill("harbour");
  for (const { name } of TOKENS) expect(await getField(page, name).count()).toBe(1);
  await getField(page, "Extends").selectOption("dark");
  await getField(page, "Pick accent").fill("#5eead4");
  await getField(page, "Adjust radius").fill("12");
  const readPreviewVariable = (name: string) =>
    getPreviewFrame(page)
      .locator("html")
      .evaluate((root, name) => getComputedStyle(root).getPropertyValue(name), name);
  await pollValue(() => readPreviewVariable("--wg-radius")).toBe("12px");
  expect(await readPreviewVariable("--wg-accent")).toBe("#5eead4");
  expect(await page.getByText("has a contrast").count()).toBe(0);

  await getField(page, "muted").fill("url(x)");
  await pollValue(() => getFieldDescription(getField(page, "muted"))).toContain('Theme token "muted"');
  await getField(page, "muted").fill("dimgray");
  await page.getByText("muted on surface has a contrast of 3.1:1").waitFor();
  await saveDocument(page);
  await auditPage(page, "theme");
  await navigateTo(page, "themes");
  await page.getByRole("link", { name: "harbour" }).waitFor();
  await auditPage(page, "themes");
});

test("a secret that is not set links to its page, and the draft persists", async () => {
  const page = await openDesigner(await startServer(), "actions");
  await getButton(page, "New action").click();
  const headers = { Authorization: { secret: "tide-token" } };
  const definition = { kind: "http", method: "GET", url: "https://tides.example/", headers };
  await replaceText(page, { name: "tides", description: "High and low water.", definition });
  const link = page.getByRole("link", { name: /Set the secret tide-token/ });
  await link.waitFor();
  expect(await page.locator(".problems > *").count()).toBe(1);
  await auditPage(page, "action-secret");
  await link.click();
  expect(await getField(page, "Name").inputValue()).toBe("tide-token");
  await getField(page, "Value").fill(SECRET);
  await getButton(page, "Save secret").click();
  await getButton(page, "Delete tide-token").waitFor();
  await page.goBack();
  await page.getByText("Valid", { exact: true }).waitFor();
  expect(await link.count()).toBe(0);
});

test("an action saves after a test call, with a secret that the browser never stores or receives", async () => {
  const api = await startLoopbackServer((request, response) => {
    response.writeHead(200, { "content-type": "application/json" });
    response.end(JSON.stringify({ url: request.url, sent: request.headers.authorization }));
  });
  const server = await startServer(["--trust-origin", api.origin]);
  const page = await openDesigner(server, "secrets");
  await getField(page, "Name").fill("tide-token");
  await getField(page, "Value").fill("short");
  await getButton(page, "Save secret").click();
  await pollValue(() => getFieldDescription(getField(page, "Value"))).toContain("at least 8 bytes");
  await getField(page, "Value").fill(SECRET);
  expect(await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]))).not.toContain(SECRET);
  await getButton(page, "Save secret").click();
  await getButton(page, "Delete tide-token").waitFor();

  await navigateTo(page, "actions");
  await getButton(page, "New action").click();
  const definition = {
    kind: "http",
    method: "GET",
    url: `${api.origin}/tides/{port}`,
    headers: { Authorization: { secret: "tide-token", prefix: "Bearer " } },
    input: { type: "object", required: ["port"], properties: { port: { type: "string", minLength: 3 } } },
  };
  await replaceText(page, { name: "tides", description: "High and low water at a port.", definition });
  await getButton(page, "Format").click();
  await page.getByText("Valid", { exact: true }).waitFor();
  await getButton(page, "Save").click();
  await page.getByText("once a test call has passed").waitFor();
  await getField(page, "port").fill("a");
  await getButton(page, "Send test call").click();
  await pollValue(() => getFieldDescription(getField(page, "port"))).toContain("args.port");
  await getField(page, "port").fill("2024");
  await getButton(page, "Send test call").click();
  const response = await page.getByRole("figure", { name: "Response" }).innerText();
  expect(response).toContain("/tides/2024");
  expect(response).toContain('"sent"');
  expect(response).not.toContain(SECRET);
  await auditPage(page, "action");
  await saveDocument(page);

  await navigateTo(page, "actions");
  await page.getByText("High and low water").waitFor();
  await auditPage(page, "actions");
  await navigateTo(page, "secrets");
  await page
    .getByRole("row", { name: /tide-token/ })
    .getByRole("link", { name: "tides" })
    .waitFor();
  await auditPage(page, "secrets");
});
