import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import {
  auditPage,
  getButton,
  getEditor,
  getField,
  getFieldDescription,
  getPreviewFrame,
  navigateTo,
  openDesigner,
  pasteText,
  pollValue,
  replaceText,
  saveDocument,
  signIn,
} from "../../support/designer.ts";
import { callTool, startServer } from "../../support/server.ts";

const server = await startServer();

const createWidget = (kind: string, greeting = "Berth ", tag = "p") => ({
  kind,
  template: { tag, children: [greeting, { bind: "berth" }] },
  descriptor: { description: "One berth.", dataExample: { berth: "A7" } },
});
const importEntry = (entry: object) => server.importEntries(entry);
const exportEntries = async () => (await server.cli(["export"])).stdout;

test("a new user pastes a draft, fixes it, saves it, creates a key and renders it", async () => {
  const page = await openDesigner(server);
  await page.frameLocator('iframe[title="The chart widget"]').locator("svg").first().waitFor();
  await auditPage(page, "start");
  await page.getByRole("group", { name: "View of chart" }).getByText("Call").click();
  expect(await page.getByRole("figure", { name: "The call for chart" }).innerText()).toContain(
    "render_widget",
  );

  await page.getByRole("link", { name: "Widgets" }).press("Enter");
  await page.getByText("No widgets yet").waitFor();
  await pasteText(
    page,
    `Here it is:\r\n\r\n\`\`\`json\r\n${JSON.stringify(createWidget("berth", "Berth ", "script"), null, 2)}\r\n\`\`\`\r\nEnjoy.`,
  );
  await pollValue(() => page.locator(".cm-lintRange-error").allInnerTexts()).toEqual(['"script"']);
  await auditPage(page, "widget-problem");
  await page.getByRole("button", { name: /template\.tag/ }).press("Enter");
  await page.keyboard.insertText('"p"');
  await getPreviewFrame(page).getByText("Berth A7").waitFor();
  await page.keyboard.press("ControlOrMeta+s");
  await page.waitForURL(/widgets\/saved\/berth/);

  await navigateTo(page, "keys");
  await getButton(page, "Create key").click();
  expect(await getField(page, "Label").evaluate((input) => input.matches(":user-invalid:focus"))).toBe(true);
  await getField(page, "Label").fill("x".repeat(5000));
  await getButton(page, "Create key").click();
  await pollValue(() => getFieldDescription(getField(page, "Label"))).toContain("label");
  await getField(page, "Label").fill("Harbour desk");
  await page.keyboard.press("Enter");
  const key = await page.getByRole("figure", { name: "New key" }).locator("pre").innerText();
  const client = await server.client({ key, ui: false });
  const rendered = await callTool(client, "render_widget", { widget: "berth", data: { berth: "C2" } });
  expect(rendered.content[0].text).toContain("Berth C2");
  await auditPage(page, "keys");

  await page.reload();
  await getButton(page, "Revoke Harbour desk").waitFor();
  expect(await page.getByRole("row", { name: /Harbour desk/ }).innerText()).not.toContain("Never");
  expect(await page.content()).not.toContain(key);
  await getButton(page, "Revoke Harbour desk").click();
  await getButton(page, "Revoke").click();
  await page.getByText("No keys yet").waitFor();

  await navigateTo(page, "start");
  await getButton(page, "Make a key and config").click();
  const config = await page.getByRole("figure", { name: "Host config" }).locator("pre").innerText();
  const { url, headers } = JSON.parse(config).mcpServers.vitrine;
  expect(url).toBe(`${server.url}/mcp?results=lean`);
  expect(headers).toEqual({ "x-api-key": `\${VITRINE_API_KEY}` });
  const hostKey = await page.getByRole("figure", { name: "API key" }).locator("pre").innerText();
  const connected = await server.client({ key: hostKey.trim() });
  expect((await callTool(connected, "list_widgets")).content[0].text).toContain("One berth.");
});

test("the example previews with sample data, runs no action, and passes the checker", async () => {
  const page = await openDesigner(server, "widgets");
  await getButton(page, "Start from an example").click();
  await getPreviewFrame(page).getByText("Maasvlakte").waitFor();
  await auditPage(page, "widget");
  await getPreviewFrame(page).getByLabel("Pallets", { exact: true }).fill("2");
  await getPreviewFrame(page).getByRole("button", { name: "Book" }).click();
  await getPreviewFrame(page).getByText("Actions do not run in a preview.").waitFor();

  await replaceText(page, { name: 7, bays: [] }, "Sample data");
  await page
    .getByRole("alert")
    .getByText(/data\.name/)
    .waitFor();
  await replaceText(page, { name: "Europoort", bays: [{ id: "B1", pallets: 3 }] }, "Sample data");
  await getPreviewFrame(page).getByText("Europoort").waitFor();
  await getField(page, "Preview theme").selectOption("dark");
  await getPreviewFrame(page).locator("html[data-theme=dark]").waitFor();
  await getButton(page, "320").click();
  expect((await page.locator("iframe").boundingBox())?.width).toBe(320);

  await getButton(page, "Check").click();
  await page.getByRole("dialog").getByText("Passed").waitFor();
  expect(await page.getByRole("figure", { name: "Accessibility tree" }).innerText()).toContain("Europoort");
  await auditPage(page, "widget-check");
  await page.keyboard.press("Escape");
  await saveDocument(page);
  await getButton(page, "Form").click();
  await getField(page, "description").fill("Bays and their pallets.");
  await auditPage(page, "widget-form");
  await saveDocument(page);
  expect(await exportEntries()).toContain("Bays and their pallets.");

  await navigateTo(page, "schemas");
  await page.getByRole("link", { name: "depot-bays" }).waitFor();
  await getButton(page, "Delete depot").click();
  await getButton(page, "Delete").click();
  await page
    .getByRole("alert")
    .getByText(/used by widget "depot-bays"/)
    .waitFor();
  await auditPage(page, "schemas");
  await page.getByRole("link", { name: "depot", exact: true }).click();
  await replaceText(page, { name: "Botlek", bays: [] }, "Sample data");
  await page.getByText("It fits").waitFor();
  await auditPage(page, "schema");
});

test("an invalid edit keeps the last preview, and persists across a reload and an expired session", async () => {
  await importEntry(createWidget("quay"));
  const page = await openDesigner(server, "widgets/saved/quay");
  await getPreviewFrame(page).getByText("Berth A7").waitFor();
  await replaceText(page, '{"kind": "quay" "unfinished');
  await page.getByText("Last valid").waitFor();
  expect(await getPreviewFrame(page).getByText("Berth A7").isVisible()).toBe(true);
  await page.reload();
  expect(await getEditor(page).innerText()).toContain("unfinished");

  await page.context().clearCookies();
  await replaceText(page, createWidget("quay", "Quay "));
  await page.getByRole("dialog", { name: "Your sign-in has ended" }).waitFor();
  await page.reload();
  await page.getByRole("heading", { name: "Sign in to Vitrine" }).waitFor();
  await auditPage(page, "sign-in");
  await signIn(server, page);
  await navigateTo(page, "widgets");
  await page.locator("a.button", { hasText: "quay" }).waitFor();
  await auditPage(page, "widgets");
  await page.locator("a.button", { hasText: "quay" }).click();
  await getPreviewFrame(page).getByText("Quay A7").waitFor();

  await getButton(page, "Sign out").click();
  await page.getByRole("heading", { name: "Sign in to Vitrine" }).waitFor();
});

test("a save over a newer version is refused, and shows both", async () => {
  await importEntry(createWidget("pier"));
  const page = await openDesigner(server, "widgets/saved/pier");
  await replaceText(page, createWidget("pier", "Mine "));
  await importEntry(createWidget("pier", "Theirs "));
  await page.reload();
  await getButton(page, "Save").click();
  expect(await page.getByRole("figure", { name: "Saved version" }).locator("mark").innerText()).toContain(
    "Theirs",
  );
  expect(await page.getByRole("figure", { name: "Your version" }).locator("mark").innerText()).toContain(
    "Mine",
  );
  expect(await exportEntries()).toContain("Theirs");
  await auditPage(page, "conflict");
  await getButton(page, "Save mine over it").click();
  await page.getByText("Saved pier.").waitFor();
  expect(await exportEntries()).not.toContain("Theirs");
});

test("a dropped UTF-16 file opens, completes, saves, exports, duplicates and deletes", async () => {
  const page = await openDesigner(server, "widgets");
  await getButton(page, "Choose a file").waitFor();
  const bytes = [...Buffer.from(`\uFEFF${JSON.stringify(createWidget("dock", "Gdańsk "))}`, "utf16le")];
  await page.evaluate((bytes) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], "dock.json"));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  }, bytes);
  await getPreviewFrame(page).getByText("Gdańsk A7").waitFor();
  await saveDocument(page);

  await replaceText(page, '{"template": {"tag": ');
  await page.keyboard.type('"blockq');
  await page.getByRole("option", { name: "blockquote" }).click();
  expect(await getEditor(page).innerText()).toContain('"tag": "blockquote"');
  await getButton(page, "Discard").click();
  await getButton(page.getByRole("dialog"), "Discard").click();

  const [download] = await Promise.all([page.waitForEvent("download"), getButton(page, "Export").click()]);
  expect(JSON.parse(readFileSync(await download.path(), "utf8"))).toEqual(createWidget("dock", "Gdańsk "));
  await getButton(page, "Duplicate").click();
  await page.getByRole("heading", { name: "dock-copy" }).waitFor();
  await saveDocument(page);
  await getButton(page, "Delete").click();
  await page.keyboard.press("Escape");
  expect(await exportEntries()).toContain("dock-copy");
  await getButton(page, "Delete").click();
  await getButton(page.getByRole("dialog"), "Delete").click();
  await page.getByText("Deleted dock-copy.").waitFor();
  expect(await exportEntries()).not.toContain("dock-copy");
});
