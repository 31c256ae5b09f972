import { z } from "zod";
import { detectPartialResponse } from "../../actions/partial-response.ts";
import { runNamedAction } from "../../actions/run.ts";
import type { Caller } from "../../auth/permissions.ts";
import { authorizeAction } from "../../auth/rate-limits.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import { type BuiltInStep, describeUpstreamFailure, forwardedArgsSchema } from "../../data/step.ts";
import { resolvePath } from "../references.ts";

const argsSchema = z.strictObject({
  action: z.string(),
  input: forwardedArgsSchema.optional(),
  path: z.string().optional(),
});

export function createActionRunStep(
  services: Parameters<typeof authorizeAction>[0] & Parameters<typeof runNamedAction>[0],
  caller: Caller,
  catalog: Catalog,
): BuiltInStep<z.infer<typeof argsSchema>> {
  return {
    id: "action:run",
    description: 'Runs a saved GET action. "path" picks a part of its answer, such as "data.items".',
    args: argsSchema,
    needsExecute: true,
    describeFailure: describeUpstreamFailure,
    async run({ action, input = {}, path = "" }, { signal, note }) {
      const account = await authorizeAction(services, caller);
      const { body, headers } = await runNamedAction(services, account, catalog, action, input, signal);
      const value = resolvePath(body, path, `The answer of "${action}"`);
      const partial = detectPartialResponse(body, path, { headers });
      if (partial) note(partial);
      return value;
    },
  };
}
