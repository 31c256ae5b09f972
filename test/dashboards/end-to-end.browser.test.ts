// A file and somebody else's server on one live dashboard, in a real browser.
import { readFileSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { readViewFile } from "../../src/dashboards/view-file.ts";
import { addHelpdesk, callRenderView, resolveProjectPath } from "../support/dashboards.ts";
import { collectFindings, getFrameText, openView, saveScreenshot } from "../support/frame.ts";
import { startServer, type TestServer } from "../support/server.ts";

const DATA = resolveProjectPath("node_modules/vega-datasets/data");
const WIDE = { viewport: { width: 1100, height: 800 } };
const readExampleView = (name: string) => readViewFile(resolveProjectPath(`examples/layouts/${name}.yaml`));

// The file has no quoted field, so splitting it is a reading that shares nothing with ours.
const strikes = readFileSync(`${DATA}/birdstrikes.csv`, "utf8")
  .trim()
  .split(/\r?\n/)
  .slice(1)
  .map((line) => line.split(","))
  .map((cells) => ({
    airport: cells[0],
    date: cells[3],
    state: cells[5],
    size: cells[7],
    cost: Number(cells[12]),
  }));

function computeTotals(rows: typeof strikes) {
  const Cost = rows.reduce((sum, { cost }) => sum + cost, 0);
  return { Strikes: rows.length, Cost, Airports: new Set(rows.map(({ airport }) => airport)).size };
}

let server: TestServer;
let key: string;

beforeAll(async () => {
  server = await startServer(["--demo", "--files", DATA]);
  await addHelpdesk(server);
  key = await server.createKey("execute");
});

test("the model gets the totals, and none of the rows", async () => {
  const view = await readExampleView("bird-strikes");
  const { keys, errors } = (await callRenderView(await server.client({ key }), { ...view })).structuredContent
    .context;
  expect(errors).toEqual([]);
  expect(keys.totals).toEqual([computeTotals(strikes)]);
  expect(keys.yearly).toHaveLength(new Set(strikes.map(({ date, size }) => date.slice(0, 4) + size)).size);
  for (const { Year, "Wildlife Size": size, Strikes } of keys.yearly) {
    expect(Strikes).toBe(strikes.filter((row) => row.date.startsWith(Year) && row.size === size).length);
  }

  const { content, structuredContent } = await callRenderView(await server.client({ key, lean: true }), {
    ...view,
  });
  expect(content[0].text).toContain(JSON.stringify([Object.values(computeTotals(strikes))]));
  expect(JSON.stringify([content, structuredContent])).not.toContain(strikes[0].airport);
});

test.each([false, true])("the reader filters the file and the server at once (lean: %s)", async (lean) => {
  const live = await openView(
    await server.client({ key, lean }),
    await readExampleView("bird-strikes"),
    WIDE,
  );
  const metrics = () => getFrameText(live, ".wg-metrics");
  const expectRowCount = (rows: unknown[]) =>
    expect.poll(metrics, { timeout: 30_000 }).toContain(rows.length.toLocaleString("en-US"));

  await expectRowCount(strikes);
  expect(await getFrameText(live)).toContain("Runway light flickers");
  await saveScreenshot(live, "story");

  await live.frame.getByLabel("State", { exact: true }).selectOption({ label: "Texas" });
  const texas = strikes.filter(({ state }) => state === "Texas");
  await expectRowCount(texas);
  expect(await getFrameText(live)).toContain("Gate sensor offline");
  expect(await getFrameText(live)).not.toContain("Runway light flickers");

  await live.frame.getByLabel("Since").fill("1999-07-01");
  await expectRowCount(texas.filter(({ date }) => date >= "1999-07-01"));
  await saveScreenshot(live, "story-filtered");
  expect(await collectFindings(live)).toEqual([]);
});

test.each([
  ["articles-layout", "Why a bar chart starts at zero"],
  ["orders-dashboard", "Harbour Light Roasters"],
])("%s shows without a key and without an error", async (name, words) => {
  const live = await openView(await server.client(), await readExampleView(name), WIDE);
  expect(await getFrameText(live)).toContain(words);
  await saveScreenshot(live, name);
  expect(await collectFindings(live)).toEqual([]);
});
