import { Command } from "commander";
import { version } from "../../common/assets.ts";
import { addAccountCommand } from "./commands/account.ts";
import { addBackupCommands } from "./commands/backup.ts";
import { addCheckCommand } from "./commands/check/command.ts";
import { addConnectCommand } from "./commands/connect.ts";
import { addExportCommand, addListCommand, addRemoveCommand } from "./commands/entries.ts";
import { addImportCommand } from "./commands/import.ts";
import { addKeyCommand } from "./commands/key.ts";
import { addLoginCommand } from "./commands/login.ts";
import { registerRenderCommand } from "./commands/render.ts";
import { addSecretCommand } from "./commands/secret.ts";
import { addServeCommand, addStdioCommand } from "./commands/serve.ts";
import { addServerCommand } from "./commands/server.ts";

/** Each function adds commands to the program. A command imports heavy modules in its action. */
const commandsByHeading: Record<string, ((program: Command) => void)[]> = {
  Serve: [addServeCommand, addStdioCommand, addConnectCommand, addLoginCommand],
  "Render and check": [registerRenderCommand, addCheckCommand, addServerCommand],
  Catalog: [addImportCommand, addExportCommand, addListCommand, addRemoveCommand, addSecretCommand],
  Operate: [addKeyCommand, addAccountCommand, addBackupCommands],
};

export function createProgram(): Command {
  const program = new Command("vitrine")
    .description("A screen for AI agents: show data as widgets, compose live dashboards, check any MCP App.")
    .version(version)
    .enablePositionalOptions()
    .exitOverride();
  for (const [heading, commands] of Object.entries(commandsByHeading)) {
    program.commandsGroup(`${heading}:`);
    for (const addCommand of commands) addCommand(program);
  }
  return program.commandsGroup("Help:").helpCommand(true);
}
