import { Argument, type Command } from "commander";
import { createHostConfig, getHost, type HostName, hostNames } from "../../../app/host-config.ts";
import { resolveAssetPath } from "../../../common/assets.ts";
import {
  addSettingOptions,
  createChoiceParser,
  getExplicitSettings,
  getSettings,
  stdioOptions,
} from "../options.ts";

const normalizeHostName = (text: string) => text.toLowerCase().replace(/[^a-z]/g, "");

function parseHostName(text: string): HostName {
  return (
    hostNames.find((name) => normalizeHostName(name) === normalizeHostName(text)) ??
    createChoiceParser(...hostNames)(text)
  );
}

type ExplicitSetting = ReturnType<typeof getExplicitSettings>[number];

/** Converts a setting back to command-line arguments. Paths are already absolute. */
function formatArguments({ flagName, isBoolean, value }: ExplicitSetting): string[] {
  if (isBoolean) return value === !flagName.startsWith("--no-") ? [flagName] : [];
  return [value].flat().flatMap((item) => [flagName, String(item)]);
}

function printHostConfig(name: HostName, { key }: { key?: string }, command: Command): void {
  const host = getHost(name);
  const { publicUrl, results } = getSettings(command);
  const explicitSettings = getExplicitSettings(command);
  const resultMode = explicitSettings.some((setting) => setting.name === "results") ? results : undefined;
  const stdioSettings = explicitSettings.filter(
    (setting) => setting.name !== "results" && stdioOptions.includes(setting.name),
  );
  const secrets = stdioSettings
    .filter(({ isSecret }) => isSecret)
    .map(({ variableName, value, isEnvironmentOnly }) => ({
      variableName,
      value: isEnvironmentOnly ? undefined : String(value),
    }));
  const flags = stdioSettings.filter(({ isSecret }) => !isSecret).flatMap(formatArguments);
  const url = publicUrl ?? (host.urlOnly ? "https://vitrine.example.com" : undefined);
  // A desktop app does not have the shell's PATH.
  const stdioEndpoint = {
    command: process.execPath,
    args: [resolveAssetPath("cli.js"), "stdio", ...flags],
    secrets,
  };
  const { config, where, needsPublicUrl, secretInstructions } = createHostConfig(
    name,
    url ? { url, key } : stdioEndpoint,
    resultMode,
  );

  const unusedFlags = stdioSettings
    .filter((setting) => !setting.isEnvironmentOnly && formatArguments(setting).length > 0)
    .map(({ flagName }) => flagName)
    .join(", ");
  const notes = url
    ? [
        (needsPublicUrl || !publicUrl) &&
          `${host.title} needs a public https address. Serve behind one, and give it here with --public-url.`,
        !key && "For more than the built-in widgets, add --key with one from `vitrine key create`.",
        unusedFlags && `A URL cannot carry ${unusedFlags}. Start \`vitrine serve\` with that.`,
      ]
    : [key && "The key is left out, since stdio needs none. To connect by URL, add --public-url."];
  const secretsNote = secretInstructions.length > 0 && "The config omits the value of each secret below.";
  console.log(config);
  console.error([where, ...notes, secretsNote, ...secretInstructions].filter(Boolean).join("\n"));
}

export function addConnectCommand(program: Command): void {
  addSettingOptions(program.command("connect"), [...stdioOptions, "publicUrl"])
    .summary("print the config that connects a host")
    .description(
      "print the config that connects a host: by URL with --public-url, or else as `vitrine stdio` with the options given here",
    )
    .addArgument(new Argument("<host>", hostNames.join(", ")).argParser(parseHostName))
    .option(
      "--key <key>",
      "the API key of a host that connects by URL; a project file gets only a reference to it",
    )
    .action(printHostConfig);
}
