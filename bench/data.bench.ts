// Large data through `render-view` over HTTP, against bare DuckDB in the same run. Every figure is verified.
// Arguments select cases by name. BASELINE_CLI, the path of another build's cli.js, enables the case `builds`.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { utimesSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { oversizedRequests } from "../test/support/oversized-requests.ts";
import {
  dataDirectory,
  ensureFlightsFile,
  ensureMessyOrdersCsv,
  ensureOrdersCsv,
  ensureOrdersParquet,
  openDuckDb,
  quoteDataPath,
} from "./data-files.ts";
import { CLI_PATH, createTempDirectory, createToolRequest, measureToolListMs, startProgram } from "./load.ts";
import { measureElapsedMs, measureInterleaved, reportMeasurement } from "./measure.ts";

/** A build may not cache a file that has changed within this time. */
const FILE_SETTLE_MS = 2200;
const PAGE_SIZE = 25;
const ORDERS_SQL =
  "SELECT strftime(date_trunc('month', day), '%Y-%m') AS x, sum(amount) AS y FROM source GROUP BY date_trunc('month', day) ORDER BY x";
const FLIGHTS_SQL = "SELECT origin AS x, sum(distance) AS y FROM source GROUP BY x ORDER BY y DESC LIMIT 20";
const FLIGHTS_QUERY = {
  from: "source",
  groupBy: [{ column: "origin", as: "x" }],
  aggregate: { y: { sum: "distance" } },
  sort: ["-y"],
  limit: 20,
};

// Each server and temporary directory registers its cleanup.
process.setMaxListeners(0);

const formatCount = (count: number) => count.toLocaleString("en-US");
const createReadStep = (path: string) => ({ id: "source", step: "file:read", args: { path } });
const createCellLayout = (widget: string, props: object) => [{ row: [{ widget, props }] }];

async function startServer(cliPath = CLI_PATH) {
  const env = { VITRINE_DATA: createTempDirectory() };
  const key = execFileSync(process.execPath, [cliPath, "key", "create", "--scopes", "execute"], {
    encoding: "utf8",
    env: { ...process.env, ...env },
    stdio: "pipe",
  }).trim();
  const server = await startProgram([cliPath, "serve", "--port", "0", "--files", dataDirectory], env);
  return {
    ...server,
    [Symbol.asyncDispose]: server.stop,
    /** A failure is never counted as a fast response. */
    async callTool(name: string, args: unknown) {
      const response = await fetch(`${server.url}/mcp`, createToolRequest({ name, args, key }));
      const { result } = await response.json();
      const { text } = result.content[0];
      if (result.isError || /^Errors: |could not be shown/m.test(text)) throw new Error(text);
      return result.structuredContent;
    },
  };
}

type Server = Awaited<ReturnType<typeof startServer>>;

function createChartView(fileName: string, sql: string, query?: object) {
  const step = query ? { step: "data:query", args: query } : { step: "data:sql", args: { sql } };
  return {
    steps: [createReadStep(fileName), { id: "result", ...step }],
    layout: createCellLayout("chart", { from: "result", hints: { x: "x", y: "y" } }),
  };
}

/** Returns a server whose engine is running, and has loaded nothing but a small file. */
async function startWarmServer(): Promise<Server> {
  const server = await startServer();
  await server.callTool("render-view", createChartView(await ensureOrdersCsv(1000), ORDERS_SQL));
  return server;
}

/** Returns the resident memory of the server's child processes, in megabytes. */
function readEngineMegabytes({ child }: Server): number {
  const rows = execFileSync("ps", ["-A", "-o", "ppid=,rss="], { encoding: "utf8" }).trim().split("\n");
  const sizes = rows.map((row) => row.trim().split(/\s+/).map(Number)).filter(([ppid]) => ppid === child.pid);
  return (sizes.reduce((total, [, kilobytes = 0]) => total + kilobytes, 0) * 1024) / 1e6;
}

/** Bare DuckDB sums amounts as doubles, so its totals are exact only to the cent. */
function assertSameFigures(rows: { x: string; y: number }[], expectedRows: unknown[][]): void {
  assert.deepEqual(
    rows.map(({ x, y }) => [x, y.toFixed(2)]),
    expectedRows.map(([x, y]) => [x, Number(y).toFixed(2)]),
  );
}

interface ChartCase {
  name: string;
  fileName: string;
  sql: string;
  /** The arguments of a `data:query` step that the server runs instead of `sql`. */
  query?: object;
  /** The statement with which bare DuckDB defines `source`. */
  bareLoadSql: string;
  rounds: number;
  atMost: number;
  maxMegabytes?: number;
}

/** Each round has a new server and a new bare instance, so neither has cached the file. */
async function measureFirstChart({
  name,
  fileName,
  sql,
  query,
  bareLoadSql,
  rounds,
  atMost,
  maxMegabytes,
}: ChartCase) {
  let expectedRows: unknown[][] = [];
  let peakMegabytes = 0;
  async function measureBare(): Promise<number> {
    using database = await openDuckDb();
    return await measureElapsedMs(async () => {
      expectedRows = await database.query(`${bareLoadSql}; ${sql}`);
    });
  }
  async function measureOurs(): Promise<number> {
    await using server = await startWarmServer();
    using _sampler = maxMegabytes
      ? setInterval(() => (peakMegabytes = Math.max(peakMegabytes, readEngineMegabytes(server))), 200)
      : undefined;
    return await measureElapsedMs(async () => {
      const { context } = await server.callTool("render-view", createChartView(fileName, sql, query));
      assertSameFigures(context.keys.result, expectedRows);
    });
  }
  const times = await measureInterleaved({ baseline: measureBare, ours: measureOurs }, { rounds, warmUp: 0 });
  reportMeasurement({ name: `${name}, to a first chart`, unit: "ms", ...times, atMost });
  if (maxMegabytes)
    reportMeasurement({
      name: "the engine's peak memory",
      unit: "MB",
      ours: peakMegabytes,
      atMost: maxMegabytes,
    });
}

const createLoadSql = (fileName: string, options = "") =>
  `CREATE TABLE source AS FROM read_csv(${quoteDataPath(fileName)}${options})`;

async function measureCsv(rowCount: number, rounds: number): Promise<void> {
  const [orders, messyOrders, flights] = [
    await ensureOrdersCsv(rowCount),
    await ensureMessyOrdersCsv(rowCount),
    await ensureFlightsFile(rowCount, "csv"),
  ];
  const messyOptions = ", skip = 2, delim = ';', decimal_separator = ','";
  for (const [label, fileName, sql, options, atMost] of [
    ["generated orders", orders, ORDERS_SQL, "", 1.5],
    ["the same with a title, semicolons and decimal commas", messyOrders, ORDERS_SQL, messyOptions, 2.5],
    ["public flights", flights, FLIGHTS_SQL, "", 1.5],
  ] as const) {
    const name = `CSV of ${formatCount(rowCount)} rows, ${label}`;
    await measureFirstChart({
      name,
      fileName,
      sql,
      bareLoadSql: createLoadSql(fileName, options),
      rounds,
      atMost,
    });
  }
}

async function measureParquet(rowCount: number): Promise<void> {
  for (const [label, fileName, sql, query] of [
    ["generated orders", await ensureOrdersParquet(rowCount), ORDERS_SQL],
    ["public flights", await ensureFlightsFile(rowCount, "parquet"), FLIGHTS_SQL],
    [
      "public flights with data:query",
      await ensureFlightsFile(rowCount, "parquet"),
      FLIGHTS_SQL,
      FLIGHTS_QUERY,
    ],
  ] as const) {
    await measureFirstChart({
      name: `Parquet of ${formatCount(rowCount)} rows, ${label}`,
      fileName,
      sql,
      query,
      bareLoadSql: `CREATE VIEW source AS FROM ${quoteDataPath(fileName)}`,
      rounds: 3,
      atMost: 1.3,
      maxMegabytes: 2000,
    });
  }
}

interface PageCase {
  name: string;
  /** Returns the frame's query and the equivalent clauses. They differ in each round, so that no result is cached. */
  createQuery(round: number): { query: object; where?: string; order?: string; offset?: number };
  atMost?: number;
}

async function measureTable(rowCount: number, pageCases: PageCase[]): Promise<void> {
  const fileName = await ensureOrdersCsv(rowCount);
  const tableName = `a table of ${formatCount(rowCount)} rows`;
  await using server = await startWarmServer();
  using database = await openDuckDb();
  const view = { steps: [createReadStep(fileName)], layout: createCellLayout("table", { from: "source" }) };
  let viewId = "";
  reportMeasurement({
    name: `${tableName}, from the file to its first page`,
    unit: "ms",
    baseline: await measureElapsedMs(() =>
      database.query(`${createLoadSql(fileName)}; FROM source LIMIT ${PAGE_SIZE}`),
    ),
    ours: await measureElapsedMs(async () => ({ viewId } = await server.callTool("render-view", view))),
  });

  for (const { name, createQuery, atMost } of pageCases) {
    let round = 0;
    let expected: unknown;
    async function queryBare(): Promise<void> {
      const { where = "true", order = "id", offset = 0 } = createQuery(++round);
      const page = `SELECT id FROM (FROM source WHERE ${where} ORDER BY ${order} LIMIT ${PAGE_SIZE} OFFSET ${offset})`;
      const [ids, [[matched] = []]] = [
        await database.query(page),
        await database.query(`SELECT count(*) FROM source WHERE ${where}`),
      ];
      expected = { ids: ids.map(Number), matched: Number(matched) };
    }
    async function queryOurs(): Promise<void> {
      const { text } = await server.callTool("get_view", {
        viewId,
        live: 0,
        query: createQuery(round).query,
      });
      const { rows, matched } = JSON.parse(text);
      assert.deepEqual({ ids: rows.map(([id]: number[]) => id), matched }, expected);
    }
    const times = await measureInterleaved(
      { baseline: () => measureElapsedMs(queryBare), ours: () => measureElapsedMs(queryOurs) },
      { rounds: 3, warmUp: 0 },
    );
    reportMeasurement({ name: `${tableName}, ${name}`, unit: "ms", ...times, atMost });
  }
}

const searchCase: PageCase = {
  name: "a search",
  atMost: 1.5,
  createQuery(round) {
    const search = ["central", "north", "south"][round % 3];
    const columns = ["id", "day", "region", "product", "quantity", "amount"];
    const where = columns.map((name) => `contains(lower(${name}::VARCHAR), '${search}')`).join(" OR ");
    return { query: { search }, where };
  },
};

const sortCase: PageCase = {
  name: "a sort",
  atMost: 1.5,
  createQuery(round) {
    const sort = ["amount", "day", "quantity"][round % 3];
    return { query: { sort, descending: true }, order: `${sort} DESC, id` };
  },
};

const textSortCase: PageCase = {
  name: "a sort by text",
  atMost: 1.5,
  createQuery(round) {
    // The natural and the binary order agree for these values.
    const direction = round % 2 === 0 ? "ASC" : "DESC";
    return { query: { sort: "region", descending: direction === "DESC" }, order: `region ${direction}, id` };
  },
};

const deepPageCase: PageCase = {
  name: "a page after 9,000,000 rows",
  createQuery(round) {
    const page = 9_000_000 / PAGE_SIZE + round;
    return { query: { page }, offset: page * PAGE_SIZE };
  },
};

/** What must not become slower: a small dashboard once the engine is up, and what needs no engine. */
async function compareBuilds(): Promise<void> {
  const baselineCliPath = process.env.BASELINE_CLI;
  if (!baselineCliPath)
    return console.log("  builds: set BASELINE_CLI to the path of another build's cli.js");
  const fileName = await ensureOrdersCsv(1000);
  await using ours = await startServer();
  await using baseline = await startServer(baselineCliPath);
  async function compareServers(name: string, rounds: number, measure: (server: Server) => Promise<number>) {
    const candidates = { ours: () => measure(ours), baseline: () => measure(baseline) };
    const times = await measureInterleaved(candidates, { rounds, warmUp: Math.ceil(rounds / 3) });
    reportMeasurement({ name: `${name}, against another build`, unit: "ms", ...times, atMost: 1.1 });
  }

  const card = { widget: "card", data: { title: "Order 1042", fields: { carrier: "DHL", total: 129.5 } } };
  await compareServers("a card", 300, (server) =>
    measureElapsedMs(() => server.callTool("render_widget", card)),
  );

  const createDashboard = (minQuantity: number) => ({
    steps: [
      createReadStep(fileName),
      {
        id: "result",
        step: "data:query",
        args: {
          from: "source",
          where: { quantity: { gte: minQuantity } },
          groupBy: [{ column: "day", by: "month" }],
          aggregate: { revenue: { sum: "amount" } },
        },
      },
    ],
    layout: [
      ...createCellLayout("chart", { from: "result", hints: { x: "day", y: "revenue" } }),
      ...createCellLayout("table", { from: "source" }),
    ],
  });
  const [ourView, baselineView] = await Promise.all(
    [ours, baseline].map((server) => server.callTool("render-view", createDashboard(5))),
  );
  assert.deepEqual(ourView.context.keys.result, baselineView.context.keys.result);
  // A new filter value in each call prevents a cached result.
  const measureDashboard = (server: Server) =>
    measureElapsedMs(() => server.callTool("render-view", createDashboard(Math.random())));
  await sleep(FILE_SETTLE_MS);
  await compareServers("a dashboard over 1,000 rows", 60, measureDashboard);
  await compareServers("the same after its file has changed", 15, (server) => {
    utimesSync(join(dataDirectory, fileName), new Date(), new Date());
    return measureDashboard(server);
  });

  const stdioArgs = (cliPath: string) => [cliPath, "stdio", "--data", createTempDirectory()];
  const times = await measureInterleaved(
    {
      ours: () => measureToolListMs(stdioArgs(CLI_PATH)),
      baseline: () => measureToolListMs(stdioArgs(baselineCliPath)),
    },
    { rounds: 9, warmUp: 1 },
  );
  reportMeasurement({ name: "stdio's start, against another build", unit: "ms", ...times, atMost: 1.1 });
}

/** The longest response time of /healthz during each call, which is made without a key. */
async function measureStalls(): Promise<void> {
  await using server = await startServer();
  const checkHealth = async () => assert.ok((await fetch(`${server.url}/healthz`)).ok);
  await checkHealth();
  for (const [name, createCall] of Object.entries(oversizedRequests)) {
    let isPending = true;
    const call = fetch(`${server.url}/mcp`, createToolRequest(createCall()))
      .then(async (response) => assert.ok(response.ok, await response.text()))
      .finally(() => (isPending = false));
    let maxLatency = 0;
    while (isPending) {
      maxLatency = Math.max(maxLatency, await measureElapsedMs(checkHealth));
      await sleep(5);
    }
    await call;
    reportMeasurement({ name: `/healthz during ${name}`, unit: "ms", ours: maxLatency, atMost: 250 });
  }
}

const cases = new Map([
  ["csv-1m", () => measureCsv(1_000_000, 3)],
  ["csv-10m", () => measureCsv(10_000_000, 1)],
  ["parquet-100m", () => measureParquet(100_000_000)],
  ["table-1m", () => measureTable(1_000_000, [searchCase, sortCase, textSortCase])],
  ["table-10m", () => measureTable(10_000_000, [deepPageCase])],
  ["builds", compareBuilds],
  ["stalls", measureStalls],
]);

for (const name of process.argv.length > 2 ? process.argv.slice(2) : cases.keys()) {
  const runCase = cases.get(name);
  if (!runCase) throw new Error(`There is no case "${name}". Choose from: ${[...cases.keys()].join(", ")}.`);
  await runCase();
}
