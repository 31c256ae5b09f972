import { expect, test } from "vitest";
import { compileSchema, findSchemaProblems } from "../../src/catalog/json-schema.ts";

const validator = (schema, value) => compileSchema(schema)(value, "data")?.toJSON() as any;

test("names the first violation's path, and lists the others", () => {
  const stopSchema = { type: "object", required: ["eta"], properties: { "a/b": { enum: [1, 2] } } };
  const schema = { properties: { stops: { items: { $ref: "#/$defs/stop" } } }, $defs: { stop: stopSchema } };
  expect(validator(schema, { stops: [{ eta: 1 }] })).toBeUndefined();
  const refusal = validator(schema, { stops: [{}, { eta: 1, "a/b": 3 }, "x"] });
  expect(refusal).toMatchObject({ code: "MISSING_FIELD", path: "data.stops.0.eta" });
  expect(refusal.violations.map(({ message }) => message)).toEqual([
    "data.stops.0.eta is required.",
    "data.stops.1.a/b must be one of [1,2].",
    "data.stops.2 must be object, not string.",
  ]);
});

test("finds the first of very many violations", () => {
  const schema = {
    items: { $ref: "#/$defs/row" },
    $defs: { row: { required: ["id"], items: { $ref: "#" } } },
  };
  expect(validator(schema, Array(200_000).fill({})).path).toBe("data.0.id");
});

test.each([
  [{ required: ["constructor"] }, {}, "data.constructor"],
  [{ $async: true, type: "string" }, 1, "data"],
  [{ $schema: "http://json-schema.org/draft-07/schema#", items: [{ type: "string" }] }, [1], "data.0"],
  [{ properties: { a: { pattern: "^a$" }, b: { pattern: "^b$" } } }, { a: "a", b: "a" }, "data.b"],
  [{ pattern: "^(a+)+$" }, `${"a".repeat(5000)}!`, "data"],
  [
    { uniqueItems: true },
    [
      { a: 1, b: 2 },
      { b: 2, a: 1 },
    ],
    "data",
  ],
  [{ additionalProperties: false }, { x: 1 }, "data.x"],
])("%j rejects an invalid value", (schema, value, path) => {
  expect(findSchemaProblems(schema, "schema")).toEqual([]);
  expect(validator(schema, value).path).toBe(path);
});

test("checks uniqueness of a long list without comparing every pair", () => {
  expect(
    validator(
      { uniqueItems: true },
      Array.from({ length: 50_000 }, (_, id) => ({ id })),
    ),
  ).toBeUndefined();
});

const doubling = Object.fromEntries(
  Array.from({ length: 50 }, (_, level) => {
    const next = { $ref: `#/$defs/${level + 1}` };
    return [level, { allOf: [next, next] }];
  }),
);
const $defs = { ...doubling, 50: { minimum: 0 } };

test.each([
  [{ type: "strng" }, "schema.type"],
  [{ properties: { a: { pattern: "(?=x)" } } }, "schema.properties.a.pattern"],
  [{ patternProperties: { "(": {} } }, "schema.patternProperties.("],
  [{ pattern: "a{1000}".repeat(20) }, "schema.pattern"],
  [{ items: { $ref: "https://x.test/schema" } }, "schema.items.$ref"],
  [{ $ref: "#" }, "schema"],
  [{ $ref: "#/$defs/a", $defs: { a: { $ref: "#/$defs/b" }, b: { $ref: "#/$defs/a" } } }, "schema"],
  [{ $ref: "#/$defs/0", $defs }, "schema"],
])("refuses unusable schema %# with its path", (schema, path) => {
  expect(findSchemaProblems(schema, "schema").map((problem) => problem.path)).toEqual([path]);
});

test("times out on an expensive branch that only some data reaches", () => {
  const schema = { properties: { a: { $ref: "#/$defs/0" } }, $defs };
  expect(validator(schema, { a: 1 }).message).toContain("takes too long");
});

test("an $id does not resolve in another schema", () => {
  expect(validator({ $id: "https://x.test/a", type: "string" }, "a")).toBeUndefined();
  expect(validator({ $id: "https://x.test/a", type: "number" }, 1)).toBeUndefined();
  expect(findSchemaProblems({ $ref: "https://x.test/a" }, "schema")).toHaveLength(1);
});
