import {
  Client,
  type ReadResourceResult,
  type Resource,
  SdkError,
  SdkErrorCode,
  type Tool,
} from "@modelcontextprotocol/client";
import { z } from "zod";
import { version } from "../../common/assets.ts";
import { waitUnlessAborted } from "../../common/concurrency.ts";
import { Refusal } from "../../common/errors.ts";
import type { AddressGuard } from "../guard.ts";
import { type Channel, createMessageSizeError, MAX_MESSAGE_BYTES } from "./channel.ts";
import type { CallOptions, ServerTarget, Session } from "./connection.ts";
import { toConnectionError } from "./connection-errors.ts";
import { type ServerProcess, spawnServerProcess } from "./server-process.ts";
import { createStdioChannel } from "./stdio-channel.ts";

const DEFAULT_TIMEOUT_MS = 30_000;
const MAX_PAGES = 50;
const UI_CAPABILITY = { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } };

// The SDK's schemas reject a whole list for one invalid entry, so the checker could not identify the entry.
const createLenientListSchema = <Entry>(key: string) =>
  z.array(
    z.custom<Entry>((entry) => z.object({ [key]: z.string() }).safeParse(entry).success, `needs a ${key}`),
  );
const nextCursor = z.string().nullish();
const toolPageSchema = z.object({ tools: createLenientListSchema<Tool>("name"), nextCursor });
const resourcePageSchema = z.object({ resources: createLenientListSchema<Resource>("uri"), nextCursor });
const readResultSchema = z.looseObject({
  contents: createLenientListSchema<ReadResourceResult["contents"][number]>("uri"),
});

export interface ConnectOptions extends CallOptions {
  guard: AddressGuard;
  /** Whether long numbers are parsed as strings, as by `parseJson`. A check omits it, to parse as a host does. */
  preservesDigits?: boolean;
}

type NegotiationMode = "legacy" | "auto";
interface RequestOptions {
  signal: AbortSignal | undefined;
  timeout: number;
}
type Send<Result> = (options: RequestOptions) => Promise<Result>;

async function initializeSession(
  target: ServerTarget,
  channel: Channel,
  mode: NegotiationMode,
  options: CallOptions,
): Promise<Session> {
  const client = new Client(
    { name: "vitrine", version },
    {
      capabilities: { extensions: UI_CAPABILITY },
      versionNegotiation: { mode },
      // The default validator would run untrusted regular expressions on this thread.
      jsonSchemaValidator: {
        getValidator: () => (data) => ({ valid: true, data: data as never, errorMessage: undefined }),
      },
    },
  );
  let closing: Promise<void> | undefined;
  const close = () => {
    closing ??= channel.release().then(() => client.close());
    return closing;
  };

  async function sendRequest<Result>(method: string, options: CallOptions | undefined, send: Send<Result>) {
    const { signal, timeoutMs = DEFAULT_TIMEOUT_MS } = options ?? {};
    try {
      return await send({ signal, timeout: timeoutMs });
    } catch (error) {
      signal?.throwIfAborted();
      throw toConnectionError(error, target, { channel, method, timeoutMs });
    }
  }

  async function fetchAllPages<Page extends { nextCursor?: string | null }>(
    method: string,
    schema: z.ZodType<Page>,
    options: CallOptions | undefined,
  ): Promise<Page[]> {
    const pageList: Page[] = [];
    let totalLength = 0;
    let params = {};
    while (pageList.length < MAX_PAGES) {
      const page = await sendRequest(method, options, (requestOptions) =>
        client.request({ method, params }, schema, requestOptions),
      );
      pageList.push(page);
      if (!page.nextCursor) return pageList;
      totalLength += JSON.stringify(page).length;
      if (totalLength > MAX_MESSAGE_BYTES) throw createMessageSizeError(channel.label);
      params = { cursor: page.nextCursor };
    }
    throw new Refusal("SERVER_ERROR", {
      message: `${channel.label} has more than ${MAX_PAGES} pages of ${method}.`,
    });
  }

  try {
    await sendRequest("initialize", options, (requestOptions) =>
      limitHandshakeTime(client.connect(channel.transport, requestOptions), requestOptions),
    );
  } catch (error) {
    await close();
    throw error;
  }

  return {
    listTools: async (options) =>
      (await fetchAllPages("tools/list", toolPageSchema, options)).flatMap((page) => page.tools),
    listResources: async (options) =>
      (await fetchAllPages("resources/list", resourcePageSchema, options)).flatMap((page) => page.resources),
    readResource: (uri, options) =>
      sendRequest("resources/read", options, (requestOptions) =>
        client.request({ method: "resources/read", params: { uri } }, readResultSchema, requestOptions),
      ),
    callTool: (name, args, options) =>
      sendRequest("tools/call", options, (requestOptions) =>
        client.callTool({ name, arguments: args }, requestOptions),
      ),
    isOpen: () => closing === undefined && channel.getFailure() === undefined,
    isStateful: () => target.transport === "stdio" || channel.transport.sessionId !== undefined,
    close,
  };
}

/** The SDK applies no timeout to the notification that completes the handshake. */
async function limitHandshakeTime(
  handshake: Promise<void>,
  { signal, timeout }: RequestOptions,
): Promise<void> {
  const { promise: timedOut, reject } = Promise.withResolvers<never>();
  const message = `The handshake timed out after ${timeout} ms.`;
  using _timer = setTimeout(() => reject(new SdkError(SdkErrorCode.RequestTimeout, message)), timeout);
  await waitUnlessAborted(Promise.race([handshake, timedOut]), signal);
}

/** Whether `error` is how a server that supports only the 2026 protocol rejects `initialize`. */
function requiresModernProtocol(error: unknown): boolean {
  return error instanceof Refusal && ("rpcCode" in error.details || error.details.status === 400);
}

/** Tries the 2025 handshake first: most servers accept it, which saves a probe and, on stdio, a process. */
export async function openSession(
  target: ServerTarget,
  options: ConnectOptions,
  spawnedProcess?: ServerProcess,
): Promise<Session> {
  const channel = async (serverProcess?: ServerProcess) =>
    target.transport === "stdio"
      ? createStdioChannel(
          target.command,
          serverProcess ?? spawnServerProcess(target),
          options.preservesDigits,
        )
      : (await import("./http-channel.ts")).createHttpChannel(target, options.guard, options.preservesDigits);
  try {
    return await initializeSession(target, await channel(spawnedProcess), "legacy", options);
  } catch (error) {
    if (!requiresModernProtocol(error)) throw error;
    return initializeSession(target, await channel(), "auto", options);
  }
}
