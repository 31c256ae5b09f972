// The viewer page at a view's link, in a plain browser tab.

import { join } from "node:path";
import { text } from "node:stream/consumers";
import { DuckDBInstance } from "@duckdb/node-api";
import { chromium } from "playwright-core";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { findChromium } from "../../../src/check/index.ts";
import { createTempDirectory, registerCleanup } from "../../support/cleanup.ts";
import { createCrateRows, PORTS, startOrigin } from "../../support/frame-fixtures.ts";
import { callTool, startServer } from "../../support/server.ts";

let browser;
let server;
let client;
beforeAll(async () => {
  const args = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
  [browser, server] = await Promise.all([
    chromium.launch({ executablePath: await findChromium(), args }),
    startServer(),
  ]);
  registerCleanup(() => browser.close());
  client = await server.client();
});

async function openViewer(tool, input, testClient = client, beforeVisit = async () => {}) {
  const { viewUrl } = (await callTool(testClient, tool, input)).structuredContent;
  await beforeVisit();
  const page = await browser.newPage({ viewport: { width: 1100, height: 720 } });
  onTestFinished(() => page.close());
  const errors: string[] = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  await page.goto(viewUrl);
  const view = page.frameLocator("iframe");
  await view.locator(".wg-stage").waitFor();
  return { page, view, errors };
}

async function writeCrates(path: string, rowCount: number) {
  using instance = await DuckDBInstance.create(":memory:", {
    autoinstall_known_extensions: "false",
    autoload_known_extensions: "false",
  });
  using connection = await instance.connect();
  await connection.run(
    `COPY (SELECT i AS id, 'Crate ' || i AS name, i % 4 AS size FROM range(${rowCount}) t(i)) TO '${path}'`,
  );
}

const filteredDashboard = {
  keys: { ports: PORTS },
  layout: [
    {
      row: [
        { widget: "form", props: { data: { fields: [{ name: "region", options: ["Asia", "Europe"] }] } } },
      ],
    },
    { row: [{ widget: "card", props: { data: { fields: { region: { $key: "region" } } } } }] },
  ],
};

test("the viewer fills the window, follows the system's theme and exports every row", async () => {
  const { page, view, errors } = await openViewer("render_widget", {
    widget: "table",
    data: createCrateRows(5000),
  });
  expect(await page.locator("iframe").boundingBox()).toEqual({ x: 0, y: 0, width: 1100, height: 720 });
  await page.emulateMedia({ colorScheme: "dark" });
  await view.locator("html[data-theme=dark]").waitFor();
  if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/viewer.png` });

  const [download] = await Promise.all([
    page.waitForEvent("download"),
    view.getByRole("button", { name: /CSV/ }).click(),
  ]);
  expect(download.suggestedFilename()).toMatch(/\.csv$/);
  expect((await text(await download.createReadStream())).trim().split("\n")).toHaveLength(5001);
  expect(errors).toEqual([]);
});

test("a link opens in a new tab without a Referer header", async () => {
  const origin = await startOrigin((request, response) => response.end(`From ${request.headers.referer}`));
  const { page, view } = await openViewer("render_widget", {
    widget: "markdown",
    data: `[Tides](${origin}/tides)`,
  });
  const [tab] = await Promise.all([page.context().waitForEvent("page"), view.getByRole("link").click()]);
  expect(await tab.getByText("From").innerText()).toBe("From undefined");
});

test("a message is offered for copying, and is not reported as sent", async () => {
  const data = { fields: [{ name: "city", value: "Oslo" }] };
  const { page, view } = await openViewer("render_widget", { widget: "form", data });
  await view.getByRole("button", { name: "Send" }).click();
  expect(await page.getByRole("dialog").getByRole("textbox").inputValue()).toBe("City: Oslo");
  if (process.env.SCREENSHOTS)
    await page.screenshot({ path: `${process.env.SCREENSHOTS}/viewer-message.png` });
  await page.keyboard.press("Escape");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  await view.locator("[aria-busy=false]").waitFor();
  expect(await view.locator(".wg-toolbar").innerText()).toBe("");
});

test("a dashboard's filter works and persists across a reload", async () => {
  const { page, view, errors } = await openViewer("render-view", filteredDashboard);
  await view.getByRole("combobox").selectOption({ label: "Asia" });
  await view.locator(".wg-card").getByText("Asia").waitFor();
  await page.reload();
  await view.locator(".wg-card").getByText("Asia").waitFor();
  expect(errors).toEqual([]);
});

const tabbedDashboard = {
  ...filteredDashboard,
  title: "Ports <by> region",
  layout: { tabs: ["Summary", "Détails & more"].map((label) => ({ label, rows: filteredDashboard.layout })) },
};

async function readState(page) {
  const panel = page.frameLocator("iframe").locator("[role=tabpanel]:visible");
  return Promise.all([
    page.frameLocator("iframe").locator("[aria-selected=true]").innerText(),
    panel.locator("option:checked").innerText(),
    panel
      .locator(".wg-card")
      .innerText()
      .then((text) => /Asia|Europe/.exec(text)?.[0] ?? "All"),
  ]);
}

test("the URL holds the filters and the tab, so that Back and a copied URL work", async () => {
  const { page, view, errors } = await openViewer("render-view", tabbedDashboard);
  const expectState = (target, tab, region) =>
    expect.poll(() => readState(target)).toEqual([tab, region, region]);
  expect(await page.title()).toBe("Ports <by> region");
  await view.getByRole("combobox").selectOption({ label: "Asia" });
  await page.waitForURL(/\?region=Asia#view=vw_/);
  await view.getByRole("tab").last().click();
  await page.waitForURL(/tab=/);
  await view.getByRole("button", { name: "Refresh" }).click();
  await view.locator("[aria-busy=false]", { hasText: "Refresh" }).waitFor();

  const otherPage = await browser.newPage();
  onTestFinished(() => otherPage.close());
  await otherPage.goto(page.url());
  await expectState(otherPage, "Détails & more", "Asia");
  await otherPage.goto(page.url().replace("region=Asia", "region=Europe&utm_source=mail"));
  await expectState(otherPage, "Détails & more", "Europe");
  await otherPage.goto(page.url().replace("region=Asia", "region=Mars"));
  await expectState(otherPage, "Détails & more", "All");
  expect(await otherPage.frameLocator("iframe").getByRole("alert").innerText()).toContain(
    "does not offer that value",
  );

  expect(otherPage.url()).toContain("region=Mars");

  await page.goBack();
  await expectState(page, "Summary", "Asia");
  await page.goBack();
  await expectState(page, "Summary", "All");
  await page.goForward();
  await expectState(page, "Summary", "Asia");
  expect(errors).toEqual([]);
});

test("a read-only link offers no refresh, and its filter is disabled", async () => {
  const owner = await server.client({ key: await server.createKey("read") });
  const revokeKey = async () => {
    const [id] = (await server.cli(["key", "list"])).stdout.match(/\bkey_\w+/) ?? [];
    expect(await server.cli(["key", "revoke", id])).toMatchObject({ code: 0 });
  };
  const { view } = await openViewer("render-view", filteredDashboard, owner, revokeKey);
  expect(await view.getByRole("button", { name: "Refresh" }).count()).toBe(0);
  expect(await view.getByRole("combobox").isDisabled()).toBe(true);
  expect(await view.locator(".wg-form-locked").innerText()).toContain("This link is read-only.");
});

test("a large table streams its export, and offers a refresh when its file has changed", async () => {
  const directory = createTempDirectory();
  const path = join(directory, "crates.parquet");
  await writeCrates(path, 200_000);
  const fileServer = await startServer(["--files", directory]);
  const steps = [{ id: "crates", step: "file:read", args: { path: "crates.parquet" } }];
  const layout = [{ row: [{ widget: "table", props: { from: "crates", meta: { title: "Crates" } } }] }];
  const { page, view } = await openViewer(
    "render-view",
    { steps, layout },
    await fileServer.client({ key: await fileServer.createKey("execute") }),
  );

  const [download] = await Promise.all([
    page.waitForEvent("download"),
    view.getByLabel("Export CSV").click(),
  ]);
  expect(download.suggestedFilename()).toBe("crates.csv");
  expect(download.url()).toContain("/export.csv");
  const lines = (await text(await download.createReadStream())).trim().split("\r\n");
  expect([lines.length, lines.at(-1)]).toEqual([200_001, "199999,Crate 199999,3"]);

  await writeCrates(path, 6000);
  await view.getByLabel("Next page").click();
  const notice = view.locator(".wg-table-notice");
  await notice.getByText("The data has changed").waitFor();
  if (process.env.SCREENSHOTS)
    await page.screenshot({ path: `${process.env.SCREENSHOTS}/source-changed.png` });
  await notice.getByRole("button", { name: "Refresh" }).click();
  await view.getByText("26–50 of 6,000 rows").waitFor();
});
