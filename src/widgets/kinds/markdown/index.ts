import { Refusal } from "../../../common/errors.ts";
import { isRecord } from "../../../common/json.ts";
import { pluralizeCount } from "../../../common/text.ts";
import { renderEmptyState, renderHeading } from "../../elements.ts";
import type { Kind } from "../../kind.ts";
import { reportNotes } from "../../render.ts";
import { el } from "../../tree.ts";
import { parseMarkdown } from "./parse.ts";

const MAX_LENGTH = 200_000;
/** Each other character can start a token, and this many of them have a render cost of 1. */
const NON_MARKUP = /[^*_`~[|>\n]+/g;
const UNIT_MARKUP_LENGTH = 100_000;

/** Also accepts an object that wraps the text, as models often send. */
function getMarkdownSource(data: unknown): string | undefined {
  const source = isRecord(data) ? (data.markdown ?? data.text ?? data.content) : data;
  return typeof source === "string" ? source : undefined;
}

export const markdownKind: Kind = {
  descriptor: {
    kind: "markdown",
    description: "Formatted text: CommonMark with tables. HTML in it is shown as text.",
    dataShape: "A string of Markdown, at most 200,000 characters.",
    dataExample:
      "## Port call summary\n\nThe **Northern Tern** left Rotterdam on time.\n\n" +
      "- 1,240 containers loaded\n- Next call: *Singapore*\n\n" +
      "| Leg | Days |\n|---|--:|\n| Rotterdam to Suez | 9 |\n| Suez to Singapore | 14 |",
    dataSchema: { type: "string" },
  },
  size: "half",
  validate(data) {
    const length = getMarkdownSource(data)?.length;
    if (length === undefined)
      return new Refusal("INVALID_TYPE", { path: "data", message: '"data" must be a string of Markdown.' });
    if (length <= MAX_LENGTH) return undefined;
    const message = `Markdown is limited to ${pluralizeCount(MAX_LENGTH, "character")}, and this has ${pluralizeCount(length, "character")}.`;
    return new Refusal("INVALID_TYPE", { path: "data", message });
  },
  summarize: ({ data }) => pluralizeCount(getMarkdownSource(data)?.length ?? 0, "character"),
  estimateCost({ data }) {
    const source = getMarkdownSource(data) ?? "";
    return Math.max(source.length / MAX_LENGTH, source.replace(NON_MARKUP, "").length / UNIT_MARKUP_LENGTH);
  },
  render({ data, meta }, context) {
    // Only a preview, which is not validated, can be over the limit.
    const { nodes: blocks, notes } = parseMarkdown(getMarkdownSource(data)?.slice(0, MAX_LENGTH) ?? "");
    const body = el(
      "div",
      { class: "wg-markdown" },
      blocks.length > 0 ? blocks : [renderEmptyState("Nothing to show")],
    );
    return el("div", { class: "wg-panel" }, [...renderHeading(meta), body, ...reportNotes(notes, context)]);
  },
};
