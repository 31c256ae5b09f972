// Builds the preview payload of unsaved drafts.
import { Refusal } from "../common/errors.ts";
import type { Payload } from "../widgets/kind.ts";
import type { Tokens } from "../widgets/theme/theme.ts";
import type { Review } from "./review.ts";

/** The kinds that preview a theme. */
const SAMPLE_KINDS = ["metrics", "chart", "table"];

function createSamplePayload({ catalog }: Review): Payload {
  const items = SAMPLE_KINDS.map((kind) => ({ kind, data: catalog.kinds.get(kind)?.descriptor.dataExample }));
  return { kind: "group", data: { items: items.filter(({ data }) => data !== undefined) } };
}

/**
 * Returns a payload for `review.catalog` with the first valid draft widget and the first valid draft theme, or
 * `undefined` if there is neither. Throws if `data` fails the widget's validation.
 */
export function createPreviewPayload(
  review: Review,
  data?: unknown,
): (Payload & { theme?: Tokens }) | undefined {
  const { drafts, catalog } = review;
  const getFirstDraftName = (type: string) => drafts.find((draft) => draft.type === type)?.name ?? "";
  const theme = catalog.themes.get(getFirstDraftName("theme"))?.tokens;
  const kind = catalog.kinds.get(getFirstDraftName("widget"));
  if (!kind) return theme && { ...createSamplePayload(review), theme };

  const { dataExample } = kind.descriptor;
  const previewData = data === undefined ? dataExample : data;
  const validationError = previewData === undefined ? undefined : kind.validate?.(previewData, catalog.kinds);
  if (validationError) {
    const path =
      data === undefined
        ? validationError.path.replace(/^data/, "descriptor.dataExample")
        : validationError.path;
    throw new Refusal(validationError.code, {
      path,
      message: validationError.message,
      details: validationError.details,
    });
  }
  return {
    kind: kind.descriptor.kind,
    data: previewData === undefined ? {} : previewData,
    ...(theme && { theme }),
  };
}
