import { expect, test } from "vitest";
import { detectPartialResponse } from "../../src/actions/partial-response.ts";
import { readToolData } from "../../src/dashboards/steps/tool-result.ts";

const results = [
  { id: 1, amount: 120, quantity: 2 },
  { id: 2, amount: 180, quantity: 1 },
];

test.each([
  { has_more: true },
  { pageInfo: { hasNextPage: true } },
  { next: "/items?page=2" },
  { next_cursor: "abc" },
  { nextPageToken: "abc" },
  { "@odata.nextLink": "/items?$skip=2" },
  { links: { next: "/items?page=2" } },
  { _links: { next: { href: "/items?page=2" } } },
  { links: [{ rel: "next", href: "/items?page=2" }] },
  { total: 500 },
  { count: "500" },
  { totalCount: 500 },
  { total: 300, page: 1 },
  { total: 12, offset: 10, has_more: false },
  { incomplete_results: true },
  { truncated: true },
  { meta: { pagination: { page: 1, total_pages: 3 } } },
  { response_metadata: { next_cursor: "abc" } },
])("%j marks a partial response, with and without a path", (fields) => {
  const envelope = { results, ...fields };
  for (const [response, path] of [
    [envelope, ""],
    [envelope, "results"],
    [envelope, "results.length"],
    [{ data: { search: envelope } }, "data"],
    [{ data: { results }, ...fields }, "data.results"],
  ] as const) {
    expect(detectPartialResponse(response, path)).toMatchObject({
      code: "PARTIAL_RESPONSE",
      severity: "warning",
    });
  }
  expect(detectPartialResponse(envelope, "results.0")).toBeUndefined();
});

test.each([
  {},
  { total: 2, has_more: false, next: null, truncated: false },
  { next_cursor: "", nextPageToken: null, links: { next: null } },
  { pageInfo: { hasNextPage: false, endCursor: "abc" } },
  { has_more: false, next_cursor: "abc" },
  { page: 1, total_pages: 1, total: 2 },
  { total: 300 },
  { total: 420 },
  { total: 357.5 },
  { total: "357.00" },
  { total: 357, currency: "EUR" },
  { total: 357, id: "order-7" },
  { next: "2026-04-01" },
  { total: 3, other: [1, 2, 3] },
])("%j marks no partial response", (fields) => {
  for (const path of ["", "results"])
    expect(detectPartialResponse({ results, ...fields }, path)).toBeUndefined();
});

test("the reader gets the counts, unless the path selects the total itself", () => {
  const response = { results, total: 500, has_more: true };
  expect(detectPartialResponse(response, "results")?.readerText).toBe(
    "The source returned only 2 of 500 rows, so these figures are incomplete.",
  );
  expect(detectPartialResponse(response, "total")).toBeUndefined();
});

test.each([
  [{ link: '</items?page=2>; rel="next", </items?page=9>; rel="last"' }, true],
  [{ link: '</next>; rel="prev"' }, false],
  [{ "x-total-count": "500" }, true],
  [{ "x-total-count": "2" }, false],
  [{ "content-range": "0-1/500" }, true],
])("the headers %j mark a partial response: %s", (headers, expected) => {
  expect(detectPartialResponse(results, "", { headers }) !== undefined).toBe(expected);
});

const readBlocks = (texts: string[], structuredContent?: any) =>
  readToolData({ content: texts.map((text) => ({ type: "text", text })), structuredContent });

test.each([
  ["Warning: output truncated.", "PARTIAL_RESPONSE"],
  ["Showing 2 of 1,500 results", "PARTIAL_RESPONSE"],
  ["Only the first 2 rows were returned.", "PARTIAL_RESPONSE"],
  ["… and 498 more", "PARTIAL_RESPONSE"],
  ["Showing 2 of 2 results", "TOOL_TEXT_UNUSED"],
  ["No more results.", "TOOL_TEXT_UNUSED"],
  ["Ergebnis gekürzt.", "TOOL_TEXT_UNUSED"],
])("the text block %j after JSON is reported as %s", (text, code) => {
  for (const structuredContent of [undefined, { results }]) {
    const { value, notes } = readBlocks([JSON.stringify({ results }), text], structuredContent);
    expect(value).toEqual({ results });
    expect(notes).toMatchObject([
      { code, modelText: expect.stringContaining(text), readerText: expect.any(String) },
    ]);
  }
});

test("a copy of the structured content has no note, and a summary has none for the reader", () => {
  expect(readBlocks([JSON.stringify({ results }, null, 2)], { results }).notes).toEqual([]);
  expect(
    readBlocks(
      results.map((row) => JSON.stringify(row)),
      { result: results },
    ).notes,
  ).toEqual([]);
  expect(readBlocks(["2 orders"], { results }).notes.map(({ readerText }) => readerText)).toEqual([
    undefined,
  ]);
});

test("a warning does not become a row of CSV", () => {
  expect(readBlocks(["a,b\n1,2", "Output truncated"])).toMatchObject({
    value: "a,b\n1,2",
    notes: [{ code: "PARTIAL_RESPONSE" }],
  });
});

test("exact JSON text is preferred to structured content that the server rounded", () => {
  const text = '{"id": 1234567890123456789}';
  for (const id of [JSON.parse(text).id, "1234567890123456800"]) {
    expect(readBlocks([text], { id })).toMatchObject({ value: { id: "1234567890123456789" }, notes: [] });
  }
});

test("a JSON block after the list may mark it as partial", () => {
  expect(readBlocks([JSON.stringify(results), '{"total": 500}']).notes).toMatchObject([
    { readerText: expect.stringContaining("2 of 500") },
  ]);
  expect(readBlocks(['{"tags": ["a"], "count": 5}', '{"tags": ["b"], "count": 9}']).notes).toEqual([]);
});
