// What an operator does with the CLI, done in this process to prepare a server's store.
import { createOperatorContext } from "../../src/app/context.ts";
import { saveEntries } from "../../src/app/entries.ts";
import { createServer } from "../../src/app/servers.ts";
import { issueApiKey, revokeApiKey } from "../../src/auth/keys.ts";
import type { Scope } from "../../src/auth/permissions.ts";
import { issueSignInLink } from "../../src/auth/sign-in.ts";
import type { ServerTarget } from "../../src/network/mcp/connect.ts";
import { DEFAULT_PROJECT } from "../../src/store/accounts.ts";
import { openStore, type Store, type StoreOptions } from "../../src/store/store.ts";

export function createOperator(serverUrl: string, storeOptions: StoreOptions) {
  /** Opens a connection of its own, as the CLI does, so the server's caches must detect each change. */
  async function withStore<Result>(run: (store: Store) => Promise<Result>): Promise<Result> {
    const store = openStore(storeOptions);
    return run(store).finally(() => store.close());
  }
  const getAccount = (store: Store, name = "owner") => store.accounts.getByName(name);
  const getContext = async (store: Store) => createOperatorContext({ store }, await getAccount(store));

  return {
    addAccount: (name: string) => withStore((store) => store.accounts.add(name)),

    /** `scopes` is comma-separated. */
    createKey: (scopes = "read", { account, modules }: { account?: string; modules?: string[] } = {}) =>
      withStore(async (store) => {
        const { id } = await getAccount(store, account);
        return (await issueApiKey(store, id, { scopes: scopes.split(",") as Scope[], modules })).key;
      }),

    revokeKey: (key: string) =>
      withStore(async (store) => revokeApiKey(store, (await getAccount(store)).id, key)),

    createSignInLink: (account?: string) =>
      withStore(async (store) => issueSignInLink(store, (await getAccount(store, account)).id, serverUrl)),

    /** `entries` is one entry or an array of them. */
    importEntries: (entries: unknown) =>
      withStore(async (store) => saveEntries(await getContext(store), { entries: [entries].flat() })),

    /** Registers an MCP server. `location` is its URL, or the path of a Node program that serves stdio. */
    addServer: (id: string, location: string) =>
      withStore(async (store) => {
        const target: ServerTarget = location.startsWith("http")
          ? { transport: "http", url: location, trusted: true }
          : { transport: "stdio", command: process.execPath, args: [location] };
        const operatorFields = { id, target, allowedTools: [], replace: false };
        await createServer(await getContext(store), {
          projectId: DEFAULT_PROJECT,
          fields: { name: id },
          operatorFields,
        });
      }),
  };
}
