import type { z } from "zod";
import type { ErrorCode } from "../../common/error-codes.ts";
import { Refusal } from "../../common/errors.ts";
import { parseLosslessJson } from "../../common/lossless-json.ts";
import type { Operations } from "../../interfaces/web/designer/operations.ts";
import { assertValidJson } from "./invalid-json.ts";

export type OperationName = keyof Operations;
export type OperationInput<Name extends OperationName> = z.input<Operations[Name]["input"]>;
export type OperationResult<Name extends OperationName> = Awaited<ReturnType<Operations[Name]["run"]>>;

/** Dispatched on `window` when the server rejects the session. */
export const SIGNED_OUT_EVENT = "vitrine:signed-out";

/** The account that this browser tab displays. The server rejects a request if the session belongs to another. */
export const browserTab = { accountId: "" };

interface ErrorBody {
  code: string;
  message: string;
  details?: { path?: string };
}

/** Calls the server operation `name`. Every failure rejects with a `Refusal` that has a user-facing message. */
export async function callOperation<Name extends OperationName>(
  name: Name,
  input: OperationInput<Name>,
): Promise<OperationResult<Name>> {
  assertValidJson(input);
  const response = await fetch(`/designer/api/${name}`, {
    method: "POST",
    headers: {
      "Content-Type": "application/json",
      ...(name !== "account" && { "Vitrine-Account": browserTab.accountId }),
    },
    body: JSON.stringify(input),
  }).catch((cause) => {
    throw new Refusal("UNREACHABLE", { message: "The server cannot be reached.", cause });
  });
  const body = await response
    .text()
    .then(parseLosslessJson)
    .catch((cause) => {
      throw new Refusal("UNREACHABLE", {
        message: `The server returned HTTP ${response.status} with a body that is not JSON.`,
        cause,
      });
    });
  if (response.ok) return body as OperationResult<Name>;

  const { code, message, details: { path = "", ...details } = {} } = body as ErrorBody;
  if (code === "UNAUTHORIZED") dispatchEvent(new Event(SIGNED_OUT_EVENT));
  throw new Refusal(code as ErrorCode, { path, message, details });
}
