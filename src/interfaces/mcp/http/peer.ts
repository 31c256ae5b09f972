import type { Context } from "hono";
import { isLocalServer } from "../../../app/services.ts";
import { ANONYMOUS_CALLER, type Caller } from "../../../auth/permissions.ts";
import { limitAnonymousRate } from "../../../auth/rate-limits.ts";
import { Refusal } from "../../../common/errors.ts";
import { RESULT_MODES } from "../../../config/settings.ts";
import { isStoreUnavailable } from "../../../store/database.ts";
import { authenticateRequest, createUnauthorizedError, describeUnrecognisedKey } from "../../http/auth.ts";
import { getClientAddress } from "../../http/client-address.ts";
import type { Env } from "../../http/env.ts";
import { getOwnOrigin } from "../../http/origin.ts";
import type { Peer } from "../peer.ts";

async function authorizeAnonymous(c: Context<Env>): Promise<Caller> {
  const { services } = c.var;
  const { settings } = services;
  if (settings.requireKey) throw createUnauthorizedError(c);
  if (isLocalServer(settings)) return ANONYMOUS_CALLER;
  await limitAnonymousRate(services, getClientAddress(c));
  return ANONYMOUS_CALLER;
}

/** A separate function, so that its closures do not capture the request: the SDK retains a peer after the response. */
function createAuthenticatedPeer(
  fields: Pick<Peer, "requestId" | "resultMode" | "keyWarning">,
  caller: Caller,
  origin: string | undefined,
): Peer {
  const getViewUrl = async (viewId: string) => origin && `${origin}/v/${viewId}`;
  return { scopes: caller.scopes, getCaller: async () => caller, getViewUrl, ...fields };
}

/** Authenticates one request to `/mcp`. */
export async function createHttpPeer(c: Context<Env>, method: unknown): Promise<Peer> {
  const requestId = c.get("requestId");
  const { settings } = c.get("services");
  const requestedMode = c.req.query("results") ?? settings.results;
  const resultMode = RESULT_MODES.find((mode) => mode === requestedMode);
  if (!resultMode) {
    const message = `The query parameter "results" must be one of: ${RESULT_MODES.join(", ")}.`;
    throw new Refusal("VALIDATION_ERROR", { path: "results", message });
  }
  try {
    const caller = (await authenticateRequest(c)) ?? (await authorizeAnonymous(c));
    const keyProblem = caller.account ? undefined : describeUnrecognisedKey(c);
    const keyWarning = keyProblem && `${keyProblem} This call had anonymous access only. Tell the user.`;
    return createAuthenticatedPeer(
      { requestId, resultMode, keyWarning },
      caller,
      caller.account || isLocalServer(settings) ? getOwnOrigin(c) : undefined,
    );
  } catch (error) {
    // A key cannot be read while the store is unavailable. Tools that need no key still run, and the others report the fault.
    if (!isStoreUnavailable(error) || settings.requireKey || method === "tools/list") throw error;
    return {
      requestId,
      resultMode,
      scopes: ANONYMOUS_CALLER.scopes,
      getCaller: () => Promise.reject(error),
      getViewUrl: async () => undefined,
    };
  }
}
