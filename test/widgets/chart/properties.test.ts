import * as fc from "fast-check";
import { expect, test } from "vitest";
import { downsampleMinMax, downsampleScatter } from "../../../src/widgets/kinds/chart/downsample.ts";
import { drawChart } from "../../../src/widgets/kinds/chart/draw.ts";
import { createNiceScale } from "../../../src/widgets/kinds/chart/scale.ts";
import { diagnoseHints, listElements, renderTree, selectChartSlice } from "../../support/chart.ts";

const numRuns = 600;
const HOSTILE = '"><script>x</script>;background:url(//a)';
const number = fc.oneof(fc.integer({ min: -9, max: 9 }), fc.double({ noNaN: true, noDefaultInfinity: true }));
const date = fc.date({ min: new Date("0001-01-01"), max: new Date("9999-01-01"), noInvalidDate: true });
const cells: fc.Arbitrary<unknown>[] = [
  number,
  fc.option(number),
  fc.constantFrom(HOSTILE, "__proto__", "", "Other", "Jan"),
  date.map((each) => each.toISOString()),
  date.map((each) => each.toISOString().slice(0, 7)),
  fc.constantFrom("2024-Q1", "2024-W05", "2024", "2024-02-29", "$5", "12%", null),
  fc.jsonValue({ maxDepth: 1 }),
];
const column = fc.constantFrom(...cells);
const rows = fc
  .tuple(column, column, column)
  .chain(([a, value, at]) => fc.array(fc.record({ a, value, at, [HOSTILE]: number }), { maxLength: 30 }));
const field = fc.constantFrom("a", "value", "at", HOSTILE, "constructor");
const format = fc.constantFrom("USD", "percent", "date", "text", "compact", HOSTILE);
const sensibleHints = fc.record(
  {
    type: fc.constantFrom("bar", "line", "area", "scatter", "donut"),
    x: field,
    y: fc.oneof(field, fc.array(field)),
    series: field,
    stacked: fc.constantFrom(true, "percent"),
    horizontal: fc.boolean(),
    aggregate: fc.constantFrom("mean", "count", "min"),
    sort: fc.constantFrom("asc", "desc"),
    limit: number,
    height: number,
    yMin: number,
    yMax: number,
    xScale: fc.constant("log"),
    yScale: fc.constant("log"),
    formats: fc.dictionary(field, format),
    labels: fc.dictionary(field, fc.constant(HOSTILE)),
  },
  { requiredKeys: [] },
);
const anyHints = fc.dictionary(
  fc.constantFrom(
    "type",
    "x",
    "y",
    "series",
    "formats",
    "labels",
    "height",
    "title",
    "fields",
    "lowerIsBetter",
  ),
  fc.jsonValue(),
);
const input = [
  fc.oneof(rows, rows, fc.jsonValue()),
  fc.oneof(sensibleHints, sensibleHints, anyHints),
] as const;

/** Only these may hold the user's text. Every other attribute is ours, made of names and finite numbers. */
const TEXT_ATTRIBUTES = ["aria-label", "title", "value"];

function expectSound(tree) {
  const faults = listElements(tree).flatMap(({ tag, attrs = {} }) => [
    ...(/^(div|ul|li|span|p|b|button|svg|g|line|rect|path|text|title)$/.test(tag) ? [] : [tag]),
    ...Object.entries<string>(attrs).filter(
      ([name, value]) => !TEXT_ATTRIBUTES.includes(name) && /NaN|Infinity|undefined|[^\w %:;.,-]/.test(value),
    ),
  ]);
  expect(faults).toEqual([]);
}

test("any input gives a valid chart, static or live, with every point inside the plot", async () => {
  const property = fc.property(...input, fc.integer({ min: 60, max: 1400 }), (data, hints, width) => {
    diagnoseHints("chart", data, hints);
    expectSound(renderTree("chart", data, hints, { title: HOSTILE }));
    const sent = JSON.parse(JSON.stringify(selectChartSlice(data, hints)));
    for (const hidden of [[], sent.series.map(({ name }) => name)]) {
      const { tree, getFocusPoints } = drawChart(sent, { locale: "en-US", width, hidden });
      expectSound(tree);
      const inside = (at: number) => at > -0.5 && at < 100.5;
      expect(getFocusPoints().filter(({ left, top }) => !inside(left) || !inside(top))).toEqual([]);
    }
  });
  await fc.assert(property, { numRuns });
});

test("any input gives valid metrics", async () => {
  const cell = fc.oneof(...cells);
  const item = fc.record({
    label: cell,
    value: cell,
    previous: cell,
    change: cell,
    format,
    trend: fc.array(cell),
  });
  const property = fc.property(fc.oneof(input[0], fc.array(item)), input[1], (data, hints) => {
    diagnoseHints("metrics", data, hints);
    expectSound(renderTree("metrics", data, hints));
  });
  await fc.assert(property, { numRuns });
});

test("a scale holds its data between a few evenly spaced ticks", async () => {
  const value = fc.double({ min: -1e12, max: 1e12, noNaN: true });
  const property = fc.property(value, value, (a, b) => {
    const { scale, ticks } = createNiceScale(Math.min(a, b), Math.max(a, b), false);
    for (const end of [a, b]) expect(Math.abs(scale(end) - 50)).toBeLessThan(50.5);
    expect(ticks.length).toBeLessThanOrEqual(10);
    ticks.forEach((tick, index) => {
      expect(scale(tick)).toBeCloseTo((index / (ticks.length - 1)) * 100, 0);
    });
  });
  await fc.assert(property, { numRuns });
});

test("downsampling keeps the extremes, within its budget", async () => {
  const points = fc.array(fc.tuple(fc.integer(), fc.integer()), {
    minLength: 1,
    maxLength: 400,
    size: "max",
  });
  const property = fc.property(points, fc.integer({ min: 12, max: 100 }), (pairs, budget) => {
    const [xs, ys] = [pairs.map(([x]) => x).sort((a, b) => a - b), pairs.map(([, y]) => y)];
    for (const kept of [downsampleMinMax(xs, ys, budget), downsampleScatter(xs, ys, budget)]) {
      expect(kept.length).toBeLessThanOrEqual(budget);
      for (const all of [xs, ys]) {
        expect(kept.map((index) => all[index])).toEqual(
          expect.arrayContaining([Math.min(...all), Math.max(...all)]),
        );
      }
    }
  });
  await fc.assert(property);
});

test("downsampling keeps a long gap", () => {
  const ys = Array.from({ length: 1000 }, (_, x) => (x > 400 && x < 600 ? Number.NaN : 1));
  expect(downsampleMinMax([...ys.keys()], ys, 40).map((index) => ys[index])).toContainEqual(Number.NaN);
});
