// From the guide to a saved widget, through the built CLI and the official client.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createTempDirectory } from "../support/cleanup.ts";
import { callTool, parseResultJson, runCli, startServer } from "../support/server.ts";

const server = await startServer();
let accounts = 0;

async function createAccount(scopes = "read") {
  const flag = ["--account", `account-${accounts++}`];
  await server.addAccount(flag[1]);
  const client = await server.client({ key: await server.createKey(scopes, { account: flag[1] }) });
  const cli = (args, input?) => server.cli([...args, ...flag], { input });
  return { client, cli, save: (entries) => cli(["import", "-"], JSON.stringify(entries)) };
}

const anonymous = await server.client();
const guide = parseResultJson(await callTool(anonymous, "get_authoring_guide"));
const examples = ["widget", "sharedSchema", "sharedAction", "theme"].map((part) => guide[part].example);
const note = (text, kind = "note") => ({
  kind,
  template: { tag: "p", children: [text] },
  descriptor: { description: "d" },
});
const renderHtml = async (client) =>
  (await callTool(client, "render_widget", { widget: "note", data: {} })).structuredContent?.html;

test("the guide's examples import, render, export and import again", async () => {
  const [first, second] = await Promise.all([createAccount(), createAccount()]);
  expect(await first.save(examples)).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("secret set depot-token"),
  });
  const { kind, descriptor } = guide.widget.example;
  const result = await callTool(first.client, "render_widget", {
    widget: kind,
    data: descriptor.dataExample,
    theme: guide.theme.example.name,
  });
  expect(result.structuredContent.html).toMatch(/Maasvlakte.*<svg.*12 pallets.*Full: ask/);
  expect(result.structuredContent.css).toMatch(/\.wg-depot-bay.*--wg-accent: #5eead4/s);
  expect(result.content[0].text).toContain("1 disabled (scope)");

  const { actions } = parseResultJson(await callTool(first.client, "list_actions"));
  expect(actions).toMatchObject([{ name: "book-bay", kind: "http", method: "POST" }]);
  expect(JSON.stringify(actions)).not.toMatch(/depot\.example|depot-token/);

  const { stdout } = await first.cli(["export"]);
  expect(JSON.parse(stdout)).toEqual(expect.arrayContaining(examples));
  await second.cli(["import", "-"], stdout);
  expect((await second.cli(["export"])).stdout).toBe(stdout);
  expect((await first.cli(["list"])).stdout).toMatch(/schema +depot .* ok +depot-bays/);
  expect(await first.cli(["remove", "schema", "depot"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("SCHEMA_IN_USE"),
  });
});

test("a save or removal in another process shows on the next call, to that account alone", async () => {
  const [first, second] = await Promise.all([createAccount(), createAccount()]);
  await first.save([
    note("one"),
    note("", "classified"),
    { name: "classified", schema: {} },
    { name: "classified", tokens: {} },
  ]);
  await second.save(note("theirs"));
  expect(await Promise.all([first.client, second.client, anonymous].map(renderHtml))).toEqual([
    "<p>one</p>",
    "<p>theirs</p>",
    undefined,
  ]);
  for (const client of [second.client, anonymous]) {
    const answers = await Promise.all([
      ...["list_widgets", "list_themes", "list_schemas", "list_actions"].map((tool) =>
        callTool(client, tool),
      ),
      callTool(client, "render_widget", { widget: "classifie", data: {} }),
      callTool(client, "render_widget", { widget: "card", data: {}, theme: "classifie" }),
      callTool(client, "check_draft", { entry: { name: "t", extends: "classifie", tokens: {} } }),
    ]);
    expect(JSON.stringify(answers)).not.toContain("classified");
  }
  await first.save(note("two"));
  expect(await renderHtml(first.client)).toBe("<p>two</p>");
  await first.cli(["remove", "widget", "note"]);
  expect(await renderHtml(first.client)).toBeUndefined();
});

test("check_draft gives every problem, also without a key", async () => {
  const entry = {
    kind: "a b",
    template: { tag: "div", attrs: { onclick: "x" }, children: [{ bind: "" }] },
    descriptor: {},
  };
  const { ok, problems } = parseResultJson(await callTool(anonymous, "check_draft", { entry }));
  expect(ok).toBe(false);
  expect(problems.map(({ path }) => path)).toEqual([
    "kind",
    "descriptor.description",
    "template.attrs.onclick",
    "template.children.0.bind",
  ]);
  const invalidResult = parseResultJson(
    await callTool(anonymous, "check_draft", { entry: examples, data: { name: "x" } }),
  );
  expect(invalidResult.problems).toMatchObject([{ code: "MISSING_FIELD", path: "data.bays" }]);
  const validResult = parseResultJson(await callTool(anonymous, "check_draft", { entry: examples }));
  expect(validResult).toMatchObject({
    ok: true,
    notes: expect.arrayContaining([expect.stringContaining("--scopes check")]),
  });
});

test("check_draft names the paths that do not resolve, and the actions that cannot work", async () => {
  const input = { type: "object", required: ["title"], properties: { title: {}, copies: {} } };
  const definition = {
    kind: "http",
    method: "POST",
    url: "https://shelf.example/books",
    input,
    output: { type: "array" },
  };
  const row = [{ bind: "titel" }, { bind: "due" }, { bind: "shelf" }, { when: "lost", template: "Lost" }];
  const children = [
    { each: "books", template: { tag: "p", children: row } },
    { tag: "form", action: { definition }, children: [{ tag: "input", attrs: { name: "copy" } }] },
  ];
  const dataExample = { shelf: "A", books: [{ title: "Emma" }, { title: "Kim", due: "2027-01-05" }] };
  const entry = {
    kind: "shelf",
    template: { tag: "div", children },
    descriptor: { description: "d", dataExample },
  };
  const { notes } = parseResultJson(await callTool(anonymous, "check_draft", { entry }));
  expect(notes.slice(0, -1)).toEqual([
    expect.stringContaining('template.children.1.action will fail. It needs "title"'),
    expect.stringContaining("A list cannot be merged"),
    expect.stringContaining('does not send the control "copy"'),
    expect.stringMatching(/^template.children.0.template.children.0.bind: "titel" finds nothing.*"title"/),
    expect.stringContaining('"$root.shelf"'),
  ]);
});

test("with the check scope it renders in a browser, and saves nothing", async () => {
  const { client, cli } = await createAccount("check");
  const result = await callTool(client, "check_draft", { entry: examples, includeScreenshot: true });
  expect(parseResultJson(result)).toMatchObject({ ok: true, check: { status: "rendered", findings: [] } });
  expect(parseResultJson(result).check.snapshot.tree).toContain('button "Book"');
  expect(result.content[1].type).toBe("image");
  expect(
    parseResultJson(await callTool(client, "check_draft", { entry: guide.theme.example })).check.findings,
  ).toEqual([]);

  const invisible = { ...note(""), template: { tag: "p", attrs: { style: "display: none" } } };
  expect(parseResultJson(await callTool(client, "check_draft", { entry: invisible })).ok).toBe(false);
  expect((await cli(["export"])).stdout.trim()).toBe("[]");
});

const json = JSON.stringify(note("Café"), null, 2);

test.each([
  ["with a byte order mark and CRLF", Buffer.from(`\uFEFF${json.replaceAll("\n", "\r\n")}`)],
  ["as UTF-16", Buffer.from(`\uFEFF${json}`, "utf16le")],
  ["in its Markdown fence", `\`\`\`json\n${json}\n\`\`\``],
  [
    "as the whole chat message",
    `Save this:\r\n\r\n\`\`\`\r\n[${json}]\r\n\`\`\`\r\nThen:\r\n\`\`\`\r\nvitrine import a.json\r\n\`\`\`\r\n`,
  ],
])("imports a file saved %s", async (_name, input) => {
  const env = { VITRINE_DATA: createTempDirectory() };
  await runCli(["import", "-"], { input, env });
  expect(JSON.parse((await runCli(["export"], { env })).stdout)).toEqual([note("Café")]);
});

test.each([
  [Buffer.from(json, "latin1"), "is not UTF-8. Save the file as UTF-8."],
  ['{\n"kind": "a",\n}', "on line 3"],
  ['Here:\n```json\n{\n"kind": "a",\n}\n```', "on line 5"],
  [
    JSON.stringify([note(""), { ...note("", "b"), template: { tag: "script" } }]),
    'widget "b": INVALID_TEMPLATE (FORBIDDEN_TAG) at template.tag',
  ],
])("reports the error in invalid file %#", async (content, message) => {
  const file = join(createTempDirectory(), "entries.json");
  writeFileSync(file, content);
  expect(await runCli(["import", file])).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining(message),
  });
});

test("styles may be written in camel case, and a variable that no theme sets gets a note", async () => {
  const styles = {
    ".wg-a": { borderRadius: "var(--wg-radius)", WebkitLineClamp: "2", color: "var(--wg-text)" },
    ".wg-b": { color: "var(--wg-x-brand)", background: "var(--wg-paper, white)" },
  };
  const { client, save } = await createAccount();
  const { stderr } = await save({ ...note(""), descriptor: { description: "d", styles } });
  expect(stderr.match(/var\(.*?\)/g)).toEqual(["var(--wg-text)"]);
  const { css } = (await callTool(client, "render_widget", { widget: "note", data: {} })).structuredContent;
  expect(css).toContain("border-radius: var(--wg-radius); -webkit-line-clamp: 2;");
});

test("check_draft takes a template as deep as one may be saved, and no deeper data", async () => {
  const nested = (depth) => (depth === 1 ? "Bottom" : { tag: "div", children: [nested(depth - 1)] });
  const { client } = await createAccount("check");
  const check = async (depth, data?) =>
    parseResultJson(
      await callTool(client, "check_draft", { entry: [{ ...note(""), template: nested(depth) }], data }),
    );
  expect(await check(64)).toMatchObject({
    ok: true,
    check: { snapshot: { tree: expect.stringContaining("Bottom") } },
  });
  expect((await check(65)).problems).toMatchObject([{ reason: "TEMPLATE_TOO_DEEP" }]);
  expect(await check(2, nested(40))).toMatchObject({ code: "TOO_DEEP", path: "data" });
});
