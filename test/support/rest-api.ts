import type { TestServer } from "./server.ts";

/** Calls a server's REST API with one key. */
export function createRestClient(server: TestServer, key?: string) {
  async function send(method: string, path: string, body?: unknown, signal?: AbortSignal) {
    const response = await fetch(server.url + path, {
      method,
      headers: key ? { authorization: `Bearer ${key}` } : {},
      body: typeof body === "string" ? body : JSON.stringify(body),
      signal,
    });
    return { status: response.status, headers: response.headers, body: (await response.json()) as any };
  }
  const render = (id: string, body: unknown, signal?: AbortSignal) =>
    send("POST", `/api/v1/projects/default/servers/${id}/widgets/render`, body, signal);
  return { send, render };
}

export type RestClient = ReturnType<typeof createRestClient>;

export const createErrorResponse = (status: number, code: string) => ({ status, body: { code } });

export const clickReorderStep = { kind: "click", target: { role: { role: "button", name: "Reorder" } } };
