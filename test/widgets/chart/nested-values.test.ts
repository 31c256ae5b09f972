import { expect, test } from "vitest";
import { selectChart } from "../../../src/widgets/kinds/chart/select.ts";
import { readMetrics } from "../../../src/widgets/kinds/metrics/read.ts";

const selectSlice = (data: unknown, hints = {}) => selectChart({ kind: "chart", data, hints });
const ITEMS = [
  { label: "A", value: [{ total: 5 }] },
  { label: "B", value: [{ all: 9 }] },
  { label: "C", value: 7 },
];

test.each([
  ["records", ITEMS, {}],
  ["records with hints", ITEMS, { x: "label", y: "value" }],
  [
    "labels and datasets",
    { labels: ["A", "B", "C"], datasets: [{ data: ITEMS.map(({ value }) => value) }] },
    {},
  ],
])("a result of one row and one column is its value, in %s", (_, data, hints) => {
  const { x, series, notes } = selectSlice(data, hints);
  const values = series[0]?.xs.map((nameIndex, index) => [x.names?.[nameIndex], series[0]?.ys[index]]);
  expect(Object.fromEntries(values ?? [])).toEqual({ A: 5, B: 9, C: 7 });
  expect(notes).toEqual([]);
});

test("it is also the value of a tile", () => {
  expect(readMetrics(ITEMS, {}).metrics.map(({ value }) => value)).toEqual([5, 9, 7]);
});

test("a chart that counts rows because its values are wider results says so", () => {
  const data = ["A", "B"].map((label) => ({ label, value: [{ count: 2, total: 5 }] }));
  expect(selectSlice(data).notes).toMatchObject([
    {
      severity: "warning",
      readerText: expect.stringContaining("counts rows"),
      modelText: expect.stringContaining('"path": "0.<column>"'),
    },
  ]);
  expect(selectSlice(data, { aggregate: "count" }).notes).toEqual([]);
});
