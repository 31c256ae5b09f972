import { expect, test } from "vitest";
import { builtInKinds } from "../../src/widgets/kinds/index.ts";
import { toCsv, toCsvFileName } from "../../src/widgets/kinds/table/csv.ts";
import { selectTable } from "../../src/widgets/kinds/table/select.ts";
import { createRenderContext, renderKind } from "../../src/widgets/render.ts";
import { compileTemplate } from "../../src/widgets/template/template.ts";
import { getTextsByClass, listElements } from "../support/widgets.ts";

test.each([
  ["card", { fields: { a: 1 }, total: 5 }, "FIELDS_OMITTED", ["1 more field not shown."]],
  [
    "tree",
    { label: "a", children: { label: "b" } },
    "BRANCHES_OMITTED",
    ["The contents of 1 node are not shown."],
  ],
  ["tree", { label: "a", size: 5 }, "FIELDS_OMITTED", []],
  [
    "markdown",
    "|a|b|\n|-|-|\n|1|2|3|\n|1\\|2|3|",
    "CELLS_OMITTED",
    ["Cells past the last column are not shown in 1 table row."],
  ],
  ["markdown", `${">".repeat(120)} a`, "NESTING_TOO_DEEP", ["Deeply nested text is not shown."]],
  ["metrics", [{ label: "A", value: 1, target: 2 }], "FIELDS_OMITTED", []],
  ["metrics", { a: [1, "x", 3, 4] }, "VALUES_NOT_READ", ["Left out 1 non-numeric value of A."]],
])("%s reports what it omits of %j", (kind, data, code, readerTexts) => {
  const context = createRenderContext({ kinds: builtInKinds });
  expect(getTextsByClass(renderKind({ kind, data }, context), "wg-note")).toEqual(readerTexts);
  expect(context.report.notes.map((note) => note.code)).toEqual([code]);
});

test("every built-in kind summarizes its example, which has no notes", () => {
  for (const [kind, { descriptor, summarize }] of builtInKinds) {
    const payload = { kind, data: descriptor.dataExample };
    const context = createRenderContext({ kinds: builtInKinds });
    renderKind(payload, context);
    expect(context.report.notes, kind).toEqual([]);
    expect(summarize?.(payload, builtInKinds), kind).toMatch(/\w/);
  }
});

const cell = { tag: "td", children: [{ bind: "." }] };
const rows = { each: ".", template: { tag: "tr", children: [cell, cell] } };

test.each([
  ["a loop", rows, Array(12_000).fill(1)],
  ["an inner loop", { each: ".", template: rows }, [Array(12_000).fill(1)]],
])("a template that is cut in %s gives the count of complete rows", (_name, template, data) => {
  const { render, summarize } = compileTemplate({ kind: "list", template });
  const context = createRenderContext({ kinds: builtInKinds });
  const payload = { kind: "list", data };
  const tree = render(payload, context);
  const drawnRows = listElements(tree).filter(({ tag }) => tag === "tr");
  expect(drawnRows.every(({ children }) => children.length === 2 && children[1].children[0] === "1")).toBe(
    true,
  );
  const count = `${drawnRows.length.toLocaleString("en-US")} of 12,000 items`;
  expect(getTextsByClass(tree, "wg-note")[0]).toContain(`Showing ${count}.`);
  expect(context.report.notes).toMatchObject([
    { code: "TEMPLATE_TRUNCATED", modelText: expect.stringContaining(count) },
  ]);
  expect(summarize(payload)).toBe(`template, cut after ${count}`);
  expect(summarize({ ...payload })).toBe(`template, cut after ${count}`);
});

test("an export ends with its notes, as inert text", () => {
  const slice = selectTable({ kind: "table", data: [{ a: 1 }] }, { all: true });
  expect(toCsv(slice, {}, [])).toBe("\uFEFFa\r\n1\r\n");
  expect(toCsv({ ...slice, omitted: 2 }, {}, ["=1;=2", "Left out 1,200 rows."], "de-DE")).toBe(
    `\uFEFFa\r\n1\r\n\r\n"Note: =1;'=2"\r\nNote: Left out 1.200 rows.\r\nNote: 2 more columns not shown.\r\n`,
  );
});

test("an export's name has the filter values and the search", () => {
  expect(toCsvFileName("Orders", { state: "Texas", city: null, open: false })).toBe("orders-texas.csv");
  expect(toCsvFileName("Orders", { tags: ["a", "b"], open: true }, "../x")).toBe("orders-a-b-open-x.csv");
  const longText = "語".repeat(200);
  expect(Buffer.byteLength(toCsvFileName(longText, { longText }, longText))).toBeLessThan(256);
});
