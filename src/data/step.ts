import { z } from "zod";
import { Refusal } from "../common/errors.ts";
import { getOwn, type JsonObject } from "../common/json.ts";
import type { Note } from "../common/notes.ts";
import { jsonObjectSchema } from "../common/validation.ts";
import type { EngineSession } from "./engine/client.ts";
import type { Progress } from "./engine/protocol.ts";

/** A step that Vitrine provides. Its result becomes the key that its `id` names. */
export interface BuiltInStep<Args = unknown> {
  id: string;
  /** The description in the manifest, from which a model must be able to write valid `args`. */
  description: string;
  /** Validates `args` after every `{"$key": name}` in them is resolved. */
  args: z.ZodType<Args>;
  /** Whether it reaches a server, an API or a file, and so needs the scope `execute`. */
  needsExecute: boolean;
  /** Returns the keys that the unvalidated `args` name as plain strings, such as `from`. `keyNames` exist so far. */
  reads?(args: JsonObject, keyNames?: Iterable<string>): string[] | Promise<string[]>;
  /** The message of whatever it throws becomes the step's error. */
  run(args: Args, call: StepCall): Promise<unknown>;
  /** Returns the reader's message for an error of `run`: one sentence that names no step, key, option or other file. */
  describeFailure(error: unknown): string;
}

export interface StepCall {
  /** The initial keys and the output of this step's predecessors. A value may be a `Relation`. */
  keys: ReadonlyMap<string, unknown>;
  /** Aborts when the step times out, or the caller cancels or disconnects. */
  signal: AbortSignal;
  /** The name of the caller's account. An anonymous caller has none. */
  account: string | undefined;
  /** The data engine, for the caller's account. */
  engine: EngineSession;
  /** The IANA zone in which instants are bucketed. */
  timeZone: string;
  /** Reports the progress of a long load or query. */
  onProgress(progress: Progress): void;
  /** Reports a fact that the result does not show, such as an omitted row. */
  note(note: Note): void;
}

/** Such as `{server, tool, arguments?}`. */
export function formatStepArgs({ args }: BuiltInStep): string {
  const { properties = {}, required = [] } = z.toJSONSchema(args, { io: "input", unrepresentable: "any" });
  const optional = Object.keys(properties).filter((name) => !required.includes(name));
  return `{${[...required, ...optional.map((name) => `${name}?`)].join(", ")}}`;
}

/** The arguments of a tool or an action. An argument that refers to a cleared filter is omitted. */
export const forwardedArgsSchema = jsonObjectSchema.transform((fields) =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)),
);

// The reader's wording of a built-in step's error. It is chosen by the error's code, and quotes none of its message.

/** Returns the entry of `textsByCode` for the error's `details.reason` or else its code, or `defaultText`. */
export function getFailureText(
  error: unknown,
  textsByCode: Record<string, string>,
  defaultText: string,
): string {
  if (!(error instanceof Refusal)) return defaultText;
  return getOwn(textsByCode, String(error.details.reason)) ?? getOwn(textsByCode, error.code) ?? defaultText;
}

const NO_RESPONSE = "The source did not answer.";
const ACCESS_DENIED = "The source refused access.";
const NOT_CONFIGURED = "The source is not set up.";
const UNEXPECTED_RESPONSE = "The source's answer was not in the expected form.";
const TOO_LARGE = "The source's answer is too large.";
const RATE_LIMITED = "The source has had too many requests. Try again shortly.";

const UPSTREAM_TEXTS = {
  TIMEOUT: NO_RESPONSE,
  UPSTREAM_TIMEOUT: NO_RESPONSE,
  UPSTREAM_UNREACHABLE: NO_RESPONSE,
  SERVER_UNREACHABLE: NO_RESPONSE,
  HOST_NOT_FOUND: NO_RESPONSE,
  OAUTH_REQUIRED: ACCESS_DENIED,
  ADDRESS_REFUSED: "The source's address is not allowed.",
  UNKNOWN_ACTION: NOT_CONFIGURED,
  UNKNOWN_SERVER: NOT_CONFIGURED,
  UNKNOWN_TOOL: NOT_CONFIGURED,
  TOOL_NOT_ALLOWED: NOT_CONFIGURED,
  ACTION_NOT_HTTP: NOT_CONFIGURED,
  TOOL_FAILED: "The source reported an error.",
  SERVER_ERROR: "The source reported an error.",
  INVALID_ACTION_INPUT: "The source does not accept these values.",
  INVALID_ACTION_OUTPUT: UNEXPECTED_RESPONSE,
  RESPONSE_NOT_JSON: UNEXPECTED_RESPONSE,
  UNREADABLE_FILE: UNEXPECTED_RESPONSE,
  AMBIGUOUS_FILE: UNEXPECTED_RESPONSE,
  RESPONSE_TOO_LARGE: TOO_LARGE,
  TOO_LARGE,
  RATE_LIMITED,
};

/** For the steps that call an MCP server or an HTTP API. */
export function describeUpstreamFailure(error: unknown): string {
  const status = error instanceof Refusal ? error.details.status : undefined;
  if (status === 401 || status === 403) return ACCESS_DENIED;
  if (status === 429) return RATE_LIMITED;
  if (typeof status === "number" && status >= 400) return UPSTREAM_TEXTS.SERVER_ERROR;
  return getFailureText(error, UPSTREAM_TEXTS, "The source's data could not be loaded.");
}
