import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { printTemplateNode, renderTestTemplate } from "../../support/template.ts";

describe("paths", () => {
  const data = {
    name: "depot",
    bays: [
      { id: "A", loads: ["x", "y"] },
      { id: "B", loads: ["z"] },
    ],
  };
  test.each([
    [".", "xyz"],
    ["$index", "010"],
    ["$parent.id", "AAB"],
    ["$parent.$index", "001"],
    ["$parent.$parent.name", "depotdepotdepot"],
    ["$parent.$parent.$parent.name", ""],
    ["$root.bays.1.id", "BBB"],
    ["$meta.title", "TTT"],
    ["length", ""],
    ["$root.constructor", ""],
  ])("%s", (bind, text) => {
    const node = { each: "bays", template: { each: "loads", template: { bind } } };
    expect(printTemplateNode(node, data, { meta: { title: "T" } })).toBe(text);
  });

  test("any path resolves to its value", async () => {
    const key = fc.oneof(
      fc.stringMatching(/^[^.$[]+$/),
      fc.constantFrom("__proto__", "constructor", "$ref", "0"),
    );
    await fc.assert(
      fc.property(fc.array(key, { minLength: 1, maxLength: 6 }), (keys) => {
        const data = keys.reduceRight<unknown>((inner, name) => ({ [name]: inner }), "found");
        expect(printTemplateNode({ bind: keys.join(".") }, data)).toBe("found");
        expect(printTemplateNode({ bind: keys.join(".") }, {})).toBe("");
      }),
    );
  });
});

test.each([
  [null, {}, ""],
  [false, {}, "false"],
  [{ a: [1] }, {}, "{&quot;a&quot;:[1]}"],
  ["late", { map: { late: "Late" } }, "Late"],
  ["constructor", { map: { late: "Late" }, default: "?" }, "?"],
  ["1234.5", { format: { type: "number", decimals: 2, locale: "de-DE" } }, "1.234,50"],
  [1234.5, { format: { type: "currency", currency: "EUR" } }, "€1,234.50"],
  ["soon", { format: { type: "number" } }, "soon"],
  [null, { format: { type: "number" } }, ""],
  [86_400, { format: { type: "date", pattern: "dd/MM/yyyy" } }, "02/01/1970"],
  ["2026-03-01T23:30+02:00", { format: { type: "date", pattern: "HH:mm", zone: "value" } }, "23:30"],
  [
    "2026-03-01T23:30+02:00",
    { format: { type: "date", pattern: "HH:mm", zone: "viewer" } },
    '<time datetime="2026-03-01T21:30:00.000Z" data-wg-date="HH:mm">21:30</time>',
  ],
  [Array(1200).fill(0), { format: { type: "count" } }, "1,200"],
  [["a", null, "", "b", 0], { format: { type: "join", last: " and " } }, "a, b and 0"],
  [[{ n: "a" }, {}, { n: "b" }], { format: { type: "join", field: "n", separator: "/" } }, "a/b"],
  ["😀😀😀", { format: { type: "truncate", length: 2 } }, "😀😀…"],
  ["😀😀", { format: { type: "truncate", length: 2 } }, "😀😀"],
  [0, { format: { type: "pluralize", forms: { zero: "none", other: "{count} bags" } } }, "none"],
  [[1], { format: { type: "pluralize", forms: { one: "a bag", other: "{count} bags" } } }, "a bag"],
  [
    3,
    { format: { type: "pluralize", locale: "pl", forms: { few: "{count} worki", other: "x" } } },
    "3 worki",
  ],
  ["**a** <b>", { markdown: true }, '<div class="wg-md"><p><strong>a</strong> &lt;b&gt;</p></div>'],
  ["# a", { markdown: true }, '<div class="wg-md"><p># a</p></div>'],
])("a bind prints case %#", (value, transform, html) => {
  expect(printTemplateNode({ bind: "value", ...transform }, { value })).toBe(html);
});

test.each([
  [[], {}, false],
  [{}, {}, true],
  [0, {}, false],
  ["open", { eq: "open" }, true],
  [7, { eq: "7" }, true],
  [undefined, { eq: null }, true],
  [0, { ne: null }, true],
  ["10", { gt: 9 }, true],
  [5, { gte: 5, lt: 5 }, false],
  [null, { lt: 5 }, false],
  ["soon", { lte: 5 }, false],
  ["2026-02-01", { lt: "2026-10-01" }, true],
  [4, { gt: { bind: "limit" } }, true],
  ["b", { in: ["a", "b"] }, true],
  ["c", { in: ["a", "b"] }, false],
])("when %j with %j is %s", (value, comparison, holds) => {
  const node = { when: "value", ...comparison, template: "true", else: "false" };
  expect(printTemplateNode(node, { value, limit: 3 })).toBe(String(holds));
});

test("a root that is not one element is wrapped, and distinct ids become keys", () => {
  const template = { each: ".", key: "id", template: { tag: "i" }, empty: "none" };
  expect(renderTestTemplate(template, "no list").html).toBe('<div class="wg-template">none</div>');
  const { tree } = renderTestTemplate(template, [{ id: 1 }, { id: 2 }, { id: 1 }, {}]);
  expect(tree.children.map((child) => child.key)).toEqual(["1", "2", undefined, undefined]);
});

test.each([
  [
    "a",
    { href: { bind: ".", prefix: "https://x.test/?q=" } },
    "a&b c",
    { href: "https://x.test/?q=a%26b%20c" },
  ],
  ["a", { href: { bind: "." } }, " java\tscript:alert(1)", {}],
  ["a", { target: "_blank", rel: { bind: "." } }, "opener", { target: "_blank", rel: "noopener noreferrer" }],
  ["img", { src: { bind: "." } }, "data:text/html;base64,AA==", {}],
  ["img", { src: { bind: "." } }, "//x.test/a.png", {}],
  ["i", { style: { bind: ".", prefix: "width: " } }, "40%", { style: "width: 40%" }],
  ["i", { style: { bind: ".", prefix: "background: " } }, "url(//x.test)", {}],
  ["path", { fill: { bind: "." } }, "url(//x.test#a)", {}],
  ["input", { type: { bind: "." } }, "image", {}],
  ["button", { disabled: { bind: "." } }, false, {}],
  ["button", { disabled: { bind: "." } }, true, { disabled: "" }],
])("<%s %j> with %j", (tag, attrs, data, expected) => {
  expect(renderTestTemplate({ tag, attrs }, data).tree.attrs).toEqual(expected);
});

test("data never becomes markup", async () => {
  const text = fc
    .array(fc.oneof(fc.string(), fc.constantFrom('"', "<b>", "&lt;", "'")))
    .map((parts) => parts.join(""));
  await fc.assert(
    fc.property(text, (data) => {
      const { html } = renderTestTemplate(
        { tag: "p", attrs: { title: { bind: "." } }, children: [{ bind: "." }] },
        data,
      );
      expect(html).toMatch(/^<p title="([^<>"']*)">\1<\/p>$/);
    }),
  );
});

test("an embedded table is live on the payload's own data", () => {
  const data = { name: "Bays", rows: [{ id: "A1", pallets: 3 }] };
  const node = {
    widget: "table",
    data: "rows",
    hints: { columns: ["id"] },
    meta: { title: { bind: "name" } },
  };
  const { html, report } = renderTestTemplate({ tag: "div", children: [node] }, data);
  expect(html).toMatch(/Bays.*A1/);
  expect(html).not.toContain("pallets");
  expect(report.sources[0].payload.data).toBe(data.rows);
  expect(printTemplateNode(node, {})).toContain("wg-empty");
});

describe("actions", () => {
  const ship = { kind: "http", method: "GET", url: "https://x.test/", headers: { a: "hidden" } };
  const button = (action) => ({ tag: "button", action });
  const input = { id: "id", gone: "gone", by: { const: "air" } };
  const prompt = { kind: "prompt", text: ["Track ", { bind: "id" }] };
  const buttons = [button({ ref: "ship", input }), button({ definition: prompt }), button({ ref: "lost" })];
  const template = { each: ".", template: { tag: "p", children: buttons } };
  const descriptors = (row) => row.children.map((child) => JSON.parse(child.attrs["data-wg-action"]));

  test("each row has its own arguments under one id", () => {
    const { tree, report, html } = renderTestTemplate(template, [{ id: 1 }, { id: '"' }], {
      actions: { ship },
      load: { ref: "ship" },
    });
    expect(descriptors(tree.children[1])).toEqual([
      { id: "template.children.0", kind: "http", widget: "sample", args: { id: '"', by: "air" } },
      { id: "template.children.1", kind: "prompt", widget: "sample", text: 'Track "' },
      { id: "template.children.2", disabled: "unresolved", widget: "sample" },
    ]);
    expect(report.actions.size).toBe(4);
    expect(report.loads).toEqual([{ id: "load", kind: "http", widget: "sample", args: {} }]);
    expect(html).not.toMatch(/x\.test|hidden/);
  });

  test("without the scope, http is disabled and nothing loads", () => {
    const { tree, report } = renderTestTemplate(template, [{}], {
      actions: { ship },
      load: { ref: "ship" },
      canExecute: false,
    });
    expect(descriptors(tree).map(({ disabled }) => disabled)).toEqual(["scope", undefined, "unresolved"]);
    expect(report.loads).toEqual([]);
  });

  test("a load that is not a GET never fires", () => {
    const actions = { ship: { ...ship, method: "POST" } };
    expect(renderTestTemplate("", {}, { actions, load: { ref: "ship" } }).report.loads).toEqual([]);
  });
});

describe("the budget", () => {
  const rows = Array.from({ length: 2000 }, (_, id) => ({ id, note: "n".repeat(50) }));
  const data = { rows, long: "*a* ".repeat(5000), holes: Array(100_000).fill(null) };
  const twice = (template) => ({ each: "rows", template: { each: "$root.rows", template } });
  const input = Object.fromEntries(Array.from({ length: 500 }, (_, index) => [`a${index}`, "$root"]));

  test.each([
    ["elements", { tag: "i" }],
    ["nothing", { when: "none", template: "" }],
    ["the whole data", { bind: "$root" }],
    ["a long literal", "x".repeat(60_000)],
    ["a long attribute", { tag: "i", attrs: { title: "x".repeat(60_000) } }],
    ["a truncated object", { bind: "$root", format: { type: "truncate", length: 1 } }],
    ["a join of nothing", { bind: "$root.holes", format: { type: "join" } }],
    ["Markdown", { bind: "$root.long", markdown: true }],
    ["comparisons", { when: "$root", in: { bind: "$root.holes" }, template: "" }],
    ["tables", { widget: "table", data: "$root.rows" }],
    [
      "arguments",
      { tag: "b", action: { definition: { kind: "http", method: "GET", url: "https://x.test" }, input } },
    ],
  ])("stops four million rounds of %s", (_name, node) => {
    const { tree, html } = renderTestTemplate(twice(node), data);
    expect(tree.attrs).toEqual({ class: "wg-template", "data-truncated": "true" });
    expect(html.length).toBeLessThan(20_000_000);
  });

  test("allows 10,000 plain rows", () => {
    const { tree } = renderTestTemplate(
      { each: ".", template: { tag: "p", children: [{ bind: "." }] } },
      Array(10_000).fill("a"),
    );
    expect(tree.children).toHaveLength(10_000);
  });
});

test("an attribute may be written as a number or a boolean", () => {
  const attrs = { required: true, disabled: false, min: 0, "aria-invalid": false };
  expect(printTemplateNode({ tag: "input", attrs }, {})).toBe(
    '<input required="" min="0" aria-invalid="false">',
  );
});

test.each([
  [undefined, {}, "none"],
  [null, { format: "EUR" }, "none"],
  ["", {}, "none"],
  [0, { format: "integer" }, "0"],
  [false, {}, "false"],
])("a default stands in for %j only if that is empty", (value, transform, expected) => {
  expect(printTemplateNode({ bind: "value", ...transform, default: "none" }, { value })).toBe(expected);
});

test("a suffix follows the value, encoded or not, and neither shows without one", () => {
  const attrs = {
    style: { bind: "share", prefix: "width: ", suffix: "%" },
    href: { bind: "id", prefix: "https://x.test/", suffix: "/edit" },
  };
  expect(renderTestTemplate({ tag: "a", attrs }, { share: 0, id: "a/b" }).tree.attrs).toEqual({
    style: "width: 0%",
    href: "https://x.test/a%2Fb/edit",
  });
  expect(renderTestTemplate({ tag: "a", attrs }, {}).html).not.toMatch(/%|edit/);
  const joined = { href: { bind: ".", suffix: "script:x" } };
  expect(renderTestTemplate({ tag: "a", attrs: joined }, "java").html).toBe("<a></a>");
});

test("a select's value marks that option, in each row for itself", () => {
  const options = [
    { tag: "option", attrs: { value: 1 } },
    { tag: "optgroup", children: [{ tag: "option", children: ["2"] }] },
  ];
  const template = { tag: "select", attrs: { value: { bind: "." } }, children: options };
  expect(printTemplateNode({ each: ".", template }, [1, 2])).toBe(
    '<select><option value="1" selected=""></option><optgroup><option>2</option></optgroup></select>' +
      '<select><option value="1"></option><optgroup><option selected="">2</option></optgroup></select>',
  );
});

test("binds work at any depth of what an embedded widget is given", () => {
  const data = [
    { label: "Total", value: { bind: "total" } },
    { label: "Fee", value: { bind: "fee", format: "EUR" } },
  ];
  const metrics = renderTestTemplate({ widget: "metrics", data }, { total: 1234, fee: 5 }).html;
  expect(metrics).toMatch(/1,234.*€5/);
  const table = { widget: "table", data: { bind: "rows" }, hints: { labels: { n: { bind: "unit" } } } };
  expect(renderTestTemplate(table, { rows: [{ n: 1 }], unit: "Crates" }).html).toContain("Crates");
});

test("many binds of one large value in an embedded widget run out of budget", () => {
  const embed = { widget: "custom", data: Array(3000).fill({ bind: "." }) };
  expect(renderTestTemplate(embed, "x".repeat(1_000_000)).tree.attrs["data-truncated"]).toBe("true");
});

test("an action's input takes a bind as well as a path", () => {
  const actions = { go: { kind: "http", method: "GET", url: "https://x.test/" } };
  const action = { ref: "go", input: { a: "id", b: { bind: "id" }, c: { const: "id" } } };
  const { tree } = renderTestTemplate({ tag: "button", action }, { id: 7 }, { actions });
  expect(JSON.parse(tree.attrs["data-wg-action"]).args).toEqual({ a: 7, b: 7, c: "id" });
});
