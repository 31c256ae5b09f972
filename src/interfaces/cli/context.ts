// The contexts in which commands call use cases. Declare each with `await using`, which closes its store.
import type { Command } from "commander";
import { createStoreContext, type StoreContext } from "../../app/context.ts";
import { authenticateOperator } from "../../auth/sign-in.ts";
import { getSettings } from "./options.ts";

type CommandContext = StoreContext & AsyncDisposable;

/** Opens the store that the options of `command` name, for a use case that spans all accounts. */
export async function openStoreContext(command: Command): Promise<CommandContext> {
  const { openStore } = await import("../../store/store.ts");
  const store = openStore(getSettings(command));
  return {
    ...createStoreContext(store),
    [Symbol.asyncDispose]: () => store.close(),
  };
}

/** Opens the store, for a use case in the account that `--account` names. */
export async function openAccountContext(
  command: Command,
): Promise<CommandContext & { accountName: string }> {
  const context = await openStoreContext(command);
  const accountName = getSettings(command).account;
  try {
    return {
      ...context,
      accountName,
      caller: await authenticateOperator(context.services.store, accountName),
    };
  } catch (error) {
    await context[Symbol.asyncDispose]();
    throw error;
  }
}
