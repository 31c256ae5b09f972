// The items of the setting `files`: `DIR` for the account `owner`, or `ACCOUNT=DIR`.
import { OWNER_ACCOUNT_NAME } from "./storage.ts";

/** An account's name has no path separator and no colon, so no absolute path starts with one. */
export function parseFileGrant(grant: string): { accountName?: string; directory: string } {
  const [, accountName, directory = grant] = /^([^=/\\:]+)=(.+)$/s.exec(grant) ?? [];
  return { accountName, directory };
}

/** Returns the directories of the parsed setting `files` that the account `name` may read. */
export function getGrantedDirectories(files: readonly string[], name: string | undefined): string[] {
  return files
    .map(parseFileGrant)
    .filter(({ accountName = OWNER_ACCOUNT_NAME }) => accountName === name)
    .map(({ directory }) => directory);
}
