import { text } from "node:stream/consumers";
import { chromium } from "playwright-core";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { findChromium } from "../../../src/check/index.ts";
import { registerCleanup } from "../../support/cleanup.ts";
import { expectScreen, parseRow, type Reader, runModel, startDashboard } from "./model.ts";

let browsers;
beforeAll(async () => {
  const options = {
    executablePath: await findChromium(),
    args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  };
  browsers = await Promise.all([chromium.launch(options), chromium.launch(options)]);
  registerCleanup(() => Promise.all(browsers.map((browser) => browser.close())));
});

async function openReader(browser, url: string): Promise<Reader> {
  const page = await browser.newPage({ viewport: { width: 1100, height: 900 } });
  onTestFinished(() => page.close());
  await page.goto(url);
  const view = page.frameLocator("iframe");
  await view.locator("tbody").waitFor();

  /** Waits until the refresh that `action` starts is shown, and its view is in the URL. */
  async function waitForRefresh(action: () => Promise<unknown>) {
    const previousUrl = page.url();
    await action();
    await page.waitForURL((url: URL) => url.href !== previousUrl);
    await view.locator("[aria-busy=false]", { hasText: "Refresh" }).waitFor();
  }

  async function typeMinimum(value: unknown) {
    await view.getByRole("spinbutton").fill(String(value ?? ""));
    await page.keyboard.press("Enter");
  }

  return {
    async setFilter({ state, least }) {
      const before = await view.getByRole("spinbutton").inputValue();
      await waitForRefresh(() =>
        state === undefined
          ? typeMinimum(least)
          : view.getByRole("combobox").selectOption({ label: state ?? "All" }),
      );
      // A typed value that could not be applied stays in its control, marked as pending, until the reader undoes it.
      if (await view.locator("[data-pending]").count()) await view.getByRole("spinbutton").fill(before);
    },
    turnPage: () => view.getByRole("button", { name: "Next page" }).click(),
    refresh: () => waitForRefresh(() => view.getByRole("button", { name: "Refresh" }).click()),
    async reload() {
      await page.reload();
    },
    async exportTable() {
      const [download] = await Promise.all([
        page.waitForEvent("download"),
        view.getByRole("button", { name: /CSV/ }).click(),
      ]);
      const [table, notes = ""] = (await text(await download.createReadStream())).trim().split("\r\n\r\n");
      const lines = table.split("\r\n").slice(1);
      return {
        rows: lines.map((line) => parseRow(line.split(","))),
        isStale: notes.includes("Not refreshed"),
      };
    },
    async readScreen() {
      await view.locator("tbody").waitFor();
      const { state, least, total, range, rows, isStale } = await view.locator("body").evaluate((body) => ({
        state: body.querySelector("option:checked").textContent,
        least: body.querySelector("[type=number]").value,
        total: body.querySelector(".wg-metric-value").textContent,
        range: body.querySelector(".wg-table-footer").textContent,
        rows: [...body.querySelectorAll("tbody tr")].map((row) =>
          [...row.cells].map((cell) => cell.textContent),
        ),
        isStale: body.querySelector(".wg-cell-stale") !== null,
      }));
      return {
        filters: { state: state === "All" ? null : state, least: least ? Number(least) : null },
        total: parseRow([total])[0],
        pageIndex: (Number(/\d+/.exec(range)?.[0]) - 1) / 25,
        rows: rows.map(parseRow),
        isStale,
      };
    },
  };
}

test("two browsers on one link each see the figures of their own controls", async () => {
  const dashboard = await startDashboard();
  const readers = await Promise.all(browsers.map((browser) => openReader(browser, dashboard.viewUrl)));
  expect([...(await runModel(dashboard, readers, 50))]).toEqual(
    expect.arrayContaining(["filter with the file", "filter without the file", "export with the file"]),
  );
});

test("a page of an evicted view loads the whole view again, and never mixes two versions", async () => {
  const dashboard = await startDashboard();
  const reader = await openReader(browsers[0], dashboard.viewUrl);
  await reader.setFilter({ state: "Texas" });
  const filters = { state: "Texas", least: null };
  for (const [version, act, pageIndex] of [
    [2, reader.turnPage, 1],
    [3, reader.reload, 0],
    [4, reader.refresh, 0],
  ] as const) {
    dashboard.writeNextVersion();
    await dashboard.evictDerivedViews();
    await act();
    await expectScreen(reader, { filters, version, pageIndex, isStale: false });
  }
});
