import * as fc from "fast-check";
import { expect, test } from "vitest";
import { formatUrlSuffix, parseUrlSuffix } from "../../src/widgets/reader-state.ts";

test("plain filter values are readable in the URL", () => {
  const keys = { state: "New York", year: 2024, code: "2024", since: null };
  expect(formatUrlSuffix({ keys, tab: "Orders" })).toBe(
    "?state=New+York&year=2024&code=%222024%22&since=#tab=Orders",
  );
  expect(formatUrlSuffix({})).toBe("");
});

test("any filters and tab survive a URL with their types", async () => {
  const text = fc.oneof(
    fc.string({ unit: "grapheme" }),
    fc.constantFrom("null", "true", "007", '"a"', "1e5", " 1", "12345678901234567890"),
  );
  const scalar = fc.oneof(text, fc.integer(), fc.boolean(), fc.constantFrom(null, 0.5, -1.25));
  const keys = fc.dictionary(text, fc.oneof(scalar, fc.array(scalar)), { minKeys: 1 });
  await fc.assert(
    fc.property(keys, fc.string({ unit: "grapheme", minLength: 1 }), (keys, tab) => {
      const url = new URL(`http://127.0.0.1/v/id${formatUrlSuffix({ keys, tab, derivedViewId: "vw_1" })}`);
      expect(JSON.stringify(parseUrlSuffix(url))).toBe(JSON.stringify({ derivedViewId: "vw_1", keys, tab }));
    }),
  );
});
