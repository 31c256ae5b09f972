import { beforeAll, expect, test } from "vitest";
import { renderDashboardTree } from "../../../src/widgets/dashboard.ts";
import { toHtml } from "../../../src/widgets/html.ts";
import { bindForm } from "../../../src/widgets/kinds/form/bind.ts";
import { formKind } from "../../../src/widgets/kinds/form/index.ts";
import { validateForm } from "../../../src/widgets/kinds/form/validate.ts";
import { getFrameText, getToolCallArguments, openView, openWidget } from "../../support/frame.ts";
import { createCrateRows, PORTS } from "../../support/frame-fixtures.ts";
import { callTool, startServer } from "../../support/server.ts";

let client;
beforeAll(async () => {
  client = await (await startServer()).client();
});

const example = { widget: "form", data: formKind.descriptor.dataExample };

test("a form sends its values to the conversation, once they are valid", async () => {
  const live = await openWidget(client, example, { profile: "strict" });
  await live.frame.getByRole("button", { name: "Request slot" }).click();
  await live.frame.getByRole("combobox").selectOption({ label: "Gdańsk" });
  await live.frame.getByRole("checkbox").check();
  await live.frame.getByRole("spinbutton").fill("2.5");
  await live.page.keyboard.press("Enter");
  await expect.poll(() => getFrameText(live, ".wg-toolbar")).toBe("Message handed over");
  expect(live.recording.messages).toEqual([
    "Book a freight slot\nPort: Gdańsk\nArrival: 2027-03-15\nContainers: 2.5\nReference: (empty)\nRefrigerated: Yes",
  ]);
});

test("a double click sends one message", async () => {
  const live = await openWidget(client, {
    widget: "form",
    data: { fields: [{ name: "city", value: "Oslo" }] },
  });
  await live.frame.getByRole("button", { name: "Send" }).dblclick({ delay: 100 });
  await live.settle();
  expect(live.recording.messages).toEqual(["City: Oslo"]);
});

test("a filter keeps the types of its values, whatever its keys are named", async () => {
  const fields = [
    { name: "constructor", label: "Year", options: [2026, "2027"] },
    { name: "since", type: "date" },
    { name: "open", type: "checkbox" },
  ];
  const layout = [{ row: [{ widget: "form", props: { data: { fields, submit: "Go" } } }] }];
  const live = await openView(client, { keys: { open: true }, layout });
  await live.frame.getByRole("combobox").selectOption({ label: "2026" });
  await live.frame.locator("[type=date]").fill("2027-01-31");
  await live.frame.getByRole("checkbox", { checked: true }).click();
  await live.frame.getByRole("button", { name: "Go" }).click();
  await expect
    .poll(() => getToolCallArguments(live, "refresh-view").map(({ keys }) => JSON.stringify(keys)))
    .toEqual(['{"constructor":2026,"since":"2027-01-31","open":null}']);
});

test("static HTML lists a form's values and every tab, with no controls", async () => {
  const { html } = (await callTool(client, "render_widget", example)).structuredContent;
  const tabs = ["North", "South"].map((label) => ({
    label,
    rows: [[{ id: label, span: 6, empty: `No ${label}` }]],
  }));
  const page = html + toHtml(renderDashboardTree({ notices: [], tabs }));
  expect(page).toMatch(/Containers.*12.*No North.*No South/);
  expect(page).not.toMatch(/<(input|select|button|form)| hidden/);
});

test.each([
  [{}, "data.fields"],
  [{ fields: [] }, "data.fields"],
  [{ fields: ["city"] }, "data.fields.0"],
  [{ fields: [{ label: "City" }] }, "data.fields.0.name"],
  [{ fields: [{ name: "a" }, { name: "a" }] }, "data.fields.1.name"],
  [{ fields: [{ name: "a", type: "numbr" }] }, "data.fields.0.type"],
  [{ fields: [{ name: "a", value: [1] }] }, "data.fields.0.value"],
  [{ fields: [{ name: "a", type: "select" }] }, "data.fields.0.options"],
  [{ fields: [{ name: "a", options: [1, {}] }] }, "data.fields.0.options.1"],
])("%j is refused at %s", (data, path) => {
  expect(validateForm(data)?.path).toBe(path);
});

const bindOptions = (options, keys) =>
  (bindForm({ fields: [{ name: "pick", options }] }, keys) as any).fields[0];

test("options come from a key, distinct and in natural order", () => {
  expect(bindOptions({ from: "ports", field: "region" }, { ports: PORTS, pick: "Asia" })).toEqual({
    name: "pick",
    value: "Asia",
    options: ["Asia", "Europe"],
  });
  expect(bindOptions({ from: "bays" }, { bays: ["Bay 10", "Bay 9", null, "Bay 9"] }).options).toEqual([
    "Bay 9",
    "Bay 10",
  ]);
});

test("too many options produce an input field, not a truncated list", () => {
  expect(bindOptions({ from: "all", field: "weight" }, { all: createCrateRows(5000) })).toEqual({
    name: "pick",
    type: "number",
  });
});

test("an unknown key or column gets a suggestion", () => {
  expect(() => bindOptions({ from: "port" }, { ports: PORTS })).toThrow('Did you mean "ports"?');
  expect(() => bindOptions({ from: "ports", field: "regoin" }, { ports: PORTS })).toThrow(
    'Did you mean "region"?',
  );
});
