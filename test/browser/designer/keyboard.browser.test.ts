// Operates every page by keyboard only, without setting focus programmatically.
import type { Locator, Page, Route } from "playwright-core";
import { expect, test } from "vitest";
import {
  getButton,
  getEditor,
  getField,
  getPreviewFrame,
  openDesigner,
  pollValue,
} from "../../support/designer.ts";
import { startServer } from "../../support/server.ts";

const MAX_TAB_STOPS = 300;
const server = await startServer();

const hasFocus = (target: Locator) => target.evaluate((element) => element.matches(":focus"));

/** Returns a description if the focused element has no focus ring or is covered. */
function findFocusProblem(): string | undefined {
  const element = document.activeElement;
  // In an iframe or the editor, the focused element is nested.
  if (!element || element.matches("body, iframe, .editor")) return undefined;
  const name = element.outerHTML.slice(0, 120);
  if (getComputedStyle(element).outlineStyle === "none") return `no ring: ${name}`;
  const { left, top, width, height } = element.getClientRects()[0];
  const topElement = document.elementFromPoint(left + width / 2, top + Math.min(height / 2, 10));
  return element.contains(topElement) || height > innerHeight / 2 ? undefined : `covered: ${name}`;
}

async function tabTo(target: Locator, key = "Tab") {
  const page = target.page();
  await target.waitFor();
  for (let tabCount = 0; !(await hasFocus(target)); tabCount++) {
    expect(tabCount, `${key} reaches ${target}`).toBeLessThan(MAX_TAB_STOPS);
    await page.keyboard.press(key);
    expect.soft(await page.evaluate(findFocusProblem)).toBeUndefined();
  }
}

async function activateByKeyboard(target: Locator, key?: string) {
  await tabTo(target, key);
  await target.page().keyboard.press("Enter");
}

async function typeByKeyboard(target: Locator, text: string, key?: string) {
  await tabTo(target, key);
  await target.page().keyboard.press("ControlOrMeta+a");
  await target.page().keyboard.insertText(text);
}

async function openSection(page: Page, name: string) {
  await activateByKeyboard(page.getByRole("navigation").getByRole("link", { name }), "Shift+Tab");
  await page.getByRole("heading", { name, level: 1, exact: true }).waitFor();
}

async function saveByKeyboard(page: Page) {
  await page.keyboard.press("ControlOrMeta+s");
  await page.waitForURL(/\/saved\//);
  await page.locator(".page-title").getByText("Saved", { exact: true }).waitFor();
}

const confirmDialog = (page: Page, buttonLabel: string) =>
  activateByKeyboard(getButton(page.getByRole("dialog"), buttonLabel));

test("Start, Keys, Secrets and Servers", async () => {
  const page = await openDesigner(server);
  await activateByKeyboard(getButton(page, "Make a key and config"));
  await activateByKeyboard(getButton(page, "Copy: Host config"));
  await pollValue(() => page.evaluate(() => navigator.clipboard.readText())).toContain("mcpServers");
  await activateByKeyboard(getButton(page.getByRole("group", { name: "View of metrics" }), "Call"));
  await page.getByRole("figure", { name: "The call for metrics" }).waitFor();

  await openSection(page, "Keys");
  await typeByKeyboard(getField(page, "Label"), "Gate");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Space");
  await activateByKeyboard(getButton(page, "Create key"));
  await page.getByRole("row", { name: /Gate.*execute/ }).waitFor();
  await activateByKeyboard(getButton(page, "Revoke Gate"));
  await page.keyboard.press("Escape");
  await pollValue(() => hasFocus(getButton(page, "Revoke Gate"))).toBe(true);

  await openSection(page, "Secrets");
  await typeByKeyboard(getField(page, "Name"), "gate-token");
  await typeByKeyboard(getField(page, "Value"), "gate-4f1c9e27");
  await page.keyboard.press("Enter");
  await activateByKeyboard(getButton(page, "Delete gate-token"));
  await confirmDialog(page, "Delete");
  await page.getByText("No secrets yet").waitFor();

  await openSection(page, "Servers");
  await typeByKeyboard(getField(page, "Name"), "Itself");
  await typeByKeyboard(getField(page, "URL"), `${server.url}/mcp`);
  await page.keyboard.press("Enter");
  await activateByKeyboard(getButton(page, "Edit"));
  await typeByKeyboard(getField(page, "Name"), "Gatehouse");
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "Gatehouse" }).waitFor();
  await activateByKeyboard(getButton(page, "Run check"));
  await page.locator("form").getByRole("alert").getByText("--trust-origin").waitFor();

  await activateByKeyboard(getButton(page, "Sign out"), "Shift+Tab");
  await page.getByRole("heading", { name: "Sign in to Vitrine" }).waitFor();
});

test("Widgets, Schemas, Actions and Themes", async () => {
  const page = await openDesigner(server, "", { viewport: { width: 1360, height: 600 } });
  await openSection(page, "Widgets");
  await activateByKeyboard(getButton(page, "Start from an example"));
  await getPreviewFrame(page).getByText("Maasvlakte").waitFor();
  await typeByKeyboard(getEditor(page, "Sample data"), '{"name": "Europoort", "bays": []}');
  await getPreviewFrame(page).getByText("Europoort").waitFor();
  await saveByKeyboard(page);

  await openSection(page, "Schemas");
  await activateByKeyboard(page.getByRole("link", { name: "depot", exact: true }));
  await typeByKeyboard(getEditor(page, "Sample data"), '{"name": "Botlek", "bays": []}');
  await page.getByText("It fits").waitFor();

  await openSection(page, "Actions");
  await activateByKeyboard(page.getByRole("button", { name: /^Duplicate/ }));
  await tabTo(getButton(page, "Send test call"));
  await activateByKeyboard(getButton(page, "Discard"), "Shift+Tab");
  await confirmDialog(page, "Discard");
  await page.getByRole("heading", { name: "Saved actions" }).waitFor();

  await openSection(page, "Themes");
  await activateByKeyboard(getButton(page, "New theme"));
  await typeByKeyboard(getField(page, "Name"), "harbour");
  await typeByKeyboard(getField(page, "radius"), "12px");
  await page.keyboard.press("Shift+Tab");
  await page.keyboard.press("ArrowRight");
  await pollValue(() => getField(page, "radius").inputValue()).toBe("13px");
  await activateByKeyboard(getButton(page, "Save"), "Shift+Tab");
  await page.waitForURL(/themes\/saved\/harbour/);
});

test("Dashboards", async () => {
  const page = await openDesigner(server, "", { viewport: { width: 1360, height: 500 } });
  const pickOption = (id: string) =>
    activateByKeyboard(page.getByRole("dialog").getByRole("button", { name: new RegExp(`^${id} `) }));
  const getCanvasCell = (widget: string) => page.locator(".block", { hasText: widget });
  await openSection(page, "Dashboards");
  await activateByKeyboard(getButton(page, "New dashboard"));
  await pollValue(() => getButton(page, "Add widget").isEnabled()).toBe(true);
  await activateByKeyboard(getButton(page, "Add widget"));
  await pickOption("markdown");
  await pollValue(() => hasFocus(getField(page, "Span"))).toBe(true);
  await typeByKeyboard(getField(page, "Or the data itself"), "High water at noon");
  await page.keyboard.press("Escape");
  expect(await hasFocus(getCanvasCell("markdown"))).toBe(true);

  await activateByKeyboard(getButton(page, "Add widget"), "Shift+Tab");
  await pickOption("form");
  await pollValue(() => hasFocus(getField(page, "Span"))).toBe(true);
  await page.keyboard.press("Escape");
  await page.keyboard.press("Shift+ArrowLeft");
  await pollValue(() => getCanvasCell("form").innerText()).toContain("11/12");
  await page.keyboard.press("Enter");
  await pollValue(() => hasFocus(getField(page, "Span"))).toBe(true);
  await page.keyboard.press("Escape");
  await page.keyboard.press("Delete");
  await confirmDialog(page, "Remove");
  await getCanvasCell("form").waitFor({ state: "detached" });

  await activateByKeyboard(getButton(page, "Add step"));
  await pickOption("data:query");
  await tabTo(getButton(page, "Remove step"));
  await tabTo(getField(page, "Name"), "Shift+Tab");
  await page.keyboard.insertText("Tides");
  await activateByKeyboard(getButton(page, "Remove step"));
  await confirmDialog(page, "Remove");
  await saveByKeyboard(page);
  await openSection(page, "Dashboards");
  await activateByKeyboard(getButton(page, "Open Tides"));
  await page.frameLocator('iframe[title="Tides"]').getByText("High water at noon").waitFor();
});

test("a delayed problem does not shift the focused field", async () => {
  const page = await openDesigner(server, "dashboards/draft/late");
  const pendingRoute = new Promise<Route>((resolve) =>
    page.route("**/previewDashboard", (route) =>
      route.request().postData()?.includes("data:query") ? resolve(route) : route.continue(),
    ),
  );
  await getButton(page, "Add step").click();
  await page.getByRole("button", { name: /^data:query / }).click();
  const step = page.getByRole("group", { name: "Step 1" });
  await tabTo(getField(step, "from"));
  const initialBounds = await getField(step, "from").boundingBox();
  await (await pendingRoute).continue();
  await step.getByRole("alert").waitFor();
  expect(await getField(step, "from").boundingBox()).toEqual(initialBounds);
});
