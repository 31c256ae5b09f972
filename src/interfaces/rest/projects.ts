import { z } from "zod";
import {
  createProject,
  deleteProject,
  getProject,
  listProjects,
  projectFieldsSchema,
  updateProject,
} from "../../app/projects.ts";
import type { Project } from "../../store/projects.ts";
import { createListSchema, deletedSchema, timestampFields } from "../http/resources.ts";
import { defineOperation } from "./operation.ts";

const projectSchema = z
  .object({ id: z.string(), ...projectFieldsSchema.shape, ...timestampFields })
  .meta({ id: "Project" });

const serializeProject = ({ details, ...project }: Project) => ({ ...project, ...details });

export const projectOperations = [
  defineOperation({
    id: "listProjects",
    method: "get",
    path: "/projects",
    summary: "List the account's projects",
    scope: "manage",
    response: createListSchema(projectSchema),
    run: async (context) => ({ items: (await listProjects(context)).map(serializeProject) }),
  }),

  defineOperation({
    id: "createProject",
    method: "post",
    path: "/projects",
    summary: "Create a project",
    scope: "manage",
    body: projectFieldsSchema,
    response: projectSchema,
    status: 201,
    errors: { 409: "The account has reached its limit of projects." },
    run: async (context, { body }) => serializeProject(await createProject(context, body)),
  }),

  defineOperation({
    id: "getProject",
    method: "get",
    path: "/projects/{projectId}",
    summary: "Read a project",
    scope: "manage",
    response: projectSchema,
    run: async (context, { projectId: id }) => serializeProject(await getProject(context, { id })),
  }),

  defineOperation({
    id: "updateProject",
    method: "patch",
    path: "/projects/{projectId}",
    summary: "Change a project",
    scope: "manage",
    body: projectFieldsSchema.partial(),
    response: projectSchema,
    run: async (context, { projectId: id, body }) =>
      serializeProject(await updateProject(context, { id, changes: body })),
  }),

  defineOperation({
    id: "deleteProject",
    method: "delete",
    path: "/projects/{projectId}",
    summary: "Delete a project and its servers",
    scope: "manage",
    response: deletedSchema,
    errors: { 409: "The project is `default`, or a saved dashboard uses one of its servers." },
    async run(context, { projectId: id }) {
      await deleteProject(context, { id });
      return { id, deleted: true as const };
    },
  }),
];
