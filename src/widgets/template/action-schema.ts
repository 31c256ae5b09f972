// What an action and its binding to an element look like as JSON.
import { z } from "zod";
import { isRecord, MAX_DEPTH } from "../../common/json.ts";
import { createDynamicSchema, createRecordSchema, dataPathSchema, jsonObjectSchema } from "./schema.ts";

export const MAX_PROMPT_LENGTH = 2000;
export const METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE"] as const;
export const BANNED_HEADERS = [
  "host",
  "content-length",
  "transfer-encoding",
  "connection",
  "upgrade",
  "expect",
];
export const SLUG = /^[a-z][a-z0-9-]{0,63}$/;
/** What HTTP allows in a header's value. */
export const HEADER_TEXT = /^[\t\x20-\x7e\xa0-\xff]*$/;

export const SLUG_RULE =
  'A name here is 1 to 64 lower-case letters, digits and hyphens, and starts with a letter, as in "api-key".';
export const slugSchema = z.string().regex(SLUG, SLUG_RULE);

function createTextOrSecretSchema(text: z.ZodString) {
  const secret = z.strictObject({ secret: slugSchema, prefix: text.optional() });
  return createDynamicSchema((value) => (isRecord(value) ? secret : text));
}

const headerNameSchema = z
  .string()
  .regex(/^[\w!#$%&'*+.^`|~-]+$/, "That is not a header name.")
  .refine((name) => !BANNED_HEADERS.includes(name.toLowerCase()), "An action cannot set this header.");

const boundValueSchema = z.strictObject({ bind: dataPathSchema });

const promptActionSchema = z.strictObject({
  kind: z.literal("prompt"),
  text: z
    .array(createDynamicSchema((part) => (isRecord(part) ? boundValueSchema : z.string())))
    .min(1)
    .refine(
      (parts) => parts.filter((part) => typeof part === "string").join("").length <= MAX_PROMPT_LENGTH,
      `A prompt may have ${MAX_PROMPT_LENGTH} characters.`,
    ),
});

const httpActionSchema = z.strictObject({
  kind: z.literal("http"),
  method: z.enum(METHODS),
  url: z.string(),
  input: jsonObjectSchema
    .refine((schema) => schema.type === "object", 'The input schema needs "type": "object".')
    .optional(),
  output: jsonObjectSchema.optional(),
  headers: createRecordSchema(
    createTextOrSecretSchema(z.string().regex(HEADER_TEXT, "A header holds one line of Latin-1 text.")),
    headerNameSchema,
  ).optional(),
  query: createRecordSchema(createTextOrSecretSchema(z.string())).optional(),
});

export const actionDefinitionSchema = z.discriminatedUnion("kind", [promptActionSchema, httpActionSchema], {
  error: 'An action is an object whose kind is "http" or "prompt".',
});

function isOutputPath(path: string): boolean {
  const steps = path.split(".");
  return (
    steps.length <= MAX_DEPTH && !steps.some((step) => /^(|\$.*|__proto__|constructor|prototype)$/.test(step))
  );
}

const OUTPUT_PATH_RULE =
  "A path here is keys and indexes joined by dots, without $…, __proto__, constructor or prototype.";
const PATCH_PATH_RULE = `${OUTPUT_PATH_RULE} It starts at the widget's data, never at a row. To show a changed row, use the mode "reload".`;
const mapPathSchema = z.string().refine((path) => path === "." || isOutputPath(path), OUTPUT_PATH_RULE);

export const OUTPUT_MODES = ["merge", "replace", "patch", "reload"] as const;

const actionOutputSchema = z
  .strictObject({
    mode: z.enum(OUTPUT_MODES).optional(),
    path: z.string().refine(isOutputPath, PATCH_PATH_RULE).optional(),
    map: createRecordSchema(mapPathSchema, mapPathSchema).optional(),
  })
  .refine(({ mode, path }) => (mode === "patch") === (path !== undefined), {
    path: ["path"],
    error: 'The mode "patch" needs a path, and no other mode takes one.',
  })
  .refine(({ mode, map }) => mode !== "reload" || !map, {
    path: ["map"],
    error: 'The mode "reload" does not use the answer, so it takes no map.',
  });

const constantSchema = z.strictObject({ const: z.unknown() });
const argumentPathSchema = z
  .string('Expected a path, or {"const": value} for a fixed value.')
  .pipe(dataPathSchema);
const argumentSourceSchema = createDynamicSchema((source) => {
  if (!isRecord(source)) return argumentPathSchema;
  return Object.hasOwn(source, "bind") ? boundValueSchema : constantSchema;
});

export function isConstant(
  source: z.output<typeof argumentSourceSchema>,
): source is z.output<typeof constantSchema> {
  return typeof source !== "string" && "const" in source;
}

export const actionBindingSchema = z
  .strictObject({
    ref: slugSchema.optional(),
    definition: actionDefinitionSchema.optional(),
    input: createRecordSchema(argumentSourceSchema).optional(),
    output: actionOutputSchema.optional(),
  })
  .refine(
    ({ ref, definition }) => (ref === undefined) !== (definition === undefined),
    'A binding has either "ref", the name of a saved action, or "definition".',
  );

export type ActionDefinition = z.output<typeof actionDefinitionSchema>;
export type HttpDefinition = z.output<typeof httpActionSchema>;
export type BindingSource = z.output<typeof actionBindingSchema>;
export type ActionOutput = z.output<typeof actionOutputSchema>;
