// The store's defaults and its data directory, which are also used without the other settings.

import { accessSync, constants, mkdirSync } from "node:fs";
import envPaths from "env-paths";
import { getErrorMessage, Refusal } from "../common/errors.ts";

/** The account that every store has. */
export const OWNER_ACCOUNT_NAME = "owner";

export const DEFAULT_VIEW_CAPS = { maxViewBytes: 64 * 2 ** 20, maxAccountViewBytes: 256 * 2 ** 20 };

export function getDefaultDataDirectory(): string {
  return envPaths("vitrine", { suffix: "" }).data;
}

/** Creates `directory` with owner-only permissions if it is missing. Throws if it is not writable. */
export function ensureDataDirectory(directory: string): void {
  try {
    mkdirSync(directory, { recursive: true, mode: 0o700 });
    accessSync(directory, constants.W_OK);
  } catch (error) {
    throw new Refusal("STORE_UNAVAILABLE", {
      message: `Cannot write to the data directory ${directory} (${getErrorMessage(error).split(",")[0]}). Choose another with --data DIR.`,
      cause: error,
    });
  }
}
