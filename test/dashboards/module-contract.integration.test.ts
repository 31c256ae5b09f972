// What a module's code is given, and what a view's caller gets back.
import { expect, test } from "vitest";
import { createVitrine, defineModule, defineStep, defineWidget } from "vitrine-mcp";
import { createTempDirectory, registerCleanup } from "../support/cleanup.ts";
import {
  callRenderView,
  createRowLayout,
  getCellElements,
  getTextContent,
  resolveProjectPath,
} from "../support/dashboards.ts";
import { createGate } from "../support/frame-fixtures.ts";
import { callTool, connectHttpClient, parseResultJson, runCli } from "../support/server.ts";

const SIZES = ["quarter", "third", "half", "full", "header"] as const;
const [started, aborted] = [createGate(), createGate()];
const optionalKeys = [{ key: "tide:unit", description: "Of height.", enum: ["m", "ft"] }];
const propsSchema = { type: "object", properties: { label: { type: "string" } } };
const needs = { dataType: "tide:level", requires: ["tide:port"], produces: ["tide:height"] };

const tide = defineModule({
  name: "tide",
  public: true,
  steps: [
    defineStep({
      id: "tide:read",
      description: "Reads the gauge.",
      ...needs,
      optionalKeys,
      execute: () => ({ data: { raw: 412 }, keys: { "tide:height": 4, "tide:port": "Oslo", extra: true } }),
    }),
    defineStep({
      id: "tide:wait",
      ...needs,
      execute({ signal }) {
        signal.addEventListener("abort", aborted.open);
        started.open();
        return aborted.opened.then(() => ({}));
      },
    }),
  ],
  widgets: SIZES.map((size) =>
    defineWidget({
      id: `tide:${size}`,
      requires: [],
      consumes: ["tide:level"],
      size,
      propsSchema,
      render: (props) => JSON.stringify(props),
    }),
  ),
});

const vitrine = await createVitrine({ dataDir: createTempDirectory(), modules: [tide], demo: true, port: 0 });
registerCleanup(() => vitrine.close());
const url = await vitrine.listen();
const client = await connectHttpClient(url);

const view = {
  keys: { "tide:port": null },
  steps: [{ id: "gauge", step: "tide:read", optional: false }],
  layout: createRowLayout({ widget: "tide:half", props: { label: "Now" } }),
  title: "Tides",
};
const produced = { "tide:port": "Oslo", "tide:height": 4, extra: true };

test("a widget gets every key, each step's raw result, its data and its cell's props", async () => {
  const result = { data: { raw: 412 }, keys: produced, _app: "tide", _dataType: "tide:level" };
  expect(JSON.parse(getTextContent(getCellElements(await callRenderView(client, view))[0]))).toMatchObject({
    keys: produced,
    context: {
      keys: produced,
      errors: [],
      steps: { gauge: { ...result, _step: "gauge" } },
      stepData: { gauge: result },
    },
    data: result.data,
    widgetProps: { label: "Now" },
  });
});

test("each size has its span", async () => {
  const result = await callRenderView(client, {
    layout: createRowLayout(...SIZES.map((size) => ({ widget: `tide:${size}` }))),
  });
  expect(getCellElements(result).map(({ attrs }) => attrs.style.split(":")[1])).toEqual([
    "3",
    "4",
    "6",
    "12",
    "12",
  ]);
  expect(JSON.parse(getTextContent(getCellElements(result)[0])).data).toBeNull();
});

test("a result is one text block, and echoes its parameters with nothing filled in", async () => {
  const { content, structuredContent } = await callRenderView(client, view);
  expect(content).toEqual([{ type: "text", text: expect.stringMatching(/^Tides\nSteps: gauge\n/) }]);
  expect([structuredContent.title, structuredContent._refreshParams]).toEqual(["Tides", view]);
  expect((await callRenderView(client, { layout: { tabs: [] } })).structuredContent._refreshParams).toEqual({
    layout: { tabs: [] },
  });
});

test("keys and steps may come as JSON text", async () => {
  const asText = { ...view, keys: JSON.stringify(view.keys), steps: JSON.stringify(view.steps) };
  expect((await callRenderView(client, asText)).structuredContent.context.keys).toEqual(produced);
});

test("the manifest tells a model what a step may be given and what a widget takes", async () => {
  const { steps, widgets, keyContracts } = parseResultJson(await callTool(client, "get-framework-manifest"));
  expect(steps).toContainEqual({
    id: "tide:read",
    app: "tide",
    description: "Reads the gauge.",
    ...needs,
    optionalKeys,
  });
  expect(widgets).toContainEqual(expect.objectContaining({ id: "tide:half", propsSchema }));
  expect(keyContracts).toContainEqual({
    key: "tide:unit",
    producedBy: [],
    consumedBy: [],
    optionallyConsumedBy: ["tide:read"],
  });
});

test("a cell whose keys nothing provides names them, and the other tab still shows", async () => {
  const createTab = (label: string, widget: string) => ({ label, rows: createRowLayout({ widget }) });
  const result = await callRenderView(client, {
    keys: { "articles:articleId": "1" },
    steps: [{ id: "article", step: "articles:resolve-article" }],
    layout: { tabs: [createTab("Read", "articles:article-card"), createTab("Sold", "orders:table")] },
  });
  expect(getCellElements(result).map(getTextContent)).toEqual([
    expect.stringContaining(result.structuredContent.context.keys["articles:article"].title),
    expect.stringContaining('"orders:customer"'),
  ]);
});

test("a step is aborted when its caller disconnects", async () => {
  const caller = new AbortController();
  const params = { name: "render-view", arguments: { ...view, steps: [{ id: "slow", step: "tide:wait" }] } };
  const answer = fetch(`${url}/mcp`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params }),
    signal: caller.signal,
  });
  await started.opened;
  caller.abort();
  await expect(answer).rejects.toThrow();
  // The step's own timeout would end it too, but only after the poll has timed out.
  let isStopped = false;
  aborted.opened.then(() => {
    isStopped = true;
  });
  await expect.poll(() => isStopped).toBe(true);
});

test("the command line renders a YAML view", async () => {
  const { code, stdout } = await runCli([
    "render",
    resolveProjectPath("examples/layouts/orders-dashboard.yaml"),
    "--demo",
  ]);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/style="--wg-span:5".*style="--wg-span:7"/s)]);
});

test("the demo has three articles, and says when it is asked for another", async () => {
  const steps = [{ id: "article", step: "articles:resolve-article" }];
  const getErrors = async (id: string) =>
    (await callRenderView(client, { keys: { "articles:articleId": id }, steps, layout: [] }))
      .structuredContent.context.errors;
  expect(await getErrors("3")).toEqual([]);
  expect(await getErrors("4")).toEqual([{ stepId: "article", reason: "unknown article: 4" }]);
});
