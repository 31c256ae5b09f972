import type { Command } from "commander";
import { pluralizeCount } from "../../../common/text.ts";
import type { RestoredKey, RowCounts } from "../../../store/backup.ts";
import { openStoreContext } from "../context.ts";
import { addSettingOptions, wholeStoreOptions } from "../options.ts";

const KEY_NOTE =
  "Secrets and registered servers are sealed, and open only with the master key that sealed them: VITRINE_SECRET_KEY, or the file master.key in the data directory. A backup does not hold that key.";

function formatRowCounts({ accounts, keys, entries, dashboards, servers, views, facts }: RowCounts): string {
  const counts = {
    account: accounts,
    key: keys,
    "catalog item": entries,
    dashboard: dashboards,
    server: servers,
    view: views,
  };
  const list = Object.entries(counts).map(([noun, count]) => pluralizeCount(count, noun));
  return `${list.join(", ")}.${facts > 0 ? `\n${KEY_NOTE}` : ""}`;
}

/** Prints `heading` and one line for each key, or nothing if `keys` is empty. */
function printKeys(heading: string, keys: RestoredKey[]): void {
  if (keys.length > 0) console.error(`${heading}:`);
  for (const { id, label, accountName } of keys) {
    console.error(`  ${id}${label && ` ${JSON.stringify(label)}`} of the account ${accountName}`);
  }
}

export function addBackupCommands(program: Command): void {
  addSettingOptions(program.command("backup"), wholeStoreOptions)
    .description("write the whole store to a file, also while it is in use")
    .argument("<file>", "a new file, such as vitrine.jsonl.gz")
    .action(async (file: string, _options, command) => {
      await using context = await openStoreContext(command);
      const { createBackup } = await import("../../../app/backup.ts");
      console.error(`Backed up ${formatRowCounts(await createBackup(context, { file }))}`);
    });

  addSettingOptions(program.command("restore"), wholeStoreOptions)
    .description("fill a store from a backup of either engine, all or nothing")
    .argument("<file>", "a file that `vitrine backup` wrote")
    .option("--replace", "discard all that the store holds now; revoked keys stay revoked")
    .action(async (file: string, { replace }: { replace?: boolean }, command) => {
      await using context = await openStoreContext(command);
      const { restoreFromBackup } = await import("../../../app/backup.ts");
      const { counts, revokedKeys, addedKeys } = await restoreFromBackup(context, { file, replace });
      console.error(`Restored ${formatRowCounts(counts)}`);
      printKeys("Revoked after the backup was made, and still revoked", revokedKeys);
      printKeys("Not in the replaced store, and valid now (revoke with: vitrine key revoke ID)", addedKeys);
    });
}
