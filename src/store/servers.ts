import type { Selectable } from "kysely";
import { Refusal } from "../common/errors.ts";
import type { ServerTarget } from "../network/mcp/connect.ts";
import { lockAccount } from "./accounts.ts";
import { type DashboardRow, selectDashboards } from "./dashboards.ts";
import type { Database, Db } from "./database.ts";
import type { Tables } from "./tables.ts";
import type { Vault } from "./vault.ts";

export interface ServerName {
  projectId: string;
  id: string;
}

export interface ServerRegistration extends ServerName {
  name: string;
  enabled: boolean;
  /** Stored encrypted as a whole, since a URL or an argument can contain a credential, like a header. */
  target: ServerTarget;
  /** Tools that dashboards may call although they are not marked read-only. */
  allowedTools: string[];
  timeoutMs?: number;
}

export interface RegisteredServer extends ServerRegistration {
  createdAt: number;
  updatedAt: number;
}

/** The columns that can be read without the master key. */
export type ServerSummary = Pick<RegisteredServer, "projectId" | "id" | "name" | "updatedAt">;

/** Runs while the account is locked, and throws to cancel the removal of `servers`. */
export type RemovalCheck = (servers: ServerSummary[], dashboards: DashboardRow[]) => void;

export interface PutOptions {
  /** Replaces only a stored server with this `updatedAt`, and never creates one. */
  expectedUpdatedAt?: number;
  /** Receives the project's servers while the account is locked, and throws to cancel the write. */
  validate?(servers: ServerSummary[]): void;
}

export class StaleServerError extends Refusal {
  constructor() {
    super("CONFLICT", { message: "The server has changed since it was loaded." });
  }
}

export function selectServerSummaries(
  db: Db,
  accountId: string,
  projectId?: string,
): Promise<ServerSummary[]> {
  return db
    .selectFrom("servers")
    .select(["project_id as projectId", "id", "name", "updated_at as updatedAt"])
    .where((eb) => eb.and({ account_id: accountId, project_id: projectId }))
    .execute();
}

function getPrimaryKey(accountId: string, { projectId, id }: ServerName) {
  return { account_id: accountId, project_id: projectId, id };
}

function getAssociatedData(key: ReturnType<typeof getPrimaryKey>): string {
  return JSON.stringify(["server", key.account_id, key.project_id, key.id]);
}

export function createServerQueries({ run, transact }: Database, vault: Vault) {
  function toRegisteredServer(row: Selectable<Tables["servers"]>): RegisteredServer {
    return {
      projectId: row.project_id,
      id: row.id,
      name: row.name,
      enabled: row.enabled === 1,
      target: JSON.parse(vault.decrypt(row.sealed_target, getAssociatedData(row))),
      allowedTools: JSON.parse(row.allowed_tools),
      timeoutMs: row.timeout_ms ?? undefined,
      createdAt: row.created_at,
      updatedAt: row.updated_at,
    };
  }

  async function selectServers(
    match: Partial<ReturnType<typeof getPrimaryKey>>,
  ): Promise<RegisteredServer[]> {
    const rows = await run((db) =>
      db
        .selectFrom("servers")
        .selectAll()
        .where((eb) => eb.and(match))
        .orderBy("created_at")
        .orderBy("id")
        .execute(),
    );
    return rows.map(toRegisteredServer);
  }

  return {
    /** Oldest first, of one project or of all. */
    list: (accountId: string, projectId?: string) =>
      selectServers({ account_id: accountId, project_id: projectId }),

    get: async (accountId: string, name: ServerName): Promise<RegisteredServer | undefined> =>
      (await selectServers(getPrimaryKey(accountId, name)))[0],

    listSummaries: (accountId: string) => run((db) => selectServerSummaries(db, accountId)),

    /** Inserts `server`, or replaces the one with its id. */
    async put(
      accountId: string,
      server: ServerRegistration,
      { expectedUpdatedAt, validate }: PutOptions = {},
    ): Promise<RegisteredServer> {
      const key = getPrimaryKey(accountId, server);
      const columns = {
        name: server.name,
        enabled: Number(server.enabled),
        sealed_target: await vault.encrypt(JSON.stringify(server.target), getAssociatedData(key)),
        allowed_tools: JSON.stringify(server.allowedTools),
        timeout_ms: server.timeoutMs ?? null,
      };
      const row = await transact(async (trx) => {
        await lockAccount(trx, accountId);
        const servers = await selectServerSummaries(trx, accountId, server.projectId);
        const stored = servers.find(({ id }) => id === server.id);
        if (expectedUpdatedAt !== undefined && stored?.updatedAt !== expectedUpdatedAt)
          throw new StaleServerError();
        const project = await trx
          .selectFrom("projects")
          .select("id")
          .where((eb) => eb.and({ account_id: accountId, id: server.projectId }))
          .executeTakeFirst();
        if (!project)
          throw new Refusal("NOT_FOUND", { message: `The project "${server.projectId}" has been deleted.` });
        validate?.(servers);
        // `updatedAt` is the version, so two writes in one millisecond must differ in it.
        const updatedAt = Math.max(Date.now(), (stored?.updatedAt ?? 0) + 1);
        const saved = { ...columns, updated_at: updatedAt };
        return trx
          .insertInto("servers")
          .values({ ...key, created_at: updatedAt, ...saved })
          .onConflict((conflict) => conflict.columns(["account_id", "project_id", "id"]).doUpdateSet(saved))
          .returningAll()
          .executeTakeFirstOrThrow();
      });
      return toRegisteredServer(row);
    },

    /** Returns whether the server existed. */
    remove: (accountId: string, name: ServerName, validate: RemovalCheck): Promise<boolean> =>
      transact(async (trx) => {
        await lockAccount(trx, accountId);
        const stored = (await selectServerSummaries(trx, accountId, name.projectId)).find(
          ({ id }) => id === name.id,
        );
        if (!stored) return false;
        validate([stored], await selectDashboards(trx, accountId));
        await trx
          .deleteFrom("servers")
          .where((eb) => eb.and(getPrimaryKey(accountId, name)))
          .execute();
        return true;
      }),
  };
}
