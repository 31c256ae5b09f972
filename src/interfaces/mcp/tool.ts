import type { CallToolResult, ToolAnnotations, Tool as ToolDefinition } from "@modelcontextprotocol/server";
import { z } from "zod";
import type { AppContext } from "../../app/context.ts";
import { parseInput, toInputJsonSchema } from "../../app/input.ts";
import { requireScope, type Scope } from "../../auth/permissions.ts";
import { Refusal } from "../../common/errors.ts";
import type { JsonObject } from "../../common/json.ts";
import { createFrameToolMeta } from "../../views/frame-resource.ts";

/** An `AppContext`, and what formatting a result needs to know of the MCP client. */
export interface ToolContext extends AppContext {
  /** Whether the client displays MCP Apps. */
  supportsUi: boolean;
  isLean: boolean;
  /** Returns the URL that opens a view in a browser, if there is one. `viewPath` is what follows `/v/`. */
  getViewUrl(viewPath: string): Promise<string | undefined>;
}

interface ToolOptions<Input extends z.ZodObject> {
  name: string;
  title: string;
  description: string;
  /** Use `z.strictObject`, with `jsonObjectSchema` and `createJsonValueSchema` for free-form values. */
  input: Input;
  /** The maximum nesting depth of an argument, if it is not `MAX_DEPTH`. */
  maxDepth?: number;
  /** Hosts assume the worst for a hint that is absent. */
  annotations: ToolAnnotations & Record<keyof typeof READ_ONLY, boolean>;
  /** Whether hosts display its results in the frame. */
  rendersInFrame?: boolean;
  /** Hosts hide it from the model and let the frame call it. */
  appOnly?: boolean;
  /** Callers without this scope neither see it nor may call it. */
  scope?: Scope;
  /** Whether it runs as an anonymous call while the store is unavailable. */
  worksWithoutStore?: boolean;
  /** Additional `_meta` for `tools/list`. */
  meta?: JsonObject;
  /** Throw a `Refusal` for a structured error. */
  run(input: z.output<Input>, context: ToolContext): CallToolResult | Promise<CallToolResult>;
}

export interface Tool extends Omit<ToolOptions<z.ZodObject>, "run"> {
  /** Rejects if the call fails. `createErrorResult` formats the error. */
  call(args: JsonObject, context: ToolContext): Promise<CallToolResult>;
}

/** The annotations of a tool that changes nothing and reaches nothing outside this server. */
export const READ_ONLY = { readOnlyHint: true, destructiveHint: false, openWorldHint: false };

/** The annotations of a tool that changes nothing, and may reach other servers. */
export const READ_ONLY_OPEN_WORLD = { ...READ_ONLY, openWorldHint: true };

export const NO_INPUT = z.strictObject({});

export function createJsonResult(value: unknown): CallToolResult {
  return { content: [{ type: "text", text: JSON.stringify(value, null, 2) }] };
}

/** Formats `refusal` as JSON text. `warning` extends its `message`, because clients parse that text. */
export function createErrorResult(refusal: Refusal, warning?: string): CallToolResult {
  const message = warning ? `${refusal.message} ${warning}` : refusal.message;
  return {
    isError: true,
    content: [{ type: "text", text: JSON.stringify({ ...refusal.toJSON(), message }) }],
  };
}

/** Creates an error result that is not JSON, for the errors whose exact text clients rely on. */
export function createPlainErrorResult(...texts: string[]): CallToolResult {
  return { isError: true, content: texts.filter(Boolean).map((text) => ({ type: "text", text })) };
}

/** Runs `handle` as one call of the tool `name`, and emits its `toolCall` event. */
export async function runToolCall(
  { services, requestId, signal, storeFault }: AppContext,
  { name, worksWithoutStore }: Pick<Tool, "name" | "worksWithoutStore">,
  handle: () => CallToolResult | Promise<CallToolResult>,
): Promise<CallToolResult> {
  const startTime = performance.now();
  let outcome: "ok" | "error" = "error";
  try {
    if (storeFault && !worksWithoutStore) throw storeFault;
    const result = await handle();
    if (!result.isError) outcome = "ok";
    return result;
  } catch (error) {
    // A refusal with an `effect` says that an API has acted, which a cancellation must not hide.
    if (!signal.aborted || (error instanceof Refusal && error.details.effect)) throw error;
    throw new Refusal("CANCELLED", { message: "The call was cancelled.", cause: error });
  } finally {
    services.events.emit("toolCall", { requestId, tool: name, outcome, ms: performance.now() - startTime });
  }
}

export function defineTool<Input extends z.ZodObject>({ run, ...tool }: ToolOptions<Input>): Tool {
  return {
    ...tool,
    call: (args, context) =>
      runToolCall(context, tool, () => {
        // A tool that is hidden from the caller does not disclose its inputs in a validation error.
        if (tool.scope) requireScope(context.caller, tool.scope);
        return run(parseInput(tool.input, args, tool.maxDepth), context);
      }),
  };
}

function getToolMeta({ rendersInFrame, appOnly, meta }: Tool, frameUri: string): ToolDefinition["_meta"] {
  if (!appOnly) return rendersInFrame ? { ...createFrameToolMeta(frameUri), ...meta } : meta;
  const ui = { ...(rendersInFrame && { resourceUri: frameUri }), visibility: ["app"] };
  return { ui, "openai/widgetAccessible": true, ...meta };
}

/** Returns the entry of `tool` in `tools/list`. */
export function toToolDefinition(tool: Tool, frameUri: string): ToolDefinition {
  const { name, title, description, annotations } = tool;
  return {
    name,
    title,
    description,
    inputSchema: toInputJsonSchema(tool.input),
    annotations,
    _meta: getToolMeta(tool, frameUri),
  };
}
