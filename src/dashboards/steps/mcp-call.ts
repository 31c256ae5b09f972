// The step `mcp:call`, and the registered servers and tools that it may call.

import type { Tool } from "@modelcontextprotocol/client";
import { z } from "zod";
import { detectPartialResponse } from "../../actions/partial-response.ts";
import { type Caller, requireScope } from "../../auth/permissions.ts";
import { Refusal } from "../../common/errors.ts";
import { isNestedDeeperThan, MAX_DEPTH } from "../../common/json.ts";
import { formatSuggestion } from "../../common/suggestions.ts";
import { truncateText } from "../../common/text.ts";
import { readOptionsSchema } from "../../data/files/options.ts";
import { getRowCount } from "../../data/keys.ts";
import { openRelation } from "../../data/open-relation.ts";
import { createPlan } from "../../data/plan.ts";
import {
  type BuiltInStep,
  describeUpstreamFailure,
  forwardedArgsSchema,
  type StepCall,
} from "../../data/step.ts";
import type { ConnectionPool } from "../../network/mcp/pool.ts";
import type { RegisteredServer } from "../../store/servers.ts";
import type { Store } from "../../store/store.ts";
import { formatServerName } from "../dependencies.ts";
import { describeShape } from "../describe-value.ts";
import { resolvePath } from "../references.ts";
import { listTexts, readToolData } from "./tool-result.ts";

/** Servers by the name that `mcp:call` takes. */
export async function loadEnabledServers(
  store: Store,
  accountId: string,
): Promise<Map<string, RegisteredServer>> {
  const enabled = (await store.servers.list(accountId)).filter((server) => server.enabled);
  return new Map(enabled.map((server) => [formatServerName(server), server]));
}

/** A dashboard reruns without approval, so it calls only read-only tools and those that the owner allowed. */
export function canCallTool({ allowedTools }: RegisteredServer, tool: Tool): boolean {
  return tool.annotations?.readOnlyHint === true || allowedTools.includes(tool.name);
}

const argsSchema = z.strictObject({
  server: z.string(),
  tool: z.string(),
  arguments: forwardedArgsSchema.optional(),
  path: z.string().optional(),
  csv: z.union([z.boolean(), readOptionsSchema.omit({ at: true, encoding: true, sheet: true })]).optional(),
});

type Args = z.infer<typeof argsSchema>;

export function createMcpCallStep(
  { store, connections }: { store: Store; connections: ConnectionPool },
  caller: Caller,
): BuiltInStep<Args> {
  return {
    id: "mcp:call",
    description:
      "Calls a read-only tool of a registered server, and gives its structured content or else its text, " +
      'parsed if it is JSON. "path" picks a part of that, such as "tickets" or "data.items". ' +
      'For an answer in CSV, set "csv" to true, or to options of file:read.',
    args: argsSchema,
    needsExecute: true,
    describeFailure: describeUpstreamFailure,
    async run(args, call) {
      const account = requireScope(caller, "execute");
      const server = findServer(args.server, await loadEnabledServers(store, account.id));
      const connection = connections.getShared(server.target, account.id);
      const options = { signal: call.signal, timeoutMs: server.timeoutMs };
      // The tools are listed on each run, because a tool may stop being read-only.
      if (!server.allowedTools.includes(args.tool))
        assertToolCallable(args, server, await connection.listTools(options));
      const result = await connection.callTool(args.tool, args.arguments ?? {}, options);
      if (result.isError) {
        const reason = listTexts(result).join(" ") || "it gave no reason.";
        throw new Refusal("TOOL_FAILED", { message: `The tool "${args.tool}" failed: ${reason}` });
      }
      const { value: response, metadata, notes } = readToolData(result);
      if (isNestedDeeperThan(response))
        throw new Error(`The answer nests more than ${MAX_DEPTH} levels deep.`);
      const { path = "" } = args;
      const selectedValue = resolvePath(response, path, `The answer of "${args.tool}"`);
      const value = args.csv ? await parseCsvResponse(selectedValue, args, call) : selectedValue;
      const parsedRowCount = args.csv ? getRowCount(value) : undefined;
      const partial = detectPartialResponse(response, path, { metadata, parsedRowCount });
      if (partial) call.note(partial);
      // When the fields and a text block both report truncation, the reader is told once.
      for (const note of notes)
        call.note(note.code === partial?.code ? { ...note, readerText: undefined } : note);
      return value;
    },
  };
}

async function parseCsvResponse(text: unknown, { tool, csv }: Args, call: StepCall): Promise<unknown> {
  if (typeof text !== "string") {
    throw new Error(
      `"csv" needs text, and "${tool}" gave ${truncateText(describeShape(text), 300)}. Pick the text with "path".`,
    );
  }
  const options = typeof csv === "object" ? csv : {};
  const { relation, notes } = await openRelation(
    call,
    createPlan({ type: "text", format: "csv", text, options }),
  );
  for (const note of notes) call.note(note);
  return relation;
}

function findServer(name: string, servers: Map<string, RegisteredServer>): RegisteredServer {
  const server = servers.get(name);
  if (server) return server;
  const names = [...servers.keys()];
  const availableText = names.length > 0 ? `The servers are: ${names.join(", ")}.` : "None is registered.";
  const help =
    formatSuggestion(name, names) || " The operator adds one with: vitrine server add NAME --url URL";
  throw new Refusal("UNKNOWN_SERVER", {
    path: "server",
    message: `There is no server "${name}". ${availableText}${help}`,
  });
}

function assertToolCallable(args: Args, server: RegisteredServer, tools: Tool[]): void {
  const tool = tools.find(({ name }) => name === args.tool);
  if (tool && canCallTool(server, tool)) return;
  if (tool) {
    throw new Refusal("TOOL_NOT_ALLOWED", {
      path: "tool",
      message:
        `The tool "${args.tool}" is not marked read-only, and a dashboard calls it again without asking. ` +
        `If that is safe, the owner allows it with: vitrine server add ${server.id} --replace --allow-tool ${args.tool} …`,
    });
  }
  const names = tools.filter((candidate) => canCallTool(server, candidate)).map(({ name }) => name);
  const availableText = `A view may call: ${truncateText(names.join(", "), 500) || "none of its tools"}.`;
  throw new Refusal("UNKNOWN_TOOL", {
    path: "tool",
    message: `"${args.server}" has no tool "${args.tool}".${formatSuggestion(args.tool, names)} ${availableText}`,
  });
}
