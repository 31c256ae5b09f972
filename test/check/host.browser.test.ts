import { afterAll, describe, expect, test, vi } from "vitest";
import {
  type Connection,
  createChecker,
  createLocalApp,
  profileNames,
  type Step,
} from "../../src/check/index.ts";
import { createTestApp, createToolResult, getFindingCodes, type TestAppOptions } from "../support/mcp-app.ts";

const checker = createChecker({ timeoutMs: 80_000 });
afterAll(() => checker.close());
const app = { toolName: "app" };
const createButtonTarget = (name: string) => ({ role: { role: "button", name } });

function withTools(server: Connection, getOverrides: (tool: any) => object): Connection {
  return {
    ...server,
    listTools: async () => (await server.listTools()).map((tool) => ({ ...tool, ...getOverrides(tool) })),
  };
}

describe("the host", () => {
  test("sends partial input, input, result and teardown in order", async () => {
    const report = vi.fn(() => createToolResult({}));
    const start = `connect(); onHeard = ({ method }) => method === "ui/resource-teardown" &&
      call("report", { heard: heard.map((m) => [m.method.split("/").pop(), JSON.stringify(m.params.arguments)]) })`;
    const parameters = { city: "Lisbon", days: 3 };
    await checker.check(createTestApp({ body: "Hi", start, tools: { report } }), { ...app, parameters });
    expect(report).toHaveBeenCalledWith({
      heard: [
        ["tool-input-partial", '{"city":"Lisbon"}'],
        ["tool-input", '{"city":"Lisbon","days":3}'],
        ["tool-result", null],
        ["resource-teardown", null],
      ],
    });
  });

  test("sends the full context, applies heights and records requests", async () => {
    const onResult = `notify("ui/notifications/size-changed", { height: 321 });
      await ask("ui/message", { role: "user", content: { type: "text", text: "One block" } });
      await ask("ui/open-link", { url: "https://example.invalid/" });
      await ask("ui/update-model-context", { structuredContent: { page: 2 } })`;
    const widget = await checker.open(createTestApp({ body: "Hi", onResult }), {
      ...app,
      viewport: { width: 500, height: 400 },
    });
    const context: any = await widget.frame.evaluate("host.hostContext");
    expect(Object.keys(context.styles.variables)).toHaveLength(76);
    expect(context).toMatchObject({
      theme: "light",
      containerDimensions: { width: 500 },
      toolInfo: { tool: { name: "app" } },
    });
    expect(await widget.frame.evaluate("[innerWidth, innerHeight]")).toEqual([500, 321]);
    await expect(widget.frame.evaluate("parent.document")).rejects.toThrow(/cross-origin/);
    expect(widget.result).toMatchObject({
      messages: ["One block"],
      links: ["https://example.invalid/"],
      size: { height: 321 },
    });
    expect(widget.recording.modelContext).toEqual({ structuredContent: { page: 2 } });

    await widget.changeContext({ theme: "dark" });
    expect(await widget.frame.evaluate("heard.at(-1).params")).toEqual({ theme: "dark" });
    await widget.frame.evaluate('ask("ui/request-display-mode", { mode: "fullscreen" })');
    await expect.poll(() => widget.frame.evaluate("innerHeight")).toBe(400);
    await widget.close();
  });

  test("refuses the widget's call to a model-only tool", async () => {
    const wipe = vi.fn(() => createToolResult({}));
    const server = createTestApp({
      body: "Hi",
      tools: { wipe },
      onResult: 'await call("wipe").catch(() => {})',
    });
    const modelOnlyServer = withTools(server, ({ name }) =>
      name === "wipe" ? { _meta: { ui: { visibility: ["model"] } } } : {},
    );
    const result = await checker.check(modelOnlyServer, app);
    expect(getFindingCodes(result)).toEqual(["model-only-tool"]);
    expect(result.widgetToolCalls).toMatchObject([{ name: "wipe", ok: false }]);
    expect(wipe).not.toHaveBeenCalled();
  });

  test("shares no state between renders", async () => {
    const server = createTestApp({
      onResult: 'show("Visit " + (localStorage.n = +(localStorage.n ?? 0) + 1))',
    });
    for (const _ of [1, 2]) expect((await checker.check(server, app)).snapshot?.tree).toContain("Visit 1");
  });

  test("delivers __proto__ as a key", async () => {
    const result = createToolResult({ row: JSON.parse('{"__proto__": "plain"}') });
    const server = createTestApp({ result, onResult: "show(JSON.stringify(result.structuredContent.row))" });
    expect((await checker.check(server, app)).snapshot?.tree).toContain("__proto__");
  });

  test("defines window.openai for a tool that has only an output template", async () => {
    const html = `<body><script>
      document.write(openai.toolOutput.city, " ", openai.toolInput.days, " ", openai.theme, " ", openai.widgetState?.seen ?? "new");
      openai.setWidgetState({ seen: "again" });
      openai.callTool("more").then((r) => openai.sendFollowUpMessage({ prompt: r.structuredContent.city + (openai.widgetState.seen) }));
    </script>`;
    const local = createLocalApp({
      html,
      result: createToolResult({ city: "Lisbon" }),
      tools: { more: () => createToolResult({ city: "Porto " }) },
    });
    const server = withTools(local, ({ _meta }) => ({
      _meta: { "openai/outputTemplate": _meta.ui.resourceUri },
    }));
    await expect(checker.check(server, app)).rejects.toThrow("injectOpenAiCompat");
    const result = await checker.check(server, { ...app, parameters: { days: 3 }, injectOpenAiCompat: true });
    expect(result).toMatchObject({ ok: true, messages: ["Porto again"] });
    expect(result.snapshot?.tree).toContain("Lisbon 3 light new");
  });

  test.for(["connect()", "setTimeout(connect, 300)"])(
    "serves a widget beside window.openai: %s",
    async (start) => {
      const server = createTestApp({ start, onResult: "show(result.structuredContent.city)" });
      expect(await checker.check(server, { ...app, injectOpenAiCompat: true })).toMatchObject({ ok: true });
    },
  );

  test("refuses a tool with no widget without running it, and reports an unreadable resource", async () => {
    const plain = vi.fn(() => createToolResult({}));
    const server = createTestApp({ tools: { plain } });
    for (const toolName of ["plain", "absent"]) {
      await expect(checker.check(server, { toolName })).rejects.toMatchObject({
        details: { status: "no_ui_resource" },
      });
    }
    expect(plain).not.toHaveBeenCalled();
    const readResource = () => server.callTool("absent", {}) as never;
    expect(await checker.check({ ...server, readResource }, app)).toMatchObject({
      status: "resource_read_failed",
      ok: false,
    });
  });
});

describe("profiles", () => {
  test("run no tool twice", async () => {
    const [result, save] = [vi.fn(() => createToolResult({})), vi.fn(() => createToolResult({}))];
    const onResult =
      'await call("save", { at: Math.random() }); if (!result.structuredContent) await call("app")';
    const server = createTestApp({
      body: "<style>:root { color-scheme: light dark }</style>Hi",
      result,
      tools: { save },
      onResult,
    });
    const checkResult = await checker.check(server, { ...app, profiles: [...profileNames] });
    expect(checkResult.profiles).toMatchObject(
      profileNames.map((profile) => ({ profile, ok: true, findings: [] })),
    );
    expect([result.mock.calls.length, save.mock.calls.length]).toEqual([1, 1]);
  });

  const cases: [string, string, TestAppOptions, Step[]?][] = [
    ["dark", "color-scheme-mismatch", { body: "Hi" }],
    ["dark", "blank", { body: "<style>:root { color-scheme: light dark; color: #16181d }</style>Hi" }],
    ["narrow", "horizontal-overflow", { body: '<p style="width:600px">Hi</p>' }],
    ["strict", "uncaught-error", { body: "Hi", onResult: "localStorage.length" }],
    [
      "strict",
      "sandbox-violation",
      { body: '<form onsubmit="return false"><button>Send</button></form>' },
      [{ kind: "click", target: createButtonTarget("Send") }],
    ],
    ["stripped", "uncaught-error", { body: "Hi", onResult: "show(result.structuredContent.city)" }],
    ["reload", "missing-value", { onResult: 'show("In " + result.structuredContent.city)' }],
    ["reload", "content-lost", { onResult: 'show(result.structuredContent.city ?? "Nowhere")' }],
  ];
  test.for(cases)("%s finds %s", async ([profile, code, appOptions, steps]) => {
    const result = await checker.check(createTestApp(appOptions), {
      ...app,
      steps,
      profiles: [profile as "dark"],
    });
    expect(result.findings).toMatchObject([{ code, profile }]);
  });

  test("reload restores the saved state", async () => {
    const onResult = `const { city } = result.structuredContent.city ? result.structuredContent : host.hostContext.viewState;
      show(city); await ask("ui/set-view-state", { state: { city } })`;
    expect(
      (await checker.check(createTestApp({ onResult }), { ...app, profiles: ["reload"] })).findings,
    ).toEqual([]);
  });
});

describe("steps and snapshots", () => {
  test("steps run before the verdict, and the first failure ends them", async () => {
    const body = `<input aria-label="City" onkeydown="event.key === 'Enter' && call('find', { q: this.value }).then(() => out.textContent = 'Found')">
      <select aria-label="Unit"><option>km<option>mi</select><p id="out"></p><p style="height:3000px"></p>`;
    const [city, unit] = [{ role: { role: "textbox" } }, { css: "select" }];
    const steps: Step[] = [
      { kind: "type", target: city, text: "Faro" },
      { kind: "key", key: "Enter" },
      { kind: "assert", assertion: { type: "textVisible", text: "Found" } },
      { kind: "assert", assertion: { type: "widgetToolCalled", toolName: "find" } },
      { kind: "click", target: { role: { role: "option", name: "mi" } } },
      { kind: "assert", assertion: { type: "inputValue", target: unit, equals: "mi" } },
      { kind: "scroll", direction: "down" },
      { kind: "assert", assertion: { type: "elementHidden", target: createButtonTarget("Undo") } },
      { kind: "click", target: { role: { role: "option" } } },
      { kind: "wait", ms: 1 },
    ];
    const result = await checker.check(createTestApp({ body, tools: { find: () => createToolResult({}) } }), {
      ...app,
      steps,
    });
    expect(result.steps?.map((step) => step.ok)).toEqual([...Array(8).fill(true), false]);
    expect(result.steps?.[1]?.widgetToolCalls).toMatchObject([
      { name: "find", args: { q: "Faro" }, ok: true },
    ]);
    expect(result.findings).toMatchObject([
      { code: "step-failed", message: expect.stringContaining("Add nth") },
    ]);
  });

  test("every element of a snapshot is a target of its own", async () => {
    const names = ["Edit", "Edit", "Edit all", "", "", "It's: #1", 'Say "hi"', "/slash/", "a\\b", "日本"];
    const ids = ["first", "second", "shared", "", "", "shared"];
    const body = names.map(
      (name, i) => `<button data-testid="${ids[i] ?? ""}" onclick="clicked.push(${i})">${name}</button>`,
    );
    const widget = await checker.open(
      createTestApp({ body: body.join(""), start: "clicked = []; connect()" }),
      app,
    );
    const { elements } = await widget.snapshot();
    expect(elements[1]).toEqual({
      role: { ...createButtonTarget("Edit").role, exact: true },
      testId: "second",
      ambiguous: true,
      nth: 1,
    });
    for (const target of elements)
      expect(await widget.step({ kind: "click", target })).toMatchObject({ ok: true });
    expect(await widget.act({ action: "left_click", coordinate: [15, 15] })).toMatchObject({ ok: true });
    expect(await widget.frame.evaluate("clicked")).toEqual([...names.keys(), 0]);
    await widget.close();
  });

  test("a large tree is truncated, and a noisy screenshot fits the size limit", async () => {
    const onResult = `show('<canvas width="800" height="600"></canvas>' + "<button>A button with a name</button>".repeat(1200));
      const pixels = new ImageData(800, 600); pixels.data.forEach((_, i) => pixels.data[i] = Math.random() * 256);
      document.querySelector("canvas").getContext("2d").putImageData(pixels, 0, 0)`;
    const { snapshot, screenshot } = await checker.check(createTestApp({ onResult }), {
      ...app,
      includeScreenshot: true,
    });
    expect(snapshot?.truncated).toBe(true);
    expect(snapshot?.tree.slice(32_000)).toBe("\n… [truncated]");
    expect(snapshot?.elements).toHaveLength(100);
    expect(screenshot?.mimeType).toBe("image/jpeg");
    expect(Buffer.from(screenshot?.base64 ?? "", "base64").length).toBeLessThanOrEqual(256 * 1024);
  });

  test("a static page is captured at its full height", async () => {
    const png = await checker.screenshotPage('<body style="margin:0"><div style="height:2500px">Tall</div>', {
      width: 600,
    });
    expect([png.readUInt32BE(16), png.readUInt32BE(20)]).toEqual([600, 2500]);
  });
});
