// The ids, names and count limit of projects and servers.
import { z } from "zod";
import { generateRandomHex } from "../../auth/token.ts";
import { Refusal } from "../../common/errors.ts";

const MAX_ITEM_COUNT = 200;

/** Matches the id of a project or a server. */
export const ID_PATTERN = /^[A-Za-z0-9][\w.-]{0,63}$/;

export const nameSchema = z
  .string()
  .trim()
  .min(1)
  .max(200)
  .refine((name) => !/\p{Cc}/u.test(name), "expected no control characters");

export function generateId(type: "project" | "server"): string {
  return `${type}_${generateRandomHex(9)}`;
}

export function assertBelowLimit(type: "project" | "server", existingCount: number): void {
  if (existingCount < MAX_ITEM_COUNT) return;
  throw new Refusal("CONFLICT", {
    message: `The limit of ${MAX_ITEM_COUNT} ${type}s has been reached. Delete one first.`,
  });
}
