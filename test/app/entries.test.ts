import { describe, expect, test } from "vitest";
import { listEntries, removeEntries } from "../../src/app/entries.ts";
import { deleteDashboard, loadDashboard, restoreDashboard } from "../../src/app/saved-dashboards.ts";
import { findNewConstraints } from "../../src/catalog/schema-changes.ts";
import { parseLosslessJson } from "../../src/common/lossless-json.ts";
import { Widget } from "../../src/jsx-runtime.ts";
import { createLayout, createWorkspace, getServices } from "../support/workspace.ts";

const { store } = await getServices();
const dashboard = { type: "dashboard", id: "ops", name: "Operations" };
const createSchema = (fields = {}) => ({
  name: "order",
  schema: { type: "object", properties: { id: { type: "string" } }, ...fields },
});
const createAction = (properties: object = { id: { type: "string" } }, input = {}, fields = {}) => ({
  name: "get-order",
  definition: {
    kind: "http",
    method: "GET",
    url: "https://shop.test/",
    input: { type: "object", properties, ...input },
    ...fields,
  },
});
const createWidget = (input: object = { id: "id" }, descriptor: object = { dataSchemaRef: "order" }) => ({
  kind: "order-card",
  template: { tag: "button", action: { ref: "get-order", input }, children: ["Load"] },
  descriptor: { description: "An order.", ...descriptor },
});
const item = { kind: "order-card", data: { id: "7" } };
const cell = { widget: "order-card", props: { data: item.data } };
const actionStep = (args = {}) => ({
  id: "order",
  step: "action:run",
  args: { action: "get-order", input: { id: "7" }, ...args },
});
const shopModule = {
  name: "shop",
  widgets: [
    { id: "shop:fixed", requires: [], size: "half", render: () => Widget({ kind: "order-card", data: {} }) },
    { id: "shop:any", requires: [], size: "half", render: ({ props }) => Widget(props) },
  ],
};

async function createShop() {
  const workspace = await createWorkspace([shopModule]);
  await workspace.saveEntries([createSchema(), createAction(), createWidget()]);
  return workspace;
}

describe("deleting an entry that a saved dashboard uses", () => {
  test.each([
    ["a cell", { layout: createLayout(cell) }],
    [
      "a tab",
      {
        layout: {
          tabs: [
            { label: "A", rows: [] },
            { label: "B", rows: createLayout(cell) },
          ],
        },
      },
    ],
    [
      "a layout in JSON text",
      { layout: JSON.stringify(createLayout({ ...cell, props: JSON.stringify(cell.props) })) },
    ],
    ["a group", { layout: createLayout({ widget: "group", props: { data: { items: [item] } } }) }],
    [
      "a group from a key",
      {
        keys: { cards: { items: [item] } },
        layout: createLayout({ widget: "group", props: { from: "cards" } }),
      },
    ],
    ["a module widget's code", { layout: createLayout({ widget: "shop:fixed" }) }],
    ["a module widget's props", { layout: createLayout({ widget: "shop:any", props: item }) }],
  ])("is refused for a widget in %s", async (_, fields) => {
    const { context, saveDashboard } = await createShop();
    expect((await saveDashboard(fields)).dashboard).not.toHaveProperty("embeddedKinds");
    const removeWidget = () => removeEntries(context, [{ type: "widget", name: "order-card" }]);
    await expect(removeWidget()).rejects.toMatchObject({
      code: "WIDGET_IN_USE",
      message: expect.stringContaining('dashboard "Operations"'),
    });
    expect((await listEntries(context)).map(({ usedBy }) => usedBy.at(-1))).toEqual([
      dashboard,
      dashboard,
      dashboard,
    ]);
    await deleteDashboard(context, { id: "ops" });
    await removeWidget();
  });

  const filter = {
    widget: "form",
    props: { data: { fields: [{ name: "source", options: ["other", "get-order"] }] } },
  };
  test.each([
    ["a step", { steps: [actionStep()] }],
    [
      "a starting key",
      { keys: { source: "get-order" }, steps: [actionStep({ action: { $key: "source" } })] },
    ],
    [
      "a filter's options",
      { layout: createLayout(filter), steps: [actionStep({ action: { $key: "source" } })] },
    ],
  ])("is refused for an action in %s", async (_, fields) => {
    const { context, saveEntries, saveDashboard } = await createWorkspace();
    await saveEntries([createAction()]);
    await saveDashboard(fields);
    await expect(removeEntries(context, [{ type: "action", name: "get-order" }])).rejects.toMatchObject({
      code: "ACTION_IN_USE",
      details: { usedBy: [dashboard] },
    });
  });

  test("does not count a table row that has the widget's name", async () => {
    const { context, saveDashboard } = await createShop();
    await saveDashboard({ layout: createLayout({ widget: "table", props: { data: [item] } }) });
    await expect(removeEntries(context, [{ type: "widget", name: "order-card" }])).resolves.toBeUndefined();
  });

  test("during a save is either refused or reported by that save", async () => {
    for (let tickCount = 0; tickCount < 400; tickCount += 20) {
      const { context, saveDashboard } = await createShop();
      const saving = saveDashboard({ layout: createLayout(cell) });
      for (let tick = 0; tick < tickCount; tick++) await Promise.resolve();
      const isDeleted = await removeEntries(context, [{ type: "widget", name: "order-card" }]).then(
        () => true,
        () => false,
      );
      expect((await saving).unknownWidgets).toEqual(isDeleted ? ["order-card"] : []);
    }
  });
});

describe("a breaking change", () => {
  const both = ["order-card", "Operations"];
  test.each([
    ["a required field", [createSchema({ required: ["total"] })], { layout: createLayout(cell) }, both],
    [
      "a required field that inline data has",
      [createSchema({ required: ["id"] })],
      { layout: createLayout(cell) },
      ["order-card"],
    ],
    [
      "a required field, with data from a step",
      [createSchema({ required: ["id"] })],
      { steps: [actionStep()], layout: createLayout({ widget: "order-card", props: { from: "order" } }) },
      both,
    ],
    [
      "a widget's own schema",
      [createWidget(undefined, { dataSchema: { type: "array" } })],
      { layout: createLayout(cell) },
      ["Operations"],
    ],
    [
      "a widget's own binding",
      [createWidget({ orderId: "id" })],
      { layout: createLayout(cell) },
      ["Operations"],
    ],
    ["a renamed input", [createAction({ orderId: {} })], { layout: createLayout(cell) }, both],
    [
      "a renamed input that only the widget follows",
      [createAction({ orderId: {} }), createWidget({ orderId: "id" })],
      { steps: [actionStep()] },
      ["Operations"],
    ],
    [
      "a new required input",
      [createAction({ id: {}, shop: {} }, { required: ["shop"] })],
      { steps: [actionStep()] },
      both,
    ],
    ["an input's type", [createAction({ id: { type: "integer" } })], { steps: [actionStep()] }, both],
    [
      "an input's type, beside an unrelated edit of the widget",
      [
        createAction({ id: { type: "integer" } }),
        createWidget(undefined, { dataSchemaRef: "order", dataShape: "{id}" }),
      ],
      { layout: createLayout(cell) },
      both,
    ],
    [
      "a step's method",
      [createAction(undefined, {}, { method: "POST" })],
      { steps: [actionStep()] },
      ["Operations"],
    ],
    [
      "an action's kind",
      [{ name: "get-order", definition: { kind: "prompt", text: ["Hi"] } }],
      { steps: [actionStep()] },
      both,
    ],
  ])("of %s is listed, and saved only with its confirmation", async (_, entries, fields, expectedNames) => {
    const { account, saveEntries, saveDashboard } = await createShop();
    await saveDashboard(fields);
    const storedRows = await store.entries.list(account.id);
    const { code, details } = await saveEntries(entries).catch((error) => error);
    expect(code).toBe("BREAKING_CHANGE");
    expect([...new Set(details.breakingChanges.map(({ dependent }) => dependent.name))]).toEqual(
      expectedNames,
    );
    await expect(saveEntries(entries, { confirmation: "another list" })).rejects.toMatchObject({ code });
    expect(await store.entries.list(account.id)).toEqual(storedRows);
    expect((await saveEntries(entries, { confirmation: details.confirmation })).saved[0].outcome).toBe(
      "changed",
    );
  });

  test.each([
    [
      "an optional field",
      [createSchema({ properties: { id: { type: ["string", "null"] }, note: { type: "string" } } })],
    ],
    ["an optional input", [createAction({ id: { type: "string", description: "The id." }, shop: {} })]],
    ["a rename that the binding follows", [createAction({ orderId: {} }), createWidget({ orderId: "id" })]],
  ])("is not reported for %s", async (_, entries) => {
    const { saveEntries, saveDashboard } = await createShop();
    await saveDashboard({ layout: createLayout(cell) });
    expect((await saveEntries(entries)).breakingChanges).toEqual([]);
  });

  test.each([
    [{ type: "number" }, { type: "integer" }],
    [{ enum: [1, 2] }, { enum: [1] }],
    [{ maximum: 9 }, { maximum: 5 }],
    [{ items: {} }, { items: { required: ["id"] } }],
    [{}, { additionalProperties: false }],
    [{ $defs: { row: {} } }, { $defs: { row: { minProperties: 1 } } }],
    [{ anyOf: [{ type: "string" }, { type: "null" }] }, { anyOf: [{ type: "string" }] }],
  ])("includes %j to %j, and not the reverse", (looser, stricter) => {
    expect(findNewConstraints(looser, stricter, "data")).toHaveLength(1);
    expect(findNewConstraints(stricter, looser, "data")).toEqual([]);
  });
});

test("an entry in another key order keeps its version and causes no conflict", async () => {
  const { context, saveEntries } = await createWorkspace();
  const [{ version }] = (await saveEntries([{ name: "order", schema: { type: "object", title: "Order" } }]))
    .saved;
  const reordered = { schema: { title: "Order", type: "object" }, name: "order" };
  expect((await saveEntries([reordered], { expectedVersions: [] })).saved).toMatchObject([
    { version, outcome: "unchanged" },
  ]);
  expect(JSON.stringify((await listEntries(context))[0].entry)).toBe(JSON.stringify(reordered));
});

test("a save that changes only a dashboard's notation keeps its previous version", async () => {
  const { context, saveDashboard } = await createWorkspace();
  const note = { widget: "markdown", props: { data: "Hello", meta: { title: "Note" } } };
  await saveDashboard({ layout: createLayout({ ...note, span: 4 }) });
  await saveDashboard({ layout: createLayout({ ...note, span: 6 }) });
  const reordered = { span: 6, props: { meta: note.props.meta, data: "Hello" }, widget: "markdown" };
  await saveDashboard({ layout: createLayout(reordered) });
  await saveDashboard(
    { layout: JSON.stringify({ rows: createLayout(reordered) }), steps: [], keys: {} },
    { replace: {} },
  );
  await restoreDashboard(context, { id: "ops" });
  expect((await loadDashboard(context, { id: "ops" })).layout).toEqual(createLayout({ ...note, span: 4 }));
});

test("long numbers are stored as typed, and validate as numbers", async () => {
  const { context, saveEntries, loadStepRegistry } = await createWorkspace();
  const text =
    '{"kind":"ledger","template":{"bind":"id"},"descriptor":{"description":"A ledger.","dataExample":{"id":1234567890123456789},' +
    '"dataSchema":{"properties":{"id":{"type":"integer","maximum":9223372036854775807}}}}}';
  expect((await saveEntries([parseLosslessJson(text)])).notes).toEqual([]);
  expect(JSON.stringify((await listEntries(context))[0].entry)).toBe(text);
  const { kinds } = (await loadStepRegistry()).catalog;
  expect(kinds.get("ledger")?.descriptor.dataExample).toEqual({ id: "1234567890123456789" });
  expect(kinds.get("ledger")?.validate?.({ id: "99234567890123456789" }, kinds)?.message).toContain("<=");
  expect(kinds.get("ledger")?.validate?.({ id: "12" }, kinds)?.message).toContain("must be integer");
});

test("notes have a code and a severity, and a key cannot save entries", async () => {
  const { context, saveEntries } = await createWorkspace();
  const action = createAction(undefined, {}, { headers: { "X-Key": { secret: "shop-key" } } });
  expect((await saveEntries([{ ...action, color: "red" }])).notes).toMatchObject([
    { code: "FIELD_IGNORED", severity: "info" },
    { code: "SECRET_NOT_SET", severity: "warning", secretName: "shop-key" },
  ]);
  context.caller.keyId = "key_1";
  await expect(saveEntries([action])).rejects.toMatchObject({ code: "FORBIDDEN" });
});
