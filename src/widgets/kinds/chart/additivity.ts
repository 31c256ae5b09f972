// Decides whether the values of a field may be summed, and how its repeated rows are combined by default.
import { splitWords } from "../../../common/text.ts";

/**
 * `statistic`: an average, a median, a rate, an extreme or a distinct count.
 * `level`: a price, a score or a similar quantity, which is additive only if the `aggregate` hint says so.
 * `percentage`: additive only if its values are the parts of one whole.
 */
export type MeasureKind = "additive" | "statistic" | "level" | "percentage";

const toWordPattern = (words: string) => new RegExp(`(?:^| )(?:${words.trim().replace(/\s+/g, "|")})(?: |$)`);

const MAXIMUM_PATTERN = toWordPattern("max maximum highest peak");
const MINIMUM_PATTERN = toWordPattern("min minimum lowest");
const STATISTIC_PATTERN =
  toWordPattern(`avg\\S* \\S+avg average\\S* mean median\\S* rates? ratios? per p\\d\\d+
  percentile quantile std stdev stddev distinct unique uniq nunique ctr cvr cpc cpm cpa arpu aov roi roas nps`);
const PERCENTAGE_PATTERN = toWordPattern("pct percent percentage");
const LEVEL_PATTERN =
  toWordPattern(`prices? temp temperature scores? rating age latency length depth height width
  speed humidity density probability`);
const SUM_PATTERN = toWordPattern("total sum count num number");
/** In these names, `min` means minutes. */
const MINUTES_PATTERN = /\b(duration|time|in|total) min$/;

const toPhrase = (field: string) =>
  splitWords(field.replace(/(\p{Lu})(\p{Lu}\p{Ll})/gu, "$1 $2"))
    .join(" ")
    .replace(MINUTES_PATTERN, "$1");

/** Classifies `field` by its name. `isPercent` says that it is formatted or written as a percentage. */
export function classifyMeasure(field: string, isPercent: boolean): MeasureKind {
  const phrase = toPhrase(field);
  if ([STATISTIC_PATTERN, MAXIMUM_PATTERN, MINIMUM_PATTERN].some((pattern) => pattern.test(phrase)))
    return "statistic";
  if (isPercent || field.includes("%") || PERCENTAGE_PATTERN.test(phrase)) return "percentage";
  return LEVEL_PATTERN.test(phrase) && !SUM_PATTERN.test(phrase) ? "level" : "additive";
}

/** Returns the aggregate for repeated rows of a non-additive `field`. */
export function getNonAdditiveAggregate(field: string): "mean" | "min" | "max" {
  const phrase = toPhrase(field);
  if (/\b(?:avg|average|mean|median)/.test(phrase)) return "mean";
  if (MAXIMUM_PATTERN.test(phrase)) return "max";
  return MINIMUM_PATTERN.test(phrase) ? "min" : "mean";
}

/** Rounded percentages sum to 100% only within this fraction. */
const PARTITION_TOLERANCE = 0.025;

/**
 * Whether the values in `columns` sum to 100% within each group of `groupKeys`, or overall without it. With
 * `allowsPartial`, less than 100% is enough, since a filter may have removed some parts.
 */
export function isPartition(
  columns: Float64Array[],
  groupKeys: Float64Array | undefined,
  allowsPartial: boolean,
): boolean {
  const sumByGroup = new Map<number, number>();
  for (const numbers of columns) {
    numbers.forEach((value, row) => {
      const key = groupKeys?.[row] ?? 0;
      if (!Number.isNaN(value)) sumByGroup.set(key, (sumByGroup.get(key) ?? 0) + value);
    });
  }
  const sums = [...sumByGroup.values()];
  return [1, 100].some((whole) =>
    sums.every(
      (sum) =>
        sum / whole <= 1 + PARTITION_TOLERANCE && (allowsPartial || sum / whole >= 1 - PARTITION_TOLERANCE),
    ),
  );
}
