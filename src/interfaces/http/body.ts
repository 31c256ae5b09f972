import type { Context, MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import type { z } from "zod";
import { createTooLargeError, MAX_REQUEST_BYTES } from "../../app/input.ts";
import { getErrorMessage, Refusal } from "../../common/errors.ts";
import { parseJson } from "../../common/json.ts";
import { parseRequest } from "../../common/validation.ts";
import type { Env } from "./env.ts";

const limitStream = bodyLimit({
  maxSize: MAX_REQUEST_BYTES,
  onError() {
    throw createTooLargeError();
  },
});

/** `Content-Length` is checked without accessing the body, which keeps the fast path of `@hono/node-server`. */
export const limitBody: MiddlewareHandler<Env> = (c, next) => {
  const length = c.req.header("content-length");
  if (length === undefined) return c.req.method === "GET" ? next() : limitStream(c, next);
  if (Number(length) > MAX_REQUEST_BYTES) throw createTooLargeError();
  return next();
};

export async function readJsonBody({ req }: Context<Env>): Promise<unknown> {
  try {
    return parseJson(await req.text());
  } catch (error) {
    throw new Refusal("VALIDATION_ERROR", {
      message: `The body is not JSON: ${getErrorMessage(error)}`,
      cause: error,
    });
  }
}

export async function parseBody<Body>(c: Context<Env>, schema: z.ZodType<Body>): Promise<Body> {
  return parseRequest(schema, await readJsonBody(c));
}
