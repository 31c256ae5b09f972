import type { RequestListener } from "node:http";
import { registerCleanup } from "./cleanup.ts";
import { startHttpServer } from "./mcp-app.ts";

export const PORTS = [
  { port: "Rotterdam", region: "Europe", containers: 13_400 },
  { port: "Antwerp", region: "Europe", containers: 12_500 },
  { port: "Busan", region: "Asia", containers: 23_000 },
];
export const table = { widget: "table", data: PORTS, meta: { title: "Ports" } };
export const card = { widget: "card", data: { title: "Berth 7", fields: { depth: "16 m" } } };

export const createCrateRows = (rowCount: number) =>
  Array.from({ length: rowCount }, (_, index) => ({
    crate: `Crate ${index + 1}`,
    weight: ((index * 37) % 9973) + 1,
  }));

export const EMPTY_RESULT = { content: [], structuredContent: {} };
export const NO_TOOLS = { hostCapabilities: { serverTools: undefined } };
export const EXPIRED_RESULT = {
  isError: true,
  content: [
    { type: "text", text: JSON.stringify({ code: "UNKNOWN_VIEW", path: "viewId", message: "It expired." }) },
  ],
};

/** Returns a promise that the test resolves with `open`, to delay a response. */
export function createGate() {
  const { promise: opened, resolve: open } = Promise.withResolvers<void>();
  return { open, opened };
}

/** Starts an HTTP server that closes when the test file ends, and returns its origin. */
export async function startOrigin(handler: RequestListener) {
  const { origin, close } = await startHttpServer(handler);
  registerCleanup(close);
  return origin;
}

/** Returns a tool result that contains `tree`, as another server's module might send it. */
export const createTreeResult = (tree: unknown, extraFields = {}) => ({
  content: [],
  structuredContent: { tree, css: "", ...extraFields },
});
