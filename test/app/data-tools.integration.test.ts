import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import writeXlsxFile from "write-excel-file/node";
import { addHelpdesk, createDirectoryWithFiles, getCellElements } from "../support/dashboards.ts";
import { callTool, parseResultJson, startServer, type TestServer } from "../support/server.ts";

const createLines = (count: number, createLine: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => createLine(index)).join("\n");

const WIDE_INDEXES = Array.from({ length: 300 }, (_, index) => index);
const FILES = {
  "orders.csv":
    "date,region,amount,Order note\n2026-01-05,North,10.50,\n2026-01-20,South,4.25,late\n2026-02-01,North,,\n2026-02-09,North,7.00,\n",
  "totals.csv": "item,amount\na,10\nb,20\nc,5\nTotal,35\n",
  "large.csv": `id,code,parity\n${createLines(80_000, (id) => `${id},code-${id},${id % 4 ? "other" : "fourth"}`)}`,
  "wide.csv": [WIDE_INDEXES.map((index) => `c${index}`), WIDE_INDEXES.map(() => "x ".repeat(200))].join("\n"),
  "settings.json": '{"region": "eu", "limits": {"cpu": 2}}',
  "visits.csv": "day,visits\n01/02/2026,4\n",
  ".hidden.csv": "secret\nswordfish\n",
};
const READ_ORDERS = { id: "orders", step: "file:read", args: { path: "orders.csv" } };

let server: TestServer;
let client: any;
let directory: string;

beforeAll(async () => {
  directory = createDirectoryWithFiles(FILES);
  server = await startServer(["--files", directory]);
  client = await server.client({ key: await server.createKey("execute") });
});

const callForText = async (name: string, args = {}): Promise<string> =>
  (await callTool(client, name, args)).content[0].text;

const createSqlStep = (sql: string) => ({ id: "result", step: "data:sql", args: { sql } });

describe("describe_data", () => {
  test("lists files and read-only tools, with the columns of small files only and no values", async () => {
    await addHelpdesk(server);
    const text = await callForText("describe_data");
    expect(text).toMatch(/^- "orders.csv": \d+ bytes; 4 rows; columns date \(date\), region \(text\)/m);
    expect(text).toMatch(/^- "large.csv": [\d,]+ bytes$/m);
    expect(text).toMatch(/^- "visits.csv": \d+ bytes; file:read needs "dateOrder"$/m);
    expect(text).toContain('- list_tickets {status: "open"|"closed", state?: string}; Lists tickets.');
    expect(text).not.toMatch(/close_ticket|hidden|North/);
    expect(await callForText("describe_data", { source: "helpdesk" })).toMatch(
      /^Server "helpdesk".*\n- list_tickets/,
    );
  });

  test("gives a file's types, ranges, null counts, common values and first rows", async () => {
    const lines = (await callForText("describe_data", { source: "orders.csv" })).split("\n");
    expect(lines.slice(0, 8)).toEqual([
      '"orders.csv": 4 rows, 4 columns',
      "- date DATE; 2026-01-05 to 2026-02-09",
      '- region VARCHAR; 2 distinct: "North" (3), "South" (1)',
      expect.stringMatching(/^- amount DECIMAL\(\d+,2\); 4.25 to 10.5; 1 null$/),
      '- "Order note" VARCHAR; 1 distinct: "late" (1); 3 nulls',
      "",
      "First rows:",
      '["2026-01-05","North",10.5,null]',
    ]);
  });

  test("profiles all rows of a file that is larger than its sample", async () => {
    const text = await callForText("describe_data", { source: "large.csv" });
    expect(text).toContain("; 0 to 79999\n- code VARCHAR; 80,000 distinct, none repeated");
    expect(text).toContain('2 distinct: "other" (60,000), "fourth" (20,000)');
  });

  test("bounds the text of a wide file", async () => {
    const text = await callForText("describe_data", { source: "wide.csv" });
    expect(text).toContain("240 more columns: c60 VARCHAR");
    expect(text.length).toBeLessThan(16_000);
  });

  test("includes the reading notes, and follows a changed file", async () => {
    expect(await callForText("describe_data", { source: "totals.csv" })).toMatch(
      /5 to 20.*Notes:\n.*total/is,
    );
    writeFileSync(join(directory, "totals.csv"), "item,amount\na,1\nb,2\n");
    expect(await callForText("describe_data", { source: "totals.csv" })).toContain("1 to 2\n");
  });

  test("lists a workbook's sheets, and describes the one that is named", async () => {
    const workbook = writeXlsxFile([
      {
        sheet: "Plan",
        data: [
          ["item", "cost"],
          ["a", 1],
          ["b", 2],
        ],
      },
      {
        sheet: "R&D",
        data: [
          ["team", "staff"],
          ["x", 30],
          ["y", 40],
        ],
      },
    ]);
    writeFileSync(join(directory, "budget.xlsx"), await workbook.toBuffer());
    writeFileSync(join(directory, "broken.xlsx"), "no archive");
    const listing = await callForText("describe_data");
    expect(listing).toMatch(/^- "budget.xlsx": [\d,]+ bytes; sheets "Plan", "R&D"$/m);
    expect(listing).toMatch(/^- "broken.xlsx": 10 bytes$/m);
    expect(await callForText("describe_data", { source: "budget.xlsx", table: "R&D" })).toMatch(
      /^"budget.xlsx", sheet "R&D": 2 rows.*staff \w+; 30 to 40.*sheets: "Plan", "R&D"/s,
    );
    expect(await callForText("describe_data", { source: "budget.xlsx", table: "Q1" })).toContain(
      "Its sheets are",
    );
  });

  test("gives the shape of JSON that has no rows", async () => {
    expect(await callForText("describe_data", { source: "settings.json" })).toContain("limits: {cpu: 2}");
  });

  test.each([
    [{ source: ".hidden.csv" }, "FILE_NOT_ALLOWED"],
    [{ source: "../orders.csv" }, "FILE_NOT_ALLOWED"],
    [{ source: "order.csv" }, "FILE_NOT_FOUND"],
    [{ source: "visits.csv" }, "AMBIGUOUS_FILE"],
    [{ table: "Sheet1" }, "MISSING_FIELD"],
  ])("refuses %j with %s", async (args, code) => {
    expect(parseResultJson(await callTool(client, "describe_data", args))).toMatchObject({ code });
  });
});

test("neither tool reads a file without the execute scope", async () => {
  for (const key of [undefined, await server.createKey("read")]) {
    const reader = await server.client({ key });
    const described = await callTool(reader, "describe_data", { source: "orders.csv" });
    expect(parseResultJson(described).code).toBe("FORBIDDEN_SCOPE");
    const queried = await callTool(reader, "query_data", { steps: [READ_ORDERS] });
    expect(queried.isError).toBe(true);
    expect(JSON.stringify(queried)).toContain("execute");
  }
});

describe("query_data", () => {
  test("returns the last step's rows as text, with no view", async () => {
    const sql = "SELECT region, count(*) AS n FROM orders WHERE amount > $floor GROUP BY 1 ORDER BY 1";
    const result = await callTool(client, "query_data", {
      steps: [READ_ORDERS, createSqlStep(sql)],
      keys: { floor: 4 },
    });
    expect(result.content).toEqual([
      { type: "text", text: '2 rows, 2 columns: region VARCHAR, n BIGINT\n["North",2]\n["South",1]' },
    ]);
    expect(result.structuredContent).toBeUndefined();
  });

  test("truncates a long result, and gives both counts", async () => {
    const steps = [{ ...READ_ORDERS, args: { path: "large.csv" } }];
    const lines = (await callForText("query_data", { steps })).split("\n");
    expect(lines).toHaveLength(102);
    expect(lines.at(-1)).toMatch(/^Showing the first 100 of 80,000 rows\./);
  });

  test("returns other JSON as it is", async () => {
    const steps = [{ ...READ_ORDERS, args: { path: "settings.json" } }];
    expect(await callForText("query_data", { steps })).toBe('{"region":"eu","limits":{"cpu":2}}');
  });

  test("reports a failed step and an invalid one as errors", async () => {
    const failed = await callTool(client, "query_data", {
      steps: [READ_ORDERS, createSqlStep("SELECT amont FROM orders")],
    });
    expect(failed).toMatchObject({
      isError: true,
      content: [{ text: expect.stringMatching(/^Errors: result: .*amont/) }],
    });
    const invalid = await callTool(client, "query_data", { steps: [{ id: "a", step: "data:sq" }] });
    expect(invalid).toMatchObject({ isError: true });
    expect(JSON.stringify(invalid)).toContain("data:sql");
  });
});

test("the example in the description of render-view runs, with and without its filter", async () => {
  const { description } = (await client.listTools()).tools.find(({ name }: any) => name === "render-view");
  const example = JSON.parse(description.match(/^Example:\n(.*)/m)[1]);
  for (const [keys, revenues] of [
    [{}, [14.75, 7]],
    [{ region: "North" }, [10.5, 7]],
  ] as const) {
    const result = await callTool(client, "render-view", { ...example, keys });
    expect(result.structuredContent.context.keys.monthly).toEqual([
      { month: "2026-01", revenue: revenues[0] },
      { month: "2026-02", revenue: revenues[1] },
    ]);
    expect(getCellElements(result)).toHaveLength(2);
    expect(result.content[0].text).not.toMatch(/Errors:|could not be shown/);
  }
});
