import { Hono } from "hono";
import type { Services } from "../../app/services.ts";
import { waitUnlessAborted } from "../../common/concurrency.ts";
import { Refusal } from "../../common/errors.ts";
import { getAtPath } from "../../common/json.ts";
import { limitBody } from "../http/body.ts";
import type { Env } from "../http/env.ts";
import { createErrorResponse } from "../http/errors.ts";
import { checkHostAndOrigin } from "../http/origin.ts";
import { observeRequests } from "../http/request-log.ts";
import { assetRoutes } from "./assets.ts";
import { createViewLinkRoutes } from "./view-link.ts";

const READINESS_TIMEOUT_MS = 2000;

/** Throws if the store refuses the ping or exceeds `READINESS_TIMEOUT_MS`. */
async function checkReadiness({ store }: Services): Promise<void> {
  const timeoutSignal = AbortSignal.timeout(READINESS_TIMEOUT_MS);
  await waitUnlessAborted(store.ping(), timeoutSignal).catch((error) => {
    throw timeoutSignal.aborted
      ? new Refusal("STORE_UNAVAILABLE", { message: "The store did not answer within 2 s.", cause: error })
      : error;
  });
}

/** A client that disconnects while sending its body is not a server error, and must not fill the error log. */
function translateClientAbort(error: Error): Error {
  const isClientAbort = getAtPath(error, ["code"]) === "ECONNRESET" && error.message === "aborted";
  return isClientAbort
    ? new Refusal("VALIDATION_ERROR", { message: "The request was cut off.", cause: error })
    : error;
}

/** Serves only view links and health probes, which is all that a `stdio` server listens for. */
export function createLinkApp(services: Services): Hono<Env> {
  return (
    new Hono<Env>()
      .onError((error, c) => createErrorResponse(translateClientAbort(error), c))
      .notFound((c) =>
        createErrorResponse(new Refusal("NOT_FOUND", { message: "There is nothing at this path." }), c),
      )
      .use(observeRequests(services))
      // Probes precede the host check, because they may use any address of the machine.
      .get("/healthz", (c) => c.json({ status: "ok" }))
      .get("/readyz", (c) => checkReadiness(services).then(() => c.json({ status: "ready" })))
      .use(checkHostAndOrigin(services.settings), limitBody)
      .route("/", assetRoutes)
      .route("/v", createViewLinkRoutes(services))
  );
}
