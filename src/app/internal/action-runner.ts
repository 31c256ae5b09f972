// Calls an action's binding and updates the document. It loads the validators, so import it with `await import()`.
import { findWriteConflict } from "../../actions/apply-response.ts";
import { callBinding, getLoadArguments } from "../../actions/binding.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import { Refusal } from "../../common/errors.ts";
import type { JsonObject } from "../../common/json.ts";
import type { Account } from "../../store/accounts.ts";
import type { View, ViewDocument } from "../../views/repository.ts";
import { LOAD_BINDING_ID } from "../../widgets/template/template.ts";
import type { AppContext } from "../context.ts";
import { type ActionLocation, requireActionTarget } from "./action-target.ts";

/** A reload can itself conflict with an action. */
const MAX_RELOAD_COUNT = 2;

interface ActionRun {
  context: AppContext;
  account: Account;
  catalog: Catalog;
  location: ActionLocation;
  /** Called once the API has accepted a request other than GET. */
  onWrite(): void;
}

/** A stored view, or the document of an inline payload. */
type ActionSource = View | { head?: undefined; document: ViewDocument };

async function runBinding(
  { context: { services, caller }, account, catalog, location, onWrite }: ActionRun,
  source: ActionSource,
  id: string,
  args: JsonObject,
) {
  const { kind, data: baseData } = requireActionTarget(source.document, location, catalog.kinds).payload;
  const applyResponse = await callBinding(services, { account, catalog, kind, id, args, onWrite });
  let conflictPath: string | undefined;
  // The response is applied to the latest revision, so that a concurrent action's write is preserved.
  const updateDocument = (document: ViewDocument) => {
    const { payload, replace } = requireActionTarget(document, location, catalog.kinds);
    const updatedPayload = applyResponse(payload);
    conflictPath = findWriteConflict(baseData, payload.data, updatedPayload.data);
    return replace(updatedPayload);
  };
  const updated: ActionSource = source.head
    ? await services.views.update(source, caller, updateDocument)
    : { document: updateDocument(source.document) };
  return {
    updated,
    conflictPath,
    needsReload: catalog.getBinding(kind, id)?.source.output?.mode === "reload",
  };
}

function throwReloadError(error: unknown): never {
  if (!(error instanceof Refusal)) throw error;
  throw new Refusal(error.code, {
    path: error.path,
    message: `The action went through, but the data could not be loaded again. ${error.message}`,
    details: { ...error.details, effect: "applied" },
    cause: error,
  });
}

/**
 * When two responses write the same field, their order of arrival does not determine which is newer, so the widget's
 * `load` binding reads the value from the API again. Without that binding, `conflictPath` names the field.
 */
export async function runAction(
  run: ActionRun,
  source: ActionSource,
  bindingId: string,
  args: JsonObject,
): Promise<{ updated: ActionSource; conflictPath?: string }> {
  const { context, catalog, location } = run;
  let outcome = await runBinding(run, source, bindingId, args);
  for (let count = 0; count < MAX_RELOAD_COUNT && (outcome.needsReload || outcome.conflictPath); count++) {
    const { payload } = requireActionTarget(outcome.updated.document, location, catalog.kinds);
    const loadArgs = getLoadArguments(payload, catalog);
    if (!loadArgs && !outcome.needsReload) break;
    const latest = source.head
      ? await context.services.views.openForWrite(source.head.id, context.caller)
      : outcome.updated;
    outcome = await runBinding(run, latest, LOAD_BINDING_ID, loadArgs ?? {}).catch(throwReloadError);
  }
  return outcome;
}
