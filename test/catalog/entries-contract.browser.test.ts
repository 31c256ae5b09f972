// An account's own entries, as seen through its MCP client.
import { expect, test } from "vitest";
import {
  collectFindings,
  getFrameText,
  interceptToolCalls,
  openWidget,
  saveScreenshot,
} from "../support/frame.ts";
import { createGate, startOrigin } from "../support/frame-fixtures.ts";
import { callTool, parseResultJson, startServer } from "../support/server.ts";

const api = await startOrigin((request, response) => {
  if (request.url?.endsWith("silent")) return;
  response
    .setHeader("content-type", "application/vnd.depot+json")
    .end(JSON.stringify({ asked: request.url }));
});
const server = await startServer(["--trust-origin", api]);

const lines = { type: "object", required: ["lines"], properties: { lines: { type: "array" } } };
const schema = { name: "lines", label: "Lines", description: "A list of lines.", schema: lines };
const theme = {
  name: "night",
  label: "Night",
  description: "Teal.",
  extends: "dark",
  tokens: { accent: "teal" },
};
const input = { type: "object", properties: { id: { type: "string" }, near: { type: "object" } } };
const described = {
  description: "A receipt.",
  dataShape: "{id, lines}",
  dataExample: { id: "R1", lines: [] },
  hints: { compact: "Less space." },
  styles: { ".wg-receipt": { color: "var(--wg-accent)" } },
};
const button = (ref: string) => ({ tag: "button", action: { ref }, children: [ref] });
const entries = [
  schema,
  theme,
  { name: "fetch", label: "Fetch", definition: { kind: "http", method: "GET", url: `${api}/r`, input } },
  { name: "ask", definition: { kind: "prompt", text: ["Explain ", { bind: "id" }] } },
  {
    kind: "receipt",
    descriptor: { ...described, dataSchemaRef: "lines" },
    load: { ref: "fetch", input: { id: "id" } },
    template: {
      tag: "div",
      attrs: { class: "wg-card wg-receipt" },
      children: [{ bind: "asked" }, ...["fetch", "ask"].map(button)],
    },
  },
  {
    kind: "memo",
    descriptor: { description: "A memo.", dataSchema: { type: "string" } },
    template: { bind: "." },
  },
];
const save = (given: unknown) => server.cli(["import", "-"], { input: JSON.stringify(given) });
expect(await save(entries)).toMatchObject({ code: 0 });

const key = await server.createKey("execute");
const client = await server.client({ key });
const receipt = { widget: "receipt", data: described.dataExample };
const render = (args: any, mcpClient = client) => callTool(mcpClient, "render_widget", args);

test("each is listed as it was saved, with its references resolved", async () => {
  const list = async (name: string) => parseResultJson(await callTool(client, name));
  expect(await list("list_widgets")).toContainEqual({ kind: "receipt", ...described, dataSchema: lines });
  expect((await list("list_schemas")).schemas).toEqual([schema]);
  expect((await list("list_themes")).themes.at(-1)).toEqual({
    ...theme,
    tokens: expect.objectContaining({ accent: "teal", bg: "#0f131c" }),
  });
  expect((await list("list_actions")).actions).toEqual([
    { name: "ask", kind: "prompt", binds: ["id"] },
    { name: "fetch", label: "Fetch", kind: "http", method: "GET", input, output: {} },
  ]);
  const { contents } = await client.readResource({ uri: "ui://widgentic/page/receipt" });
  expect(contents).toMatchObject([{ text: expect.stringMatching(/\.wg-receipt \{.*<button/s) }]);
});

test.each([
  [{ ...receipt, data: {} }, "MISSING_FIELD", "data.lines", "required"],
  [{ ...receipt, data: '{"lines": 1}' }, "INVALID_TYPE", "data.lines", "array"],
  [
    { widget: "group", data: { items: [{ kind: "receipt", data: {} }] } },
    "MISSING_FIELD",
    "data.items[0].data.lines",
    "required",
  ],
  [{ ...receipt, theme: "day" }, "UNKNOWN_THEME", "theme", "light, dark, night"],
  [{ ...receipt, theme: { glow: "red" } }, "INVALID_TYPE", "theme.glow", "x-"],
  [{ widget: "voucher", data: {} }, "UNKNOWN_KIND", "widget", "memo, metrics, receipt, table"],
])("%j is %s at %s", async (args, code, path, words) => {
  expect(parseResultJson(await render(args))).toMatchObject({
    code,
    path,
    message: expect.stringContaining(words),
  });
});

test("a kind that takes only text shows JSON as it was typed", async () => {
  expect((await render({ widget: "memo", data: "[1]" })).structuredContent.payload.data).toBe("[1]");
});

test.each(["both", "html", "widget", "page", "app"])(
  "a saved theme reaches all of the format %s",
  async (format) => {
    const { content, structuredContent } = await render({ ...receipt, theme: "night", format });
    expect(structuredContent.payload.theme).toMatchObject({ accent: "teal", bg: "#0f131c" });
    for (const block of content) {
      const { text, mimeType } = block.resource ?? block;
      if (mimeType?.endsWith("+json")) expect(JSON.parse(text)).toEqual(structuredContent.payload);
      if (text.startsWith("<!doctype"))
        expect(text).toMatch(/\.wg-panel.*\.wg-receipt \{.*--wg-accent: teal/s);
    }
  },
);

test.each([undefined, "both", "html", "app"])(
  "the format %s ends in notes on hints, then on actions",
  async (format) => {
    const { content } = await render({ ...receipt, hints: { compact: true, compcat: true }, format });
    expect(content[0].text.split("\n\n").slice(1)).toEqual([
      expect.stringMatching(/^Hint notes: compcat: .*"compact"\?$/),
      expect.stringMatching(/^Action notes: 1 http action.*1 prompt action.*first render/),
    ]);
  },
);

test("a load comes with the result, in a group with its item path, and never without the scope", async () => {
  const load = { id: "load", kind: "http", widget: "receipt", args: { id: "R1" } };
  expect((await render(receipt)).structuredContent.load).toEqual(load);

  const item = { kind: "receipt", data: receipt.data };
  const group = { widget: "group", data: { items: [item, { kind: "card", data: 1 }, item] } };
  const { loads, css } = (await render(group)).structuredContent;
  expect(loads).toEqual(["data.items.0", "data.items.2"].map((at) => ({ ...load, at })));
  expect(css).toBe(".wg-receipt { color: var(--wg-accent); }");

  const reader = await server.client({ key: await server.createKey() });
  for (const args of [receipt, group]) {
    const { structuredContent } = await render(args, reader);
    expect([structuredContent.load, structuredContent.loads]).toEqual([undefined, undefined]);
  }
});

test("an action's result is that of a render, and keeps the payload's unknown fields", async () => {
  const payload = { kind: "receipt", data: receipt.data };
  const run = (sent: unknown, args: unknown) =>
    callTool(client, "execute_action", { widget: "receipt", action: "load", payload: sent, args });
  const { content, structuredContent: acted } = await run(payload, { near: { bay: 7 } });
  expect(acted.payload.data.asked).toBe(`/r?near=${encodeURIComponent('{"bay":7}')}`);
  expect(content[0].text).toContain("already displayed");
  const { viewId, viewUrl, ...rendered } = (await render({ ...receipt, data: acted.payload.data }))
    .structuredContent;
  expect(acted).toMatchObject(rendered);

  const asText = await run(JSON.stringify({ ...payload, source: "till" }), '{"id": "R2"}');
  expect(asText.structuredContent.payload).toMatchObject({ source: "till", data: { asked: "/r?id=R2" } });
});

test("a template that uses the card's class gets the card's styles", async () => {
  const computedStyles = [];
  for (const args of [receipt, { widget: "card", data: { a: 1 } }]) {
    const live = await openWidget(client, args);
    await saveScreenshot(live, `borrowed-${args.widget}`);
    computedStyles.push(
      await live.frame.locator(".wg-card").evaluate((card) => {
        const { border, padding, backgroundColor } = getComputedStyle(card);
        return { border, padding, backgroundColor };
      }),
    );
    expect(await collectFindings(live)).toEqual([]);
  }
  expect(computedStyles[0]).toEqual(computedStyles[1]);
});

test.each(["chart", "form"])("a widget named %s is rejected as reserved", async (kind) => {
  const { code, stderr } = await save({ kind, template: "", descriptor: { description: "Mine." } });
  expect([code, stderr]).toEqual([1, expect.stringMatching(new RegExp(`RESERVED_KIND.*"my-${kind}"`))]);
});

test("an API request times out after 8 seconds, and an image request after 4", async () => {
  const payload = { kind: "receipt", data: receipt.data };
  const answers = await Promise.all([
    callTool(client, "execute_action", {
      widget: "receipt",
      action: "load",
      payload,
      args: { id: "silent" },
    }),
    callTool(client, "load_image", { url: `${api}/silent` }),
  ]);
  expect(answers.map(parseResultJson)).toMatchObject([
    { code: "ACTION_FETCH_FAILED", message: expect.stringContaining("8 s") },
    { message: expect.stringContaining("4 s") },
  ]);
});

test("the frame times out an action after 30 seconds", async () => {
  const responseGate = createGate();
  const slow = interceptToolCalls(client, (sent, proceed) =>
    sent.arguments?.action?.startsWith("children") ? responseGate.opened.then(proceed) : proceed(),
  );
  const live = await openWidget(slow, receipt);
  await live.frame.evaluate(`{
    const start = setTimeout;
    window.setTimeout = (run, ms, ...rest) => start(run, ms === 30000 ? 0 : ms, ...rest);
  }`);
  await live.frame.getByRole("button", { name: "fetch" }).click();
  await expect.poll(() => getFrameText(live)).toContain("tools/call timed out after 30000 ms.");
  responseGate.open();
});

test.each([
  ["lean results", { lean: true }, {}],
  ["lean results that it strips", { lean: true }, { profile: "stripped" }],
  ["the 2026 era and window.openai", { era: "2026" }, { injectOpenAiCompat: true }],
] as const)("under a host with %s, a widget loads, acts and prompts", async (_name, connection, host) => {
  const mcpClient = await server.client({ key, ...connection });
  const id = "R".repeat(3000);
  const live = await openWidget(mcpClient, { ...receipt, data: { id, lines: [] } }, host);
  await expect.poll(() => getFrameText(live)).toContain(`/r?id=${id}`);
  await live.frame.getByRole("button", { name: "fetch" }).click();
  await expect.poll(() => getFrameText(live)).not.toContain("id=");
  await live.frame.getByRole("button", { name: "ask" }).click();
  await expect.poll(() => live.recording.messages).toEqual([`Explain ${id}`.slice(0, 2000)]);
});

test.each([
  ["strips a result that names no view", "html", "stripped"],
  ["empties the result on a reload", undefined, "reload"],
] as const)(
  "when a host %s, the widget is drawn from its input and its buttons work",
  async (_name, format, profile) => {
    const live = await openWidget(
      client,
      { ...receipt, data: JSON.stringify(receipt.data), format },
      { profile },
    );
    expect(await getFrameText(live)).toContain("as it was first shown");
    await live.frame.getByRole("button", { name: "fetch" }).press("Enter");
    await expect.poll(() => getFrameText(live)).toContain("/r");
    expect(await getFrameText(live)).not.toContain("as it was first shown");
  },
);
