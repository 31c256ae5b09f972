import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import writeXlsxFile from "write-excel-file/node";
import { getGrantedDirectories } from "../../src/config/file-grants.ts";
import { parseSettings } from "../../src/config/settings.ts";
import { createDirectoryWithFiles } from "../support/dashboards.ts";
import { callTool, startServer } from "../support/server.ts";

test("a path that contains an equals sign is no grant to another account", () => {
  const directory = join(createDirectoryWithFiles({}), "year=2024");
  mkdirSync(directory);
  const { files } = parseSettings({ files: [directory, `finance=${directory}`] });
  expect(getGrantedDirectories(files, "owner")).toEqual([directory]);
  expect(getGrantedDirectories(files, "finance")).toEqual([directory]);
  expect(getGrantedDirectories(files, undefined)).toEqual([]);
  const windowsGrants = ["C:\\a=b", "\\\\host\\a=b", "finance=D:\\data"];
  expect(getGrantedDirectories(windowsGrants, "owner")).toEqual(windowsGrants.slice(0, 2));
  expect(getGrantedDirectories(windowsGrants, "finance")).toEqual(["D:\\data"]);
});

test("an account lists and reads only the directories that it was granted", async () => {
  const ownerDirectory = createDirectoryWithFiles({ "notes.csv": "n\n11\n" });
  const financeDirectory = createDirectoryWithFiles({});
  const workbookPath = join(financeDirectory, "ledger.xlsx");
  const sheets = [
    {
      sheet: "Plan",
      data: [
        ["item", "n"],
        ["a", 22],
      ],
    },
    {
      sheet: "Actual",
      data: [
        ["item", "n"],
        ["a", 33],
        ["b", 44],
        ["Total", 77],
      ],
    },
  ];
  writeFileSync(workbookPath, await writeXlsxFile(sheets).toBuffer());
  const server = await startServer(["--files", ownerDirectory, "--files", `finance=${financeDirectory}`]);
  await server.cli(["account", "add", "finance"]);
  const financeClient = await server.client({
    key: await server.createKey("execute", { account: "finance" }),
  });
  const ownerClient = await server.client({ key: await server.createKey("execute") });
  const describeData = async (client: any, source?: string) =>
    (await callTool(client, "describe_data", { source })).content[0].text;

  expect(await describeData(financeClient)).toContain("ledger.xlsx");
  expect(await describeData(financeClient)).not.toContain("notes.csv");
  expect(await describeData(ownerClient)).not.toContain("ledger.xlsx");
  expect(await describeData(financeClient, "ledger.xlsx")).toContain("22");
  expect(await describeData(financeClient, join(ownerDirectory, "notes.csv"))).toContain(
    "outside the directories",
  );
  expect(await describeData(ownerClient, workbookPath)).toContain("outside the directories");

  const rendered = await server.cli(["render", workbookPath, "--sheet", "Actual", "--keep-all-rows"]);
  expect(rendered).toMatchObject({ code: 0, stderr: "", stdout: expect.stringContaining(">77<") });
});
