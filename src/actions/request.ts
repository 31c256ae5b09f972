// Builds an action's HTTP request from its definition, arguments and secrets.

import { getUrlParameters, URL_PARAMETER } from "../catalog/action-url.ts";
import { Refusal } from "../common/errors.ts";
import { getAtPath, getOwn, type JsonObject } from "../common/json.ts";
import { isLongNumber, isRawNumber, mapJsonLeaves } from "../common/lossless-json.ts";
import { toText } from "../common/text.ts";
import type { FetchOptions } from "../network/fetch.ts";
import { HEADER_TEXT, type HttpDefinition } from "../widgets/template/action-schema.ts";
import { encodeComponent } from "../widgets/url.ts";

/** Returns the value of the secret `name`, or throws with `path`, the header or query field that references it. */
export type SecretResolver = (name: string, path: string) => string;

/** Whether `schema` declares a number, and no string. */
export function requiresNumber(schema: unknown): boolean {
  const types = [getAtPath(schema, ["type"])].flat();
  return !types.includes("string") && (types.includes("number") || types.includes("integer"));
}

/** Returns the schema of the value at `path`, following `properties` and `items`. */
function getSubschema(schema: unknown, path: readonly string[]): unknown {
  return path.reduce(
    (parent, key) =>
      getAtPath(parent, ["properties", key]) ??
      (/^\d+$/.test(key) ? getAtPath(parent, ["items"]) : undefined),
    schema,
  );
}

/** `parseJson` returns a long number as a string. Converts it back to a number literal where `schema` requires one. */
function restoreLongNumbers(args: JsonObject, schema: unknown): unknown {
  return mapJsonLeaves(args, (leaf, path) =>
    isLongNumber(leaf) && requiresNumber(getSubschema(schema, path)) ? JSON.rawJSON(leaf) : leaf,
  );
}

function encodePathParameter(name: string, args: JsonObject): string {
  const value = getOwn(args, name);
  const text = value === undefined || (typeof value === "object" && !isRawNumber(value)) ? "" : toText(value);
  // No encoding prevents path traversal by "." or "..", and some servers decode "%2F" before routing.
  if (text === "" || text.split(/[/\\]/).some((segment) => /^\.+$/.test(segment))) {
    const message = `args.${name} is a part of the URL's path, so it must be a number or a text other than "", "." and "..".`;
    throw new Refusal("INVALID_ACTION_INPUT", { path: `args.${name}`, message });
  }
  return encodeComponent(text);
}

function resolveFields(
  definition: HttpDefinition,
  section: "headers" | "query",
  resolveSecret: SecretResolver,
) {
  return Object.entries(definition[section] ?? {}).map(([name, value]): [string, string] => {
    if (typeof value === "string") return [name, value];
    const path = `${section}.${name}`;
    const secret = resolveSecret(value.secret, path);
    if (section === "headers" && !HEADER_TEXT.test(secret)) {
      const message = `The secret "${value.secret}" contains a line break or another character that is invalid in a header.`;
      throw new Refusal("ACTION_FETCH_FAILED", { path, message });
    }
    return [name, (value.prefix ?? "") + secret];
  });
}

export function buildRequest(
  definition: HttpDefinition,
  args: JsonObject,
  resolveSecret: SecretResolver,
): { url: string } & Pick<FetchOptions, "method" | "headers" | "body"> {
  const { method } = definition;
  const baseUrl = definition.url.replace(URL_PARAMETER, (_, name: string) => encodePathParameter(name, args));
  const pathParameters = getUrlParameters(definition.url);
  const otherArguments = Object.entries(args).filter(([name]) => !pathParameters.includes(name));
  const hasBody = method !== "GET" && method !== "DELETE";

  const headers = {
    accept: "application/json",
    ...(hasBody && { "content-type": "application/json" }),
    ...Object.fromEntries(resolveFields(definition, "headers", resolveSecret)),
  };
  const query = [...resolveFields(definition, "query", resolveSecret), ...(hasBody ? [] : otherArguments)]
    .map(([name, value]) => `${encodeComponent(name)}=${encodeComponent(toText(value))}`)
    .join("&");
  return {
    url: query ? `${baseUrl}${baseUrl.includes("?") ? "&" : "?"}${query}` : baseUrl,
    method,
    headers,
    body: hasBody
      ? JSON.stringify(restoreLongNumbers(Object.fromEntries(otherArguments), definition.input))
      : undefined,
  };
}
