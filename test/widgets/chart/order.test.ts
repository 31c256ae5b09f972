import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { drawChart } from "../../../src/widgets/kinds/chart/draw.ts";
import { chartKind, withSlice } from "../../../src/widgets/kinds/chart/index.ts";
import { selectChart } from "../../../src/widgets/kinds/chart/select.ts";
import { createRenderContext } from "../../../src/widgets/render.ts";
import { findByClass, getTextContent, listElements } from "../../support/chart.ts";

const STACK = { type: "bar", x: "region", y: "total", series: "product", stacked: true };
const BARS = { type: "bar", x: "region", y: "total" };

/** Parses rows such as `North tea 5`, separated by commas. */
const parseRows = (text: string) =>
  text.split(", ").map((row) => {
    const words = row.split(" ");
    return { region: words[0], product: words[1], total: Number(words.at(-1)) };
  });

/** Selects each data set with the order of the one before, after a JSON round trip. */
function selectInSequence(hints, ...dataSets: unknown[]) {
  let order: any;
  return dataSets.map((data) => {
    const slice = selectChart(
      { kind: "chart", data: typeof data === "string" ? parseRows(data) : data, hints },
      order,
    );
    order = JSON.parse(JSON.stringify(slice.order));
    return slice;
  });
}

const getLegend = (slice) =>
  findByClass(drawChart(slice, { locale: "en-US" }).tree, "wg-chart-entry").map(
    ({ children: [swatch, name] }) => [getTextContent(name), Number(swatch.attrs.class.at(-1))],
  );
const getCategories = (slices) => slices.map(({ x }) => x.names.join(" "));

describe("colours", () => {
  test("a series keeps its colour and stack position when others vanish or rows move", () => {
    const slices = selectInSequence(
      STACK,
      "N tea 5, N rum 3, N gin 1",
      "N gin 9, N rum 1",
      "N ale 2, N tea 1",
    );
    expect(slices.map((slice) => getLegend(slice).join(" "))).toEqual([
      "tea,0 rum,1 gin,2",
      "rum,1 gin,2",
      "tea,0 ale,3",
    ]);
    const marks = findByClass(drawChart(slices[1], { locale: "en-US" }).tree, "wg-chart-bars");
    expect(marks.map(({ attrs }) => attrs.class.at(-1))).toEqual(["1", "2"]);
  });

  test("the last remaining series does not switch to the accent colour", () => {
    const [, filtered] = selectInSequence(STACK, "N tea 5, N rum 3", "N tea 5");
    expect(drawChart(filtered, { locale: "en-US" }).tree.attrs?.class).not.toContain("wg-chart-single");
  });

  test("a donut's slice keeps its colour and position, and only its colour under a sort hint", () => {
    const dataSets = [
      { a: 9, b: 5, c: 1 },
      { c: 7, b: 2 },
    ];
    const [, filtered] = selectInSequence({ type: "donut" }, ...dataSets);
    expect(getLegend(filtered).join(" ")).toBe("b,1 c,2");
    const wedges = listElements(drawChart(filtered, { locale: "en-US" }).tree).filter(
      ({ tag }) => tag === "path",
    );
    expect(wedges.map(({ attrs }) => attrs.class)).toEqual(["wg-chart-c1", "wg-chart-c2"]);
    expect(getLegend(selectInSequence({ type: "donut", sort: "desc" }, ...dataSets)[1]).join(" ")).toBe(
      "c,2 b,1",
    );
  });

  test("under any filters, the largest series show in distinct colours, and the first colours return", async () => {
    const toRows = (ids: number[]) => ids.map((id) => ({ region: "N", product: `p${id}`, total: id + 1 }));
    const ids = fc.uniqueArray(fc.nat(150), { minLength: 2, maxLength: 14 });
    const property = fc.property(fc.array(ids, { minLength: 1, maxLength: 20, size: "max" }), (idSets) => {
      const slices = selectInSequence({ ...STACK, stacked: false }, ...[...idSets, idSets[0]].map(toRows));
      idSets.forEach((idSet, index) => {
        const { series, colorIndexes, order } = slices[index];
        const expectedNames = idSet
          .toSorted((a, b) => b - a)
          .slice(0, 8)
          .map((id) => `p${id}`);
        expect(series.map(({ name }) => name).sort()).toEqual(expectedNames.sort());
        expect(new Set(colorIndexes).size).toBe(series.length);
        expect(order.series.length).toBeLessThanOrEqual(64);
      });
      expect(getLegend(slices.at(-1))).toEqual(getLegend(slices[0]));
    });
    await fc.assert(property, { seed: 1, numRuns: 50 });
  });
});

describe("the order of bars", () => {
  test.each([
    ["stays for raw rows", BARS, ["N 1, S 4, S 4, E 3", "N 9, N 9, S 1, W 20"], ["S E N", "S N W"]],
    ["stays for unsorted groups", BARS, ["S 1, N 4, W 3", "W 9, S 2"], ["S N W", "S W"]],
    ["follows a sort hint", { ...BARS, sort: "desc" }, ["N 1, S 4", "N 9, S 1"], ["S N", "N S"]],
    ["follows a limit", { ...BARS, limit: 2 }, ["N 1, S 4, E 3", "N 9, S 1, E 3"], ["S E", "N E"]],
    ["follows a query's ranking", BARS, ["S 9, N 4, W 3", "W 9, S 2"], ["S N W", "W S"]],
    ["follows a query's sort by name", BARS, ["B 1, C 4, D 3", "A 2, C 9, D 1"], ["B C D", "A C D"]],
    ["follows months", BARS, ["Mar 1, Apr 2", "Jan 4, Feb 1, Mar 3"], ["Mar Apr", "Jan Feb Mar"]],
    [
      "sorts the months of shuffled rows",
      BARS,
      ["Mar 1, Feb 2, Jan 1, Jan 1", "Mar 1, Jan 1"],
      ["Jan Feb Mar", "Jan Mar"],
    ],
    ["keeps a fiscal year", BARS, ["Nov 1, Nov 1, Dec 5, Jan 3", "Jan 1, Jan 1"], ["Nov Dec Jan", "Jan"]],
  ])("%s", (_, hints, dataSets, expected) => {
    expect(getCategories(selectInSequence(hints, ...dataSets))).toEqual(expected);
  });

  test("stays when a filter leaves one series of rows that are sorted by value", () => {
    const dataSets = [
      "C tea 9, A tea 8, A rum 7, B rum 6, D rum 5, E rum 4, C rum 1",
      "A rum 7, B rum 6, D rum 5, E rum 4, C rum 1",
    ];
    expect(getCategories(selectInSequence(STACK, ...dataSets))).toEqual(["C A B D E", "C A B D E"]);
  });

  test("inferred fields stay when a filter leaves one value in them", () => {
    const slices = selectInSequence(
      { stacked: true },
      "N tea 5, N rum 3, S tea 1, S rum 2",
      "N rum 3, S rum 2",
      "S tea 1, S rum 2",
    );
    expect(getCategories(slices)).toEqual(["N S", "N S", "S"]);
    expect(slices.map((slice) => getLegend(slice).join(" "))).toEqual([
      "tea,0 rum,1",
      "rum,1",
      "tea,0 rum,1",
    ]);
  });

  test("survives a filter that leaves no rows", () => {
    expect(selectInSequence(BARS, "N 1, S 4, S 4", [], "N 9, N 9, S 1")[2].x.names).toEqual(["S", "N"]);
  });
});

test("render takes the previous order once, and select and summarize use the rendered slice", () => {
  const payload = { kind: "chart", data: parseRows("N rum 1, N tea 2"), hints: STACK };
  const orders = [
    { series: ["tea", "rum"], categories: [] },
    { series: [], categories: [] },
  ];
  chartKind.render(payload, {
    ...createRenderContext({ kinds: new Map() }),
    takeChartOrder: () => orders.shift(),
  });
  expect(orders).toHaveLength(1);
  expect(chartKind.select?.(payload, {})).toMatchObject({ series: [{ name: "tea" }, { name: "rum" }] });
  expect(chartKind.summarize?.(payload)).toBe("stacked bar chart of total by region, 2 series, 2 segments");
});

test("a slice stored by version 0.1 draws, reports its notes and has a summary", () => {
  const payload = withSlice(
    { kind: "chart", data: [] },
    {
      type: "bar",
      x: { label: "Port", names: ["Ghent", "Porto"] },
      y: { label: "Rate" },
      series: [{ name: "Rate", xs: [0, 1], ys: [1.081, 1.084] }],
      notes: ["Left out 1 non-numeric value of Rate."],
      unplotted: ["crates"],
    },
  );
  expect(chartKind.summarize?.(payload)).toBe("bar chart of Rate by Port, 2 bars");
  const context = createRenderContext({ kinds: new Map() });
  const tree = chartKind.render(payload, context);
  expect(findByClass(tree, "wg-note-warning").map(getTextContent)).toEqual([
    "Left out 1 non-numeric value of Rate.",
  ]);
  expect(findByClass(tree, "wg-chart-values")[0].children.map(getTextContent)).toEqual(["1.081", "1.084"]);
  expect(context.report.notes.map(({ severity }) => severity)).toEqual(["warning", "info"]);
});
