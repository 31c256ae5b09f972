// Lists the files, servers and actions from which one caller's dashboards can read data.

import { setMaxListeners } from "node:events";
import type { Tool } from "@modelcontextprotocol/client";
import type { Caller } from "../auth/permissions.ts";
import { getErrorMessage, Refusal } from "../common/errors.ts";
import { isRecord } from "../common/json.ts";
import { type Note, sortNotes } from "../common/notes.ts";
import { truncateText } from "../common/text.ts";
import { getGrantedDirectories } from "../config/file-grants.ts";
import { locateFiles } from "../data/files/directories.ts";
import { getFileFormat } from "../data/files/formats.ts";
import { readOptionsSchema } from "../data/files/options.ts";
import { createFileReadStep, listFiles } from "../data/index.ts";
import { Relation } from "../data/relation.ts";
import type { Account } from "../store/accounts.ts";
import type { RegisteredServer } from "../store/servers.ts";
import { describeShape } from "./describe-value.ts";
import { createEngineSession } from "./engine-session.ts";
import { DEFAULT_TIME_ZONE } from "./params.ts";
import type { DashboardServices, StepRegistry } from "./step-registry.ts";
import { canCallTool, loadEnabledServers } from "./steps/mcp-call.ts";

/** A JSON Schema as one short line, such as `{status?: "open"|"closed", tickets: [{id: string}]}`. */
function formatSchemaSignature(schema: unknown = { properties: {} }): string {
  return truncateText(formatSchemaType(schema, 3), 500);
}

function formatSchemaType(schema: unknown, depth: number): string {
  if (!isRecord(schema)) return "any";
  const { type = "any", properties, required, items, enum: values } = schema;
  if (Array.isArray(values)) return values.map((value) => JSON.stringify(value)).join("|");
  if (depth > 0 && items) return `[${formatSchemaType(items, depth - 1)}]`;
  if (depth === 0 || !isRecord(properties)) return [type].flat().join("|");
  const fields = Object.entries(properties).map(([name, field]) => {
    const optionalMark = Array.isArray(required) && required.includes(name) ? "" : "?";
    return `${name}${optionalMark}: ${formatSchemaType(field, depth - 1)}`;
  });
  return `{${fields.join(", ")}}`;
}

/** Bounds how long an unresponsive server can delay a listing. */
const LISTING_TIMEOUT_MS = 10_000;
/** Tools beyond this total are listed by name only. */
const MAX_DESCRIBED_TOOLS = 80;
const MAX_NAMED_TOOLS = 500;
/** A listing opens only the smallest files. `describe_data` opens a larger one when it is named. */
const OPENED_FILE_LIMITS = { count: 25, bytes: 2 ** 20 };
/** A text file is often no table, and a compressed file can be far larger than its size says. */
const UNOPENED_EXTENSION = /\.(?:txt|gz|xlsx)$/i;

export interface FileListing {
  path: string;
  bytes: number;
  /** The row count and columns of a small file. */
  holds?: string;
  /** The option without which a small file is refused. */
  needs?: string;
  sheets?: string[];
}

export interface ServerListing {
  server: string;
  tools: ReturnType<typeof describeTool>[];
  moreTools?: string;
  notReadOnly?: string;
  error?: string;
}

/** Runs `file:read` outside a dashboard. The caller must have the scope `execute`. */
export function createFileReader(services: DashboardServices, caller: Caller, signal: AbortSignal) {
  const directories = getGrantedDirectories(services.settings.files, caller.account?.name);
  const step = createFileReadStep(directories);
  const call = {
    keys: new Map(),
    account: caller.account?.name,
    signal,
    engine: createEngineSession(services, caller),
    timeZone: DEFAULT_TIME_ZONE,
    onProgress() {},
  };
  return {
    directories,
    call,
    async read(args: Parameters<typeof step.run>[0]) {
      const notes: Note[] = [];
      const value = await step.run(args, { ...call, note: (note) => notes.push(note) });
      return { value, notes: sortNotes(notes) };
    },
    /** Returns `undefined` unless `path` is one workbook. */
    async listSheets(path: string): Promise<string[] | undefined> {
      const [realPath = "", ...otherPaths] = await locateFiles(path, directories);
      if (otherPaths.length > 0 || getFileFormat(realPath) !== "workbook") return undefined;
      return call.engine.run("listSheets", { path: realPath }, call);
    },
  };
}

export function listActionSources({ catalog }: StepRegistry) {
  return [...catalog.actions.values()].flatMap(({ name, description, definition }) =>
    definition.kind === "http" && definition.method === "GET"
      ? {
          action: name,
          description: description && truncateText(description, 200),
          input: formatSchemaSignature(definition.input),
        }
      : [],
  );
}

export async function listDataSources(
  services: DashboardServices,
  caller: Caller,
  registry: StepRegistry,
  signal: AbortSignal,
) {
  const { account } = caller;
  if (!account || !registry.canExecute) return { files: [], servers: [], actions: [] };
  const enabledServers = [...(await loadEnabledServers(services.store, account.id))];
  const [files, servers] = await Promise.all([
    describeFiles(services, caller, signal),
    describeServers(services, account, enabledServers, signal),
  ]);
  return { files, servers, actions: listActionSources(registry) };
}

/** A small file's columns save the model a call. The caller did not request these files, so no values are listed. */
async function describeFiles(services: DashboardServices, caller: Caller, parentSignal: AbortSignal) {
  const signal = AbortSignal.any([parentSignal, AbortSignal.timeout(LISTING_TIMEOUT_MS)]);
  const reader = createFileReader(services, caller, signal);
  const files: FileListing[] = await listFiles(reader.directories);
  const smallFiles = files
    .filter(({ path, bytes }) => bytes <= OPENED_FILE_LIMITS.bytes && !UNOPENED_EXTENSION.test(path))
    .sort((a, b) => a.bytes - b.bytes);
  for (const file of smallFiles.slice(0, OPENED_FILE_LIMITS.count)) {
    if (signal.aborted) break;
    try {
      const { value } = await reader.read({ path: file.path });
      if (value instanceof Relation && value.rowCount > 0)
        file.holds = truncateText(describeShape(value), 600);
    } catch (error) {
      // Any other error is reported when the file is requested.
      if (error instanceof Refusal && error.path in readOptionsSchema.shape) file.needs = error.path;
    }
  }
  for (const file of files.filter(({ path }) => getFileFormat(path) === "workbook")) {
    file.sheets = await reader.listSheets(file.path).catch(() => undefined);
  }
  return files;
}

export async function describeServers(
  { connections }: DashboardServices,
  account: Account,
  servers: [name: string, registration: RegisteredServer][],
  parentSignal: AbortSignal,
): Promise<ServerListing[]> {
  const timeoutController = new AbortController();
  using _timer = setTimeout(
    () => timeoutController.abort(new Error(`tools/list timed out after ${LISTING_TIMEOUT_MS} ms.`)),
    LISTING_TIMEOUT_MS,
  );
  const signal = AbortSignal.any([parentSignal, timeoutController.signal]);
  setMaxListeners(0, signal);
  const [describedCount, namedCount] = [MAX_DESCRIBED_TOOLS, MAX_NAMED_TOOLS].map((all) =>
    Math.ceil(all / servers.length),
  );
  const joinToolNames = (tools: Tool[]) => tools.map(({ name }) => name).join(", ");

  async function describeServer([server, registration]: [string, RegisteredServer]) {
    try {
      const all = await connections.getShared(registration.target, account.id).listTools({ signal });
      const tools = all.filter((tool) => canCallTool(registration, tool));
      return {
        server,
        tools: tools.slice(0, describedCount).map(describeTool),
        moreTools: joinToolNames(tools.slice(describedCount, namedCount)) || undefined,
        notReadOnly:
          truncateText(joinToolNames(all.filter((tool) => !canCallTool(registration, tool))), 300) ||
          undefined,
      };
    } catch (error) {
      return { server, tools: [], error: truncateText(getErrorMessage(error), 300) };
    }
  }

  return await Promise.all(servers.map(describeServer));
}

function describeTool({ name, description, inputSchema, outputSchema }: Tool) {
  return {
    tool: name,
    description: description && truncateText(description, 200),
    arguments: formatSchemaSignature(inputSchema),
    returns: outputSchema && formatSchemaSignature(outputSchema),
  };
}
