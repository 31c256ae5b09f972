import { createInterface } from "node:readline/promises";
import type { Command } from "commander";
import { createAccount, deleteAccount, getAccount, listAccounts } from "../../../app/accounts.ts";
import { Refusal } from "../../../common/errors.ts";
import { openStoreContext } from "../context.ts";
import { formatUtcMinute, printTable } from "../io.ts";
import { addSettingOptions, wholeStoreOptions } from "../options.ts";

const ACCOUNT_CONTENTS = "all of its keys, entries, dashboards, servers and views";

/** Prompts only if standard input is a terminal. */
async function confirmRemoval(name: string): Promise<boolean> {
  if (!process.stdin.isTTY) return true;
  const terminal = createInterface(process.stdin, process.stderr);
  // Ctrl-C and Ctrl-D reject.
  const answer = await terminal.question(`Remove ${name}, with ${ACCOUNT_CONTENTS}? [y/N] `).catch(() => "");
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}

export function addAccountCommand(program: Command): void {
  const accounts = program.command("account").description("add, list and remove accounts");

  addSettingOptions(accounts.command("add"), wholeStoreOptions)
    .description("add an account, with a catalog and keys of its own")
    .argument("<name>")
    .action(async (name: string, _options, command) => {
      await using context = await openStoreContext(command);
      await createAccount(context, { name });
      console.error(`Added ${name}. Make its first key with: vitrine key create --account ${name}`);
    });

  addSettingOptions(accounts.command("list"), wholeStoreOptions)
    .description("list the accounts")
    .action(async (_options, command) => {
      await using context = await openStoreContext(command);
      const rows = (await listAccounts(context)).map(({ name, createdAt }) => [
        name,
        formatUtcMinute(createdAt),
      ]);
      printTable(["NAME", "MADE (UTC)"], rows, "No accounts yet. The account owner is made on first use.");
    });

  addSettingOptions(accounts.command("remove"), wholeStoreOptions)
    .description(`remove an account with ${ACCOUNT_CONTENTS}`)
    .argument("<name>")
    .action(async (name: string, _options, command) => {
      await using context = await openStoreContext(command);
      // Fails for an unknown `name` before the prompt.
      await getAccount(context, { name });
      if (!(await confirmRemoval(name))) throw new Refusal("CANCELLED", { message: "Nothing was removed." });
      await deleteAccount(context, { name });
      console.error(`Removed ${name}.`);
    });
}
