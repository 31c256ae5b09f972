// The behavior that the checker, as a host, guarantees to any widget.
import { afterAll, expect, onTestFinished, test } from "vitest";
import { createChecker } from "../../src/check/index.ts";
import { createTestApp, getFindingCodes } from "../support/mcp-app.ts";

const checker = createChecker({ timeoutMs: 80_000 });
afterAll(() => checker.close());
const app = { toolName: "app" };

async function openWidget(server: any, options = {}) {
  const widget = await checker.open(server, { ...app, ...options });
  onTestFinished(() => widget.close());
  return widget;
}

/** A widget whose resource has this `_meta` where it is read and where it is listed. */
function withMeta(read: object | undefined, listed?: object) {
  const server = createTestApp({ body: "Hi" });
  const uri = "ui://local/app.html";
  return {
    ...server,
    listResources: async () => [{ uri, name: "app", mimeType: "text/html;profile=mcp-app", _meta: listed }],
    readResource: async () => ({
      contents: [{ ...(await server.readResource(uri)).contents[0], _meta: read }],
    }),
  };
}

const createCsp = (name: string) => ({ connectDomains: [`https://${name}.example.invalid`] });

test.each([
  ["read", { ui: { csp: createCsp("read") } }, { ui: { csp: createCsp("listed") } }, {}],
  ["listed", undefined, { ui: { csp: createCsp("listed") } }, {}],
  [
    "openai",
    { "openai/widgetCSP": { connect_domains: createCsp("openai").connectDomains } },
    undefined,
    { injectOpenAiCompat: true },
  ],
])("the %s policy is applied", async (name, read, listed, options) => {
  const widget = await openWidget(withMeta(read, listed), options);
  await expect
    .poll(() => widget.frame.evaluate("host?.hostCapabilities.sandbox.csp"))
    .toEqual(createCsp(name));
});

test("a widget has the permissions that it declares, and no others", async () => {
  const widget = await openWidget(withMeta({ ui: { permissions: { clipboardWrite: {} } } }));
  const allowed = ["clipboard-write", "camera"].map(
    (name) => `document.featurePolicy.allowsFeature("${name}")`,
  );
  expect(await widget.frame.evaluate(`[${allowed}]`)).toEqual([true, false]);
});

test.each([
  ["frameDomains", withMeta({ ui: { csp: { frameDomains: ["https://maps.example.invalid"] } } })],
  ["domain", withMeta({ ui: { domain: "maps.example.invalid" } })],
  [
    "resource_link",
    createTestApp({
      body: "Hi",
      result: {
        content: [
          { type: "text", text: "Done" },
          { type: "resource_link", uri: "file:///a", name: "a" },
        ],
      },
    }),
  ],
])("%s, which some host refuses, is a warning", async (expectedText, server: any) => {
  expect((await checker.check(server, app)).findings).toMatchObject([
    { severity: "warning", message: expect.stringContaining(expectedText) },
  ]);
});

test("the host handles ping, list and read requests", async () => {
  const widget = await openWidget(createTestApp({ body: "Hi" }));
  const sendRequest = (method: string, params = {}) =>
    widget.frame.evaluate(`ask("${method}", ${JSON.stringify(params)}).catch((error) => error)`);
  expect(await sendRequest("ping")).toEqual({});
  expect(await sendRequest("tools/list")).toMatchObject({ tools: [{ name: "app" }] });
  expect(await sendRequest("resources/list")).toEqual({ resources: [] });
  expect(await sendRequest("resources/read", { uri: "ui://local/app.html" })).toHaveProperty(
    "contents.0.text",
  );
  expect(await sendRequest("tools/call", { name: "absent" })).toMatchObject({ code: -32000 });
});

test("the host sends nothing before the handshake ends, and allows only the display modes that a widget declares", async () => {
  const start = `hello.appCapabilities.availableDisplayModes = ["inline"];
    ask("ui/initialize", hello).then(() => setTimeout(() => {
      window.early = [...heard];
      notify("ui/notifications/initialized");
    }, 500))`;
  const widget = await openWidget(createTestApp({ body: "Hi", start }));
  expect(await widget.frame.evaluate("early")).toEqual([]);
  expect(await widget.frame.evaluate('ask("ui/request-display-mode", { mode: "fullscreen" })')).toEqual({
    mode: "inline",
  });
});

test("window.openai has the result's metadata, dispatches change events and reaches the host", async () => {
  const result = { content: [{ type: "text" as const, text: "Done" }], _meta: { rows: 3 } };
  const widget = await openWidget(createTestApp({ body: "Hi", start: "", result }), {
    injectOpenAiCompat: true,
  });
  expect(await widget.frame.evaluate("openai.toolResponseMetadata")).toEqual({ rows: 3 });
  await widget.frame.evaluate(`addEventListener("openai:set_globals", ({ detail }) => { window.told = detail.globals });
    openai.notifyIntrinsicHeight(222);
    openai.openExternal({ href: "https://example.invalid/" })`);
  await widget.changeContext({ theme: "dark" });
  await expect
    .poll(() => widget.frame.evaluate("[window.told, innerHeight]"))
    .toEqual([{ theme: "dark" }, 222]);
  expect(widget.recording.links).toEqual(["https://example.invalid/"]);
  expect(await widget.frame.evaluate('openai.requestDisplayMode({ mode: "fullscreen" })')).toEqual({
    mode: "fullscreen",
  });
  expect(getFindingCodes(await widget.verdict())).toEqual([]);
});

test("a click may be a double or a right one, and typing replaces a value", async () => {
  const body = `<button ondblclick="this.textContent = 'Twice'" oncontextmenu="this.textContent = 'Menu'">Once</button>
    <input data-testid="city" aria-label="City" value="Oslo">`;
  const city = { testId: "city" };
  const { findings, steps } = await checker.check(createTestApp({ body }), {
    ...app,
    steps: [
      { kind: "click", target: { text: "Once" }, clickType: "double" },
      { kind: "click", target: { text: "Twice" }, clickType: "right" },
      { kind: "assert", assertion: { type: "elementVisible", target: { text: "Menu" } } },
      { kind: "type", target: city, text: "Riga" },
      { kind: "assert", assertion: { type: "inputValue", target: city, equals: "Riga" } },
    ],
  });
  expect([findings, steps?.length]).toEqual([[], 5]);
});

test("each action by coordinates reaches the widget as its event", async () => {
  const start = `seen = new Set();
    for (const type of ["mousemove", "dblclick", "contextmenu", "keydown", "wheel"]) {
      addEventListener(type, (event) => seen.add([type, event.key ?? event.deltaY ?? event.clientX].join(" ")));
    }
    connect()`;
  const widget = await openWidget(createTestApp({ body: "Hi", start }));
  const coordinate: [number, number] = [20, 15];
  for (const action of ["mouse_move", "double_click", "right_click"] as const)
    await widget.act({ action, coordinate });
  await widget.act({ action: "type", text: "a" });
  await widget.act({ action: "key", text: "Enter" });
  await widget.act({ action: "scroll", coordinate });
  await expect
    .poll(() => widget.frame.evaluate("[...seen].join()"))
    .toBe("mousemove 20,dblclick 20,contextmenu 20,keydown a,keydown Enter,wheel 300");
});

test("a screenshot above the size limit has the status screenshot_failed", async () => {
  const onResult = `const pixels = new ImageData(2000, 1200);
    pixels.data.forEach((_, i) => pixels.data[i] = i % 4 === 3 || Math.random() < 0.5 ? 255 : 0);
    document.querySelector("canvas").getContext("2d").putImageData(pixels, 0, 0)`;
  const noisyApp = createTestApp({ body: '<canvas width="2000" height="1200"></canvas>', onResult });
  const viewport = { width: 2100, height: 1300 };
  const result = await checker.check(noisyApp, { ...app, viewport, includeScreenshot: true });
  expect([result.status, result.screenshot]).toEqual(["screenshot_failed", undefined]);
});
