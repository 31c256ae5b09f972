import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createTempDirectory } from "./cleanup.ts";
import { callTool, type TestServer } from "./server.ts";
import { findElements } from "./tree.ts";

export { findElements, getTextContent } from "./tree.ts";

export const resolveProjectPath = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

export const LAB_MODULE = resolveProjectPath("test/dashboards/fixtures/lab.tsx");

export const callRenderView = (client: any, args: Record<string, unknown>) =>
  callTool(client, "render-view", args);

export const createRowLayout = (...cells: unknown[]) => [{ row: cells }];

export function createDirectoryWithFiles(files: Record<string, string>) {
  const directory = createTempDirectory();
  for (const [name, text] of Object.entries(files)) writeFileSync(join(directory, name), text);
  return directory;
}

export const getCellElements = (result: any) =>
  findElements(result.structuredContent.tree, (element) => element.attrs?.["data-wg-cell"] !== undefined);

export async function addHelpdesk(server: TestServer, ...options: string[]) {
  const command = [process.execPath, resolveProjectPath("test/dashboards/fixtures/helpdesk.js")];
  const { code, stderr } = await server.cli(["server", "add", "helpdesk", ...options, "--", ...command]);
  if (code !== 0) throw new Error(stderr);
}
