// Drafts persist across tabs, reloads, failed saves and account changes.
import { expect, test } from "vitest";
import {
  getButton,
  getEditor,
  getField,
  navigateTo,
  openDesigner,
  pollValue,
  replaceText,
  saveDocument,
  signIn,
} from "../../support/designer.ts";
import { startServer } from "../../support/server.ts";

const server = await startServer();
const createWidget = (kind: string, template: string) => ({
  kind,
  template,
  descriptor: { description: "A place." },
});
const importEntry = (entry: object) => server.importEntries(entry);
const exportEntries = async (...args: string[]) => (await server.cli(["export", ...args])).stdout;

test("two tabs share one draft, so an idle tab never restores older edits", async () => {
  await importEntry(createWidget("quay", "Stored"));
  const page = await openDesigner(server, "widgets/saved/quay");
  await replaceText(page, createWidget("quay", "First"));
  const idlePage = await page.context().newPage();
  await idlePage.goto(page.url());
  await pollValue(() => getEditor(idlePage).innerText()).toContain("First");
  await replaceText(page, createWidget("quay", "Second"));
  await pollValue(() => getEditor(idlePage).innerText()).toContain("Second");
  await idlePage.reload();
  expect(await getEditor(idlePage).innerText()).toContain("Second");

  await saveDocument(page);
  await idlePage.getByText("Saved", { exact: true }).waitFor();
  await pollValue(() => getEditor(idlePage).innerText()).toContain("Second");
  await replaceText(idlePage, createWidget("quay", "Third"));
  await saveDocument(idlePage);
  expect(await exportEntries()).toContain("Third");
});

test("a rename onto another entry asks for confirmation, and preserves that entry's draft", async () => {
  await importEntry([createWidget("pier", "Pier"), createWidget("jetty", "Jetty")]);
  const page = await openDesigner(server, "widgets/saved/pier");
  await replaceText(page, createWidget("pier", "Half done"));
  await navigateTo(page, "widgets/saved/jetty");
  await page.getByRole("heading", { name: "jetty" }).waitFor();
  await replaceText(page, createWidget("pier", "Renamed"));
  await getButton(page, "Save").click();
  await getButton(page, "Save mine over it").click();
  await page.waitForURL(/saved\/pier/);
  await pollValue(() => getEditor(page).innerText()).toContain("Half done");
  expect(await exportEntries()).toMatch(/Jetty.*Renamed|Renamed.*Jetty/s);
});

test("a failed save shows the error and keeps the draft", async () => {
  const page = await openDesigner(server, "dashboards");
  await getButton(page, "New dashboard").click();
  await getField(page, "Name").fill("Tides");
  await page.route("**/saveDashboard", (route) => route.abort(), { times: 1 });
  await getButton(page, "Save").click();
  await page.getByRole("alert").getByText("The server cannot be reached.").waitFor();
  await page.reload();
  expect(await getField(page, "Name").inputValue()).toBe("Tides");
  await saveDocument(page);
});

test("a tab does not save into an account that another tab has signed in to", async () => {
  await server.addAccount("depot");
  const page = await openDesigner(server, "widgets");
  await getButton(page, "New widget").click();
  await replaceText(page, createWidget("slipway", "Slipway"));
  await page.getByText("Valid", { exact: true }).waitFor();
  const otherPage = await page.context().newPage();
  await signIn(server, otherPage, "depot");
  const [response] = await Promise.all([
    page.waitForResponse("**/saveEntries"),
    getButton(page, "Save").click(),
  ]);
  expect(response.status()).toBe(401);

  await signIn(server, otherPage);
  await page.reload();
  await saveDocument(page);
  expect(await exportEntries()).toContain("Slipway");
  expect(await exportEntries("--account", "depot")).not.toContain("Slipway");
});

test("a sign-in to a server on another port leaves this one signed in", async () => {
  const [first, second] = await Promise.all([startServer(), startServer()]);
  const page = await openDesigner(first);
  await signIn(second, page);
  await page.goto(`${first.url}/designer`);
  await pollValue(() => page.locator("h1").innerText()).toBe("Give your agent a screen");
});

test("the key and server forms persist across a reload, except possible credentials", async () => {
  const page = await openDesigner(server, "keys");
  const executeCheckbox = page.getByRole("checkbox", { name: /^execute/ });
  await getField(page, "Label").fill("Gate");
  await executeCheckbox.check();
  await page.reload();
  expect([await getField(page, "Label").inputValue(), await executeCheckbox.isChecked()]).toEqual([
    "Gate",
    true,
  ]);

  const readFieldValues = () =>
    Promise.all(["Name", "URL", "Header value"].map((name) => getField(page, name).inputValue()));
  await navigateTo(page, "servers");
  await getField(page, "Name").fill("Yard");
  await getField(page, "Header value").fill("Bearer hush");
  for (const rest of ["h/mcp?key=hush", "h/mcp#hush", "me:hush@h/mcp", "h/s/hush-4f1c9e27-77aa/mcp"]) {
    await getField(page, "URL").fill(`https://${rest}`);
    expect(await readFieldValues()).toEqual(["Yard", `https://${rest}`, "Bearer hush"]);
    expect(await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]))).not.toContain("hush");
  }
  await getField(page, "URL").fill(`${server.url}/mcp`);
  await page.reload();
  expect(await readFieldValues()).toEqual(["Yard", `${server.url}/mcp`, ""]);

  await getButton(page, "Register").click();
  await getButton(page, "Edit").click();
  await getField(page, "Name").fill("North yard");
  await page.reload();
  expect(await readFieldValues()).toEqual(["North yard", `${server.url}/mcp`, ""]);
  await getButton(page, "Cancel").click();
  await navigateTo(page, "servers");
  await page.getByRole("link", { name: "Yard", exact: true }).waitFor();
  expect(await readFieldValues()).toEqual(["", "", ""]);
});

test("a server's edit does not save over a newer version without confirmation", async () => {
  const [firstPage, secondPage] = [await openDesigner(server, "servers"), await openDesigner(server)];
  await getField(firstPage, "Name").fill("Quay");
  await getField(firstPage, "URL").fill(`${server.url}/mcp`);
  await getButton(firstPage, "Register").click();
  await getButton(firstPage, "Edit").click();
  await getField(firstPage, "Name").fill("My quay");

  await secondPage.goto(firstPage.url());
  await getButton(secondPage, "Edit").click();
  await getField(secondPage, "Name").fill("Their quay");
  await getButton(secondPage, "Save").click();
  await secondPage.getByRole("heading", { name: "Their quay" }).waitFor();

  await firstPage.reload();
  await getButton(firstPage, "Save").click();
  expect(await firstPage.getByRole("figure", { name: "Saved version" }).innerText()).toContain("Their quay");
  expect(await firstPage.getByRole("figure", { name: "Your version" }).innerText()).toContain("My quay");
  expect((await server.cli(["server", "list"])).stdout).not.toContain("My quay");
  await getButton(firstPage, "Save mine over it").click();
  await firstPage.getByRole("heading", { name: "My quay" }).waitFor();
});
