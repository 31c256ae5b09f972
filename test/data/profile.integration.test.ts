import { expect, test } from "vitest";
import { createRowsPlan, openRelation } from "../../src/data/open-relation.ts";
import { computeProfile } from "../../src/data/profile.ts";
import { startEngine } from "./engine-support.ts";

const call = startEngine();
const openRows = async (rows: unknown) => (await openRelation(call, createRowsPlan(rows))).relation;

test("a profile beyond its limits covers the leading rows and columns, and says how many", async () => {
  const relation = await openRows(
    Array.from({ length: 100 }, (_, n) => ({ n, size: n < 10 ? "small" : "large", omitted: n })),
  );
  const limits = { columnCount: 2, rangeCellCount: 100, frequencyCellCount: 12 };
  const commonValues = [
    { value: "small", count: 10 },
    { value: "large", count: 2 },
  ];
  expect(await computeProfile(call, relation, limits)).toMatchObject({
    rangeRowCount: 50,
    frequencyRowCount: 12,
    columns: [{ range: [0, 49], nullCount: 0 }, { frequencies: { distinctCount: 2, commonValues } }],
  });
});

test("names that the profile's SQL uses, quotes, nested values and empty columns are profiled", async () => {
  const relation = await openRows([
    { value: "b", column_index: true, 'a"0': 2, source: { x: 1 }, empty: null },
    { value: "a", column_index: true, 'a"0': -1, source: null, empty: null },
  ]);
  expect((await computeProfile(call, relation)).columns).toMatchObject([
    { frequencies: { commonValues: [{ value: "a" }, { value: "b" }] } },
    { frequencies: { commonValues: [{ value: "true", count: 2 }] } },
    { range: [-1, 2] },
    { nullCount: 1 },
    { nullCount: 2, range: undefined, frequencies: undefined },
  ]);
});

test("the first rows have the values that SQL sees", async () => {
  const relation = await openRows([{ released: "Jun 12 1998" }, { released: "Aug 07 1998" }]);
  expect((await computeProfile(call, relation)).firstRows).toEqual([["1998-06-12"], ["1998-08-07"]]);
});

test("a relation without rows has no statistics", async () => {
  const { columns } = await computeProfile(call, await openRows({ columns: ["a"], rows: [] }));
  expect(columns).toMatchObject([{ name: "a", nullCount: 0, range: undefined, frequencies: undefined }]);
});
