import { type Command, InvalidArgumentError } from "commander";
import { type ProfileName, profileNames } from "../../../../check/options.ts";
import type { ServerTarget } from "../../../../network/mcp/connect.ts";
import { addSettingOptions, browserOptions, createChoiceParser } from "../../options.ts";
import { addTargetOptions, parseHttpTarget, parseStdioTarget } from "../../server-target.ts";
import type { CheckFlags } from "./flags.ts";

const EXAMPLES = `
Examples:
  vitrine check http://localhost:3001/mcp
  vitrine check --tool forecast --args '{"city": "Oslo"}' --profile all -- node server.js

Without --tool it runs the static checks on the whole server, and renders only the apps whose tools are marked
read-only and need no arguments. It exits with 1 on any error, and when nothing was rendered.`;

function parseProfiles(text: string, previous: ProfileName[] = []): ProfileName[] {
  const names = text.split(",").map((name) => createChoiceParser(...profileNames, "all")(name.trim()));
  return [...new Set([...previous, ...names.flatMap((name) => (name === "all" ? profileNames : name))])];
}

function parseViewport(text: string) {
  const [width = 0, height = 0] = /^\d+x\d+$/i.test(text) ? text.split(/x/i).map(Number) : [];
  if (Math.min(width, height) >= 1 && Math.max(width, height) <= 8192) return { width, height };
  throw new InvalidArgumentError("Write it as 1280x800, each side from 1 to 8192.");
}

/** PowerShell and `npm run` strip the `--`, so the first argument decides between a URL and a command. */
function parseTarget(serverArguments: string[], flags: CheckFlags, command: Command): ServerTarget {
  const [first] = serverArguments;
  if (first === undefined) command.error("error: name the server, as a URL or as a command after --.");
  if (!/^(\w+:\/\/|[\w.-]+:\d+(\/|$))/.test(first))
    return parseStdioTarget(serverArguments, flags, command, process.env);
  if (serverArguments.length > 1) command.error("error: give one URL, or a command after --, and not both.");
  return parseHttpTarget(first, flags, command);
}

export function addCheckCommand(program: Command): void {
  const command = program
    .command("check")
    .description("check an MCP App in real Chromium, and say what is broken")
    .usage("[options] (URL | -- COMMAND…)")
    .argument("[server...]", "its Streamable HTTP endpoint, or the command that starts it on stdio")
    .option("--tool <name>", "run this tool, side effects included, and render its app")
    .option("--args <json>", "the tool's arguments: JSON, @FILE, or @- for standard input")
    .option("--steps <json>", "what to do in the widget before the verdict: a JSON array or @FILE")
    .option(
      "--profile <names>",
      `also render as some hosts do: ${profileNames.join(", ")} or all`,
      parseProfiles,
    )
    .option("--viewport <WxH>", "the size of the window (default: 1280x800)", parseViewport)
    .option("--theme <name>", "light or dark (default: light)", createChoiceParser("light", "dark"))
    .option("--openai", "give the widget ChatGPT's window.openai")
    .option("--audit", "also report axe's accessibility findings")
    .option("--json", "print JSON; with --tool, the render endpoint's result")
    .option("--junit <file>", "also write a JUnit XML report")
    .option("--screenshot <file>", "save a picture; several get the tool and profile in their names")
    .showHelpAfterError(
      "See: vitrine check --help. Options of the server's own go after --, with its command.",
    )
    .addHelpText("after", EXAMPLES);

  addSettingOptions(addTargetOptions(command), ["trustOrigins", "checkTimeoutMs", ...browserOptions]).action(
    async (serverArguments: string[], flags: CheckFlags) => {
      const target = parseTarget(serverArguments, flags, command);
      const { runCheck } = await import("./run.ts");
      process.exitCode = (await runCheck(target, flags, command)) ? 0 : 1;
    },
  );
}
