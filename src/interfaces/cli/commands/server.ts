import type { Command } from "commander";
import { maskUrl } from "../../../network/guard.ts";
import type { ServerTarget } from "../../../network/mcp/connect.ts";
import { DEFAULT_PROJECT } from "../../../store/accounts.ts";
import { openAccountContext } from "../context.ts";
import { printTable } from "../io.ts";
import { addSettingOptions, storeOptions } from "../options.ts";
import {
  addTargetOptions,
  collectValues,
  parseHttpTarget,
  parseStdioTarget,
  type TargetFlags,
} from "../server-target.ts";

interface AddFlags extends TargetFlags {
  url?: string;
  allowTool?: string[];
  replace?: boolean;
}

const importUseCases = () => import("../../../app/servers.ts");

async function runAddServer(
  id: string,
  commandLine: string[],
  flags: AddFlags,
  command: Command,
): Promise<void> {
  const { createServer, ID_PATTERN } = await importUseCases();
  if (!ID_PATTERN.test(id))
    command.error("error: a server's name is up to 64 letters, digits, dots, dashes and underscores.");
  if ((flags.url === undefined) === (commandLine.length === 0) || commandLine[0]?.includes("://")) {
    command.error("error: give either --url URL, or a command after --.");
  }
  // `PATH` is stored, because a desktop app that starts Vitrine lacks the shell's `PATH`.
  const target =
    flags.url === undefined
      ? parseStdioTarget(commandLine, flags, command, { PATH: process.env.PATH })
      : parseHttpTarget(flags.url, flags, command);

  await using context = await openAccountContext(command);
  await createServer(context, {
    projectId: DEFAULT_PROJECT,
    fields: { name: id },
    operatorFields: { id, target, allowedTools: flags.allowTool ?? [], replace: flags.replace ?? false },
  });
  console.error(
    `Added the server "${id}" to the project ${DEFAULT_PROJECT} of the account ${context.accountName}.`,
  );
}

/** Returns the endpoint, and the names of its headers or variables without their values. */
function formatTargetColumns(target: ServerTarget): [string, string] {
  if (target.transport === "http") return [maskUrl(target.url), Object.keys(target.headers ?? {}).join(",")];
  const variables = Object.keys(target.env ?? {}).filter((name) => name !== "PATH");
  return [[target.command, ...(target.args ?? [])].join(" "), variables.join(",")];
}

export function addServerCommand(program: Command): void {
  const servers = program
    .command("server")
    .description("register the MCP servers that checks and dashboards may call");

  addSettingOptions(addTargetOptions(servers.command("add")), storeOptions)
    .description(`register a server in the project ${DEFAULT_PROJECT}`)
    .usage("[options] NAME (--url URL | -- COMMAND…)")
    .argument("<name>", "its id")
    .argument("[command...]", "what starts a stdio server, from this directory")
    .option("--url <url>", "an HTTP server's endpoint")
    .option(
      "--allow-tool <name>",
      "let dashboards call this tool, though it is not read-only (repeatable)",
      collectValues,
    )
    .option("--replace", "overwrite a server of that name")
    .action(runAddServer);

  addSettingOptions(servers.command("list"), storeOptions)
    .description("list the account's servers")
    .action(async (_options, command) => {
      await using context = await openAccountContext(command);
      const { listServers } = await importUseCases();
      const rows = (await listServers(context)).map(
        ({ server: { id, projectId, enabled, target, allowedTools }, usedBy }) => [
          enabled ? id : `${id} (disabled)`,
          projectId,
          ...formatTargetColumns(target),
          allowedTools.join(","),
          usedBy.map(({ name }) => name).join(", "),
        ],
      );
      const header = ["ID", "PROJECT", "URL OR COMMAND", "HEADERS OR VARIABLES", "ALLOWED TOOLS", "USED BY"];
      printTable(
        header,
        rows,
        "No servers yet. Add one with: vitrine server add NAME (--url URL | -- COMMAND…)",
      );
    });

  addSettingOptions(servers.command("remove"), storeOptions)
    .description("remove a server that no saved dashboard uses")
    .argument("<name>", "its id")
    .option("--project <id>", "its project", DEFAULT_PROJECT)
    .action(async (id: string, { project: projectId }: { project: string }, command) => {
      await using context = await openAccountContext(command);
      const { deleteServer } = await importUseCases();
      await deleteServer(context, { projectId, id });
      console.error("Removed.");
    });
}
