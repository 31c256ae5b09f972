// Runs the examples of docs/sql.md through `render-view`, and compares them with figures that are computed here.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import {
  callRenderView,
  createDirectoryWithFiles,
  createRowLayout,
  getTextContent,
  resolveProjectPath,
} from "../support/dashboards.ts";
import { callTool, startServer } from "../support/server.ts";

const directory = resolveProjectPath("node_modules/vega-datasets/data");
const page = readFileSync(resolveProjectPath("docs/sql.md"), "utf8");
const server = await startServer(["--files", directory]);
const client = await server.client({ key: await server.createKey("read,execute") });

const readLines = (name: string) => readFileSync(join(directory, name), "utf8").trim().split("\n").slice(1);
const days = readLines("weather.csv").map((line) => {
  const [location = "", date = "", rain, maxTemperature, , wind, weather = ""] = line.trim().split(",");
  return {
    location,
    date,
    weather,
    rain: Number(rain),
    maxTemperature: Number(maxTemperature),
    wind: Number(wind),
  };
});
type Day = (typeof days)[number];

const LOCATIONS = ["New York", "Seattle"];
const WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
const getDays = (location: string) => days.filter((day) => day.location === location);
const sumField = (rows: Day[], field: "rain" | "wind") => rows.reduce((total, day) => total + day[field], 0);
const sumRain = (rows: Day[], month: string) =>
  sumField(
    rows.filter(({ date }) => date.startsWith(month)),
    "rain",
  );
const expectCloseTo = (value: number) => expect.closeTo(value, 6);

function computePercentile(values: number[], fraction: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  const position = (sorted.length - 1) * fraction;
  const [lower = 0, upper = 0] = sorted.slice(Math.floor(position));
  return lower + (upper - lower) * (position % 1);
}

const expectedByHeading: Record<string, object[]> = {
  "Growth over the last month": [
    {
      month: "2015-12",
      rain: expectCloseTo(sumRain(days, "2015-12")),
      growth: expectCloseTo(sumRain(days, "2015-12") / sumRain(days, "2015-11") - 1),
    },
  ],
  "Top three per group": LOCATIONS.flatMap((location) =>
    getDays(location)
      .toSorted((a, b) => b.rain - a.rain)
      .slice(0, 3)
      .map(({ date, rain }) => ({ location, date, precipitation: rain })),
  ),
  "Running total": [2012, 2013, 2014, 2015].map((year) => ({
    year,
    total: expectCloseTo(
      sumField(
        days.filter(({ date }) => date < String(year + 1)),
        "rain",
      ),
    ),
  })),
  Percentile: LOCATIONS.map((location) => ({
    location,
    p90: expectCloseTo(
      computePercentile(
        getDays(location).map((day) => day.maxTemperature),
        0.9,
      ),
    ),
  })),
  Weekday: WEEKDAYS.map((weekday, index) => {
    const rows = days.filter(({ date }) => new Date(date).getUTCDay() === (index + 1) % 7);
    return { weekday, wind: expectCloseTo(sumField(rows, "wind") / rows.length) };
  }),
  Pivot: [...new Set(days.map(({ weather }) => weather))].sort().map((weather) => {
    const getMaximum = (location: string) =>
      Math.max(...getDays(location).flatMap((day) => (day.weather === weather ? day.maxTemperature : [])));
    return { weather, "New York": getMaximum("New York"), Seattle: getMaximum("Seattle") };
  }),
  Union: [
    { location: "New York", days: getDays("New York").length },
    { location: "Seattle", days: readLines("seattle-weather.csv").length },
  ],
};

const createView = (sql: string) => ({
  steps: [
    { id: "weather", step: "file:read", args: { path: "weather.csv" } },
    { id: "seattle", step: "file:read", args: { path: "seattle-weather.csv" } },
    { id: "answer", step: "data:sql", args: { sql } },
  ],
  layout: createRowLayout({ widget: "table", props: { from: "answer" } }),
});
const getAnswer = (result: any) => result.structuredContent.context.keys.answer;

describe("docs/sql.md", () => {
  const examples = [...page.matchAll(/^### ([^\n]+)\n.*?```sql\n(.*?)```/gms)];

  it.each(Object.entries(expectedByHeading))("answers %s in one call", async (heading, expected) => {
    const [, , sql = ""] = examples.find((example) => example[1] === heading) ?? [];
    expect(getAnswer(await callRenderView(client, createView(sql)))).toEqual(expected);
  });

  it("opens with a call that follows its filter", async () => {
    const result = await callRenderView(client, JSON.parse(/```json\n(.*?)```/s.exec(page)?.[1] ?? ""));
    const createFirstRow = (rows: Day[]) => ({
      month: "2012-01",
      rain: expectCloseTo(sumRain(rows, "2012-01")),
    });
    expect(getAnswer(result)[0]).toEqual(createFirstRow(getDays("Seattle")));
    const { viewId } = result.structuredContent;
    const cleared = await callTool(client, "refresh-view", { viewId, keys: { location: null } });
    expect(getAnswer(cleared)[0]).toEqual(createFirstRow(days));
  });
});

describe("a dashboard", () => {
  it("is refused before it runs if its SQL names a missing key", async () => {
    const { content } = await callRenderView(client, createView("FROM wether WHERE location = $city"));
    const text = content.map((block: { text: string }) => block.text).join("\n");
    expect(text).toContain('requires key "wether"');
    expect(text).toContain('requires key "city"');
    expect(text).toContain('Did you mean "weather"?');
  });

  it("gives the model the position and the columns, and the reader neither", async () => {
    const result = await callRenderView(client, createView("SELECT sum(rain) FROM weather"));
    expect(result.content[0].text).toContain("SELECT sum(rain) FROM weather\n           ^");
    expect(result.content[0].text).toContain("weather(location VARCHAR, date DATE,");
    const readerText = getTextContent(result.structuredContent.tree);
    expect(readerText).toContain("The figures could not be calculated.");
    expect(readerText).not.toMatch(/rain|weather/);
  });

  it("without a key queries its inline rows within lower limits", async () => {
    const anonymous = await server.client();
    const { steps, layout } = createView("SELECT repeat(text, 10000000) AS text FROM letters");
    const result = await callRenderView(anonymous, {
      keys: { letters: [{ text: "a" }] },
      steps: steps.slice(2),
      layout,
    });
    expect(result.content[0].text).toContain("8 MB (--max-result-bytes)");
  });
});

it.each([
  ["movies.json", "Title LIKE 'The %'", 607],
  ["movies.json", "Title = 'Titanic'", 1],
  ["seattle-weather.csv", "precipitation >= $min", 623],
])("counts the rows of %s where %s", async (path, condition, expected) => {
  const sql = `SELECT count(*) AS row_count FROM source WHERE ${condition}`;
  const steps = [
    { id: "source", step: "file:read", args: { path } },
    { id: "answer", step: "data:sql", args: { sql } },
  ];
  const result = await callRenderView(client, { ...createView(sql), steps, keys: { min: "0.04" } });
  expect(getAnswer(result)).toEqual([{ row_count: expected }]);
});

it("reads a CSV column of numbers and one word as numbers", async () => {
  const csvDirectory = createDirectoryWithFiles({
    "payments.csv": "id,amount\n1,900\n2,1200\n3,pending\n4,85\n5,10000\n6,40\n",
  });
  const csvServer = await startServer(["--files", csvDirectory]);
  const csvClient = await csvServer.client({ key: await csvServer.createKey("read,execute") });
  const sql = "SELECT amount FROM source ORDER BY amount DESC LIMIT 3";
  const steps = [
    { id: "source", step: "file:read", args: { path: "payments.csv" } },
    { id: "answer", step: "data:sql", args: { sql } },
  ];
  const result = await callRenderView(csvClient, { ...createView(sql), steps });
  expect(getAnswer(result)).toEqual([{ amount: 10000 }, { amount: 1200 }, { amount: 900 }]);
});

describe("a date without a zone falls in the day that it names, beside zoned times", async () => {
  const rows = [
    { at: "2024-02-01", amount: 1 },
    { at: "2024-02-01T23:30:00", amount: 2 },
    { at: "2024-02-01T12:00:00Z", amount: 4 },
  ];
  const toCsv = (records: typeof rows) => `at,amount\n${records.map(Object.values).join("\n")}\n`;
  const filesDirectory = createDirectoryWithFiles({
    "all.csv": toCsv(rows),
    "all.json": JSON.stringify(rows),
    ...Object.fromEntries(rows.map((row, index) => [`part-${index}.csv`, toCsv([row])])),
  });
  const filesServer = await startServer(["--files", filesDirectory]);
  const filesClient = await filesServer.client({ key: await filesServer.createKey("read,execute") });
  const sql = `SELECT "at"::DATE AS "at", sum(amount) AS total FROM source GROUP BY 1`;
  const query = {
    from: "source",
    groupBy: [{ column: "at", by: "day" }],
    aggregate: { total: { sum: "amount" } },
  };

  it.each(["all.csv", "all.json", "part-*.csv", undefined])("in %s", async (path) => {
    for (const timeZone of ["America/New_York", "Asia/Tokyo", "UTC"])
      for (const answer of [
        { id: "answer", step: "data:sql", args: { sql } },
        { id: "answer", step: "data:query", args: query },
      ]) {
        const steps = path ? [{ id: "source", step: "file:read", args: { path } }, answer] : [answer];
        const keys = path ? {} : { source: rows };
        const result = await callRenderView(filesClient, { ...createView(sql), steps, keys, timeZone });
        expect(getAnswer(result), `${answer.step} in ${timeZone}`).toEqual([{ at: "2024-02-01", total: 7 }]);
      }
  });
});
