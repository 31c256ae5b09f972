// The completions of the entry editor, derived from the schemas that validate entries.
import { z } from "zod";
import { descriptorSchema, ENTRY_SCHEMAS } from "../catalog/entry.ts";
import { parseRequest } from "../common/validation.ts";
import { actionBindingSchema, actionDefinitionSchema } from "../widgets/template/action-schema.ts";
import { NODE_FORMS } from "../widgets/template/node.ts";
import type { AppContext } from "./context.ts";

const SCHEMA_KEYWORDS =
  "type properties required items enum description additionalProperties minimum maximum pattern format".split(
    " ",
  );

export const completionsSchema = z.object({ type: z.enum(["widget", "theme", "schema", "action"]) });

export async function getEntryCompletions(
  { services, caller }: AppContext,
  input: z.input<typeof completionsSchema>,
) {
  const { type } = parseRequest(completionsSchema, input);
  const { kinds, themes, schemas, actions, secrets } = await services.catalogs.for(caller);
  return {
    entry: Object.keys(ENTRY_SCHEMAS[type].shape),
    nodes: NODE_FORMS.map(({ fields }) => fields),
    fields: {
      descriptor: Object.keys(descriptorSchema.shape),
      definition: actionDefinitionSchema.options.flatMap(({ shape }) => Object.keys(shape)),
      action: Object.keys(actionBindingSchema.shape),
      load: Object.keys(actionBindingSchema.shape),
      schema: SCHEMA_KEYWORDS,
      dataSchema: SCHEMA_KEYWORDS,
      items: SCHEMA_KEYWORDS,
    },
    values: {
      widget: [...kinds.keys()],
      extends: [...themes.keys()],
      dataSchemaRef: [...schemas.keys()],
      ref: [...actions.keys()],
      secret: [...secrets.keys()],
    },
  };
}
