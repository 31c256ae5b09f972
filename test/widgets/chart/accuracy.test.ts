import { describe, expect, test } from "vitest";
import { drawChart } from "../../../src/widgets/kinds/chart/draw.ts";
import { selectChart } from "../../../src/widgets/kinds/chart/select.ts";
import { drawTooltip } from "../../../src/widgets/kinds/chart/tooltip.ts";
import {
  findByClass,
  getNoteCodes,
  getReaderTexts,
  getTextContent,
  listElements,
  loadDataset,
  renderTree,
  selectChartSlice,
} from "../../support/chart.ts";

const toRows = (values: unknown[], field = "amount", xs: unknown[] = [..."abcdefghijkl"]) =>
  values.map((value, index) => ({ at: xs[index], [field]: value }));

/** Returns the lines of the tooltip at each x. */
function getTooltips(selected): string[] {
  const drawing = drawChart(selected, { locale: "en-US", width: 700 });
  const points = drawing.getFocusPoints();
  const texts = points.map((point) =>
    drawTooltip(point, points, selected, drawing, "en-US").lines.map(getTextContent).join("|"),
  );
  return [...new Set(texts)];
}

describe("precision", () => {
  test.each([
    [[1.0842, 1.0838, 1.0811], undefined, ["1.0842", "1.0838", "1.0811"]],
    [[1.0842, 1.0838], "USD", ["$1.0842", "$1.0838"]],
    [[1_201_000, 1_204_000], "compact", ["1.201M", "1.204M"]],
    [[0.99996, 1], "percent", ["99.996%", "100%"]],
    [[1.0000001e-9, 1.0000002e-9], undefined, ["1.0000001e-9", "1.0000002e-9"]],
    [[10 / 3, 20 / 3], undefined, ["3.33", "6.67"]],
  ])("%j as %s", (values, amount, expected) => {
    const hints = { type: "line", formats: { amount } };
    expect(
      getTooltips(selectChartSlice(toRows(values), hints)).map((text) => text.split("Amount")[1]),
    ).toEqual(expected);
    const tree = renderTree("chart", toRows(values), hints);
    const alternative = listElements(tree).find(({ attrs }) => attrs?.role === "img").attrs["aria-label"];
    for (const text of expected) expect(alternative).toContain(` ${text} (`);
    const ticks = findByClass(tree, "wg-chart-side")[0].children.map(getTextContent);
    expect(new Set(ticks).size).toBe(ticks.length);
  });

  test("totals, x values and milliseconds differ too", () => {
    const rows = [
      { at: "a", p: 1.001, q: 5 },
      { at: "b", p: 2, q: 4.002 },
    ];
    const totals = getTooltips(selectChartSlice(rows, { y: ["p", "q"], stacked: true })).map(
      (text) => text.split("Total")[1],
    );
    expect(totals).toEqual(["6.001", "6.002"]);
    expect(
      getTooltips(
        selectChartSlice(
          [1.081, 1.084].map((x) => ({ x, y: 1 })),
          { type: "scatter" },
        ),
      ),
    ).toEqual(["X1.081|Y1", "X1.084|Y1"]);
    const times = ["2024-01-01T10:00:01.100Z", "2024-01-01T10:00:01.200Z"];
    expect(getTooltips(selectChartSlice(toRows([1, 1], "amount", times), { type: "line" }))).toHaveLength(2);
  });

  test.each([
    [{ a: 99_996, b: 4 }, ["99.996%", "0.004%"]],
    [{ a: 5001, b: 4999 }, ["50.01%", "49.99%"]],
    [{ a: 1e12, b: 1 }, [">99.999999%", "<0.000001%"]],
  ])("the shares of %j", (data, expected) => {
    const entries = findByClass(renderTree("chart", data, { type: "donut" }), "wg-chart-entry");
    expect(entries.map(({ children }) => getTextContent(children.at(-1)))).toEqual(expected);
  });
});

describe("units", () => {
  test.each([
    [["$5", "¥1200"], ["a", "b"], {}, ["a|Amount ($)$5", "b|Amount (¥)¥1,200"]],
    [["$5", "€7", "$1"], ["a", "a", "a"], { stacked: true }, ["a|Amount ($)$6|Amount (€)€7"]],
    [["$5", "€7"], ["a", "b"], { type: "donut" }, ["a|Amount ($)$5", "b|Amount (€)€7"]],
    [["5%", 7], ["a", "a"], {}, ["a|Amount (%)5%|Amount (no unit)7"]],
    [["$5", "€7"], ["a", "a"], { formats: { amount: "CAD" } }, ["a|Amount ($)$5|Amount (€)€7"]],
  ])("%j at %j with %j", (values, xs, hints, expected) => {
    const selected = selectChartSlice(toRows(values, "amount", xs), { x: "at", y: "amount", ...hints });
    expect(getTooltips(selected)).toEqual(expected);
    expect(selected.notes[0]).toMatchObject({ code: "CHART_MIXED_UNITS", severity: "warning" });
  });

  test.each([
    [["$5", 0, "$1.2k"], undefined, ["$5", "$0", "$1,200"]],
    [["$5", 7], "USD", ["$5", "$7"]],
    [["€5", "€7"], "USD", ["€5", "€7"]],
    [["12%", "7%"], "percent", ["12%", "7%"]],
  ])("%j as %s has one unit", (values, amount, expected) => {
    const selected = selectChartSlice(toRows(values), { formats: { amount } });
    expect(getTooltips(selected).map((text) => text.split("Amount")[1])).toEqual(expected);
    expect(getReaderTexts(selected)).toEqual([]);
  });

  test("one value in another currency is found among thousands", () => {
    const rows = Array.from({ length: 5000 }, (_, row) => ({ at: "a", amount: row === 4321 ? "€7" : "$1" }));
    expect(getTooltips(selectChartSlice(rows, { x: "at", y: "amount" }))).toEqual([
      "a|Amount ($)$4,999|Amount (€)€7",
    ]);
  });

  test("a currency column gives the unit of each row", () => {
    const rows = ["USD", "EUR"].map((currency) => ({ at: "a", amount: 5, currency }));
    expect(getTooltips(selectChartSlice(rows, { x: "at", y: "amount" }))).toEqual([
      "a|Amount (USD)$5|Amount (EUR)€5",
    ]);
    const formats = { amount: "currency" };
    expect(getTooltips(selectChartSlice(rows, { x: "at", y: "amount", formats })).join()).toMatch(/\$5.*€5/);
    expect(
      getTooltips(selectChartSlice(rows, { x: "at", y: "amount", series: "currency", stacked: true })),
    ).toEqual(["a|USD$5|EUR€5"]);
  });

  test.each([[{ p: "$5", q: "€7" }], [{ p: "$5", q: 7 }], [{ net_kg: 5, net_lb: 7 }]])(
    "the fields %j are not stacked",
    (row) => {
      const selected = selectChartSlice([{ at: "a", ...row }], {
        x: "at",
        y: Object.keys(row),
        stacked: true,
      });
      expect([selected.stacked, getNoteCodes(selected)]).toEqual([undefined, ["CHART_MIXED_UNITS"]]);
    },
  );

  test.each([[["Sales", "Legal"]], [["5", "7"]]])("a unit column of %j gives no units", (units) => {
    const rows = units.map((unit) => ({ at: "a", amount: 5, unit }));
    expect(getTooltips(selectChartSlice(rows, { x: "at", y: "amount" }))).toEqual(["a|Amount10"]);
  });

  test("an x in two currencies keeps its text", () => {
    expect(
      selectChartSlice(toRows([1, 2], "orders", ["$5", "€5"]), { x: "at", y: "orders", type: "bar" }).x.names,
    ).toEqual(["$5", "€5"]);
  });
});

describe("non-additive measures", () => {
  const ratings = [9, 8, 7, 6, 5, 4, 3, 2, 1, 1];

  test.each([
    "avg rating",
    "avgRating",
    "AVGRating",
    "AVG(total)",
    "mean_order_count",
    "median_total",
    "max_sales",
    "p95",
    "churn_rate",
    "total_per_capita",
    "unique_visitors",
    "Margin %",
    "price",
  ])("a donut of %s has no Other, total or share", (field) => {
    const selected = selectChartSlice(toRows(ratings, field), { type: "donut", y: field });
    expect(selected).toMatchObject({ type: "bar", series: [{ ys: ratings }] });
    expect(selected.notes).toMatchObject([{ code: "CHART_NOT_ADDITIVE", severity: "warning" }]);
  });

  test.each(["total_price", "rating_count", "duration_min", "minutes", "operating_cost"])(
    "%s is additive",
    (field) => {
      expect(selectChartSlice(toRows(ratings, field), { type: "donut", y: field }).x.names?.at(-1)).toBe(
        "Other",
      );
    },
  );

  test("the aggregate hint and nonAdditive override the name", () => {
    const data = toRows(ratings);
    for (const aggregate of ["mean", "max", "median"])
      expect(selectChartSlice(data, { type: "donut", aggregate }).type).toBe("bar");
    expect(selectChart({ kind: "chart", data, hints: { type: "donut" }, nonAdditive: ["amount"] }).type).toBe(
      "bar",
    );
    expect(selectChartSlice(toRows(ratings, "price"), { type: "donut", aggregate: "sum" }).type).toBe(
      "donut",
    );
  });

  test("percentages are additive only as the parts of a whole", () => {
    const getType = (values, field?) => selectChartSlice(toRows(values, field), { type: "donut" }).type;
    expect([
      getType(["60%", "39.9%"]),
      getType(["60%", "70%"]),
      getType(["6%", "7%"]),
      getType(["6%", "7%"], "share"),
    ]).toEqual(["donut", "bar", "bar", "donut"]);
    const isStacked = (q) =>
      selectChartSlice([{ at: "a", p: "40%", q }], { y: ["p", "q"], stacked: true }).stacked;
    expect([isStacked("60%"), isStacked("90%")]).toEqual([true, undefined]);
  });

  test("averages are not stacked or folded, and the largest are kept", () => {
    const rows = ratings.map((avg, index) => ({ at: "a", avg, group: `g${index}` }));
    const selected = selectChartSlice(rows, { x: "at", y: "avg", series: "group", stacked: "percent" });
    expect([selected.stacked, selected.series.flatMap(({ ys }) => ys)]).toEqual([
      undefined,
      ratings.slice(0, 8),
    ]);
  });

  test("a requested sum of averages is a warning", () => {
    const selected = selectChartSlice(toRows([2, 4], "avg", ["a", "a"]), { aggregate: "sum" });
    expect([selected.series[0].ys, getNoteCodes(selected)]).toEqual([[6], ["CHART_STATISTIC_SUMMED"]]);
  });

  test("each field combines repeated rows in its own way", () => {
    const rows = [2, 4].map((value) => ({ at: "a", sales: value, avg_sales: value, max_sales: value }));
    const selected = selectChartSlice(rows, { x: "at", y: ["sales", "avg_sales", "max_sales"] });
    expect(selected.series.flatMap(({ ys }) => ys)).toEqual([6, 3, 4]);
    expect(selected.fields.y).toEqual(["sales", "mean(avg_sales)", "max(max_sales)"]);
  });
});

describe("gaps", () => {
  const selectLine = (xs: unknown[], hints = {}) =>
    selectChartSlice(
      xs.map((at) => ({ at, total: 1 })),
      { type: "line", ...hints },
    );
  const toPattern = ({ series }) => series[0].ys.map((y) => (y === null ? " " : "x")).join("");
  const toDays = (...days: number[]) =>
    days.map((day) => new Date(Date.UTC(2024, 0, day)).toISOString().slice(0, 10));

  test.each([
    ["months", ["2024-01", "2024-02", "2024-05", "2024-08", "2024-09"], "xx x xx"],
    ["two months", ["2024-01", "2024-04"], "x x"],
    ["month ends", ["2024-01-31", "2024-02-29", "2024-03-31", "2024-06-30"], "xxx x"],
    ["month names", ["Jan", "Feb", "May"], "xx  x"],
    ["weeks", ["2024-W01", "2024-W02", "2024-W04"], "xx x"],
    ["weekly dates", toDays(1, 8, 15, 29, 36), "xxx xx"],
    ["quarters", ["2023-Q3", "2023-Q4", "2024-Q2"], "xx x"],
    ["years", [2018, 2019, 2022, 2023], "xx xx"],
    ["days", toDays(1, 2, 3, 6, 7, 8), "xxx xxx"],
    ["business days", toDays(3, 4, 5, 8, 9, 10, 11, 12, 15), "xxxxxxxxx"],
    ["business days without a Wednesday", toDays(4, 5, 8, 9, 11, 12, 15), "xxxx xxx"],
    ["every third month", ["2024-01", "2024-04", "2024-07"], "xxx"],
    ["decades", [1990, 2000, 2010], "xxx"],
    ["irregular days", toDays(1, 3, 8, 9, 20, 24, 31), "xxxxxxx"],
  ])("%s", (_, xs, expected) => {
    const selected = selectLine(xs);
    expect(toPattern(selected)).toBe(expected);
    expect(getNoteCodes(selected)).toEqual(expected.includes(" ") ? ["CHART_GAPS"] : []);
  });

  test("the note names the gap, and a stack breaks too", () => {
    const rows = ["2024-01", "2024-02", "2024-05"].map((at) => ({ at, p: 1, q: 2 }));
    const selected = selectChartSlice(rows, { type: "area", stacked: true });
    expect([toPattern(selected), getReaderTexts(selected)]).toEqual([
      "xx x",
      ["No data between Feb 2024 and May 2024."],
    ]);
    expect(findByClass(drawChart(selected, { locale: "en-US" }).tree, "wg-chart-dots")).toHaveLength(2);
  });

  test("twenty years of trading days break only at closures of over two days", () => {
    const selected = selectChartSlice(loadDataset("sp500-2000.csv"), { type: "line", x: "date", y: "close" });
    expect(getReaderTexts(selected)[0]).toBe("No data between Sep 10, 2001 and Sep 17, 2001.");
  });

  test("irregular events do not fragment a line", () => {
    expect(getNoteCodes(selectChartSlice(loadDataset("flights-10k.json")))).not.toContain("CHART_GAPS");
    const strikes = selectChartSlice(loadDataset("birdstrikes.csv"));
    expect(getNoteCodes(strikes)).toContain("CHART_SPARSE_LINE");
    expect(toPattern(strikes).split(" ").length).toBeLessThanOrEqual(13);
  });

  test("a short gap survives downsampling", () => {
    const days = Array.from({ length: 20_000 }, (_, index) => index).filter((day) => day !== 9001);
    expect(toPattern(selectLine(toDays(...days))).match(/ /g)).toHaveLength(1);
  });
});

describe("a request that cannot be honoured", () => {
  const rows = ["a", "b"].map((shop, index) => ({ shop, city: "c", total: index + 1 }));

  test.each([
    [{ type: "heatmap" }, "A “heatmap” chart is not available, so this is a bar chart."],
    [{ type: "piee" }, "A “piee” chart is not available, so this is a bar chart."],
    [{ x: "month" }, "The data has no field “month”. The chart shows Total by Shop."],
    [{ y: { field: "total" } }, 'The data has no field “{"field":"total"}”. The chart shows Total by Shop.'],
    [{ x: ["shop", "city"] }, "The chart does not show “city”."],
    [{ type: "donut", series: "city" }, "This donut chart is not split into groups."],
    [{ type: "line", limit: 1 }, "This line chart shows all values, not only the largest."],
    [{ type: "bar", yScale: "log" }, "The axis is linear, because this chart cannot have a logarithmic one."],
    [{ aggregate: "median" }, "The calculation “median” is not available, and was not applied."],
  ])("%j is a warning", (hints, expected) => {
    expect(findByClass(renderTree("chart", rows, hints), "wg-note-warning").map(getTextContent)).toEqual([
      expected,
    ]);
    expect(selectChartSlice(rows, hints).notes[0].modelText).toContain(expected);
  });
});
