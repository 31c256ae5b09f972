// Use cases for projects, which group an account's servers.
import { z } from "zod";
import { requireScope } from "../auth/permissions.ts";
import { Refusal } from "../common/errors.ts";
import { parseRequest } from "../common/validation.ts";
import { DEFAULT_PROJECT } from "../store/accounts.ts";
import type { Project } from "../store/projects.ts";
import type { StoreContext } from "./context.ts";
import { assertBelowLimit, generateId, nameSchema } from "./internal/identifiers.ts";
import { findProject, requireProject } from "./internal/server-lookup.ts";
import { assertServersUnused } from "./servers.ts";

const optionalTextSchema = z.string().max(2000).nullish();
const opaqueTextSchema = optionalTextSchema.describe(
  "Stored and returned. A project is visible only to its own account.",
);
export const projectFieldsSchema = z.object({
  name: nameSchema,
  description: optionalTextSchema,
  icon: optionalTextSchema,
  visibility: opaqueTextSchema,
  organizationId: opaqueTextSchema,
});
type ProjectFields = z.input<typeof projectFieldsSchema>;

export async function listProjects({ services: { store }, caller }: StoreContext): Promise<Project[]> {
  return store.projects.list(requireScope(caller, "manage").id);
}

export async function getProject(context: StoreContext, { id }: { id: string }): Promise<Project> {
  return requireProject(await listProjects(context), id);
}

export async function createProject(
  { services: { store }, caller }: StoreContext,
  fields: ProjectFields,
): Promise<Project> {
  const account = requireScope(caller, "manage");
  const { name, ...details } = parseRequest(projectFieldsSchema, fields);
  return store.projects.save(account.id, (projects) => {
    assertBelowLimit("project", projects.length);
    return { id: generateId("project"), name, details };
  });
}

export async function updateProject(
  { services: { store }, caller }: StoreContext,
  { id, changes }: { id: string; changes: Partial<ProjectFields> },
): Promise<Project> {
  const account = requireScope(caller, "manage");
  const { name, ...details } = parseRequest(projectFieldsSchema.partial(), changes);
  return store.projects.save(account.id, (projects) => {
    const stored = requireProject(projects, id);
    return { id, name: name ?? stored.name, details: { ...stored.details, ...details } };
  });
}

/** Deletes a project and its servers, unless a saved dashboard uses one of them. */
export async function deleteProject(
  { services: { store }, caller }: StoreContext,
  { id }: { id: string },
): Promise<void> {
  const account = requireScope(caller, "manage");
  await findProject(store, account.id, id);
  if (id === DEFAULT_PROJECT) {
    throw new Refusal("CONFLICT", {
      message: `Every account keeps the project "${id}". Delete its servers instead.`,
    });
  }
  await store.projects.remove(account.id, id, assertServersUnused);
}
