import { beforeAll, expect, test } from "vitest";
import { callTool, connectStdioClient, parseResultJson, startServer } from "../../support/server.ts";

let client: any;
let tools: any[];

beforeAll(async () => {
  client = await connectStdioClient(["--demo"]);
  ({ tools } = await client.listTools());
});

const isAppOnly = (tool: any) => tool._meta?.ui?.visibility?.join() === "app";

test("all that a model reads of the tools is under 16,000 characters", () => {
  const visible = tools.filter((tool) => !isAppOnly(tool));
  expect(JSON.stringify(visible).length).toBeLessThan(16_000);
  for (const { description } of tools) expect(description.length).toBeLessThan(2048);
});

test("every tool has all three behaviour hints", () => {
  const hint = expect.any(Boolean);
  for (const { name, annotations } of tools)
    expect(annotations, name).toMatchObject({
      readOnlyHint: hint,
      destructiveHint: hint,
      openWorldHint: hint,
    });
});

test("the instructions name only tools that exist", () => {
  const names = new Set(client.getInstructions().match(/(?<=call |then )[a-z]+[-_][a-z]+/g));
  expect([...names]).toEqual(["render_widget", "describe_data", "render-view", "query_data"]);
  expect(tools.map(({ name }) => name)).toEqual(expect.arrayContaining([...names]));
});

test("the frame's own tools are listed, but only for apps", () => {
  const names = tools.filter(isAppOnly).map(({ name }) => name);
  expect(names.sort()).toEqual([
    "execute_action",
    "get_view",
    "load_image",
    "preview_widget",
    "refresh-view",
  ]);
});

function expectPortable(schema: any, path: string) {
  expect(schema, path).toBeTypeOf("object");
  if (schema.anyOf) for (const choice of schema.anyOf) expectPortable(choice, path);
  else expect(schema.type, path).toBeTypeOf("string");
  expect(
    Object.keys(schema).filter((key) => /^(\$|oneOf|allOf|propertyNames)/.test(key)),
    path,
  ).toEqual([]);
  if (schema.type === "array") {
    expect(schema.items?.type, `${path}[]`).toBeTypeOf("string");
    expectPortable(schema.items, `${path}[]`);
  }
  if (typeof schema.additionalProperties === "object")
    expectPortable(schema.additionalProperties, `${path}.*`);
  for (const [name, property] of Object.entries(schema.properties ?? {}))
    expectPortable(property, `${path}.${name}`);
}

test("every schema has a plain object root, one type on each node, and typed items", () => {
  for (const { name, inputSchema } of tools) {
    expect(inputSchema, name).toMatchObject({ type: "object", additionalProperties: false });
    expect(inputSchema.anyOf).toBeUndefined();
    expectPortable(inputSchema, name);
  }
  const { properties, required } = tools.find(({ name }) => name === "render_widget").inputSchema;
  expect(Object.keys(properties).slice(0, 2)).toEqual(["widget", "data"]);
  expect(required).toEqual(["widget", "data"]);
});

test("the frame has a hashed URI, and answers to an old hash or none", async () => {
  const { resourceUri } = tools.find(({ name }) => name === "render_widget")._meta.ui;
  expect(resourceUri).toMatch(/^ui:\/\/widgentic\/app\.[0-9a-f]{10}\.html$/);
  expect((await client.listResources()).resources).toMatchObject([
    { uri: resourceUri, mimeType: "text/html;profile=mcp-app" },
  ]);
  const [current] = (await client.readResource({ uri: resourceUri })).contents;
  expect(current.text).toMatch(/^<!doctype html>/i);
  expect(current._meta.ui.domain).toBeUndefined();
  for (const uri of ["ui://widgentic/app.0123456789.html", "ui://widgentic/app.html"]) {
    expect((await client.readResource({ uri })).contents).toEqual([{ ...current, uri }]);
  }
  await expect(client.readResource({ uri: "ui://widgentic/other.html" })).rejects.toThrow("not found");
});

test("image origins are declared on the frame", async () => {
  const other = await (await startServer(["--image-origin", "https://img.example"])).client({ ui: false });
  const [frame] = (await other.listResources()).resources;
  expect(frame._meta).toMatchObject({ ui: { csp: { resourceDomains: ["https://img.example"] } } });
  expect((await other.listTools()).tools[0]._meta).toMatchObject({ ui: { resourceUri: frame.uri } });
});

test("every kind's example renders with no notes, also as a page", async () => {
  const kinds = parseResultJson(await callTool(client, "list_widgets"));
  const names = ["card", "chart", "custom", "form", "group", "markdown", "metrics", "table", "tree"];
  expect(kinds.map(({ kind }: any) => kind).sort()).toEqual(names);
  for (const { kind, dataExample } of kinds) {
    const { structuredContent } = await callTool(client, "render_widget", {
      widget: kind,
      data: dataExample,
    });
    expect(structuredContent.diagnostics).toBeUndefined();
    const { contents } = await client.readResource({ uri: `ui://widgentic/page/${kind}` });
    expect(contents[0].text).toContain(structuredContent.html);
  }
});

test("themes, tokens and schemas are listed with their rules", async () => {
  const rules = expect.any(String);
  expect(parseResultJson(await callTool(client, "list_schemas"))).toEqual({ schemas: [], rules });
  expect(parseResultJson(await callTool(client, "list_themes"))).toMatchObject({
    themes: [{ name: "light", tokens: {} }, { name: "dark" }],
    rules,
  });
  const listing = parseResultJson(await callTool(client, "list_theme_tokens"));
  expect(listing).toMatchObject({ presets: { dark: { bg: "#0f131c" } }, rules });
  expect(listing.tokens).toHaveLength(32);
  expect(listing.tokens[0]).toEqual({
    name: "bg",
    default: "#ffffff",
    type: "color",
    use: expect.any(String),
  });
});

test("an unknown tool gets a suggestion", async () => {
  await expect(callTool(client, "render-widget")).rejects.toThrow('Did you mean "render_widget"');
});
