import { expect, test } from "vitest";
import { createProject, deleteProject, updateProject } from "../../src/app/projects.ts";
import {
  createServer,
  deleteServer,
  listServers,
  setToolAllowed,
  updateServer,
} from "../../src/app/servers.ts";
import { createWorkspace } from "../support/workspace.ts";

const SERVER_URL = "https://desk.test/mcp?team=a";

async function createDesk() {
  const workspace = await createWorkspace();
  const fields = { name: "Desk", url: SERVER_URL, headers: { "X-Key": "secret" } };
  const { projectId, id } = await createServer(workspace.context, { projectId: "default", fields });
  const name = { projectId, id };
  const server = await setToolAllowed(workspace.context, { ...name, tool: "close", isAllowed: true });
  const getServers = async () => (await listServers(workspace.context)).map(({ server }) => server);
  return { ...workspace, name, server, getServers };
}

test("neither a server that a dashboard calls nor its project can be deleted, even if renamed and disabled", async () => {
  const { context, saveDashboard } = await createWorkspace();
  const { id: projectId } = await createProject(context, { name: "Support" });
  const { id } = await createServer(context, { projectId, fields: { name: "Desk", url: SERVER_URL } });
  const steps = [{ id: "tickets", step: "mcp:call", args: { server: `${projectId}/${id}`, tool: "list" } }];
  await saveDashboard({ steps });
  await updateServer(context, { projectId, id, changes: { name: "Old desk", enabled: false } });

  const expectedError = { code: "CONFLICT", message: expect.stringContaining('dashboard "Operations"') };
  await expect(deleteServer(context, { projectId, id })).rejects.toMatchObject(expectedError);
  await expect(deleteProject(context, { id: projectId })).rejects.toMatchObject(expectedError);
  expect(await listServers(context)).toMatchObject([{ usedBy: [{ id: "ops" }] }]);

  await saveDashboard({ steps: [] });
  await deleteProject(context, { id: projectId });
  expect((await saveDashboard({ steps })).warnings).toEqual([`There is no server "${projectId}/${id}".`]);
});

test.each([
  [{ name: "Helpdesk" }, ["close"], ["X-Key"]],
  [{ url: "https://desk.test/mcp?team=***" }, ["close"], ["X-Key"]],
  [{ url: "https://desk.test/mcp?team=b" }, [], ["X-Key"]],
  [{ url: "https://desk.test/v2" }, [], ["X-Key"]],
  [{ url: "https://desk.test:8443/mcp" }, [], []],
])(
  "the change %j leaves the allowed tools %j and the headers %j",
  async (changes, expectedTools, expectedHeaders) => {
    const { context, name } = await createDesk();
    const { allowedTools, target } = await updateServer(context, { ...name, changes });
    expect([allowedTools, Object.keys((target as any).headers ?? {})]).toEqual([
      expectedTools,
      expectedHeaders,
    ]);
  },
);

test("concurrent updates restore neither a withdrawn tool nor a deleted server or project", async () => {
  const { context, name, getServers } = await createDesk();
  await Promise.all([
    setToolAllowed(context, { ...name, tool: "close", isAllowed: false }),
    updateServer(context, { ...name, changes: { name: "Helpdesk" } }),
    updateServer(context, { ...name, changes: { timeout: 500 } }),
  ]);
  expect(await getServers()).toMatchObject([{ name: "Helpdesk", timeoutMs: 500, allowedTools: [] }]);

  await Promise.allSettled([
    updateServer(context, { ...name, changes: { name: "Again" } }),
    deleteServer(context, name),
  ]);
  expect(await getServers()).toEqual([]);

  const { id } = await createProject(context, { name: "Support" });
  await deleteProject(context, { id });
  await expect(updateProject(context, { id, changes: { name: "Again" } })).rejects.toMatchObject({
    code: "NOT_FOUND",
  });
});

test("a stale version can neither change a server nor allow a tool on its new URL", async () => {
  const { context, name, server } = await createDesk();
  const expectedUpdatedAt = server.updatedAt;
  await updateServer(context, { ...name, changes: { url: "https://other.test/mcp", expectedUpdatedAt } });
  const conflict = { code: "CONFLICT" };
  await expect(
    updateServer(context, { ...name, changes: { name: "B", expectedUpdatedAt } }),
  ).rejects.toMatchObject(conflict);
  await expect(
    setToolAllowed(context, { ...name, tool: "close", isAllowed: true, expectedUpdatedAt }),
  ).rejects.toMatchObject(conflict);
});

test("a name is unique, also for the operator and for concurrent requests", async () => {
  const { context, server } = await createDesk();
  const operatorFields = { id: "Desk", target: server.target, allowedTools: [], replace: true };
  await expect(
    createServer(context, { projectId: "default", fields: { name: "Desk" }, operatorFields }),
  ).rejects.toMatchObject({ code: "CONFLICT", path: "name" });
  const input = { projectId: "default", fields: { name: "Shop", url: SERVER_URL } };
  const outcomes = await Promise.allSettled([createServer(context, input), createServer(context, input)]);
  expect(outcomes.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
  await expect(
    createServer({ ...context, isOperator: false }, { ...input, operatorFields }),
  ).rejects.toMatchObject({ code: "FORBIDDEN" });
});
