import { describe, expect, test } from "vitest";
import { builtInKinds } from "../../src/widgets/kinds/index.ts";
import { parseMarkdown } from "../../src/widgets/kinds/markdown/parse.ts";
import {
  createRenderContext,
  diagnosePayload,
  renderKind,
  validatePayload,
} from "../../src/widgets/render.ts";
import { el } from "../../src/widgets/tree.ts";
import {
  findByClass,
  getTextContent,
  getTextsByClass,
  listElements,
  listHintNotes,
  renderToHtml,
  renderTree,
} from "../support/widgets.ts";

const refusalOf = (payload) => validatePayload(payload, builtInKinds)?.toJSON();
const card = (data, hints?, meta?) => renderTree({ kind: "card", data, hints, meta });
const withKind = (kind, render) => new Map([...builtInKinds, [kind, { descriptor: { kind }, render }]]);

test.each([...builtInKinds.values()].map((kind) => [kind.descriptor.kind, kind.descriptor.dataExample]))(
  "the example of %s is valid and draws without notes",
  (kind, data) => {
    expect(refusalOf({ kind, data })).toBeUndefined();
    expect(listHintNotes({ kind, data })).toEqual([]);
    expect(renderToHtml({ kind, data })).toContain(`wg-${kind}`);
  },
);

test.each([
  [{ data: 1 }, "MISSING_FIELD", "widget"],
  [{ kind: "card" }, "MISSING_FIELD", "data"],
  [{ kind: "nope", data: 1, hints: [] }, "INVALID_TYPE", "hints"],
  [{ kind: "card", data: 1, meta: "x" }, "INVALID_TYPE", "meta"],
  [{ kind: "constructor", data: null }, "UNKNOWN_KIND", "widget"],
  [{ kind: "markdown", data: 7 }, "INVALID_TYPE", "data"],
  [{ kind: "markdown", data: "a".repeat(200_001) }, "INVALID_TYPE", "data"],
])("refusal %#", (payload, code, path) => {
  expect(refusalOf(payload)).toMatchObject({ code, path });
});

test("a renderer that throws is a RENDER_FAILED", () => {
  const kinds = withKind("broken", () => JSON.parse("{"));
  const failure = expect.objectContaining({ code: "RENDER_FAILED", path: "widget" });
  expect(() => renderTree({ kind: "broken", data: 1 }, { kinds })).toThrow(failure);
});

test("the diagnostics are bounded for any number of invalid hints", () => {
  const misses = Object.fromEntries(Array.from({ length: 5000 }, (_, index) => [`miss${index}`, "x"]));
  const hints = { ...misses, labels: misses, fields: Object.keys(misses) };
  const found = diagnosePayload({ kind: "card", data: { ["long".repeat(50_000)]: 1 }, hints }, builtInKinds);
  expect(found).toHaveLength(60);
  expect(JSON.stringify(found).length).toBeLessThan(30_000);
});

describe("card", () => {
  test("fields hide the other keys, and meta fills only gaps", () => {
    const tree = card({ title: "Own", fields: { a: 1 }, hidden: 2 }, {}, { title: "Meta", subtitle: "Sub" });
    expect(
      ["title", "subtitle", "field-key"].map((part) => getTextsByClass(tree, `wg-card-${part}`)),
    ).toEqual([["Own"], ["Sub"], ["a"]]);
  });

  test("without fields, the other keys are shown as text", () => {
    const tree = card(
      JSON.parse('{"title":"T","__proto__":null,"list":[1,{"a":2}],"n":12345.5,"year":1850}'),
    );
    expect(getTextsByClass(tree, "wg-card-field-key")).toEqual(["__proto__", "list", "n", "year"]);
    expect(getTextsByClass(tree, "wg-card-field-value")).toEqual(["null", '[1,{"a":2}]', "12,345.5", "1850"]);
  });

  test.each([
    [null, "null"],
    [[1, 2], "[1,2]"],
    ["hi", "hi"],
  ])("%j is one value", (data, text) => {
    expect(getTextsByClass(card(data), "wg-card-value")).toEqual([text]);
  });

  test("hints choose, order, label and format fields", () => {
    const hints = {
      fields: ["b", "gone", "a"],
      labels: { a: "Length" },
      fieldFormat: { a: "{value} km", b: "#" },
    };
    const tree = card({ a: "$&", b: 1200, c: 0 }, hints);
    expect(getTextsByClass(tree, "wg-card-field-key")).toEqual(["b", "Length"]);
    expect(getTextsByClass(tree, "wg-card-field-value")).toEqual(["#1200", "$& km"]);
  });

  test("links need a safe address and show the formatted value", () => {
    const data = { site: "https://a.example", mail: "a@b.example?bcc=c", bad: "javascript:x", count: 3 };
    const hints = {
      links: { site: true, mail: "mailto:", bad: true, count: "tel:" },
      fieldFormat: { site: "→ " },
    };
    const links = findByClass(card(data, hints), "wg-link");
    expect(links.map((link) => [link.attrs.href, link.attrs.rel, getTextContent(link)])).toEqual([
      ["https://a.example", "noopener noreferrer", "→ https://a.example"],
      ["mailto:a@b.example%3Fbcc=c", "noopener noreferrer", "a@b.example?bcc=c"],
    ]);
  });

  test("images are found or hinted, beat links, and can be turned off", () => {
    const data = {
      found: "https://a.example/x.PNG?v=2",
      hinted: "https://a.example/x",
      off: "https://a.example/y.png",
      host: "https://a.png",
    };
    const tree = card(data, {
      images: { hinted: "hero", off: false },
      links: { found: true },
      labels: { found: "Logo" },
    });
    expect(findByClass(tree, "wg-img").map(({ attrs }) => attrs)).toEqual([
      { class: "wg-img wg-img-thumb", src: data.found, alt: "Logo", loading: "lazy" },
      { class: "wg-img wg-img-hero", src: data.hinted, alt: "hinted", loading: "lazy" },
    ]);
    expect(findByClass(tree, "wg-link")).toEqual([]);
  });

  test("a badge takes its tone from the whole status or from the hint", () => {
    const data = {
      status: "IN_PROGRESS",
      "payment status": "not paid",
      state: "OK",
      stage: "Beta",
      priority: "High",
    };
    const tree = card(data, { badges: { stage: { Beta: "accent" }, priority: false } });
    expect(findByClass(tree, "wg-status").map((badge) => [getTextContent(badge), badge.attrs.class])).toEqual(
      [
        ["IN_PROGRESS", "wg-status wg-status-info"],
        ["not paid", "wg-status"],
        ["Beta", "wg-status wg-status-accent"],
      ],
    );
  });

  test("invalid hints produce diagnostics", () => {
    const hints = {
      Lables: {},
      fields: ["nmae"],
      formats: { name: "roman" },
      links: { name: true },
      images: { name: true, logo: true },
      badges: [],
    };
    const payload = { kind: "card", data: { name: "file:///etc/passwd" }, hints };
    expect(listHintNotes(payload)).toEqual([
      "UNKNOWN_HINT Lables",
      "NO_MATCH fields.nmae",
      "INVALID_VALUE formats.name",
      "INVALID_VALUE badges",
      "UNSAFE_LINK_TARGET links.name",
      "UNSAFE_IMAGE_SOURCE images.name",
      "NO_MATCH images.logo",
    ]);
    expect(diagnosePayload(payload, builtInKinds).slice(0, 2)).toMatchObject([
      { suggestion: "labels" },
      { suggestion: "name" },
    ]);
  });
});

describe("tree", () => {
  const data = {
    label: "a",
    children: [
      { id: 1, label: "b", children: ["c"] },
      { id: 2, icon: "📁", children: [] },
    ],
  };

  test("shows labels, JSON for a node without one, icons and keys", () => {
    const tree = renderTree({ kind: "tree", data, meta: { title: "T" } });
    expect(getTextsByClass(tree, "wg-tree-label")).toEqual(["a", "b", "c", '📁{"id":2}']);
    expect(findByClass(tree, "wg-tree-node").map((node) => node.key)).toEqual([
      undefined,
      "1",
      undefined,
      "2",
    ]);
    expect(getTextsByClass(findByClass(tree, "wg-tree-titled")[0], "wg-tree-title")).toEqual(["T"]);
  });

  test.each([
    [undefined, [true, true]],
    [1, [true, false]],
    [0, [false, false]],
  ])("expandDepth %s", (expandDepth, open) => {
    const branches = findByClass(
      renderTree({ kind: "tree", data, hints: { expandDepth } }),
      "wg-tree-branch",
    );
    expect(branches.map(({ attrs }) => "open" in attrs)).toEqual(open);
  });
});

describe("group", () => {
  const item = { kind: "card", data: 1 };

  test.each([
    [{}, "MISSING_FIELD", "data.items"],
    [{ items: {} }, "INVALID_TYPE", "data.items"],
    [{ items: Array(21).fill(item) }, "INVALID_TYPE", "data.items"],
    [{ items: [item, 3] }, "INVALID_TYPE", "data.items[1]"],
    [{ items: [{ kind: "group", data: { items: [] } }] }, "INVALID_TYPE", "data.items[0].kind"],
    [{ items: [{ kind: "crad", data: 1 }] }, "UNKNOWN_KIND", "data.items[0].kind"],
    [{ items: [{ kind: "card" }] }, "MISSING_FIELD", "data.items[0].data"],
    [{ items: [{ ...item, hints: 1 }] }, "INVALID_TYPE", "data.items[0].hints"],
  ])("refusal %#", (data, code, path) => {
    expect(refusalOf({ kind: "group", data })).toMatchObject({ code, path });
  });

  test.each([
    [{}, "wg-group wg-group-stack wg-gap-md", []],
    [{ layout: "grid", gap: "lg" }, "wg-group wg-group-grid wg-gap-lg wg-cols-2", []],
    [{ layout: "grid", columns: 9 }, "wg-group wg-group-grid wg-gap-md wg-cols-4", ["INVALID_VALUE columns"]],
    [
      { layout: "rows", columns: 3 },
      "wg-group wg-group-stack wg-gap-md",
      ["INVALID_VALUE layout", "NO_MATCH columns"],
    ],
  ])("hints %j", (hints, classes, expected) => {
    const payload = { kind: "group", data: { items: [item] }, hints };
    expect(renderTree(payload).attrs?.class).toBe(classes);
    expect(listHintNotes(payload)).toEqual(expected);
  });

  test("items get their location, stay live and have their diagnostics prefixed", () => {
    const kinds = withKind("place", (_, { location }) => el("p", undefined, [location.at]));
    const table = { kind: "table", data: [{ a: 1 }], hints: { colums: [] } };
    const payload = { kind: "group", data: { items: [table, { kind: "place", data: 1 }] } };
    const context = createRenderContext({ kinds });
    expect(getTextContent(renderKind(payload, context).children?.[1])).toBe("data.items.1");
    expect(context.report.sources[0]?.payload.data).toBe(table.data);
    expect(listHintNotes(payload)).toEqual(["UNKNOWN_HINT data.items[0].hints.colums"]);
  });

  test("a preview skips items that are still arriving", () => {
    const tree = renderTree({
      kind: "group",
      data: { items: [item, { kind: "card" }, { kind: "ta", data: 1 }] },
    });
    expect(tree.children).toHaveLength(1);
  });
});

test("custom is indented JSON", () => {
  expect(renderToHtml({ kind: "custom", data: { a: "<" } })).toBe(
    '<pre class="wg-custom">{\n  &quot;a&quot;: &quot;&lt;&quot;\n}</pre>',
  );
});

describe("markdown", () => {
  const markdown = (data) => renderToHtml({ kind: "markdown", data });

  test.each([
    ["# A *b* **c** `d`", '<h1>A <em>b</em> <strong>c</strong> <code class="wg-code">d</code></h1>'],
    ["3. a\n4. b", '<ol start="3"><li>a</li><li>b</li></ol>'],
    ["|a|\n|-:|\n|1|", '<td data-align="right">1</td>'],
    ["<b>x</b> &amp; \\*", "<p>&lt;b&gt;x&lt;/b&gt; &amp; *</p>"],
    ["[a](javascript:x) [b](/near) ![c](file:///d.png)", "<p>a b c</p>"],
    [
      "![a *b*](https://a.example/c)",
      '<img class="wg-img" src="https://a.example/c" alt="a b" loading="lazy">',
    ],
    [{ text: "wrapped" }, "<p>wrapped</p>"],
  ])("%j", (source, expected) => {
    expect(markdown(source)).toContain(expected);
  });

  test("the basic dialect leaves other syntax as typed", () => {
    const [paragraph] = parseMarkdown("# a *b*", "basic").nodes;
    expect([getTextContent(paragraph), listElements(paragraph).map(({ tag }) => tag)]).toEqual([
      "# a b",
      ["p", "em"],
    ]);
  });

  test("deep nesting and reused references stay in proportion", () => {
    expect(markdown(`${"*".repeat(20_000)}deep${"*".repeat(20_000)}`)).toContain("deep");
    const source = `${"[a] ".repeat(5000)}\n\n[a]: https://a.example/${"x".repeat(20_000)}`;
    expect(markdown(source).length).toBeLessThan(10 * source.length);
  });
});
