// A model of several readers on one dashboard. It computes what each must see, without any of the product's code.
import { renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect } from "vitest";
import { openStore } from "../../../src/store/store.ts";
import { createTempDirectory } from "../../support/cleanup.ts";
import { callRenderView } from "../../support/dashboards.ts";
import { startServer } from "../../support/server.ts";

const STATES = ["California", "Ohio", "Texas"];
/** Large enough that a table's pages and exports come from the server, under any filter. */
const ROW_COUNT = 7500;
const PAGE_SIZE = 25;

export interface Filters {
  state: string | null;
  least: number | null;
}

type Row = [id: number, state: string, amount: number, version: number];

/** What a reader has on screen. */
export interface Screen {
  filters: Filters;
  total: number;
  pageIndex: number;
  rows: Row[];
  isStale: boolean;
}

export interface Reader {
  setFilter(change: Partial<Filters>): Promise<void>;
  turnPage(): Promise<void>;
  refresh(): Promise<void>;
  reload(): Promise<void>;
  exportTable(): Promise<{ rows: Row[]; isStale: boolean }>;
  readScreen(): Promise<Screen>;
}

function createRows(version: number): Row[] {
  const createRow = (_: unknown, id: number): Row => [
    id,
    STATES[(id + version) % 3],
    ((id * 7 + version * 13) % 90) + 1,
    version,
  ];
  return Array.from({ length: ROW_COUNT + version }, createRow);
}

function selectRows(version: number, { state, least }: Filters): Row[] {
  return createRows(version).filter((row) => (state === null || row[1] === state) && row[2] >= (least ?? 0));
}

const where = { state: { $key: "state" }, amount: { gte: { $key: "least" } } };
const fields = [
  { name: "state", options: { from: "orders" } },
  { name: "least", type: "number" },
];
const DASHBOARD = {
  title: "Orders",
  steps: [
    { id: "orders", step: "file:read", args: { path: "orders.csv" } },
    { id: "matching", step: "data:query", args: { from: "orders", where } },
    { id: "totals", step: "data:query", args: { from: "matching", aggregate: { total: { sum: "amount" } } } },
  ],
  layout: [
    { row: [{ widget: "form", props: { data: { fields } } }] },
    { row: [{ widget: "metrics", props: { from: "totals" } }] },
    { row: [{ widget: "table", props: { from: "matching" } }] },
  ],
};

export async function startDashboard() {
  const directory = createTempDirectory();
  const file = join(directory, "orders.csv");
  const source = { version: 0, isReadable: true };
  function writeNextVersion() {
    const lines = createRows(++source.version).map((row) => row.join());
    writeFileSync(`${file}.tmp`, ["id,state,amount,version", ...lines].join("\n"));
    renameSync(`${file}.tmp`, file);
    source.isReadable = true;
  }
  writeNextVersion();
  const server = await startServer(["--files", directory]);
  const client = await server.client({ key: await server.createKey("execute") });
  const { viewId, viewUrl } = (await callRenderView(client, DASHBOARD)).structuredContent;
  return {
    client,
    viewId,
    viewUrl,
    source,
    writeNextVersion,
    removeFile() {
      rmSync(file, { force: true });
      source.isReadable = false;
    },
    async evictDerivedViews() {
      const store = openStore({ dataDir: server.dataDir });
      await store.database.run((db) => db.deleteFrom("views").where("base_id", "is not", null).execute());
      await store.close();
    },
  };
}

export type Dashboard = Awaited<ReturnType<typeof startDashboard>>;

interface Expectation {
  filters: Filters;
  version: number;
  pageIndex: number;
  isStale: boolean;
}

function computeScreen({ filters, version, pageIndex, isStale }: Expectation): Screen {
  const rows = selectRows(version, filters);
  const total = rows.reduce((sum, row) => sum + row[2], 0);
  return {
    filters,
    total,
    pageIndex,
    isStale,
    rows: rows.slice(pageIndex * PAGE_SIZE, (pageIndex + 1) * PAGE_SIZE),
  };
}

export function expectScreen(reader: Reader, expected: Expectation, message?: string) {
  return expect.poll(() => reader.readScreen(), { message }).toEqual(computeScreen(expected));
}

const COMMAND_TYPES = [
  "filter",
  "filter",
  "filter",
  "page",
  "page",
  "export",
  "refresh",
  "reload",
  "write",
  "write",
  "remove",
];

/** Runs `commandCount` seeded commands, and checks every reader's screen after each. */
export async function runModel(dashboard: Dashboard, readers: Reader[], commandCount: number) {
  const { source } = dashboard;
  const command = fc.record({
    type: fc.constantFrom(...COMMAND_TYPES),
    readerIndex: fc.nat(readers.length - 1),
    change: fc.oneof(
      fc.record({ state: fc.constantFrom(null, ...STATES) }),
      fc.record({ least: fc.constantFrom(null, 10, 25) }),
    ),
  });
  const commands = await fc.sample(fc.noBias(command), commandCount);
  const expectations = readers.map(
    (): Expectation => ({
      filters: { state: null, least: null },
      version: source.version,
      pageIndex: 0,
      isStale: false,
    }),
  );
  const outcomes = new Set<string>();

  for (const [index, { type, readerIndex, change }] of commands.entries()) {
    const [reader, expected] = [readers[readerIndex], expectations[readerIndex]];
    const message = `command ${index}: ${JSON.stringify(commands[index])}`;
    const filters = { ...expected.filters, ...change };
    if (type === "filter" && JSON.stringify(filters) === JSON.stringify(expected.filters)) continue;
    outcomes.add(`${type} ${source.isReadable ? "with" : "without"} the file`);
    if (type === "write") dashboard.writeNextVersion();
    if (type === "remove") dashboard.removeFile();
    if (type === "filter" || type === "refresh") {
      await (type === "filter" ? reader.setFilter(change) : reader.refresh());
      expected.isStale = !source.isReadable;
      if (source.isReadable) expected.version = source.version;
      if (source.isReadable && type === "filter") Object.assign(expected, { filters, pageIndex: 0 });
    }
    if (type === "page") {
      await reader.turnPage();
      expected.pageIndex++;
    }
    if (type === "reload") {
      await reader.reload();
      expected.pageIndex = 0;
    }
    if (type === "export") {
      const { version, filters, isStale } = expected;
      expect(await reader.exportTable(), message).toEqual({ rows: selectRows(version, filters), isStale });
    }
    for (const [each, eachReader] of readers.entries())
      await expectScreen(eachReader, expectations[each], message);
  }
  return outcomes;
}

export const parseRow = (cells: unknown[]) =>
  cells.map((cell, index) => (index === 1 ? cell : Number(String(cell).replaceAll(",", "")))) as Row;
