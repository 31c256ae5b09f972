import { expect, onTestFinished, test, vi } from "vitest";
import { diagnoseHints, findByClass, getTextContent, listElements, renderTree } from "../support/chart.ts";

function tiles(data, hints?) {
  return findByClass(renderTree("metrics", data, hints), "wg-metric").map((tile) =>
    ["label", "value", "change", "note"]
      .flatMap((part) => findByClass(tile, `wg-metric-${part}`).map(getTextContent))
      .join(" | ")
      .replaceAll("\u00a0", " "),
  );
}

test.each([
  [{ value: 110, previous: 100, format: "USD" }, "$110 | ↑ 10.0%"],
  [{ value: 5, previous: 0 }, "5 | ↑ 5"],
  [{ value: -5, previous: -10 }, "-5 | ↑ 5"],
  [{ value: 5, previous: 5 }, "5 | No change"],
  [{ value: 0.02, previous: 0.03, format: "percent" }, "2% | ↓ 1 pp"],
  [{ value: "$1.2M", change: "-4% on the year" }, "$1.2M | ↓ 4% on the year"],
  [{ value: 1200, changePercent: 12.5, unit: "ms" }, "1,200 ms | ↑ 12.5%"],
  [{ value: 1, change: 0.12 }, "1 | ↑ 0.12"],
  [{ value: null, change: "steady" }, "– | steady"],
])("%j", (item, expected) => {
  expect(tiles([{ label: "A", ...item }])).toEqual([`A | ${expected}`]);
});

test("a one-row query result gives a tile for each column", () => {
  const result = { columns: ["total_revenue", "year", "orders"], rows: [[1234.5, 2024, 2024]] };
  expect(tiles(result, { formats: { total_revenue: "EUR" } })).toEqual([
    "Total revenue | €1,234.50",
    "Year | 2024",
    "Orders | 2,024",
  ]);
  expect(tiles(result, { fields: ["orders"], labels: { orders: "Sold" } })).toEqual(["Sold | 2,024"]);
});

test("a column that is called value hides none of the others", () => {
  expect(tiles({ value: 5, orders: 2 })).toEqual(["Value | 5", "Orders | 2"]);
  expect(tiles([{ name: "North", value: 5, orders: 2 }])).toEqual(["North | 5"]);
});

test("rows over time give the latest value, its change and a sparkline", () => {
  const rows = [
    ["2024-03", 150],
    ["2024-01", 80],
    ["2024-02", 100],
  ];
  const data = { columns: ["month", "sales"], rows };
  expect(tiles(data)).toEqual(["Sales | 150 | ↑ 50.0% | Mar 2024 vs Feb 2024"]);
  const sparkline = listElements(renderTree("metrics", data)).find(({ tag }) => tag === "svg");
  expect(sparkline.attrs["aria-label"]).toBe("Trend from 80 to 150, lowest 80, highest 150");
});

test("rows by category give a tile each, and say when they were added up", () => {
  const rows = [
    ["North", 1],
    ["South", 2],
    ["North", 3],
  ].map(([region, sales]) => ({ region, sales }));
  expect(tiles(rows)).toEqual(["North | 4 | Sales", "South | 2 | Sales"]);
  expect(getTextContent(renderTree("metrics", rows))).toContain("Sales is summed by Region.");
});

test("lowerIsBetter inverts the tone and the accessible label", () => {
  const change = (hints) =>
    findByClass(renderTree("metrics", { churn: [5, 4] }, hints), "wg-metric-change")[0];
  expect(change({}).attrs.class).toContain("wg-status-danger");
  const good = change({ lowerIsBetter: ["churn"] });
  expect(good.attrs.class).toContain("wg-status-success");
  expect(good.children[0].attrs["aria-label"]).toBe("Down, which is better:");
});

test("too many tiles, none, and a wrong name are each reported", () => {
  const many = Array.from({ length: 30 }, (_, value) => ({ label: `m${value}`, value }));
  expect(getTextContent(renderTree("metrics", many))).toContain("Showing 24 of 30 metrics.");
  expect(getTextContent(renderTree("metrics", []))).toBe("No figures to show.");
  expect(diagnoseHints("metrics", { churn: 1 }, { lowerIsBetter: ["chrun"] })).toMatchObject([
    { code: "NO_MATCH", suggestion: "churn" },
  ]);
});

test("records that each have a key of their own are read in a few passes, not in one for each key", () => {
  let reads = 0;
  const counting = { get: (record, key) => ++reads && record[key] };
  const rows = Array.from({ length: 2000 }, (_, at) => new Proxy({ [`k${at}`]: at }, counting));
  const tree = renderTree("metrics", rows);
  expect(getTextContent(tree)).toContain("Showing the first 24 of the measures.");
  expect(reads).toBeLessThan(rows.length * 100);
});

test.each([
  [{ value: 0.99996, previous: 0.99991, format: "percent" }, "99.996% | ↑ 0.005 pp"],
  [{ value: 99.996, unit: "%" }, "99.996 %"],
  [{ value: 1_204_000, previous: 1_203_900, format: "compact" }, "1.204M | ↑ 0.01%"],
  [{ value: 1.0842, previous: 1.0811 }, "1.084 | ↑ 0.3%"],
  [{ value: 1, previous: 100_000 }, "1 | ↓ 99.999%"],
  [{ value: 0.0004, format: "USD" }, "$0.0004"],
  [{ value: 0.1 + 0.2, previous: 0.3 }, "0.3 | No change"],
  [{ value: "$5", previous: "€7" }, "$5"],
])("%j keeps its difference", (item, expected) => {
  expect(tiles([{ label: "A", ...item }])).toEqual([`A | ${expected}`]);
});

test("tiles with different values look different", () => {
  const formats = { actual: "compact", target: "compact" };
  expect(tiles({ actual: 1_198_000, target: 1_200_000 }, { formats })).toEqual([
    "Actual | 1.198M",
    "Target | 1.2M",
  ]);
});

test.each([
  [["2024-02", "2024-03"], "↑ 100.0% | Mar 2024 (in progress) vs Feb 2024"],
  [["2024-01", "2024-02"], "↑ 100.0% | Feb 2024 vs Jan 2024"],
  [["2023-Q4", "2024-Q1"], "↑ 100.0% | Q1 2024 (in progress) vs Q4 2023"],
  [["2024-03-13", "2024-03-20"], "↑ 100.0% | Mar 20, 2024 (in progress) vs Mar 13, 2024"],
  [["2024-01-31", "2024-02-29"], "↑ 100.0% | Feb 29, 2024 vs Jan 31, 2024"],
  [["2024-03-08", "2024-03-11"], "↑ 100.0% | Mar 11, 2024 vs Mar 8, 2024"],
  [["2023-10", "2023-12"], "Dec 2023, no data for the period before"],
  [["2024-03-05", "2024-03-07"], "Mar 7, 2024, no data for the period before"],
])("on 25 March 2024, the periods %j give %s", (periods, expected) => {
  vi.setSystemTime("2024-03-25T12:00:00Z");
  onTestFinished(() => void vi.useRealTimers());
  expect(tiles(periods.map((period, index) => ({ period, sales: index + 1 })))).toEqual([
    `Sales | 2 | ${expected}`,
  ]);
});

test("currencies are neither added nor compared", () => {
  const written = [
    ["2024-01", "$4"],
    ["2024-02", "$5"],
    ["2024-02", "€7"],
  ];
  expect(tiles({ columns: ["month", "sales"], rows: written })).toEqual([
    "Sales ($) | $5 | ↑ 25.0% | Feb 2024 vs Jan 2024",
    "Sales (€) | €7 | Feb 2024",
  ]);
  const coded = [
    ["2024-01", "USD", 4],
    ["2024-02", "EUR", 7],
  ];
  expect(tiles({ columns: ["month", "currency", "amount"], rows: coded })).toEqual([
    "Amount (USD) | $4 | Jan 2024",
    "Amount (EUR) | €7 | Feb 2024",
  ]);
});

test.each(["currency", "USD"])(
  "the format %s does not merge the currencies of a currency column",
  (format) => {
    const rows = [
      ["2024-01", "USD", 4],
      ["2024-01", "EUR", 7],
    ];
    expect(
      tiles({ columns: ["month", "currency", "amount"], rows }, { formats: { amount: format } }),
    ).toEqual(["USD | $4 | Amount (USD)", "EUR | €7 | Amount (EUR)"]);
  },
);
