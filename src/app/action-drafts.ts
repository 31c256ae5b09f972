// The use case that calls an unsaved action. It loads the validators, so import it with `await import()`.
import { z } from "zod";
import { callAction } from "../actions/call.ts";
import { requireUser } from "../auth/permissions.ts";
import { authorizeAction } from "../auth/rate-limits.ts";
import { reviewDrafts } from "../catalog/review.ts";
import { Refusal } from "../common/errors.ts";
import { jsonObjectSchema, parseRequest } from "../common/validation.ts";
import { assertNoProblems } from "../dashboards/compose.ts";
import type { AppContext } from "./context.ts";

export const testActionSchema = z.object({ entry: z.unknown(), args: jsonObjectSchema });

/** Sends the HTTP request of the draft `entry`, with the account's secrets. They are masked in `response`. */
export async function testAction(
  { services, caller, signal }: AppContext,
  input: z.input<typeof testActionSchema>,
) {
  // A draft can send a secret to any URL, so no key may call this.
  requireUser(caller, "call an unsaved action");
  const { entry, args } = parseRequest(testActionSchema, input);
  const account = await authorizeAction(services, caller);
  const { drafts, problems, catalog } = await reviewDrafts(
    [entry],
    await services.store.entries.list(account.id),
  );
  assertNoProblems(problems);
  const definition = catalog.actions.get(
    drafts.find(({ type }) => type === "action")?.name ?? "",
  )?.definition;
  if (definition?.kind !== "http") {
    throw new Refusal("ACTION_NOT_HTTP", {
      path: "definition.kind",
      message: "Only an http action has a call to test.",
    });
  }
  const startedAt = performance.now();
  const { body: response } = await callAction(services, { account, catalog, definition, args, signal });
  return { response, elapsedMs: Math.round(performance.now() - startedAt) };
}
