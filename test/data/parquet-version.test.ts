import { utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { compilePlan } from "../../src/data/engine/process/compile-plan.ts";
import { getFileVersion } from "../../src/data/files/file-version.ts";
import { createPlan, quoteLiteral } from "../../src/data/plan.ts";
import { createCsvLoader } from "./delimited-support.ts";

const { readTable, writeFile } = createCsvLoader();

test("a statement fails if its Parquet file changes after the plan is compiled", async () => {
  const path = writeFile("", "orders.parquet");
  const reading = readTable(async (context) => {
    await context.runSql(`COPY (SELECT 1 AS amount) TO ${quoteLiteral(path)} (USE_TMP_FILE false)`);
    const plan = createPlan({ type: "file", files: [await getFileVersion(path)], options: {} });
    const { sql } = await compilePlan(context, plan);
    expect((await context.runSql(sql)).rowCount).toBe(1);
    utimesSync(path, 1, 1);
    await context.runSql(sql);
    return expect.unreachable();
  });
  await expect(reading).rejects.toMatchObject({ code: "SOURCE_CHANGED" });
});
