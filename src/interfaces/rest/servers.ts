import {
  createServer,
  deleteServer,
  getServer,
  listProjectServers,
  serverChangesSchema,
  serverFieldsSchema,
  updateServer,
} from "../../app/servers.ts";
import { createListSchema, deletedSchema, serializeServer, serverSchema } from "../http/resources.ts";
import { defineOperation } from "./operation.ts";

const COLLECTION_PATH = "/projects/{projectId}/servers";
const ITEM_PATH = `${COLLECTION_PATH}/{serverId}`;
const STDIO_ERRORS = { 403: "The key lacks the scope, or the server is a stdio server." };

export const serverOperations = [
  defineOperation({
    id: "listServers",
    method: "get",
    path: COLLECTION_PATH,
    summary: "List a project's servers",
    scope: "manage",
    response: createListSchema(serverSchema),
    run: async (context, { projectId }) => ({
      items: (await listProjectServers(context, { projectId })).map(serializeServer),
    }),
  }),

  defineOperation({
    id: "createServer",
    method: "post",
    path: COLLECTION_PATH,
    summary: "Register an HTTP server",
    scope: "manage",
    body: serverFieldsSchema,
    response: serverSchema,
    status: 201,
    errors: { ...STDIO_ERRORS, 409: "Another server of the project has that name." },
    run: async (context, { projectId, body }) =>
      serializeServer(await createServer(context, { projectId, fields: body })),
  }),

  defineOperation({
    id: "getServer",
    method: "get",
    path: ITEM_PATH,
    summary: "Read a server",
    scope: "manage",
    response: serverSchema,
    run: async (context, { projectId, serverId: id }) =>
      serializeServer(await getServer(context, { projectId, id })),
  }),

  defineOperation({
    id: "updateServer",
    method: "patch",
    path: ITEM_PATH,
    summary: "Change an HTTP server",
    description:
      "A new URL clears `allowedTools`. One on another origin also drops the stored headers: send them again in the same request.",
    scope: "manage",
    body: serverChangesSchema,
    response: serverSchema,
    errors: {
      ...STDIO_ERRORS,
      409: "Another server of the project has that name, or `expectedUpdatedAt` is stale.",
    },
    run: async (context, { projectId, serverId: id, body }) =>
      serializeServer(await updateServer(context, { projectId, id, changes: body })),
  }),

  defineOperation({
    id: "deleteServer",
    method: "delete",
    path: ITEM_PATH,
    summary: "Delete an HTTP server",
    scope: "manage",
    response: deletedSchema,
    errors: { ...STDIO_ERRORS, 409: "A saved dashboard uses the server." },
    async run(context, { projectId, serverId: id }) {
      await deleteServer(context, { projectId, id });
      return { id, deleted: true as const };
    },
  }),
];
