// The MCP server that a command line names.

import type { Command } from "commander";
import { getErrorMessage } from "../../common/errors.ts";
import { parseUrl } from "../../network/guard.ts";
import { findHeaderProblem, type ServerTarget } from "../../network/mcp/connect.ts";

export interface TargetFlags {
  header?: string[];
  env?: string[];
}

export const collectValues = (text: string, previous: string[] = []) => [...previous, text];

export function addTargetOptions(command: Command): Command {
  return command
    .option("--header <line>", 'send "Name: value" to an HTTP server (repeatable)', collectValues)
    .option(
      "--env <name=value>",
      "set a stdio server's variable; a bare name passes on yours (repeatable)",
      collectValues,
    );
}

// Not a Commander `argParser`, whose error message would quote the secret value.
function parseHeader(line: string, command: Command): [string, string] {
  const [, name, value = ""] = line.match(/^([^:]*):(.*)$/s) ?? [];
  if (name === undefined) command.error('error: write a --header as "Name: value", in quotes.');
  const problem = findHeaderProblem(name.trim(), value.trim());
  return problem ? command.error(`error: ${problem}`) : [name.trim(), value.trim()];
}

function parseEnvironmentVariable(text: string, command: Command): [string, string] {
  const [, name, value] = text.match(/^([A-Za-z_]\w*)(?:=(.*))?$/s) ?? [];
  if (name === undefined) command.error("error: write an --env as NAME=value, or as NAME to pass on yours.");
  return [
    name,
    value ?? process.env[name] ?? command.error(`error: --env ${name} has no value, and it is not set here.`),
  ];
}

export function parseHttpTarget(url: string, flags: TargetFlags, command: Command): ServerTarget {
  if (flags.env) command.error("error: --env is for a stdio server. An HTTP server takes --header.");
  try {
    parseUrl(url);
  } catch (error) {
    command.error(`error: ${getErrorMessage(error)}`);
  }
  const headers = Object.fromEntries((flags.header ?? []).map((line) => parseHeader(line, command)));
  return { transport: "http", url, headers, trusted: true };
}

export function parseStdioTarget(
  [program = "", ...args]: string[],
  flags: TargetFlags,
  command: Command,
  baseEnv: NodeJS.ProcessEnv,
): ServerTarget {
  if (flags.header) command.error("error: --header is for an HTTP server. A stdio server takes --env.");
  if (!program) command.error("error: the server's command is empty.");
  const baseVariables = Object.entries(baseEnv).filter(
    (entry): entry is [string, string] => entry[1] !== undefined,
  );
  const env = Object.fromEntries([
    ...baseVariables,
    ...(flags.env ?? []).map((text) => parseEnvironmentVariable(text, command)),
  ]);
  return { transport: "stdio", command: program, args, env, cwd: process.cwd() };
}
