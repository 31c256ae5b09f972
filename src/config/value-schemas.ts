// Schemas for the values of settings. Each error message states the expected value.
import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { z } from "zod";
import { getErrorMessage } from "../common/errors.ts";
import { parseFileGrant } from "./file-grants.ts";
import { parseAddressRange, parseOrigin } from "./network.ts";

export function createIntegerSchema(minimum: number, maximum?: number) {
  const range = maximum === undefined ? `of ${minimum} or more` : `from ${minimum} to ${maximum}`;
  return z
    .int(`Give a whole number ${range}.`)
    .min(minimum)
    .max(maximum ?? Number.MAX_SAFE_INTEGER);
}

export function createEnumSchema<const Choice extends string>(choices: readonly Choice[]) {
  return z.enum(choices, `Choose from: ${choices.join(", ")}.`);
}

export function createListSchema<Item extends z.ZodType>(itemSchema: Item) {
  return z.array(itemSchema, "Give an array.").readonly().default([]);
}

export const booleanSchema = z.boolean("Give true or false.");
export const stringSchema = z.string("Give a non-empty string.").min(1);

/** A string that `parse` normalizes. An error that `parse` throws becomes a validation issue. */
function createParsedSchema(parse: (text: string) => string) {
  return stringSchema.transform((text, context) => {
    try {
      return parse(text);
    } catch (error) {
      context.addIssue(getErrorMessage(error));
      return z.NEVER;
    }
  });
}

export const pathSchema = createParsedSchema(resolve);
export const originSchema = createParsedSchema(parseOrigin);

/** `DIR` or `ACCOUNT=DIR`. A directory that exists under the whole text, such as `year=2024`, is the owner's. */
export const fileGrantSchema = createParsedSchema((text) => {
  const { accountName, directory } = existsSync(text) ? { directory: text } : parseFileGrant(text);
  const path = resolve(directory);
  if (statSync(path).isDirectory()) return accountName ? `${accountName}=${path}` : path;
  throw new Error(`${path} is a file. Give the directory that contains it.`);
});

/** A path is rejected, not dropped: the links would otherwise point to another application on that host. */
export const rootUrlSchema = createParsedSchema((text) => {
  const origin = parseOrigin(text);
  if (new URL(text).pathname === "/") return origin;
  throw new Error(`Vitrine is served at the root of a host, so leave out the path: ${origin}`);
});

export const postgresUrlSchema = stringSchema.regex(
  /^postgres(ql)?:\/\//i,
  "Give a URL such as postgres://user@host/name. For SQLite, use --data (dataDir in the library).",
);

export const addressRangeSchema = createParsedSchema((text) => {
  try {
    parseAddressRange(text);
    return text;
  } catch (cause) {
    throw new Error("Give an IP address, or a range such as 10.0.0.0/8.", { cause });
  }
});

/** A file path, or a module definition, whose fields the module loader validates. */
export const moduleSchema = z
  .custom<string | object>(
    (value) => Boolean(value) && (typeof value === "string" || typeof value === "object"),
    "Give a module definition or the path of a module file.",
  )
  .transform((value) => (typeof value === "string" ? resolve(value) : value));
