import { expect, test } from "vitest";
import { drawChart } from "../../../src/widgets/kinds/chart/draw.ts";
import {
  findByClass,
  getTextContent,
  listElements,
  loadDataset,
  renderTree,
  selectChartSlice,
} from "../../support/chart.ts";

const draw = (data, hints?, view = {}) =>
  drawChart(selectChartSlice(data, hints), { locale: "en-US", width: 700, ...view }).tree;
const sideLabels = (tree) => findByClass(tree, "wg-chart-side")[0].children.map(getTextContent);
const bottomLabels = (tree) =>
  findByClass(tree, "wg-chart-bottom")[0].children[0].children.map(getTextContent);
const bars = (tree) =>
  listElements(tree)
    .filter(({ tag }) => tag === "rect")
    .map(({ attrs }) => [Number.parseFloat(attrs.y), Number.parseFloat(attrs.height)]);

test("bars grow from zero, up and down", () => {
  expect(sideLabels(draw({ a: 98, b: 100 }))[0]).toBe("0");
  expect(bars(draw({ a: 30, b: -20 }))).toEqual([
    [0, 60],
    [60, 40],
  ]);
});

test("positive and negative values stack separately, without hidden series", () => {
  const rows = [{ shop: "x", a: 20, b: -20, c: 10 }];
  const hints = { x: "shop", y: ["a", "b", "c"], stacked: true };
  expect(bars(draw(rows, hints))).toEqual([
    [20, 40],
    [60, 40],
    [0, 20],
  ]);
  expect(bars(draw(rows, hints, { hidden: ["A", "B"] }))).toEqual([[0, 100]]);
});

test("a missing value breaks a line, and a point between two gaps is a dot", () => {
  const tree = draw([...Array(20).keys(), null, 5, null, 3, 4], { type: "line" });
  expect(findByClass(tree, "wg-chart-line")[0].attrs.d.match(/M/g)).toHaveLength(2);
  expect(findByClass(tree, "wg-chart-dots")[0].attrs.d.match(/M/g)).toHaveLength(1);
});

test.each([
  [{ a: 1, b: 2 }, undefined, ["0", "1", "2"]],
  [{ a: 0.1, b: 0.3 }, "percent", ["0%", "5%", "10%", "15%", "20%", "25%", "30%"]],
  [{ a: 2_400_000 }, "EUR", ["€0", "€500K", "€1M", "€1.5M", "€2M", "€2.5M"]],
  [{ a: 0, b: 0 }, undefined, ["0", "1"]],
])("ticks for %j are round", (data, value, expected) => {
  expect(sideLabels(draw(data, { formats: { value } }))).toEqual(expected);
});

test("close values keep their distinguishing digits", () => {
  const labels = sideLabels(draw([1_000_001, 1_000_003, 1_000_002], { type: "line" }));
  expect(labels).toEqual(["1,000,001", "1,000,002", "1,000,003"]);
});

test("a time axis names the year where it changes, in the reader's language", () => {
  const rows = ["2023-11", "2023-12", "2024-01"].map((month) => ({ month, sales: 1 }));
  expect(bottomLabels(draw(rows))).toEqual(["Nov\n2023", "Dec", "Jan\n2024"]);
  expect(bottomLabels(draw(rows, {}, { locale: "de" }))[1]).toBe("Dez");
});

test("bars are horizontal when their labels do not fit, unless a hint overrides it", () => {
  const data = { "North America": 4, "South America": 3, Scandinavia: 2, Mediterranean: 1 };
  const turned = (width, hints?) =>
    findByClass(draw(data, hints, { width }), "wg-chart-horizontal").length > 0;
  expect([turned(900), turned(280), turned(280, { horizontal: false })]).toEqual([false, true, false]);
});

test("static output has a text alternative and no controls", () => {
  const tree = renderTree("chart", loadDataset("stocks.csv"));
  expect(listElements(tree).filter(({ tag, attrs }) => tag === "button" || attrs?.tabindex)).toEqual([]);
  expect(listElements(tree).find(({ attrs }) => attrs?.role === "img").attrs["aria-label"]).toMatch(
    /^Line chart of Price by Date\. MSFT: from 39\.81 \(Jan 2000\).*GOOG: .*highest 707 \(Oct 2007\)/,
  );
});

test("a donut lists values and shares", () => {
  const entries = findByClass(renderTree("chart", { a: 1, b: 3 }, { type: "donut" }), "wg-chart-entry");
  expect(entries.map(getTextContent)).toEqual(["b375.0%", "a125.0%"]);
});

test.each([
  [[], "No data to chart."],
  [null, "No data to chart."],
  ["hello", "There are no numbers to chart."],
  [{ a: null }, "There are no numbers to chart."],
])("%j gets an empty state", (data, message) => {
  expect(getTextContent(findByClass(renderTree("chart", data), "wg-empty")[0])).toBe(message);
});

test("many bars at irregular xs use a continuous scale with round ticks", () => {
  const rows = loadDataset("earthquakes.json").features.map(({ properties }) => ({ mag: properties.mag }));
  const tree = renderTree("chart", rows, { type: "bar", x: "mag", aggregate: "count" });
  const ticks = findByClass(tree, "wg-chart-ticks")[0].children;
  // The magnitudes run from -0.8 to 6.4.
  expect(ticks.map(getTextContent)).toEqual(["0", "2", "4", "6"]);
  expect(Number.parseFloat(ticks[1].attrs.style.slice("left:".length))).toBeCloseTo((100 * 2.8) / 7.2, 0);
});
