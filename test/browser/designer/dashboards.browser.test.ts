import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { createTempDirectory } from "../../support/cleanup.ts";
import {
  auditPage,
  getButton,
  getField,
  getFieldDescription,
  getPreviewFrame,
  navigateTo,
  openDesigner,
  pollValue,
  saveDocument,
} from "../../support/designer.ts";
import { callTool, startServer } from "../../support/server.ts";

const filesDirectory = createTempDirectory();
writeFileSync(
  join(filesDirectory, "calls.csv"),
  "port,region,containers\nRotterdam,North,1240\nAntwerp,North,980\nHamburg,North,870\nValencia,South,610\nPiraeus,South,540\n",
);
const server = await startServer(["--files", filesDirectory]);
const client = await server.client({ key: await server.createKey("execute") });

const readLayout = (page: Page) =>
  page
    .locator(".blocks")
    .evaluateAll((rows) =>
      rows.map((row) => [...row.querySelectorAll("strong")].map((name) => name.textContent)),
    );
const getCanvasCell = (page: Page, widget: string) => page.locator(".block", { hasText: widget });

async function addItem(page: Page, itemName: string, id: string) {
  await getButton(page, `Add ${itemName}`).click();
  await page.getByRole("dialog").getByText(id, { exact: true }).click();
}

async function dragTo(page: Page, from: any, to: { x: number; y: number }) {
  await page.mouse.move(from.x + from.width / 2, from.y + from.height / 2);
  await page.mouse.down();
  await page.mouse.move(to.x, to.y, { steps: 4 });
  await page.mouse.up();
}

test("a dashboard is built by pointer and keyboard, reopened, filtered and restored", async () => {
  const page = await openDesigner(server, "dashboards");
  await getButton(page, "New dashboard").click();
  await getButton(page, "Save").click();
  await pollValue(() => getFieldDescription(getField(page, "Name"))).toContain("1 to 200 characters");
  await getField(page, "Name").fill("Port calls");
  await addItem(page, "step", "file:read");
  await getField(page, "path").fill("calls.csv");
  await addItem(page, "step", "data:query");
  await getField(page, "from").fill("read");
  await getField(page, "where").fill('{"region": {"$key": "region"}}');
  await addItem(page, "widget", "table");
  await addItem(page, "widget", "chart");
  await getField(page, "Title").fill("Containers by port");
  await getButton(page, "Add widget").click();
  await auditPage(page, "builder-picker");
  await page.getByRole("dialog").getByText("form", { exact: true }).click();
  await getField(page, "Or the data itself").fill(
    '{"fields": [{"name": "region", "label": "Region", "options": ["North", "South"]}]}',
  );
  await getPreviewFrame(page).getByRole("cell", { name: "Valencia" }).waitFor();

  await getCanvasCell(page, "form").focus();
  while ((await readLayout(page))[0]?.join() !== "form") await page.keyboard.press("ArrowUp");
  await page.evaluate(() => scrollTo(0, 0));
  const table: any = await getCanvasCell(page, "table").boundingBox();
  await dragTo(page, await getCanvasCell(page, "chart").boundingBox(), { x: table.x + 10, y: table.y + 10 });
  expect(await readLayout(page)).toEqual([["form"], ["chart", "table"]]);
  await getField(page, "Span").selectOption("6");
  await getCanvasCell(page, "chart").press("Shift+ArrowRight");
  await getCanvasCell(page, "table").press("Enter");
  await getField(page, "Span").selectOption("4");
  const grip: any = await getCanvasCell(page, "table").locator(".grip").boundingBox();
  await dragTo(page, grip, { x: grip.x + table.width / 12, y: grip.y });
  await getCanvasCell(page, "chart").click();
  await getField(page, "Data from key").fill("querry");
  await pollValue(() => getFieldDescription(getField(page, "Data from key"))).toContain("query");
  await getField(page, "Data from key").fill("query");

  await page.reload();
  await getPreviewFrame(page).getByLabel("Region", { exact: true }).selectOption("North");
  await getPreviewFrame(page).getByRole("cell", { name: "Valencia" }).waitFor({ state: "detached" });
  await saveDocument(page);
  await getCanvasCell(page, "chart").click();
  await getPreviewFrame(page).getByRole("cell", { name: "Valencia" }).waitFor();
  await auditPage(page, "builder");
  const { items } = (await callTool(client, "list-dashboards")).structuredContent;
  const { layout } = (await callTool(client, "load-dashboard", { id: items[0].id })).structuredContent;
  expect(layout.rows[1].row).toMatchObject([
    { widget: "chart", span: 7 },
    { widget: "table", span: 5 },
  ]);

  await getButton(page, "Add tab").click();
  await getField(page, "Tab name").fill("Notes");
  await addItem(page, "widget", "markdown");
  await getPreviewFrame(page).getByRole("tab", { name: "Notes" }).waitFor();
  await auditPage(page, "builder-tabs");
  await saveDocument(page);
  await getButton(page, "Restore previous").click();
  await getButton(page, "Restore").click();
  await getPreviewFrame(page).getByRole("tab", { name: "Notes" }).waitFor({ state: "detached" });

  await navigateTo(page, "dashboards");
  await page.getByText("is listed here for 7 days").waitFor();
  await getButton(page, "Open Port calls").click();
  const view = page.frameLocator('iframe[title="Port calls"]');
  await view.getByLabel("Region", { exact: true }).selectOption("South");
  await view.getByRole("cell", { name: "Rotterdam" }).waitFor({ state: "detached" });
  await view.getByRole("cell", { name: "Piraeus" }).waitFor();
});

test("a recent view becomes a dashboard, which is not saved over a newer version", async () => {
  await callTool(client, "render_widget", {
    widget: "table",
    meta: { title: "Tides" },
    data: [{ port: "Vlissingen", metres: 4.6 }],
  });
  const page = await openDesigner(server, "dashboards");
  await page.getByRole("link", { name: "Tides" }).waitFor();
  await auditPage(page, "dashboards");
  await page.getByRole("row", { name: /Tides/ }).getByText("Save as dashboard").click();
  await getPreviewFrame(page).getByText("Vlissingen").waitFor();
  await saveDocument(page);
  const id = page.url().split("/").at(-1);

  await getField(page, "Name").fill("Tide table");
  await callTool(client, "save-dashboard", { id, name: "Tides", refreshSeconds: 60 });
  await getButton(page, "Save").click();
  expect(await page.getByRole("figure", { name: "Saved version" }).innerText()).toContain(
    '"refreshSeconds": 60',
  );
  await getButton(page, "Save mine over it").click();
  await page.getByText("Saved Tide table.").waitFor();
  expect((await callTool(client, "load-dashboard", { id })).structuredContent).not.toHaveProperty(
    "refreshSeconds",
  );
});
