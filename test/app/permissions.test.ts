import { expect, test } from "vitest";
import { createAccount, deleteAccount, listAccounts } from "../../src/app/accounts.ts";
import { testAction } from "../../src/app/action-drafts.ts";
import { createBackup, restoreFromBackup } from "../../src/app/backup.ts";
import {
  closeCheckSession,
  getSessionSnapshot,
  runSessionAction,
  runSessionStep,
  startCheckSession,
} from "../../src/app/check-sessions.ts";
import { checkRegisteredServer, checkTarget, checkTool } from "../../src/app/checks.ts";
import { connectHost } from "../../src/app/connect.ts";
import { type AppContext, createAppContext } from "../../src/app/context.ts";
import { listEntries, removeEntries, saveEntries } from "../../src/app/entries.ts";
import { createKey, listKeys, revokeKey } from "../../src/app/keys.ts";
import {
  createProject,
  deleteProject,
  getProject,
  listProjects,
  updateProject,
} from "../../src/app/projects.ts";
import { listSecrets, resetMasterKey, setSecret } from "../../src/app/secrets.ts";
import {
  createServer,
  deleteServer,
  getServer,
  listProjectServers,
  listServers,
  listServerTools,
  registerDemoServer,
  setToolAllowed,
  updateServer,
} from "../../src/app/servers.ts";
import { createSignInLink, recordServerOrigin } from "../../src/app/sign-in.ts";
import { ANONYMOUS_CALLER, type Caller, createFullScopeCaller, SCOPES } from "../../src/auth/permissions.ts";
import { createWorkspace, getServices } from "../support/workspace.ts";

type UseCase = (context: AppContext, input: any) => Promise<unknown>;

const { account } = await createWorkspace();
const createKeyCaller = (omittedScope?: string): Caller => ({
  account,
  keyId: "key_1",
  scopes: SCOPES.filter((scope) => scope !== omittedScope),
});

const operatorUseCases: UseCase[] = [
  createAccount,
  listAccounts,
  deleteAccount,
  createBackup,
  restoreFromBackup,
  resetMasterKey,
  createSignInLink,
  recordServerOrigin,
  registerDemoServer,
  checkTarget,
];
const userUseCases: UseCase[] = [
  createKey,
  listKeys,
  revokeKey,
  connectHost,
  setSecret,
  listSecrets,
  saveEntries,
  listEntries,
  removeEntries,
  testAction,
  setToolAllowed,
];
const manageUseCases: UseCase[] = [
  listProjects,
  getProject,
  createProject,
  updateProject,
  deleteProject,
  listServers,
  listProjectServers,
  getServer,
  listServerTools,
  createServer,
  updateServer,
  deleteServer,
];
const checkUseCases: UseCase[] = [
  checkTool,
  checkRegisteredServer,
  startCheckSession,
  getSessionSnapshot,
  runSessionStep,
  runSessionAction,
  closeCheckSession,
];

const createCases = (useCases: UseCase[], callerLabel: string, caller: Caller, expectedCode: string) =>
  useCases.map((useCase) => ({ name: useCase.name, useCase, callerLabel, caller, expectedCode }));

// The input is invalid, so each case also shows that the permission is checked before the input.
test.each([
  ...createCases(operatorUseCases, "a signed-in user", createFullScopeCaller(account), "FORBIDDEN"),
  ...createCases(userUseCases, "a key with every scope", createKeyCaller(), "FORBIDDEN"),
  ...createCases(userUseCases, "an anonymous caller", ANONYMOUS_CALLER, "FORBIDDEN_SCOPE"),
  ...createCases(manageUseCases, "a key without manage", createKeyCaller("manage"), "FORBIDDEN_SCOPE"),
  ...createCases(checkUseCases, "a key without check", createKeyCaller("check"), "FORBIDDEN_SCOPE"),
])("$name rejects $callerLabel", async ({ useCase, caller, expectedCode }) => {
  const context = createAppContext(await getServices(), caller);
  await expect(useCase(context, {})).rejects.toMatchObject({ code: expectedCode });
});

test.each<[UseCase, object, string]>([
  [createKey, { scopes: ["admin"] }, "scopes.0"],
  [connectHost, { host: "notepad", scopes: [], origin: "http://127.0.0.1:1" }, "host"],
  [setSecret, { name: "token" }, "value"],
  [removeEntries, [{ type: "dashboard", name: "ops" }], "0.type"],
  [checkTool, { projectId: "default", id: "demo", options: {} }, "toolName"],
  [runSessionStep, { sessionId: "1", step: { kind: "wait" } }, "step.ms"],
])("a use case validates its own input: %# names the invalid field", async (useCase, input, expectedPath) => {
  const context = createAppContext(await getServices(), createFullScopeCaller(account));
  await expect(useCase(context, input)).rejects.toMatchObject({
    code: "VALIDATION_ERROR",
    path: expectedPath,
  });
});
