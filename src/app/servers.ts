// Use cases for registered MCP servers.
import { z } from "zod";
import { requireOperator, requireScope, requireUser } from "../auth/permissions.ts";
import { Refusal } from "../common/errors.ts";
import { parseRequest } from "../common/validation.ts";
import { formatServerName } from "../dashboards/dependencies.ts";
import type { ServerTarget } from "../network/mcp/connect.ts";
import { DEFAULT_PROJECT } from "../store/accounts.ts";
import {
  type RegisteredServer,
  type RemovalCheck,
  type ServerName,
  type ServerRegistration,
  type ServerSummary,
  StaleServerError,
} from "../store/servers.ts";
import type { AppContext, StoreContext } from "./context.ts";
import {
  type DashboardUsage,
  findDependentDashboards,
  formatInUseMessage,
  readDashboardUsage,
} from "./internal/dashboard-usage.ts";
import { assertBelowLimit, generateId, ID_PATTERN } from "./internal/identifiers.ts";
import { findProject, findServer } from "./internal/server-lookup.ts";
import {
  createStdioError,
  isSameEndpoint,
  resolveTarget,
  serverChangesSchema,
  serverFieldsSchema,
} from "./internal/server-target.ts";

export { ID_PATTERN, serverChangesSchema, serverFieldsSchema };

const LIST_TOOLS_TIMEOUT_MS = 15_000;
const DEMO_SERVER = { projectId: DEFAULT_PROJECT, id: "demo", name: "Vitrine demo" };

export const serverNameSchema = z.object({ projectId: z.string(), id: z.string() });

export const setToolAllowedSchema = serverNameSchema.extend({
  tool: z.string().max(500),
  isAllowed: z.boolean(),
  expectedUpdatedAt: z.int().optional(),
});

function assertUniqueName({ id, name }: ServerRegistration, servers: ServerSummary[]): void {
  if (servers.some((stored) => stored.id === id && stored.name === name)) return;
  const duplicate = servers.find((other) => other.name === name);
  if (duplicate)
    throw new Refusal("CONFLICT", {
      path: "name",
      message: `The server ${duplicate.id} already has the name "${name}".`,
    });
}

const findServerDependents = (usage: DashboardUsage[], server: ServerName) =>
  findDependentDashboards(usage, [{ type: "server", name: formatServerName(server) }]);

export const assertServersUnused: RemovalCheck = (servers, dashboards) => {
  const usage = readDashboardUsage(dashboards);
  for (const server of servers) {
    const usedBy = findServerDependents(usage, server);
    if (usedBy.length === 0) continue;
    throw new Refusal("CONFLICT", {
      message: formatInUseMessage({ type: "server", name: server.name }, usedBy),
      details: { usedBy },
    });
  }
};

/** Returns all of the account's servers, each with the saved dashboards that call it. */
export async function listServers({ services: { store }, caller }: StoreContext) {
  const account = requireScope(caller, "manage");
  const usage = readDashboardUsage(await store.dashboards.list(account.id));
  return (await store.servers.list(account.id)).map((server) => ({
    server,
    usedBy: findServerDependents(usage, server),
  }));
}

export async function listProjectServers(
  { services: { store }, caller }: StoreContext,
  { projectId }: { projectId: string },
): Promise<RegisteredServer[]> {
  const account = requireScope(caller, "manage");
  await findProject(store, account.id, projectId);
  return store.servers.list(account.id, projectId);
}

export async function getServer(
  { services: { store }, caller }: StoreContext,
  input: ServerName,
): Promise<RegisteredServer> {
  return findServer(store, requireScope(caller, "manage").id, parseRequest(serverNameSchema, input));
}

/** Connects to the server, and returns a summary of each of its tools. */
export async function listServerTools(context: AppContext, input: ServerName) {
  const { services, caller, signal } = context;
  const account = requireScope(caller, "manage");
  const { target } = await getServer(context, input);
  const connection = services.connections.getShared(target, account.id);
  const tools = await connection.listTools({ signal, timeoutMs: LIST_TOOLS_TIMEOUT_MS });
  const { getToolResource } = await import("../check/conformance/tool.ts");
  return tools.map((tool) => ({
    name: tool.name,
    description: typeof tool.description === "string" ? tool.description : undefined,
    isReadOnly: tool.annotations?.readOnlyHint === true,
    isApp: getToolResource(tool) !== undefined,
  }));
}

/** Registers the Vitrine server at `origin` as `demo`. A server of the user's with that id is not replaced. */
export async function registerDemoServer(
  context: StoreContext,
  { origin }: { origin: string },
): Promise<void> {
  requireOperator(context, "register the demo server");
  const account = requireScope(context.caller, "manage");
  const { servers } = context.services.store;
  const stored = await servers.get(account.id, DEMO_SERVER);
  if (stored && stored.name !== DEMO_SERVER.name) return;
  const target = { transport: "http", url: `${origin}/mcp`, trusted: true } as const;
  await servers.put(account.id, { ...DEMO_SERVER, enabled: true, allowedTools: [], target });
}

interface CreateServerInput {
  projectId: string;
  fields: z.input<typeof serverFieldsSchema>;
  /** For the operator only. `target` is used instead of the URL and headers in `fields`. */
  operatorFields?: {
    id: string;
    target: ServerTarget;
    allowedTools: string[];
    /** Overwrites the server with this `id`. None of its headers or allowed tools are kept. */
    replace: boolean;
  };
}

export async function createServer(
  { services: { store }, caller, isOperator }: StoreContext,
  { projectId, fields, operatorFields }: CreateServerInput,
): Promise<RegisteredServer> {
  const account = requireScope(caller, "manage");
  if (operatorFields && !isOperator) throw createStdioError();
  const parsed = parseRequest(serverFieldsSchema, fields);
  await findProject(store, account.id, projectId);
  const { replace, ...registration } = operatorFields ?? {
    id: generateId("server"),
    target: resolveTarget(parsed),
    allowedTools: [],
    replace: false,
  };
  const { name, enabled = true, timeout } = parsed;
  const server = { ...registration, projectId, name, enabled, timeoutMs: timeout ?? undefined };
  return store.servers.put(account.id, server, {
    validate(servers) {
      const exists = servers.some(({ id }) => id === server.id);
      if (exists && !replace) {
        throw new Refusal("CONFLICT", {
          message: `There is a server "${server.id}" already. Add --replace to overwrite it.`,
        });
      }
      if (!exists) assertBelowLimit("server", servers.length);
      assertUniqueName(server, servers);
    },
  });
}

/**
 * Applies `getChanges` to the stored server, and writes the result only over the version that it read. After a
 * concurrent write it starts again from the new version, unless the caller passed `expectedUpdatedAt`.
 */
async function modifyServer(
  context: StoreContext,
  { expectedUpdatedAt, ...name }: ServerName & { expectedUpdatedAt?: number },
  getChanges: (stored: RegisteredServer) => Partial<ServerRegistration>,
): Promise<RegisteredServer> {
  const { store } = context.services;
  const account = requireScope(context.caller, "manage");
  const stored = await findServer(store, account.id, name);
  if (stored.target.transport === "stdio") throw createStdioError();
  const server = { ...stored, ...getChanges(stored) };
  const options = {
    expectedUpdatedAt: expectedUpdatedAt ?? stored.updatedAt,
    validate: (servers: ServerSummary[]) => assertUniqueName(server, servers),
  };
  if (options.expectedUpdatedAt !== stored.updatedAt) throw new StaleServerError();
  return store.servers.put(account.id, server, options).catch((error) => {
    if (!(error instanceof StaleServerError)) throw error;
    return modifyServer(context, { ...name, expectedUpdatedAt }, getChanges);
  });
}

/** A tool is allowed for one endpoint, so a new URL clears `allowedTools`. */
export async function updateServer(
  context: StoreContext,
  { changes, ...serverName }: ServerName & { changes: z.input<typeof serverChangesSchema> },
): Promise<RegisteredServer> {
  requireScope(context.caller, "manage");
  const { expectedUpdatedAt, ...fields } = parseRequest(serverChangesSchema, changes);
  return modifyServer(context, { ...serverName, expectedUpdatedAt }, (stored) => {
    const target = resolveTarget(fields, stored.target);
    const { name = stored.name, enabled = stored.enabled, timeout = stored.timeoutMs } = fields;
    const allowedTools = isSameEndpoint(target, stored.target) ? stored.allowedTools : [];
    return { name, enabled, target, allowedTools, timeoutMs: timeout ?? undefined };
  });
}

/** Allows or withdraws a tool that is not read-only. A withdrawal ignores `expectedUpdatedAt`, so it cannot fail as stale. */
export async function setToolAllowed(
  context: StoreContext,
  input: z.input<typeof setToolAllowedSchema>,
): Promise<RegisteredServer> {
  requireUser(context.caller, "change allowedTools");
  const { tool, isAllowed, expectedUpdatedAt, ...name } = parseRequest(setToolAllowedSchema, input);
  return modifyServer(context, { ...name, ...(isAllowed && { expectedUpdatedAt }) }, ({ allowedTools }) => {
    const otherTools = allowedTools.filter((each) => each !== tool);
    return { allowedTools: isAllowed ? [...otherTools, tool] : otherTools };
  });
}

/** Deletes a server, unless a saved dashboard uses it. */
export async function deleteServer(
  { services: { store }, caller, isOperator }: StoreContext,
  name: ServerName,
): Promise<void> {
  const account = requireScope(caller, "manage");
  // The operator's delete does not decrypt the target, so it also works after the master key is lost.
  const stored = isOperator ? undefined : await findServer(store, account.id, name);
  if (stored?.target.transport === "stdio") throw createStdioError();
  const wasRemoved = await store.servers.remove(account.id, name, (servers, dashboards) => {
    if (stored && servers[0]?.updatedAt !== stored.updatedAt) throw new StaleServerError();
    assertServersUnused(servers, dashboards);
  });
  // Throws NOT_FOUND, with the ids that exist.
  if (!wasRemoved) await findServer(store, account.id, name);
}
