import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import * as fc from "fast-check";
import { describe, expect, it, onTestFinished } from "vitest";
import { createEngine } from "../../src/data/engine/client.ts";
import { startEngine, TEST_LIMITS } from "./engine-support.ts";
import { createSqlRunner } from "./sql-support.ts";

const ENDLESS_SQL = "SELECT sum(hash(range)) FROM range(1000000000000000)";
const POLL_OPTIONS = { timeout: 10_000 };

function createTestEngine(limits = {}, idleTimeoutMs?: number) {
  const allLimits = { ...TEST_LIMITS, ...limits };
  const engine = createEngine({ limits: allLimits, anonymousLimits: allLimits, idleTimeoutMs });
  onTestFinished(() => engine.close());
  const createRunner = (id?: string) => createSqlRunner(engine.createSession({ id, directories: [] }));
  return { engine, createRunner, ...createRunner("owner") };
}

function isProcessRunning(processId: number | undefined): boolean {
  try {
    return process.kill(Number(processId), 0);
  } catch {
    return false;
  }
}

describe("values", () => {
  const { queryRows } = createSqlRunner(startEngine().engine);

  it.each([
    ["'nan'::DOUBLE", null],
    ["1 / 0", null],
    ["0.1::FLOAT", 0.1],
    ["-0.50::DECIMAL(9, 2)", -0.5],
    ["1234567890123456789012.123", "1234567890123456789012.123"],
    ["9007199254740993", "9007199254740993"],
    ["12::BIGNUM", 12],
    ["$huge", 1e40],
    ["INTERVAL 35 DAY + INTERVAL 90 MINUTE", "35 days 01:30:00"],
    ["'a\\x00'::BLOB", "a\\x00"],
    ["'infinity'::DATE", null],
    ["'-infinity'::TIMESTAMP", null],
    ["DATE '0044-03-15 (BC)'", "0044-03-15 (BC)"],
    ["TIMESTAMP '2026-03-01 10:00:00.25'", "2026-03-01T10:00:00.25"],
    ["TIMESTAMPTZ '2026-03-01 10:00:00+02'", "2026-03-01T08:00:00Z"],
    ["TIME '10:30'", "10:30:00"],
    ["{a: [1::BIGINT, NULL], b: DATE '2026-03-01'}", { a: [1, null], b: "2026-03-01" }],
    [`'[NaN, "NaN", -Infinity]'::JSON`, [null, "NaN", null]],
    ["[random() > 2, NULL]", [false, null]],
  ])("converts %s", async (expression, expected) => {
    expect(await queryRows(`SELECT ${expression} AS value`, { huge: 1e40 })).toEqual([[expected]]);
  });

  it("converts a decimal to the number that its digits denote", async () => {
    const decimals = await fc.sample(
      fc.tuple(fc.bigInt({ min: 1n - 10n ** 15n, max: 10n ** 15n - 1n }), fc.nat(22)),
      { seed: 1, numRuns: 300 },
    );
    const literals = decimals.map(([units, scale]) => `${units}e-${scale}`);
    const expressions = decimals.map(([, scale], index) => `'${literals[index]}'::DECIMAL(38, ${scale})`);
    expect(await queryRows(`SELECT ${expressions.join(", ")}`)).toEqual([literals.map(Number)]);
  });

  it("buckets and prints instants in the query's time zone, and in no later query", async () => {
    const sql = "SELECT date_trunc('day', TIMESTAMPTZ '2026-06-30 23:30:00Z')";
    expect(await queryRows(sql, {}, { timeZone: "Europe/Berlin" })).toEqual([["2026-07-01T00:00:00+02:00"]]);
    expect(await queryRows(sql)).toEqual([["2026-06-30T00:00:00Z"]]);
  });
});

describe("limits", () => {
  it("names the setting in each refusal, and keeps running", async () => {
    const limits = { queryMemoryBytes: 2 ** 26, querySpillBytes: 2 ** 20, resultBytes: 2 ** 20 };
    const { engine, getSqlError } = createTestEngine(limits);
    const { processId } = engine.start();
    expect(await getSqlError("SELECT repeat('x', 1000) FROM range(2000)")).toContain(
      "1 MB (--max-result-bytes)",
    );
    expect(await getSqlError("SELECT {a: [range(1000000)]} AS a")).toContain("--max-result-bytes");
    expect(await getSqlError("SELECT list(range) FROM range(100000000)")).toContain(
      "64 MB (--query-memory-bytes)",
    );
    expect(
      await getSqlError(
        "SELECT sum(n) FROM (SELECT row_number() OVER (ORDER BY hash(range)) * range n FROM range(50000000))",
      ),
    ).toContain("1 MB (--query-spill-bytes)");
    expect(engine.start().processId).toBe(processId);
  });

  it("interrupts a query at its timeout, and tells a caller without a key of the lower limit", async () => {
    const { createRunner } = createTestEngine({ queryTimeoutMs: 500 });
    expect(await createRunner().getSqlError(ENDLESS_SQL)).toMatch(
      /500 ms \(--query-timeout-ms\).*without a key/,
    );
  });

  it.each([
    ["--query-memory-bytes", "SELECT repeat('x', 1000000000)", { queryMemoryBytes: 2 ** 26 }],
    [
      "--query-timeout-ms",
      "SELECT jaro_similarity(repeat('a', 5000000), repeat('b', 5000000))",
      { queryTimeoutMs: 500 },
    ],
  ])("restarts when DuckDB itself does not enforce %s", { timeout: 20_000 }, async (flag, sql, limits) => {
    const { getSqlError, queryRows } = createTestEngine(limits);
    expect(await getSqlError(sql)).toMatch(new RegExp(`restarted.*${flag}`));
    expect(await queryRows("SELECT 1")).toEqual([[1]]);
  });

  it("answers one account while another has more queries than the pool has threads", {
    timeout: 20_000,
  }, async () => {
    const { createRunner, getSqlError, step, queryRows } = createTestEngine();
    await step.reads?.({ sql: ENDLESS_SQL });
    const controllers = Array.from({ length: 70 }, () => new AbortController());
    const errors = Promise.all(controllers.map(({ signal }) => getSqlError(ENDLESS_SQL, {}, { signal })));
    await sleep(100);
    expect(await createRunner("other").queryRows("SELECT 2")).toEqual([[2]]);
    for (const controller of controllers) controller.abort(new Error("cancelled"));
    expect(new Set(await errors)).toEqual(new Set(["cancelled"]));
    expect(await queryRows("SELECT 3")).toEqual([[3]]);
  });
});

describe("the process", () => {
  it("fails only its running queries when it is killed, and is replaced", async () => {
    const { engine, getSqlError, queryRows, runSql, step } = createTestEngine();
    const { relation } = await runSql("SELECT range AS n FROM range(10000)");
    const { processId, temporaryDirectory } = engine.start();
    await step.reads?.({ sql: ENDLESS_SQL });
    const error = getSqlError(ENDLESS_SQL);
    await sleep(50);
    process.kill(Number(processId), "SIGKILL");
    expect(await error).toContain("The data engine stopped");
    expect(existsSync(temporaryDirectory)).toBe(false);
    expect(await queryRows("SELECT max(n) FROM t", { t: relation })).toEqual([[9999]]);
  });

  it("closes an idle instance, and then itself", { timeout: 20_000 }, async () => {
    const { engine, createRunner, queryRows } = createTestEngine({}, 1500);
    await createRunner("other").queryRows("SELECT 1");
    await queryRows("SELECT 1");
    const { processId, temporaryDirectory } = engine.start();
    const countInstances = () =>
      queryRows("SELECT random()").then(() => readdirSync(temporaryDirectory).length);
    await expect.poll(countInstances, POLL_OPTIONS).toBe(1);
    await expect.poll(() => existsSync(temporaryDirectory), POLL_OPTIONS).toBe(false);
    expect(isProcessRunning(processId)).toBe(false);
    expect(await queryRows("SELECT 2")).toEqual([[2]]);
  });

  it.each([
    ["while it starts", ""],
    ["during a query", `await run("SELECT 1"); run("${ENDLESS_SQL}"); await run("SELECT 2");`],
  ])(
    "ends, and removes its files, when the server is killed %s",
    { timeout: 20_000 },
    async (_, statements) => {
      const script = `
      import { createEngine } from "${new URL("../../src/data/engine/client.ts", import.meta.url)}";
      const engine = createEngine({ limits: ${JSON.stringify(TEST_LIMITS)} });
      const session = engine.createSession({ id: "owner", directories: [] });
      const createPlan = (sql) => [{ id: sql, type: "query", sql, inputs: {}, parameters: {} }];
      const run = (sql) => session.run("readPlan", { plan: createPlan(sql), maxRowCount: 1, sampleRowCount: 1 });
      ${statements}
      console.log(JSON.stringify(engine.start()));
      setInterval(() => {}, 1000);`;
      const server = spawn(process.execPath, ["--input-type=module", "--eval", script]);
      const { temporaryDirectory } = JSON.parse(String(await once(server.stdout, "data")));
      server.kill("SIGKILL");
      // The engine inherits the server's standard error, which therefore closes only when both have ended.
      await once(server, "close");
      expect(existsSync(temporaryDirectory)).toBe(false);
    },
  );
});
