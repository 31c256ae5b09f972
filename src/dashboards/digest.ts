// The digest: what the model needs to answer questions and write the next layout, without the rows.
import { truncateText } from "../common/text.ts";
import type { ComposedDashboard } from "./compose.ts";
import { describeShape, formatSmallValue } from "./describe-value.ts";

const MIN_LINE_LENGTH = 60;
/** Reserved for the line that counts omitted lines. */
const OMISSION_LINE_LENGTH = 14;
const MIN_LENGTH_FOR_NAMES = 2000;
const ERRORS_SHARE = 0.6;
const MAX_LINES = 150;
/** The limit on a shape's length until the small values, which usually answer the question, have been allocated. */
const INITIAL_LINE_LENGTH = 240;

/** The alternative lines for one key. */
interface KeyDescriptions {
  shape: string;
  whole: string | undefined;
  profile: string;
}

/** Returns a function that formats the digest within a given length. The values are scanned only once. */
export function createDigestFormatter({
  document,
  run,
  notes,
  cellDescriptions,
}: ComposedDashboard): (maxTotalLength: number) => string {
  const { title = "View" } = document.params;
  const errors = run.errors.map(({ stepId, reason }) => `${stepId}: ${reason}`);
  const keys = [...run.keys].slice(0, MAX_LINES).map(([name, value]): KeyDescriptions => {
    const fullText = formatSmallValue(value);
    return {
      shape: `${name}: ${describeShape(value)}`,
      whole: fullText && `${name}: ${fullText}`,
      profile: `${name}: ${describeShape(value, { profile: true })}`,
    };
  });

  return (maxTotalLength) => {
    const getFraction = (divisor: number) => Math.floor(maxTotalLength / divisor);
    // Each key has a line of its own, so a short digest does not list the names first.
    const listsNames = maxTotalLength >= MIN_LENGTH_FOR_NAMES;
    const summary = [
      truncateText(title, getFraction(8)),
      listsNames && truncateText(`Steps: ${[...run.outputs.keys()].join(", ") || "none"}`, getFraction(8)),
      listsNames && truncateText(`Keys: ${[...run.keys.keys()].join(", ")}`, getFraction(5)),
      errors.length > 0 && formatErrors(errors, Math.floor(maxTotalLength * ERRORS_SHARE)),
    ]
      .filter(Boolean)
      .join("\n");
    const remainingLength = maxTotalLength - summary.length;
    const noteLines = notes.map(({ modelText }) => modelText);
    const noteSection = formatSection("Notes:", noteLines, Math.floor(remainingLength / 2));
    const cellSection = formatSection(
      "Cells:",
      cellDescriptions,
      Math.floor((remainingLength - noteSection.length) * 0.4),
    );
    const keySection = formatKeyLines(keys, remainingLength - noteSection.length - cellSection.length - 6);
    return [summary, keySection, cellSection, noteSection].filter(Boolean).join("\n\n");
  };
}

/** Shares `maxTotalLength` between the errors, so that a long one hides no other. */
export function formatErrors(errors: string[], maxTotalLength: number): string {
  const listed = errors.slice(0, Math.max(1, Math.floor(maxTotalLength / MIN_LINE_LENGTH)));
  const omission = listed.length < errors.length ? ` (${errors.length - listed.length} more)` : "";
  let remainingLength = maxTotalLength - "Errors: ".length - omission.length - 2 * listed.length;
  const shortened = new Map<string, string>();
  for (const [rank, error] of listed.toSorted((a, b) => a.length - b.length).entries()) {
    const text = truncateText(error, Math.max(1, Math.floor(remainingLength / (listed.length - rank))));
    shortened.set(error, text);
    remainingLength -= text.length;
  }
  return `Errors: ${listed.map((error) => shortened.get(error)).join("; ")}${omission}`;
}

/** Returns `heading` and the leading `lines` within `maxTotalLength`, with a count of the omitted lines. */
export function formatSection(heading: string, lines: string[], maxTotalLength: number): string {
  if (lines.length === 0) return "";
  const fullText = [heading, ...lines].join("\n");
  if (fullText.length <= maxTotalLength) return fullText;
  const maxLineLength = Math.max(
    MIN_LINE_LENGTH * 2,
    Math.floor((maxTotalLength - OMISSION_LINE_LENGTH) / lines.length) - 2,
  );
  let section = heading;
  for (const [index, line] of lines.entries()) {
    const availableLength = maxTotalLength - section.length - OMISSION_LINE_LENGTH;
    if (availableLength < MIN_LINE_LENGTH / 2)
      return truncateText(`${section}\n(${lines.length - index} more)`, maxTotalLength);
    section += `\n${truncateText(line, Math.min(maxLineLength, availableLength))}`;
  }
  return section;
}

/** Every key gets a prefix of its shape. The remaining budget goes to values, then full shapes, then profiles. */
function formatKeyLines(keys: KeyDescriptions[], budget: number): string {
  const entries = keys
    .slice(0, Math.max(0, Math.floor(budget / MIN_LINE_LENGTH)))
    .map((key) => ({ ...key, line: "" }));
  let remainingLength = budget - entries.length;
  const pendingEntries = new Set(entries);
  const sortByLength = (form: keyof KeyDescriptions) =>
    [...pendingEntries].sort((a, b) => (a[form]?.length ?? 0) - (b[form]?.length ?? 0));

  function allocateShapes(maxShapeLength: number): void {
    for (const entry of pendingEntries) remainingLength += entry.line.length;
    for (const [rank, entry] of sortByLength("shape").entries()) {
      entry.line = truncateText(
        entry.shape,
        Math.min(maxShapeLength, Math.floor(remainingLength / (pendingEntries.size - rank))),
      );
      remainingLength -= entry.line.length;
    }
  }

  function upgradeLines(form: "whole" | "profile", maxLength = budget): void {
    for (const entry of sortByLength(form)) {
      const line = entry[form];
      if (line === undefined || line.length > maxLength || line.length - entry.line.length > remainingLength)
        continue;
      remainingLength -= line.length - entry.line.length;
      entry.line = line;
      pendingEntries.delete(entry);
    }
  }

  allocateShapes(MIN_LINE_LENGTH);
  upgradeLines("whole", 2 * INITIAL_LINE_LENGTH);
  allocateShapes(INITIAL_LINE_LENGTH);
  upgradeLines("whole");
  allocateShapes(budget);
  upgradeLines("profile");
  return entries.map(({ line }) => line).join("\n");
}
