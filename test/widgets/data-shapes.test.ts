// A model does not see the widget, so words must tell it when its guess went wrong.
import { expect, test } from "vitest";
import { builtInKinds as kinds } from "../../src/widgets/kinds/index.ts";
import { validatePayload } from "../../src/widgets/render.ts";

const summary = (kind: string, data: unknown) => kinds.get(kind).summarize({ kind, data }, kinds);

test.each([
  ['[{"a":1},]', "1 row, 1 column, because the data is text that is not valid JSON: pass"],
  [[["a"], [1]], "2 rows, 1 column, because its rows are lists without column names: pass"],
  [{ orders: [{ id: 1 }] }, "1 row, 1 column, because its rows lie inside an object: pass"],
])("a table of %j says why it is not what was meant", (data, start) => {
  expect(summary("table", data)).toContain(start);
});

test("one record, and columns with rows, are tables as they are", () => {
  expect(summary("table", { id: 1, tags: ["a"] })).toBe("1 row, 2 columns");
  expect(summary("table", { columns: ["a"], rows: [[1]] })).toBe("1 row, 1 column");
});

test("a group says what each item shows", () => {
  const items = [
    { kind: "table", data: [{ a: 1 }] },
    { kind: "chart", data: [] },
    { kind: "custom", data: 1 },
  ];
  expect(summary("group", { items })).toBe(
    "3 widgets: table [1 row, 1 column], chart [nothing plotted], custom [one JSON value]",
  );
});

test("a chart type given as the kind gets advice on the type hint", () => {
  expect(validatePayload({ kind: "bar_chart", data: [] }, kinds)).toMatchObject({
    code: "UNKNOWN_KIND",
    message: expect.stringContaining('Use "chart" with the hint "type": "bar".'),
  });
});
