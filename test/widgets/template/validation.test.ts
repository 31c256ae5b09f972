import * as fc from "fast-check";
import { expect, test } from "vitest";
import { compileTemplate } from "../../../src/widgets/template/template.ts";
import { listTemplateProblems, renderTestTemplate } from "../../support/template.ts";

const prompt = { definition: { kind: "prompt", text: ["Hello"] } };

test.each(["script", "SCRIPT", "iframe", "style", "video", "use", "foreignObject", "x-app", "a b"])(
  "refuses <%s>",
  (tag) => {
    expect(listTemplateProblems({ tag })).toEqual(["FORBIDDEN_TAG template.tag"]);
  },
);

test.each([
  ["div", "onclick", "x"],
  ["div", "DATA-WG-action", "{}"],
  ["div", "style", "background: url(x)"],
  ["img", "srcset", "https://x.test/a.png 2x"],
  ["a", "ping", "https://x.test"],
  ["form", "action", "https://x.test"],
  ["input", "type", "password"],
  ["input", "name", "parentNode"],
  ["svg", "href", "https://x.test"],
])("refuses <%s %s=%s>", (tag, name, value) => {
  expect(listTemplateProblems({ tag, attrs: { [name]: value } })).toEqual([
    `FORBIDDEN_ATTRIBUTE template.attrs.${name}`,
  ]);
});

test.each(["", "a..b", ".a", "a.$index", "$index.a", "$parent.$root", "$meta", "rows[0]", 7])(
  "refuses the path %j",
  (bind) => {
    expect(listTemplateProblems({ bind })).toEqual(["INVALID_PATH template.bind"]);
  },
);

test("gives every problem with its path", () => {
  const children = [
    7,
    { each: "rows" },
    { tag: "p", childern: [] },
    { bind: "a", map: {}, format: "number" },
    { bind: "a", format: { type: "truncate", length: 0 } },
    { when: "a", in: "b", template: "" },
    { widget: "group" },
    { tag: "a", attrs: { href: "/" }, action: prompt },
    { tag: "b", action: { ref: "a", output: { mode: "patch", path: "__proto__.x" } } },
    { bind: "a", map: JSON.parse('{"__proto__": {"tag": "script"}}') },
  ];
  expect(listTemplateProblems({ tag: "div", children })).toEqual([
    "INVALID_TEMPLATE_NODE template.children.0",
    "INVALID_TEMPLATE_NODE template.children.1.template",
    "INVALID_TEMPLATE_NODE template.children.2.childern",
    "INVALID_TEMPLATE_NODE template.children.3",
    "INVALID_TEMPLATE_NODE template.children.4.format.length",
    "INVALID_TEMPLATE_NODE template.children.5.in",
    "INVALID_TEMPLATE_NODE template.children.6.widget",
    "CONFLICTING_ATTRIBUTES template.children.7",
    "INVALID_ACTION template.children.8.action.output.path",
    "INVALID_TEMPLATE_NODE template.children.9.map.__proto__",
  ]);
});

test("holds the limits exactly", () => {
  const nested = (depth) => (depth === 1 ? "x" : { tag: "i", children: [nested(depth - 1)] });
  expect(listTemplateProblems(nested(64))).toEqual([]);
  expect(listTemplateProblems(nested(65))).toEqual([`TEMPLATE_TOO_DEEP template${".children.0".repeat(64)}`]);
  expect(listTemplateProblems({ tag: "p", children: Array(1999).fill("") })).toEqual([]);
  expect(listTemplateProblems({ tag: "p", children: Array(2000).fill("") })).toEqual([
    "TOO_MANY_NODES template",
  ]);
});

test("any JSON is refused or renders without anything that runs", async () => {
  const junk = fc.jsonValue({ maxDepth: 2 });
  const mostly = (arbitrary) => fc.oneof({ arbitrary, weight: 9 }, { arbitrary: junk, weight: 1 });
  const path = mostly(fc.constantFrom(".", "a", "$root.a", "$parent", "$index"));
  const format = mostly(fc.constantFrom("count", "join", "number", "date", "EUR"));
  const bind = fc.record({ bind: path, format }, { requiredKeys: ["bind"] });
  const attrs = fc.dictionary(fc.constantFrom("href", "class", "style", "onload"), mostly(bind), {
    maxKeys: 2,
  });
  const binding = fc.record(
    { ref: mostly(fc.constant("a")), definition: junk, input: junk, output: junk },
    { requiredKeys: [] },
  );
  const { node } = fc.letrec((tie) => ({
    node: fc.oneof(
      { maxDepth: 4 },
      mostly(bind),
      fc.record({ each: path, template: tie("node") }),
      fc.record({ when: path, gt: junk, template: tie("node") }, { requiredKeys: ["when", "template"] }),
      fc.record({
        tag: mostly(fc.constantFrom("a", "script")),
        attrs: mostly(attrs),
        children: mostly(fc.array(tie("node"), { maxLength: 2 })),
      }),
      fc.record({ tag: fc.constant("b"), action: mostly(binding) }),
      fc.record({ widget: mostly(fc.constantFrom("table", "card", "tree")), data: path }),
    ),
  }));
  const data = fc.oneof(junk, fc.constantFrom("javascript:x", { a: ["<script>", "javascript:x"] }));
  let rendered = 0;
  await fc.assert(
    fc.property(node, data, (template, value) => {
      if (compileTemplate({ kind: "k", template }).problems.length > 0) return;
      rendered++;
      expect(renderTestTemplate(template, value).html).not.toMatch(/<script|onload="|href="javascript/);
    }),
    { numRuns: 1500 },
  );
  expect(rendered).toBeGreaterThan(200);
});

test("a reload needs a load to run", () => {
  const action = { ref: "a", output: { mode: "reload" } };
  const paths = (load) =>
    compileTemplate({ kind: "k", template: { tag: "b", action }, load }).problems.map(({ path }) => path);
  expect(paths(undefined)).toEqual(["template.action.output.mode"]);
  expect(paths({ ref: "b" })).toEqual([]);
  expect(paths(action)).toEqual(["load.output.mode"]);
});
