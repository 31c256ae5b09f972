import { z } from "zod";
import { testAction, testActionSchema } from "../../../app/action-drafts.ts";
import {
  entryNameSchema,
  listEntries,
  removeEntries,
  saveEntries,
  saveEntriesSchema,
} from "../../../app/entries.ts";
import { completionsSchema, getEntryCompletions } from "../../../app/entry-completions.ts";
import { setSecret, setSecretSchema } from "../../../app/secrets.ts";
import {
  actionExample,
  schemaExample,
  themeExample,
  widgetExample,
} from "../../../catalog/guide/examples.ts";
import { defineLosslessOperation, defineOperation } from "./operation.ts";

export const entryOperations = {
  entries: defineOperation(z.object({}), (_, context) => listEntries(context)),

  /** The examples of the authoring guide. */
  examples: defineOperation(z.object({}), async () => ({
    widget: [widgetExample, schemaExample, actionExample],
    theme: themeExample,
    schema: schemaExample,
    action: actionExample,
  })),

  /** `seen` lists the stored versions that the page has loaded, and may therefore replace. */
  saveEntries: defineLosslessOperation(
    z.object({
      entries: saveEntriesSchema.shape.entries,
      seen: saveEntriesSchema.shape.expectedVersions.unwrap(),
      confirmation: z.string().optional(),
    }),
    async ({ seen, ...input }, context) =>
      (await saveEntries(context, { ...input, expectedVersions: seen })).saved,
  ),

  vocabulary: defineOperation(completionsSchema, (input, context) => getEntryCompletions(context, input)),

  removeEntry: defineOperation(entryNameSchema, (name, context) => removeEntries(context, [name])),

  setSecret: defineOperation(setSecretSchema, (input, context) => setSecret(context, input)),

  testAction: defineLosslessOperation(testActionSchema, (input, context) => testAction(context, input)),
};
