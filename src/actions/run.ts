// Runs a saved action by name. `call.ts` loads the validators, so it is imported on first use.

import type { Catalog } from "../catalog/catalog.ts";
import { Refusal } from "../common/errors.ts";
import type { JsonObject } from "../common/json.ts";
import { formatSuggestion } from "../common/suggestions.ts";
import { truncateText } from "../common/text.ts";
import type { Account } from "../store/accounts.ts";
import type { ActionResponse, ActionServices } from "./call.ts";

/** Runs a saved action for a dashboard. Dashboards rerun without user input, so only GET actions are allowed. */
export async function runNamedAction(
  services: ActionServices,
  account: Account,
  catalog: Catalog,
  name: string,
  args: JsonObject,
  signal?: AbortSignal,
): Promise<ActionResponse> {
  const definition = catalog.actions.get(name)?.definition;
  if (!definition) {
    const message = `There is no saved action "${truncateText(name, 80)}".${formatSuggestion(name, catalog.actions.keys())} list_actions lists them.`;
    throw new Refusal("UNKNOWN_ACTION", { path: "action", message });
  }
  if (definition.kind !== "http" || definition.method !== "GET") {
    const message = `"${name}" is not an http GET. Only an action that reads can run without a click.`;
    throw new Refusal("ACTION_NOT_HTTP", { path: "action", message });
  }
  const { callAction } = await import("./call.ts");
  return callAction(services, { account, catalog, definition, args, signal });
}
