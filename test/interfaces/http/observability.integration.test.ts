import { expect, test } from "vitest";
import { createToolRequest } from "../../../bench/load.ts";
import {
  createCardInput,
  createFullScopeKey,
  fetchStatus,
  fetchToolResult,
  formatPostHeaders,
  postToolCall,
  runCliOnStore,
  sendPartialRequest,
  startServerOnStore,
} from "../../support/deployment.ts";
import { stopProcess } from "../../support/server.ts";
import { createSqliteOptions, MASTER_KEY } from "../../support/store.ts";

test("the log is JSON with request ids, and holds no key, token or data", async () => {
  const location = await createSqliteOptions();
  const key = await createFullScopeKey(location);
  const { url, output, process } = await startServerOnStore(location, ["--log-level", "debug"]);
  const signIn = new URL(await runCliOnStore(location, ["login"]));

  const rendered = await postToolCall(url, key, "render_widget", createCardInput("private-title"));
  const { viewId } = ((await rendered.json()) as any).result.structuredContent;
  await fetch(
    `${url}/mcp?key=${key}`,
    createToolRequest({ name: "render_widget", args: { widget: "private-kind" } }),
  );
  await fetch(`${url}/mcp`, { method: "POST", body: '{"private-body' });
  await fetch(`${url}/projects/private-project`, { headers: { authorization: `Bearer ${key}` } });
  await fetch(`${url}/v/${viewId}`);
  await fetch(signIn, { redirect: "manual" });
  for (const start of [
    `${formatPostHeaders("Content-Length: 99")}private`,
    `${formatPostHeaders("Transfer-Encoding: chunked")}7\r\nprivate`,
  ]) {
    const { socket, closed } = await sendPartialRequest(url, start);
    socket.end();
    await closed;
  }
  await stopProcess(process);

  const [_serving, _designer, ...lines] = output().trim().split("\n");
  const records = lines.map((line) => JSON.parse(line));
  const requestId = rendered.headers.get("x-request-id");
  expect(records.filter((record) => record.requestId === requestId)).toMatchObject([
    { msg: "tool call", tool: "render_widget", outcome: "ok" },
    { msg: "request", method: "POST", route: "/mcp", status: 200 },
  ]);
  expect(records.filter(({ level }) => level === "error")).toEqual([]);
  for (const secret of [key, MASTER_KEY, viewId, signIn.searchParams.get("token"), "private"]) {
    expect(output()).not.toContain(secret);
  }
});

test("metrics count calls on the operator's port alone, under labels that no caller chooses", async () => {
  const { url, output } = await startServerOnStore(await createSqliteOptions(), ["--metrics-port", "0"]);
  await fetchToolResult(url, undefined, "render_widget", createCardInput("Ghent"));
  await fetchToolResult(url, undefined, "render_widget", { widget: "chosen" });
  await postToolCall(url, undefined, "chosen", {});
  await fetch(`${url}/chosen`);
  expect(await fetchStatus(`${url}/metrics`)).toBe(404);

  const metrics = await (await fetch(output().match(/http:\/\/127\.0\.0\.1:\d+\/metrics/)[0])).text();
  expect(metrics).toContain('vitrine_tool_call_seconds_count{tool="render_widget",outcome="ok"} 1');
  expect(metrics).toContain('vitrine_tool_call_seconds_count{tool="render_widget",outcome="error"} 1');
  expect(metrics).toContain('vitrine_request_seconds_count{route="/mcp",status="200"} 3');
  expect(metrics).toContain("process_resident_memory_bytes");
  expect(metrics).not.toContain("chosen");
});
