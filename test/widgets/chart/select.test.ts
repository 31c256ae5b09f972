import { describe, expect, test } from "vitest";
import { formatXValue } from "../../../src/widgets/kinds/chart/format.ts";
import { chartKind } from "../../../src/widgets/kinds/chart/index.ts";
import { diagnoseHints, getReaderTexts, loadDataset, selectChartSlice } from "../../support/chart.ts";

const names = ({ series }) => series.map(({ name }) => name);
const xLabels = ({ x, series }) => series[0].xs.map((each) => formatXValue(x, each, "en-US"));
const over = (xs: unknown[], field = "at") => xs.map((x, index) => ({ [field]: x, total: index + 1 }));

describe("without hints", () => {
  test("daily prices become one line for each ticker", () => {
    const stocks = selectChartSlice(loadDataset("stocks.csv"));
    expect(stocks).toMatchObject({ type: "line", x: { unit: "month" }, y: { label: "Price" }, notes: [] });
    expect(names(stocks)).toEqual(["MSFT", "AMZN", "IBM", "GOOG", "AAPL"]);
    expect(stocks.series.flatMap(({ ys }) => ys)).toHaveLength(560);
  });

  test("an id or a year is never the measure", () => {
    const rows = [1, 2, 3, 4, 5].map((id) => ({ order_id: 9000 + id, year: 2019 + id, amount: id * 900 }));
    expect(names(selectChartSlice(rows))).toEqual(["Amount"]);
    expect(xLabels(selectChartSlice(rows))).toEqual(["2020", "2021", "2022", "2023", "2024"]);
  });

  test("ids are names, while steps and plain x values lie along an axis", () => {
    const numbers = [3, 1, 4, 15, 9];
    expect(selectChartSlice(over(numbers, "store_id"))).toMatchObject({
      type: "bar",
      x: { names: numbers.map(String) },
    });
    expect(selectChartSlice(over(numbers, "hour")).type).toBe("line");
    expect(selectChartSlice(over(numbers, "x")).type).toBe("scatter");
  });

  test("two measures make a scatter chart, and text alone is counted", () => {
    expect(selectChartSlice([1, 2, 3].map((n) => ({ weight: n, mileage: 9 - n }))).type).toBe("scatter");
    const counts = selectChartSlice(["open", "done", "done"].map((status) => ({ status })));
    expect([counts.x.names, counts.series[0].ys]).toEqual([
      ["done", "open"],
      [2, 1],
    ]);
  });

  test("a measure that would be flattened by the first stays off its axis", () => {
    const rows = ["a", "b"].map((shop) => ({ shop, revenue: 50_000, cost: 30_000, orders: 12 }));
    expect(names(selectChartSlice(rows))).toEqual(["Revenue", "Cost"]);
  });

  test("a note lists the skipped measures, unless y is hinted", () => {
    const summary = (hints?) =>
      chartKind.summarize?.({ kind: "chart", data: loadDataset("crimea.json"), hints }, new Map());
    expect(summary()).toBe("line chart of wounds and other by date, 2 series, 48 points");
    expect(summary({ y: "wounds" })).toBe("line chart of wounds by date, 24 points");
    expect(selectChartSlice(loadDataset("crimea.json")).notes).toEqual([
      {
        code: "CHART_FIELDS_NOT_PLOTTED",
        severity: "info",
        modelText: "Not plotted unless named in y: disease, army_size.",
      },
    ]);
    expect(selectChartSlice(loadDataset("crimea.json"), { y: "wounds" }).notes).toEqual([]);
  });

  test("low-cardinality integers are not the measure", () => {
    expect(selectChartSlice(loadDataset("population.json")).y.label).toBe("People");
  });

  test("X and Y in capitals are a scatter chart too", () => {
    const quartet = selectChartSlice(loadDataset("anscombe.json"));
    expect([quartet.type, names(quartet).sort()]).toEqual(["scatter", ["I", "II", "III", "IV"]]);
  });

  test.each([
    ["a map", { a: 1, b: 2 }],
    [
      "columns and rows",
      {
        columns: ["k", "v"],
        rows: [
          ["a", 1],
          ["b", "2"],
        ],
      },
    ],
    ["lists", { k: ["a", "b"], v: [1, 2] }],
    ["labels and datasets", { labels: ["a", "b"], datasets: [{ label: "v", data: [1, 2] }] }],
    [
      "pairs",
      [
        ["a", 1],
        ["b", 2],
      ],
    ],
    ["one row of figures", [{ a: 1, b: 2 }]],
    [
      "wrapped records",
      {
        results: [
          { k: "a", v: "$1" },
          { k: "b", v: "$2" },
        ],
      },
    ],
  ])("it reads %s", (_, data) => {
    expect(selectChartSlice(data)).toMatchObject({
      type: "bar",
      x: { names: ["a", "b"] },
      series: [{ ys: [1, 2] }],
    });
  });
});

describe("time", () => {
  test.each([
    [
      ["2024-03", "2023-12"],
      ["Dec 2023", "Mar 2024"],
    ],
    [
      ["2024-Q1", "2023-Q4"],
      ["Q4 2023", "Q1 2024"],
    ],
    [
      ["2020-W53", "2021-W01", "2025-W01"],
      ["W53 2020", "W1 2021", "W1 2025"],
    ],
    [
      ["2024", "2022"],
      ["2022", "2024"],
    ],
    [
      ["2024-03-10", "1969-12-31"],
      ["Dec 31, 1969", "Mar 10, 2024"],
    ],
    [
      ["2024-03-01T00:00:00+09:00", "2024-03-02T00:00:00+09:00"],
      ["Mar 1, 2024", "Mar 2, 2024"],
    ],
    [["2024-03-01"], ["Mar 1, 2024"]],
    [["2024-03"], ["Mar 2024"]],
    [
      [1_700_000_000, 1_700_000_040],
      ["Nov 14, 2023, 22:13:20", "Nov 14, 2023, 22:14"],
    ],
  ])("%j is put in order and named", (xs, expected) => {
    expect(xLabels(selectChartSlice(over(xs)))).toEqual(expected);
  });

  test("a month without a row keeps its axis position", () => {
    const [first, second] = selectChartSlice(over(["2024-01", "2024-04"])).series[0].xs;
    expect(second - first).toBe(3);
  });

  test("a series that lacks one of the shared dates has a gap there", () => {
    const rows = [1, 2, 3, 4, 5].flatMap((day) =>
      ["a", "b"].map((s) => ({ day: `2024-01-0${day}`, s, v: day })),
    );
    const { series } = selectChartSlice(rows.toSpliced(5, 1), { type: "line", series: "s" });
    expect(series[1].ys).toEqual([1, 2, null, 4, 5]);
  });
});

describe("it says what it combined or left out", () => {
  test("repeated x values", () => {
    const rows = [2, 4].map((n) => ({ shop: "a", sales: n, price: n }));
    const shown = (hints) => selectChartSlice(rows, { x: "shop", ...hints });
    expect(shown({ y: "sales" })).toMatchObject({
      series: [{ ys: [6] }],
      notes: [{ severity: "info", readerText: "Rows with the same Shop are summed." }],
    });
    expect(getReaderTexts(shown({ y: "sales", aggregate: "mode" }))).toEqual([
      "The calculation “mode” is not available, and was not applied.",
      "Rows with the same Shop are averaged. Each row has equal weight.",
    ]);
    expect(shown({ y: "price" })).toMatchObject({ series: [{ ys: [3] }], y: { label: "Average Price" } });
    expect(shown({ y: "sales", aggregate: "max" })).toMatchObject({
      series: [{ ys: [4] }],
      y: { label: "Highest Sales" },
    });
  });

  test("values that are no numbers, and rows with no date", () => {
    const rows = [
      ...over([1, 2, 3, 4, 5].map((n) => `2024-0${n}`)),
      { at: "Total", total: 15 },
      { at: "2024-06", total: "tbd" },
    ];
    const { series, notes } = selectChartSlice(rows);
    expect(series[0].ys).toEqual([1, 2, 3, 4, 5, null]);
    expect(getReaderTexts({ notes })).toEqual([
      "Left out 1 row with no usable At.",
      "Left out 1 non-numeric value of Total.",
    ]);
  });

  test("a donut's small and negative slices", () => {
    const rows = [...over([..."abcdefghij"]), { at: "loss", total: -4 }];
    const { x, series, notes } = selectChartSlice(rows, { type: "pie" });
    expect(x.names).toEqual([..."jihgfed", "Other"]);
    expect(series[0].ys.at(-1)).toBe(1 + 2 + 3);
    expect(getReaderTexts({ notes }).join(" ")).toMatch(/1 negative value.*Other adds up the 3 smallest/);
  });

  test("a stack keeps its total when series are folded, and lines are left out instead", () => {
    const rows = loadDataset("unemployment-across-industries.json");
    const hints = { x: "date", y: "count", series: "series" };
    const stack = selectChartSlice(rows, { ...hints, type: "area", stacked: true });
    const sum = (values) => values.reduce((a, b) => a + b);
    expect(sum(stack.series.flatMap(({ ys }) => ys))).toBe(sum(rows.map(({ count }) => count)));
    expect(getReaderTexts(stack)).toEqual(["Other adds up the 7 smallest by Series."]);
    expect(getReaderTexts(selectChartSlice(rows, hints))).toEqual(["Showing the 8 largest of 14 by Series."]);
  });

  test("categories past the limit", () => {
    const top = selectChartSlice(loadDataset("movies.json"), { x: "Title", y: "Worldwide Gross", limit: 2 });
    expect(top.x.names).toEqual(["Avatar", "Titanic"]);
    expect(getReaderTexts(top)[0]).toBe("Showing the 2 largest of 3,177.");
  });

  test("dates and numbers past the limit, which are ranked like categories", () => {
    const disasters = loadDataset("disasters.csv").filter(({ Entity }) => Entity === "All natural disasters");
    for (const type of ["bar", undefined]) {
      const worst = selectChartSlice(disasters, { type, x: "Year", y: "Deaths", limit: 3 });
      expect(worst).toMatchObject({ type: "bar", x: { names: ["1931", "1920", "1928"] } });
      expect(worst.series[0]).toMatchObject({ xs: [0, 1, 2], ys: [3706227, 3204224, 3004895] });
      expect(getReaderTexts(worst)).toEqual(["Showing the 3 largest of 117."]);
    }
    const hours = [5, 9, 7].map((calls, at) => ({ hour: 8 + at * 2, calls }));
    expect(selectChartSlice(hours, { type: "bar", sort: "asc" }).x.names).toEqual(["8", "12", "10"]);
  });

  test("a field that does not exist, to the reader and to the model", () => {
    const rows = over(["a", "b"]);
    expect(getReaderTexts(selectChartSlice(rows, { y: "totl" }))).toEqual([
      "The data has no field “totl”. The chart shows Total by At.",
    ]);
    expect(diagnoseHints("chart", rows, { y: ["totl"], type: "lien", stacked: "yes" })).toMatchObject([
      { hint: "y", code: "NO_MATCH", suggestion: "total" },
      { hint: "type", code: "INVALID_VALUE", suggestion: "line" },
      { hint: "stacked", code: "INVALID_VALUE" },
    ]);
    expect(diagnoseHints("chart", rows, { type: "line", stacked: true })).toMatchObject([
      { hint: "stacked" },
    ]);
  });

  test("a logarithmic axis that cannot hold the data", () => {
    expect(selectChartSlice([0, 5, 50], { type: "line", yScale: "log" }).notes[0].readerText).toMatch(
      /axis is linear/,
    );
    expect(selectChartSlice([1, 5, 50], { type: "line", yScale: "log" }).y.log).toBe(true);
  });
});

test("swapped x and y hints produce horizontal bars", () => {
  expect(selectChartSlice(over(["a", "b"]), { x: "total", y: "at" })).toMatchObject({
    horizontal: true,
    x: { names: ["a", "b"] },
  });
});

test("__proto__ and constructor are fields and names like any other", () => {
  const rows = JSON.parse(
    '[{"__proto__":"constructor","toString":1},{"__proto__":"__proto__","toString":2}]',
  );
  expect(selectChartSlice(rows, { x: "__proto__", y: "toString" }).x.names).toEqual([
    "constructor",
    "__proto__",
  ]);
});

describe("a slice stays small", () => {
  const rows = Array.from({ length: 200_000 }, (_, step) => ({
    step,
    level: step === 77_777 ? 50 : step === 123_456 ? -50 : Math.sin(step / 7),
    sensor: `sensor ${step % 3}`,
    name: `${"long name ".repeat(20)}${step}`,
  }));

  test.each([
    { type: "line", x: "step" },
    { type: "line", x: "step", series: "sensor" },
    { type: "area", x: "step", series: "sensor", stacked: true },
    { type: "bar", x: "step" },
    { type: "bar", x: "name" },
    { type: "line", x: "name" },
    { type: "scatter", x: "step" },
  ])("and keeps the peaks with %j", (hints) => {
    const thinned = selectChartSlice(rows, { ...hints, y: "level" });
    expect(JSON.stringify(thinned).length).toBeLessThan(30_000);
    expect(thinned.series.flatMap(({ ys }) => ys)).toEqual(expect.arrayContaining([50, -50]));
    expect(getReaderTexts(thinned).join(" ")).toContain("200,000");
  });
});

test("of many lists beside a long one, only a few are read", () => {
  const read = new Set();
  const list = (at: number) =>
    new Proxy([1], {
      get: (target, key) => {
        if (key === "0") read.add(at);
        return target[key];
      },
    });
  const datasets = Array.from({ length: 500 }, (_, at) => ({ label: `s${at}`, data: list(at) }));
  expect(selectChartSlice({ labels: ["a", "b"], datasets }).series[0]).toMatchObject({
    name: "S0",
    ys: [1, null],
  });
  expect(read.size).toBeLessThan(50);
});
