import type { Command } from "commander";
import { settingDescriptors } from "../../src/config/descriptors.ts";
import { librarySettingsSchema } from "../../src/config/settings.ts";
import { isSetting } from "../../src/interfaces/cli/options.ts";
import { createProgram } from "../../src/interfaces/cli/program.ts";
import { formatCode, formatPage, formatTable, joinBlocks } from "./markdown.ts";

function listLeafCommands(command: Command): Command[] {
  return command.commands.length > 0 ? command.commands.flatMap(listLeafCommands) : [command];
}

function getCommandPath(command: Command): string {
  return command.parent?.parent ? `${getCommandPath(command.parent)} ${command.name()}` : command.name();
}

const toSentence = (text: string) => `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;

function renderCommandSection(command: Command): string {
  const help = command.createHelp();
  const commandOptions = command.options.filter((option) => !isSetting(option));
  const settings = command.options.filter(isSetting).map((option) => formatCode(option.long ?? ""));
  return joinBlocks(
    `## ${getCommandPath(command)}`,
    toSentence(command.description()),
    `\`\`\`\n${help.commandUsage(command)}\n\`\`\``,
    formatTable(
      ["Argument", "Meaning"],
      [
        ...command.registeredArguments
          .filter((argument) => argument.description)
          .map((argument) => [formatCode(argument.name()), argument.description]),
        ...commandOptions.map((option) => [formatCode(option.flags), help.optionDescription(option)]),
      ],
    ),
    settings.length > 0 ? `[Settings](settings.md): ${settings.join(", ")}.` : "",
  );
}

export function renderCommandsPage(): string {
  const intro =
    "Options follow the command. Results go to standard output and the rest to standard error. The exit code is 0 for fine, 1 for failed and 2 for wrong usage.";
  return formatPage("Commands", intro, ...listLeafCommands(createProgram()).map(renderCommandSection));
}

export function renderSettingsPage(): string {
  return formatPage(
    "Settings",
    "Each setting is a flag and an environment variable, and the flag takes precedence. In a variable, a switch is `1` or `0`, and a repeatable setting is a list with commas. In the [library](../library.md), a switch is a boolean (`--no-sandbox` is `sandbox: false`), and a repeatable setting is an array.",
    formatTable(
      ["Flag", "Variable", "Library option", "Meaning"],
      settingDescriptors.map(({ name, flag, variableName, helpText, isEnvironmentOnly }) => [
        isEnvironmentOnly ? "" : formatCode(flag),
        formatCode(variableName),
        name in librarySettingsSchema.shape ? formatCode(name) : "",
        helpText,
      ]),
    ),
    "The master key has no flag, because other users of a machine can read a command line. Without it, a SQLite store creates the file `master.key` in its data directory.",
  );
}
