import { describe, expect, test } from "vitest";
import { executeAction, loadImage } from "../../src/app/actions.ts";
import { createAppContext } from "../../src/app/context.ts";
import { previewDashboard, refreshDashboard, renderDashboard } from "../../src/app/dashboards.ts";
import {
  deleteDashboard,
  listDashboards,
  loadDashboard,
  restoreDashboard,
  saveDashboard,
} from "../../src/app/saved-dashboards.ts";
import { renderStaticPage } from "../../src/app/static-page.ts";
import { getViewParams, listRecentViews, readView } from "../../src/app/views.ts";
import { renderWidget } from "../../src/app/widgets.ts";
import { defineModule, defineStep } from "../../src/dashboards/modules/define.ts";
import { createLayout, createWorkspace } from "../support/workspace.ts";

const salesModule = defineModule({
  name: "sales",
  steps: [
    defineStep({
      id: "sales:load",
      dataType: "sales:rows",
      requires: [],
      produces: ["sales:rows"],
      execute: ({ args }) => ({ keys: { "sales:rows": [{ year: args.year }] } }),
    }),
  ],
});
const { context, account } = await createWorkspace([salesModule]);
const createQueryStep = (id: string, from: string, args = {}) => ({
  id,
  step: "data:query",
  args: { from, ...args },
});

describe("a step that overwrites a key", () => {
  const createLoadStep = (id: string, year: number) => ({ id, step: "sales:load", args: { year } });
  async function runSteps(...steps: { id: string; step: string }[]) {
    const { composed } = await renderDashboard(context, {
      keys: { rows: [{ n: 1 }, { n: 2 }] },
      steps,
      layout: [],
    });
    const warnings = composed.notes.filter(({ code }) => code === "KEY_OVERWRITTEN");
    return { keys: composed.run.keys, warnings: warnings.map(({ modelText }) => modelText) };
  }

  test("yields a warning if it is one module step under two ids", async () => {
    const { warnings } = await runSteps(createLoadStep("old", 2025), createLoadStep("new", 2026));
    expect(warnings).toEqual([expect.stringMatching(/^old: .*"sales:rows".*"new".*data:query/)]);
  });

  test("yields none, and both results are kept, with the step that the warning suggests", async () => {
    const copyStep = createQueryStep("copy", "sales:rows");
    const { keys, warnings } = await runSteps(
      createLoadStep("old", 2025),
      copyStep,
      createLoadStep("new", 2026),
    );
    expect(warnings).toEqual([]);
    expect((keys.get("copy") as any).toRecords()).toEqual([{ year: 2025 }]);
    expect(keys.get("sales:rows")).toEqual([{ year: 2026 }]);
  });

  test("yields a warning for two built-in steps with one id, unless the second reads the first", async () => {
    const first = createQueryStep("top", "rows", { limit: 1 });
    expect((await runSteps(first, createQueryStep("top", "rows"))).warnings).toEqual([
      expect.stringContaining("give each its own id"),
    ]);
    expect((await runSteps(first, createQueryStep("top", "top"))).warnings).toEqual([]);
  });
});

describe.each(["totals.0.all", "totals[0].all", 'totals[0]["all"]'])("the key name %s", (name) => {
  const keys = { totals: [{ all: 3 }] };
  const advice = expect.stringContaining('{"$key":"totals","path":"0.all"}');
  const step = createQueryStep("filtered", "totals", { where: { all: { $key: name } } });

  test.each([{ from: name }, { data: { fields: { All: { $key: name } } } }])(
    "in the props %j is refused with the equivalent reference",
    async (props) => {
      const layout = createLayout({ widget: "card", props });
      await expect(renderDashboard(context, { keys, layout })).rejects.toMatchObject({
        code: "UNKNOWN_KEY",
        message: advice,
      });
    },
  );

  test("in a step's args is refused with the equivalent reference", async () => {
    await expect(renderDashboard(context, { keys, steps: [step], layout: [] })).rejects.toMatchObject({
      advice: [advice],
    });
  });

  test("in an optional step's args yields a note with the equivalent reference", async () => {
    const { composed } = await renderDashboard(context, {
      keys,
      steps: [{ ...step, optional: true }],
      layout: [],
    });
    expect(composed.notes).toMatchObject([{ modelText: advice }]);
  });
});

test("each use case validates its own input", async () => {
  const steps: any = [{ id: "a" }];
  const expected = { code: "MISSING_FIELD", path: "steps.0.step" };
  await expect(renderDashboard(context, { steps, layout: [] })).rejects.toMatchObject(expected);
  await expect(previewDashboard(context, { steps, layout: [] })).rejects.toMatchObject(expected);
  await expect(saveDashboard(context, { name: "A", steps, layout: [] })).rejects.toMatchObject(expected);
  await expect(renderStaticPage(context, { source: { steps, layout: [] } })).rejects.toMatchObject(expected);
  await expect(renderWidget(context, { widget: "card" } as any)).rejects.toMatchObject({ path: "data" });
});

test("saved dashboards and the account's views need the scope execute", async () => {
  const reader = createAppContext(context.services, { account, keyId: "key_reader", scopes: ["read"] });
  const results = await Promise.allSettled([
    listDashboards(reader),
    saveDashboard(reader, { name: "A", layout: [] }),
    loadDashboard(reader, { id: "a" }),
    restoreDashboard(reader, { id: "a" }),
    deleteDashboard(reader, { id: "a" }),
    renderDashboard(reader, { dashboard: "a" }),
    listRecentViews(reader),
    getViewParams(reader, { viewId: "a" }),
  ]);
  expect(results).toMatchObject(results.map(() => ({ reason: { code: "FORBIDDEN_SCOPE" } })));
});

test("the use cases restrict a link to its view and the views derived from it", async () => {
  const renderViewId = async () => (await renderDashboard(context, { layout: [] })).version?.id ?? "";
  const [viewId, otherViewId] = [await renderViewId(), await renderViewId()];
  const linked = { ...context, link: { viewId, isReadOnly: false } };
  const readOnly = { ...context, link: { viewId, isReadOnly: true } };
  const derivedViewId = (await refreshDashboard(linked, { viewId })).version?.id ?? "";
  expect(JSON.parse((await readView(readOnly, { viewId: derivedViewId })).text)).toMatchObject({
    baseViewId: viewId,
  });

  const action = { widget: "card", action: "load" };
  const url = "http://127.0.0.1/photo.png";
  const expectCode = (call: Promise<unknown>, code: string) => expect(call).rejects.toMatchObject({ code });
  await expectCode(readView(linked, { viewId: otherViewId }), "UNKNOWN_VIEW");
  await expectCode(refreshDashboard(linked, { viewId: otherViewId }), "UNKNOWN_VIEW");
  await expectCode(executeAction(linked, { ...action, payload: { kind: "card", data: {} } }), "UNKNOWN_VIEW");
  await expectCode(refreshDashboard(linked, { viewId, layout: [] }), "FORBIDDEN");
  await expectCode(refreshDashboard(linked, { layout: [] }), "FORBIDDEN");
  await expectCode(renderDashboard(linked, { layout: [] }), "FORBIDDEN");
  await expectCode(loadImage(linked, { viewId, url }), "FORBIDDEN");
  await expectCode(refreshDashboard(readOnly, { viewId }), "FORBIDDEN");
  await expectCode(executeAction(readOnly, { ...action, viewId }), "FORBIDDEN");
});
