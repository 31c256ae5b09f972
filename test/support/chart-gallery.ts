// Every form of chart, on public data from vega-datasets and on awkward labels.
import { loadDataset } from "./chart.ts";

const only = (rows, ...fields) => ({
  columns: fields,
  rows: rows.map((row) => fields.map((field) => row[field])),
});
const chart = (title, data, hints = {}) => ({ kind: "chart", data, hints, meta: { title } });

const films = only(loadDataset("movies.json"), "Title", "Major Genre", "Worldwide Gross");
const gross = { y: "Worldwide Gross", formats: { "Worldwide Gross": { type: "currency", compact: true } } };
const weather = loadDataset("seattle-weather.csv");
const months = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const nonLatinRows = {
  القاهرة: 120,
  "الرياض والمنطقة الوسطى الكبرى": 95,
  東京都: 180,
  大阪府大阪市中央区大手前二丁目: 60,
  Llanfairpwllgwyngyllgogerychwyrndrobwllllantysiliogogogoch: 20,
};

export const gallery = [
  { kind: "metrics", data: only(weather.slice(-60), "date", "temp_max", "temp_min", "wind") },
  {
    kind: "metrics",
    data: { total_revenue: 1_234_567_890.12, status: "All systems operational", 注文数: 12 },
  },
  chart("Share prices", loadDataset("stocks.csv"), { formats: { price: "USD" } }),
  chart("Electricity in Iowa", loadDataset("iowa-electricity.csv"), { type: "bar", stacked: true }),
  chart("Unemployment", only(loadDataset("unemployment-across-industries.json"), "date", "series", "count"), {
    type: "area",
    stacked: true,
  }),
  chart("Cars", loadDataset("cars.json"), {
    type: "scatter",
    x: "Horsepower",
    y: "Miles_per_Gallon",
    series: "Origin",
  }),
  chart("Health and income", loadDataset("gapminder-health-income.csv"), {
    x: "income",
    y: "health",
    xScale: "log",
  }),
  chart("Box office by genre", films, { ...gross, type: "donut", x: "Major Genre" }),
  chart("Top films", films, { ...gross, x: "Title", limit: 8 }),
  chart("Films by genre", films, { x: "Major Genre", aggregate: "count", horizontal: false }),
  chart("Barley", loadDataset("barley.json"), { x: "site", y: "yield", series: "year", aggregate: "mean" }),
  chart("Seattle", only(weather, "date", "temp_max", "temp_min")),
  chart("By the hour", loadDataset("seattle-weather-hourly-normals.csv").slice(0, 60), {
    type: "area",
    y: "wind",
  }),
  chart(
    "Profit",
    months.map((month, at) => ({ month, profit: at === 4 ? null : Math.round(Math.sin(at) * 4000) })),
  ),
  chart("المبيعات حسب المدينة", nonLatinRows),
  chart("地域別の売上", nonLatinRows, { type: "line" }),
  chart("Places", nonLatinRows, { type: "donut" }),
  chart("Long figures", { a: 1_234_567_890_123, b: -987_654_321_987 }, { horizontal: true }),
  chart("Nothing yet", []),
];
