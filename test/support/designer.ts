// The designer of a real server, in real Chromium.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import axe from "axe-core";
import { type BrowserContextOptions, chromium, type Locator, type Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { findChromium } from "../../src/check/browser/find.ts";
import { createFileFixture } from "./cleanup.ts";
import type { TestServer } from "./server.ts";

const TIMEOUT_MS = 60_000;

const getBrowser = createFileFixture(
  () =>
    chromium.launch({
      executablePath: findChromium(),
      args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    }),
  (browser) => browser.close(),
);

export async function signIn(server: TestServer, page: Page, account?: string) {
  await page.goto(await server.createSignInLink(account));
  await page.getByRole("navigation").waitFor();
}

/** The test fails if the page throws, or violates its own content security policy. */
export async function openDesigner(server: TestServer, route = "", options: BrowserContextOptions = {}) {
  const context = await (await getBrowser()).newContext({
    viewport: { width: 1360, height: 860 },
    permissions: ["clipboard-read", "clipboard-write"],
    ...options,
  });
  context.setDefaultTimeout(TIMEOUT_MS);
  const page = await context.newPage();
  const pageErrors: string[] = [];
  page.on("pageerror", (error) => pageErrors.push(error.message));
  page.on(
    "console",
    (message) => message.text().includes("Content Security") && pageErrors.push(message.text()),
  );
  onTestFinished(async () => {
    await context.close();
    expect(pageErrors).toEqual([]);
  });
  await signIn(server, page);
  if (route) await navigateTo(page, route);
  return page;
}

export async function navigateTo(page: Page, route: string) {
  await page.evaluate((hash) => location.assign(hash), `#/${route}`);
}

export const getButton = (scope: Page | Locator, name: string) =>
  scope.getByRole("button", { name, exact: true });
export const getField = (scope: Page | Locator, name: string) => scope.getByLabel(name, { exact: true });
export const getPreviewFrame = (page: Page) => page.frameLocator('iframe[title="Preview"]');
export const getEditor = (page: Page, name = "Definition") =>
  page.getByRole("textbox", { name, exact: true });
export const pollValue = <Value>(read: () => Promise<Value>) => expect.poll(read, { timeout: TIMEOUT_MS });

export async function pasteText(page: Page, text: string) {
  await page.evaluate((text) => navigator.clipboard.writeText(text), text);
  await page.keyboard.press("ControlOrMeta+v");
}

export async function replaceText(page: Page, value: unknown, name?: string) {
  await getEditor(page, name).click();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.insertText(typeof value === "string" ? value : JSON.stringify(value));
}

/** Returns the `aria-describedby` text of `input`: its help text or its error. */
export async function getFieldDescription(input: Locator) {
  return input
    .page()
    .locator(`[id="${await input.getAttribute("aria-describedby")}"]`)
    .innerText();
}

export async function saveDocument(page: Page) {
  await getButton(page, "Save").click();
  await page.locator(".page-title").getByText("Saved", { exact: true }).waitFor();
}

/**
 * Expects no axe violation or horizontal overflow, in both colour schemes and at two widths.
 * Saves screenshots if the variable SCREENSHOTS names a directory.
 */
export async function auditPage(page: Page, name: string) {
  const outputDirectory = process.env.SCREENSHOTS;
  const wideViewport = page.viewportSize() ?? { width: 1360, height: 860 };
  const variants = [
    ["narrow", "light", { width: 380, height: 860 }],
    ["dark", "dark", wideViewport],
    ["light", "light", wideViewport],
  ] as const;
  await page.evaluate(axe.source);
  for (const [variant, colorScheme, viewport] of variants) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize(viewport);
    // The frame's own tests audit the content of iframes.
    const { violations } = await page.evaluate(() =>
      (window as any).axe.run({ iframes: false, resultTypes: ["violations"] }),
    );
    if (outputDirectory) {
      mkdirSync(outputDirectory, { recursive: true });
      await page.waitForTimeout(300);
      await page.screenshot({ path: join(outputDirectory, `${name}-${variant}.png`) });
    }
    const messages = violations.map(
      ({ id, nodes }: any) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`,
    );
    expect.soft(messages, `${name}, ${variant}`).toEqual([]);
    const overflow = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
    expect.soft(overflow, `${name}, ${variant}`).toBeLessThanOrEqual(0);
  }
}
