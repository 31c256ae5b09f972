// The signed-in account, its keys, and the configuration that connects a host.
import { z } from "zod";
import { connectHost, connectHostSchema, listHosts } from "../../../app/connect.ts";
import { nameSchema } from "../../../app/internal/identifiers.ts";
import { createKey, createKeySchema, listKeys, revokeKey, revokeKeySchema } from "../../../app/keys.ts";
import { requireScope } from "../../../auth/permissions.ts";
import { defineOperation } from "./operation.ts";

export const accountOperations = {
  account: defineOperation(z.object({}), async (_, { caller }) => {
    const { id, name } = requireScope(caller, "read");
    return { id, name, hosts: listHosts() };
  }),

  keys: defineOperation(z.object({}), (_, context) => listKeys(context)),

  /** The form requires a label. */
  createKey: defineOperation(createKeySchema.extend({ label: nameSchema }), (input, context) =>
    createKey(context, input),
  ),

  revokeKey: defineOperation(revokeKeySchema, (input, context) => revokeKey(context, input)),

  connectHost: defineOperation(connectHostSchema.omit({ origin: true }), (input, context, origin) =>
    connectHost(context, { ...input, origin }),
  ),
};
