import { expect, test } from "vitest";
import { applyResponse, findWriteConflict } from "../../src/actions/apply-response.ts";

const data = Object.freeze({ title: "T", rows: Object.freeze([{ id: 1 }]) });
const list = [{ n: 1, x: 0 }, { n: 2 }];

test.each([
  [{ rows: [] }, undefined, { title: "T", rows: [] }],
  [null, undefined, data],
  [[1], { mode: "replace" }, [1]],
  ["sent", { mode: "patch", path: "rows.0.state" }, { title: "T", rows: [{ id: 1, state: "sent" }] }],
  [2, { mode: "patch", path: "a.b" }, { ...data, a: { b: 2 } }],
  [{ a: { b: "New" } }, { map: { title: "a.b", gone: "c" } }, { ...data, title: "New" }],
  [list, { map: { rows: "." } }, { title: "T", rows: list }],
  [{ list }, { mode: "replace", map: { ".": "list" } }, list],
  [{ list }, { mode: "replace", map: { ".": "list", id: "n" } }, [{ id: 1 }, { id: 2 }]],
  [{ list }, { mode: "replace", map: { ".": "list", last: "1.n" } }, { last: 2 }],
])("applies %j with %j", (answer, output: any, expected) => {
  expect(applyResponse(data, answer, output)).toEqual(expected);
});

test.each([
  [[1], undefined],
  [1, { mode: "patch", path: "rows.999999999" }],
  [1, { mode: "patch", path: "title.a" }],
  [{}, { mode: "replace", map: { ".": "gone" } }],
])("refuses to apply %j with %j", (answer, output: any) => {
  expect(() => applyResponse(data, answer, output)).toThrow(
    expect.objectContaining({ code: "INVALID_ACTION_OUTPUT" }),
  );
});

test("a key named __proto__ in the response stays data", () => {
  const merged: any = applyResponse({}, JSON.parse('{"__proto__": {"admin": true}}'));
  expect(merged.admin).toBeUndefined();
  expect(Object.keys(merged)).toEqual(["__proto__"]);
});

test.each([
  ["nobody else wrote", { a: 1 }, { a: 1 }, { a: 2 }, undefined],
  ["both wrote the same", { a: 1 }, { a: 2 }, { a: 2 }, undefined],
  ["each wrote an item of its own", [1, 1], [2, 1], [2, 3], undefined],
  ["both wrote one field", { a: { b: 1 } }, { a: { b: 2 } }, { a: { b: 3 } }, "data.a.b"],
  ["an added item is lost", [1], [1, 2], [1], "data.1"],
  ["a removed item is back", [1, 2], [1], [1, 2], "data.1"],
])("a write conflict when %s", (_name, base, theirs, ours, path) => {
  expect(findWriteConflict(base, theirs, ours)).toBe(path);
});
