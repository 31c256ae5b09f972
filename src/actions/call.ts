// Executes one http action: validates its arguments, sends the request, and scrubs and validates the response.

import type { Catalog } from "../catalog/catalog.ts";
import { getDeclaredArguments } from "../catalog/inspect-action.ts";
import { compileSchema, type SchemaValidator } from "../catalog/json-schema.ts";
import { Refusal } from "../common/errors.ts";
import { isNestedDeeperThan, type JsonObject, parseJson } from "../common/json.ts";
import { formatSuggestion } from "../common/suggestions.ts";
import { truncateText } from "../common/text.ts";
import { type FetchResponse, fetchThroughGuard } from "../network/fetch.ts";
import type { AddressGuard } from "../network/guard.ts";
import type { Account } from "../store/accounts.ts";
import type { Store } from "../store/store.ts";
import type { HttpDefinition } from "../widgets/template/action-schema.ts";
import { addEffect, getFetchEffect } from "./effect.ts";
import { getKeyring } from "./keyring.ts";
import { buildRequest } from "./request.ts";
import type { Scrubber } from "./scrub.ts";

const UTF8_DECODER = new TextDecoder();
const ACTION_LIMITS = { timeoutMs: 8000, maxBytes: 256 * 1024 };

const validatorCache = new WeakMap<HttpDefinition, { input?: SchemaValidator; output?: SchemaValidator }>();

function getValidators(definition: HttpDefinition) {
  const { input, output } = definition;
  return validatorCache.getOrInsertComputed(definition, () => ({
    // Formats are enforced on input only: rejecting a response for one would not undo the request.
    input: input && compileSchema(input, { checksFormats: true }),
    output: output && compileSchema(output),
  }));
}

function validateArguments(definition: HttpDefinition, args: JsonObject): void {
  const declared = getDeclaredArguments(definition);
  const urlQuery = new URLSearchParams(/\?.*/.exec(definition.url)?.[0]);
  for (const name of Object.keys(args)) {
    const path = `args.${truncateText(name, 80)}`;
    if (Object.hasOwn(definition.query ?? {}, name) || urlQuery.has(name)) {
      throw new Refusal("INVALID_ACTION_INPUT", {
        path,
        message: `${path} would replace a part of the query that the action fixes.`,
      });
    }
    if (!Object.hasOwn(declared, name)) {
      const message = `${path} is not in the action's input schema.${formatSuggestion(name, Object.keys(declared))}`;
      throw new Refusal("INVALID_ACTION_INPUT", { path, message });
    }
  }
  const validationError = getValidators(definition).input?.(args, "args", "INVALID_ACTION_INPUT");
  if (validationError) throw validationError;
}

/** Its errors never quote the body, and have no `cause`, because the body may contain a secret. */
function parseResponseBody({ body, mediaType }: FetchResponse): unknown {
  if (body.length === 0) return null;
  const details = { reason: "RESPONSE_NOT_JSON" };
  if (!/^application\/(.+\+)?json$/.test(mediaType)) {
    const actualType = /^text\/(html|plain|xml|csv)$/.test(mediaType) ? mediaType : "another type";
    throw new Refusal("ACTION_FETCH_FAILED", {
      message: `The API response's media type is ${actualType}, not application/json.`,
      details,
    });
  }
  try {
    return parseJson(UTF8_DECODER.decode(body));
  } catch {
    throw new Refusal("ACTION_FETCH_FAILED", { message: "The API response is not valid JSON.", details });
  }
}

function readResponseBody(response: FetchResponse, definition: HttpDefinition, scrubber: Scrubber): unknown {
  const parsedBody = parseResponseBody(response);
  if (isNestedDeeperThan(parsedBody))
    throw new Refusal("INVALID_ACTION_OUTPUT", {
      path: "response",
      message: "The response nests too deeply.",
    });
  // Scrub first, because validation errors name the body's keys.
  const body = scrubber.json(parsedBody);
  const validationError = getValidators(definition).output?.(body, "response", "INVALID_ACTION_OUTPUT");
  if (validationError) throw validationError;
  return body;
}

export interface ActionResponse {
  /** The parsed, scrubbed and validated body. */
  body: unknown;
  /** Not scrubbed: never quote them. */
  headers: FetchResponse["headers"];
}

export interface ActionServices {
  store: Store;
  guard: AddressGuard;
}

interface ActionCall {
  /** From `admitAction`. */
  account: Account;
  /** Provides the secrets. `definition` need not be saved in it, so a draft can be tested. */
  catalog: Catalog;
  definition: HttpDefinition;
  args: JsonObject;
  signal?: AbortSignal;
}

export async function callAction(
  { store, guard }: ActionServices,
  { account, catalog, definition, args, signal }: ActionCall,
): Promise<ActionResponse> {
  validateArguments(definition, args);
  const { resolveSecret, scrubber } = getKeyring(store, account, catalog);
  const { url, ...request } = buildRequest(definition, args, resolveSecret);
  const isWrite = definition.method !== "GET";
  const response = await fetchThroughGuard(guard, url, { ...request, ...ACTION_LIMITS, signal }).catch(
    (error) => {
      if (!(error instanceof Refusal)) throw error;
      const details = { reason: error.code, ...error.details };
      const refusal = new Refusal("ACTION_FETCH_FAILED", { message: scrubber.text(error.message), details });
      throw isWrite ? addEffect(refusal, getFetchEffect(error)) : refusal;
    },
  );
  try {
    return { body: readResponseBody(response, definition, scrubber), headers: response.headers };
  } catch (error) {
    throw isWrite && error instanceof Refusal ? addEffect(error, "applied") : error;
  }
}
