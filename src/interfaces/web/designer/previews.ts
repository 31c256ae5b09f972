import { z } from "zod";
import { checkDraft, previewDrafts, previewDraftsSchema } from "../../../app/drafts.ts";
import { listThemes } from "../../../app/listings.ts";
import { listWidgetExamples } from "../../../app/widgets.ts";
import { Refusal } from "../../../common/errors.ts";
import { convertRawNumbers, defineLosslessOperation, defineOperation } from "./operation.ts";

export const previewOperations = {
  gallery: defineOperation(z.object({}), (_, context) => listWidgetExamples(context)),

  themes: defineOperation(z.object({}), (_, context) => listThemes(context)),

  preview: defineLosslessOperation(previewDraftsSchema, (input, context) =>
    previewDrafts(context, { ...input, data: convertRawNumbers(input.data) }),
  ),

  checkDraft: defineOperation(
    previewDraftsSchema.omit({ theme: true }),
    async ({ entries, data }, context) => {
      const report = await checkDraft(context, { entry: entries, data, includeScreenshot: true });
      const { problems, notes, check, screenshot } = report;
      if (check) return { ...check, screenshot };
      throw new Refusal("NOT_CHECKED", { message: problems[0]?.message ?? notes.at(-1) ?? "Nothing shows." });
    },
  ),
};
