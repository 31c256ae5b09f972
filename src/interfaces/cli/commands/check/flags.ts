import type { Command } from "commander";
import { serverCheckOptionsSchema } from "../../../../app/checks.ts";
import type { ProfileName } from "../../../../check/options.ts";
import { getErrorMessage } from "../../../../common/errors.ts";
import { parseJson } from "../../../../common/json.ts";
import { parseRequest } from "../../../../common/validation.ts";
import { readText } from "../../io.ts";
import type { TargetFlags } from "../../server-target.ts";

export interface CheckFlags extends TargetFlags {
  tool?: string;
  args?: string;
  steps?: string;
  profile?: ProfileName[];
  viewport?: { width: number; height: number };
  theme?: "light" | "dark";
  openai?: boolean;
  audit?: boolean;
  json?: boolean;
  junit?: string;
  screenshot?: string;
}

async function readJsonOption(option: string, text: string | undefined): Promise<unknown> {
  try {
    return text === undefined
      ? undefined
      : parseJson(text.startsWith("@") ? await readText(text.slice(1)) : text);
  } catch (error) {
    const hint = text?.startsWith("@")
      ? ""
      : ` Quote it for your shell, or put it in a file: ${option} @FILE`;
    throw new Error(`${option} could not be read as JSON: ${getErrorMessage(error)}.${hint}`, {
      cause: error,
    });
  }
}

/** Converts `flags` to check options. An invalid value is a usage error. */
export async function parseCheckFlags(flags: CheckFlags, command: Command) {
  if (flags.tool === undefined && (flags.args ?? flags.steps) !== undefined) {
    command.error("error: --args and --steps are for one tool. Name it with --tool.");
  }
  try {
    return parseRequest(serverCheckOptionsSchema, {
      toolName: flags.tool,
      parameters: await readJsonOption("--args", flags.args),
      steps: await readJsonOption("--steps", flags.steps),
      profiles: flags.profile,
      viewport: flags.viewport,
      theme: flags.theme,
      injectOpenAiCompat: flags.openai,
      audit: flags.audit,
      includeScreenshot: flags.screenshot !== undefined,
    });
  } catch (error) {
    return command.error(`error: ${getErrorMessage(error).replace(/^"parameters"/, "--args")}`);
  }
}
