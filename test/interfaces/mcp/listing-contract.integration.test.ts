// What a client finds on the server, and relies on by name.
import { expect, test } from "vitest";
import { callTool, parseResultJson, startServer } from "../../support/server.ts";

const server = await startServer();
const key = await server.createKey("execute,check,manage");
const client = await server.client({ key });
const { tools } = await client.listTools();
const findTool = (toolName: string): any => tools.find(({ name }) => name === toolName);
const resourceUri = findTool("render_widget")._meta.ui.resourceUri;

test("with every scope, only actions, checks and dashboards change anything", () => {
  const writers = tools.filter(({ annotations }) => !annotations?.readOnlyHint).map(({ name }) => name);
  expect(writers.sort()).toEqual(["check_app", "delete-dashboard", "execute_action", "save-dashboard"]);
});

test.each(["render_widget", "preview_widget", "execute_action", "render-view", "refresh-view"])(
  "%s names the frame",
  (name) => {
    expect(findTool(name)._meta.ui.resourceUri).toBe(resourceUri);
  },
);

test("render-view names the frame in every host's way, and the refresh tool takes all that it does", () => {
  const [view, refresh] = [findTool("render-view"), findTool("refresh-view")];
  expect([view.title, refresh.title]).toEqual(["Render View", "Refresh View"]);
  expect(view._meta).toMatchObject({
    "ui/resourceUri": resourceUri,
    "openai/outputTemplate": resourceUri,
    "openai/widgetAccessible": true,
    "openai/resultCanProduceWidget": true,
    "openai/widgetDescription": expect.any(String),
    "openai/toolInvocation/invoking": "Rendering view...",
    "openai/toolInvocation/invoked": "View rendered",
  });
  expect(refresh.inputSchema).toMatchObject(view.inputSchema);
  expect(findTool("render_widget").description).toContain("render-view");
});

test("the frame and the example pages are listed as app resources", async () => {
  const mimeType = "text/html;profile=mcp-app";
  expect((await client.listResources()).resources).toMatchObject([{ name: "mcp-app-html", mimeType }]);
  expect((await client.listResourceTemplates()).resourceTemplates).toMatchObject([
    { uriTemplate: "ui://widgentic/page/{kind}", mimeType },
  ]);
});

test("a tool without inputs answers in indented JSON", async () => {
  const listings = tools.filter(({ inputSchema }) => Object.keys(inputSchema.properties ?? {}).length === 0);
  expect(listings.length).toBeGreaterThanOrEqual(8);
  for (const { name } of listings) {
    const result = await callTool(client, name);
    expect(result.content, name).toEqual([
      { type: "text", text: JSON.stringify(parseResultJson(result), null, 2) },
    ]);
  }
});

test("an unknown key has no schemas, and that is no error", async () => {
  const otherAccountClient = await server.client({ key: `wgk_${"0".repeat(64)}` });
  expect(parseResultJson(await callTool(otherAccountClient, "list_schemas")).schemas).toEqual([]);
});

test("the authoring guide has its sections, and the limits in force", async () => {
  const guide = parseResultJson(await callTool(client, "get_authoring_guide"));
  const sections = ["workflow", "widget", "sharedSchema", "sharedAction", "theme", "rules", "limits"];
  expect(Object.keys(guide)).toEqual(expect.arrayContaining(sections));
  expect(Object.keys(guide.rules)).toEqual(["template", "styles", "dataSchema", "actions"]);
  expect(guide.widget).toMatchObject({
    shape: expect.any(String),
    identifierPattern: "^[a-zA-Z0-9._-]+$",
    reservedKinds: parseResultJson(await callTool(client, "list_widgets")).map(({ kind }) => kind),
  });
  expect(guide.limits).toMatchObject({
    maxWidgetsPerUser: 100,
    maxThemesPerUser: 50,
    maxEntryBytes: 65_536,
    maxTemplateNodes: 2000,
  });
});

test("the tokens keep their names", async () => {
  const sized = ["radius", "spacing", "font-size"].flatMap((name) => [name, `${name}-sm`, `${name}-lg`]);
  const fills = ["accent", "danger", "success", "warning", "info"].flatMap((name) => [name, `${name}-fg`]);
  const others = `bg surface fg muted border border-width font-family font-mono font-weight-bold line-height
    shadow avatar-size thumb-size`.split(/\s+/);
  const { tokens } = parseResultJson(await callTool(client, "list_theme_tokens"));
  expect(tokens.map(({ name }) => name).sort()).toEqual([...sized, ...fills, ...others].sort());
});

test.each([
  ["card", { a: 1 }, "div", "title subtitle fields field field-key field-value"],
  ["table", [{ a: 1 }], "table", "caption title subtitle head header body row cell"],
  ["tree", { label: "a", icon: "⚓", children: ["b"] }, "ul", "titled title node label children branch icon"],
])("a %s keeps the classes that users' styles select", async (widget, data, tag, parts) => {
  const meta = { title: "Berths", subtitle: "Today" };
  const { html } = (await callTool(client, "render_widget", { widget, data, meta })).structuredContent;
  expect(html).toMatch(new RegExp(`<${tag} class="([^"]* )?wg-${widget}[ "]`));
  const toolName = parts.split(" ").map((part) => `wg-${widget}-${part}`);
  expect(html.match(/wg-[\w-]+/g)).toEqual(expect.arrayContaining(toolName));
});

async function sendModernRequest(method: string, params: object = {}, headers: object = {}) {
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  const response = await fetch(`${server.url}/mcp?key=${key}`, {
    method: "POST",
    headers: {
      "content-type": "application/json",
      "mcp-protocol-version": "2026-07-28",
      "mcp-method": method,
      ...headers,
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params: { ...params, _meta } }),
  });
  return response.json();
}

test("in the 2026 era, no shared cache may keep what depends on the key", async () => {
  const uri = "ui://widgentic/page/card";
  const unshared = { result: { cacheScope: "private", ttlMs: 0 } };
  expect(await sendModernRequest("tools/list")).toMatchObject(unshared);
  expect(await sendModernRequest("resources/read", { uri }, { "mcp-name": uri })).toMatchObject(unshared);
});

test("in the 2026 era, a probe is answered and a header that contradicts the body is refused", async () => {
  expect((await sendModernRequest("server/discover")).result.supportedVersions).toContain("2026-07-28");
  const mismatched = await sendModernRequest(
    "tools/call",
    { name: "list_widgets" },
    { "mcp-name": "list_themes" },
  );
  expect(mismatched.error.code).toBe(-32020);
});

test("a client that shows no apps is still listed the frame's tools", async () => {
  expect((await (await server.client({ key, ui: false })).listTools()).tools).toEqual(tools);
});

test("a table's cells take patterns, links and images as a card's fields do", async () => {
  const data = [
    { range: 12, phone: "+47 1", face: "https://a.example/1", logo: "data:image/png;base64,AA==" },
  ];
  const hints = { fieldFormat: { range: "{value} km" }, links: { phone: "tel:" }, images: { face: true } };
  const { html, diagnostics } = (await callTool(client, "render_widget", { widget: "table", data, hints }))
    .structuredContent;
  expect(diagnostics).toBeUndefined();
  expect(html).toMatch(
    /12 km.*href="tel:\+47%201".*wg-img-avatar" src="https:[^>]*alt="face".*<img[^>]*src="data:/,
  );
});
