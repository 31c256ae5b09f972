import { z } from "zod";
import { jsonObjectSchema } from "../common/validation.ts";

const stepFields = {
  /** The caller's name for the step's result. */
  id: z.string().min(1),
  step: z.string(),
  args: jsonObjectSchema.optional(),
  optional: z.boolean().optional(),
};

const stepRefSchema = z
  .looseObject(stepFields)
  .refine(
    (ref) => Object.keys(ref).every((name) => Object.hasOwn(stepFields, name)),
    'a step has only id, step, args and optional. What it needs goes inside "args"',
  );

export const DEFAULT_TIME_ZONE = "UTC";

/** An offset such as `+02:00` is no IANA name, and the engine does not take it. */
function isTimeZoneName(timeZone: string): boolean {
  try {
    return /^[a-z]/i.test(new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone);
  } catch {
    return false;
  }
}

/** The parameters of a dashboard except `layout`, which layout.ts parses. */
export const paramFields = {
  /** The initial keys, by name. */
  keys: jsonObjectSchema.optional(),
  /** The steps, each of which can read the keys of earlier ones. */
  steps: z.array(stepRefSchema).optional(),
  title: z.string().optional(),
  /** The interval of automatic refreshes, from 1 to 86,400 seconds. */
  refreshSeconds: z.number().min(1).max(86_400).optional(),
  /** The IANA zone in which instants are grouped into days, months and other periods. The default is UTC. */
  timeZone: z
    .string()
    .refine(isTimeZoneName, 'expected an IANA time zone, such as "Europe/Berlin"')
    .optional(),
};

export const viewParamsSchema = z.object({ ...paramFields, layout: z.unknown() });

export type StepRef = z.infer<z.ZodObject<typeof stepFields>>;

/**
 * The parameters of a dashboard, as the tool `render-view` takes them.
 * @example
 * const params: ViewParams = {
 *   title: "Orders",
 *   steps: [{ id: "orders", step: "file:read", args: { path: "orders.csv" } }],
 *   layout: [{ row: [{ widget: "table", props: { from: "orders" } }] }],
 * };
 */
export interface ViewParams extends z.infer<z.ZodObject<typeof paramFields>> {
  /** `[{row: [cell]}]`, `{rows: […]}` or `{tabs: [{label, rows}]}`. A cell is `{widget, span?, props?}`. */
  layout: unknown;
}

/** Returns `base` with every field of `changes` that is not `undefined`. */
export function mergeDefined<Base extends object>(base: Base, changes: Partial<Base>): Base {
  return {
    ...base,
    ...Object.fromEntries(Object.entries(changes).filter(([, value]) => value !== undefined)),
  };
}

/** Returns `params` with `changes` applied. `keys` is merged by name. */
export function mergeViewParams(params: ViewParams, { keys, ...changes }: Partial<ViewParams>): ViewParams {
  return mergeDefined(params, { ...changes, keys: keys && { ...params.keys, ...keys } });
}
