import { z } from "zod";
import { checkRegisteredServer, serverCheckOptionsSchema } from "../../../app/checks.ts";
import {
  createServer,
  deleteServer,
  listServers,
  listServerTools,
  serverChangesSchema,
  serverFieldsSchema,
  serverNameSchema,
  setToolAllowed,
  setToolAllowedSchema,
  updateServer,
} from "../../../app/servers.ts";
import { DEFAULT_PROJECT } from "../../../store/accounts.ts";
import { serializeServer } from "../../http/resources.ts";
import { defineOperation } from "./operation.ts";

export const serverOperations = {
  servers: defineOperation(z.object({}), async (_, context) =>
    (await listServers(context)).map(({ server, usedBy }) => ({ ...serializeServer(server), usedBy })),
  ),

  addServer: defineOperation(serverFieldsSchema, async (fields, context) =>
    serializeServer(await createServer(context, { projectId: DEFAULT_PROJECT, fields })),
  ),

  changeServer: defineOperation(
    serverNameSchema.extend({ changes: serverChangesSchema }),
    async (input, context) => serializeServer(await updateServer(context, input)),
  ),

  removeServer: defineOperation(serverNameSchema, (name, context) => deleteServer(context, name)),

  serverTools: defineOperation(serverNameSchema, (name, context) => listServerTools(context, name)),

  allowTool: defineOperation(setToolAllowedSchema, async (input, context) =>
    serializeServer(await setToolAllowed(context, input)),
  ),

  checkServer: defineOperation(
    serverNameSchema.extend(
      serverCheckOptionsSchema.pick({ toolName: true, parameters: true, profiles: true }).shape,
    ),
    ({ toolName, parameters, profiles, ...name }, context) => {
      const toolOptions = toolName === undefined ? {} : { toolName, parameters };
      const options = {
        ...toolOptions,
        profiles,
        includeScreenshot: true,
        includeSnapshot: true,
        audit: true,
      };
      return checkRegisteredServer(context, { ...name, options });
    },
  ),
};
