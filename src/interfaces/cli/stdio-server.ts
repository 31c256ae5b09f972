import { Console } from "node:console";
import { setTimeout as sleep } from "node:timers/promises";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { MAX_REQUEST_BYTES } from "../../app/input.ts";
import { createServices, type Services } from "../../app/services.ts";
import { SCOPES } from "../../auth/permissions.ts";
import { authenticateOperator } from "../../auth/sign-in.ts";
import { createJsonLinesTransform } from "../../common/json-stream.ts";
import type { Settings } from "../../config/settings.ts";
import { ensureDataDirectory } from "../../config/storage.ts";
import { OWNER_ACCOUNT_NAME } from "../../store/accounts.ts";
import type { HttpListener } from "../http/listen.ts";
import type { Peer } from "../mcp/peer.ts";
import { createServerFactory } from "../mcp/server.ts";
import { stopOnSignals } from "./shutdown.ts";

/** The transport closes the connection on a longer line. Below this limit, an oversized call gets `TOO_LARGE`. */
const MAX_LINE_BYTES = 16 * MAX_REQUEST_BYTES;

const DRAIN_TIMEOUT_MS = 60_000;

async function listenForLinks(services: Services): Promise<HttpListener> {
  const [{ createLinkApp }, { startHttpListener }] = await Promise.all([
    import("../web/link-app.ts"),
    import("../http/listen.ts"),
  ]);
  return startHttpListener(createLinkApp(services), { host: "127.0.0.1", port: 0 });
}

export async function serveOnStdio(settings: Settings): Promise<void> {
  // Standard output carries the protocol, so a user's module logs to standard error.
  globalThis.console = new Console(process.stderr);
  if (!settings.databaseUrl) ensureDataDirectory(settings.dataDir);
  const services = await createServices(settings);
  const getCaller = () => authenticateOperator(services.store, settings.account);
  if (settings.account !== OWNER_ACCOUNT_NAME) await getCaller();

  if (process.stdin.isTTY) {
    console.error(
      "Waiting for MCP on standard input. A host starts this command: see `vitrine connect --help`.",
    );
  }

  let linkListener: Promise<HttpListener> | undefined;
  let activeCallCount = 0;
  const peer: Peer = {
    scopes: SCOPES,
    getCaller,
    resultMode: settings.results,
    trackCall() {
      activeCallCount++;
      return { end: () => activeCallCount-- };
    },
    // An agent in a terminal cannot show a widget, so it needs a link that works.
    async getViewUrl(viewId, isLean) {
      if (!isLean) return undefined;
      linkListener ??= listenForLinks(services);
      return `${(await linkListener).url}/v/${viewId}`;
    },
  };

  const createServer = createServerFactory(services);
  // `end: false`, because the transport drops in-flight calls when its input ends.
  const input = process.stdin.pipe(createJsonLinesTransform(MAX_LINE_BYTES), { end: false });
  const transport = new StdioServerTransport(input, process.stdout, {
    maxBufferSize: MAX_LINE_BYTES,
  });
  const connection = serveStdio(() => createServer(() => peer), { transport });
  const stop = stopOnSignals(async () => {
    const deadline = Date.now() + DRAIN_TIMEOUT_MS;
    do await sleep(10);
    while (activeCallCount > 0 && Date.now() < deadline);
    await connection.close();
    await (await linkListener)?.close();
    await services.close();
    // Flushes the last response.
    await new Promise((resolve) => process.stdout.write("", resolve));
  });
  process.stdin.once("close", stop).once("end", stop);
}
