import * as fc from "fast-check";
import { expect, test } from "vitest";
import { drawBody } from "../../src/widgets/kinds/table/draw.ts";
import { selectTable } from "../../src/widgets/kinds/table/select.ts";
import { formatTextParts, localizeCounts } from "../../src/widgets/localize.ts";
import { renderTestTemplate as drawTemplate } from "../support/template.ts";
import { getTextsByClass, renderTree } from "../support/widgets.ts";

test("counts in a sentence are regrouped, and quoted text is not", () => {
  expect(localizeCounts('Left out 12,000 rows, such as "1,234" in lines 1,2,345 and 1,204.', "de-DE")).toBe(
    'Left out 12.000 rows, such as "1,234" in lines 1,2,345 and 1.204.',
  );
});

test("different values look different in tables, cards and templates", () => {
  const rates = [1.0842, 1.0838];
  const expected = ["$1.0842", "$1.0838"];
  const table = renderTree({ kind: "table", data: rates, hints: { formats: { value: "USD" } } });
  expect(getTextsByClass(table, "wg-table-cell")).toEqual(expected);
  const card = renderTree({
    kind: "card",
    data: { bid: rates[0], ask: rates[1] },
    hints: { formats: { bid: "USD", ask: "USD" } },
  });
  expect(getTextsByClass(card, "wg-card-field-value")).toEqual(expected);
  const { tree } = drawTemplate({ each: ".", template: { bind: ".", format: "USD" } }, rates);
  expect(tree.children).toEqual(expected);
  const means = renderTree({ kind: "table", data: [100 + 1 / 3, 100.001 + 1 / 3] });
  expect(getTextsByClass(means, "wg-table-cell")).toEqual(["100.333", "100.334"]);
});

test("a template marks its formatted text for the frame, except text that a form submits", () => {
  const amount = { bind: ".", format: "EUR" };
  const template = { tag: "p", children: ["Due: ", amount, { tag: "textarea", children: [amount] }] };
  const { tree, html } = drawTemplate(template, 1234.5);
  expect(html).toBe("<p>Due: €1,234.50<textarea>€1,234.50</textarea></p>");
  expect(formatTextParts(tree.formatted[1], "de-DE")).toBe("1.234,50\u00a0€");
  expect(tree.children[2].formatted).toBeUndefined();
});

test("a search for a cell's displayed text finds its row", () => {
  const locales = fc.constantFrom("en-US", "de-DE", "fr-FR", "de-CH", "hi-IN", "ar-EG", "ja-JP");
  const formats = fc.constantFrom(
    undefined,
    "EUR",
    "percent",
    "compact",
    "integer",
    "date",
    "datetime",
    "dd.MM.yyyy",
  );
  const values = fc.array(
    fc.integer().map((cents) => cents / 100),
    { minLength: 1, maxLength: 4 },
  );
  fc.assert(
    fc.property(
      locales,
      formats,
      values,
      fc.constantFrom(undefined, "{value} km"),
      (locale, format, data, pattern) => {
        const hints = { formats: { value: format }, fieldFormat: { value: pattern } };
        const payload = { kind: "table", data, hints };
        const [search] = getTextsByClass(
          drawBody(selectTable(payload, {}), { hints, locale }),
          "wg-table-cell",
        );
        expect(selectTable(payload, { search, locale }).rows[0]).toEqual([data[0]]);
      },
    ),
    { seed: 1, numRuns: 500 },
  );
});

test("a search reads separators in its locale, and an invalid locale as en-US", () => {
  const payload = { kind: "table", data: [1.2, 1200, 0.125] };
  const findRows = (locale: unknown) => selectTable(payload, { search: "1,200", locale }).rows;
  expect(findRows("de-DE")).toEqual([[1.2]]);
  for (const locale of ["en-US", "not a locale", { length: 1 }, "x".repeat(1000)])
    expect(findRows(locale)).toEqual([[1200]]);
});
