import { toText, truncateText } from "../../../common/text.ts";
import { createAmountParser } from "../../../values/notation.ts";
import { parseAmount, parseNumber } from "../../../values/numbers.ts";
import { toValuePart } from "../../localize.ts";
import type { TextPart } from "../../tree.ts";
import type { Metric } from "./read.ts";

export interface Change {
  /** 1 is up, -1 is down and 0 is level. Text that gives no direction has none. */
  sign?: number;
  /** Its size, without a sign. */
  parts: TextPart[];
  /** Its size as a share of the previous value, if `parts` shows that. */
  share?: number;
}

/** A smaller relative difference is floating-point error. */
const MIN_RELATIVE_CHANGE = 1e-14;

function readGivenChange({ change, changeFormat }: Metric): Change | undefined {
  const number = parseNumber(change);
  // A bare number could be a share, a percentage or an amount, so it gets no unit unless a format names one.
  if (number !== undefined)
    return { sign: Math.sign(number), parts: [toValuePart(Math.abs(number), changeFormat)] };
  if (typeof change !== "string" || change.trim() === "") return undefined;
  const [, signSymbol, rest = ""] = /^([-−–↓▼+↑▲]?)\s*(.*)/su.exec(truncateText(change.trim(), 60)) ?? [];
  const amount = parseAmount(rest);
  if (!signSymbol || amount === 0) return { sign: amount && Math.sign(amount), parts: [rest] };
  return { sign: "+↑▲".includes(signSymbol) ? 1 : -1, parts: [rest] };
}

function deriveChange({ value, previous, format, unit }: Metric): Change | undefined {
  const [current, previousAmount] = [value, previous].map(createAmountParser([value, previous]));
  if (current === undefined || previousAmount === undefined || !Number.isFinite(current - previousAmount))
    return undefined;
  const difference = Math.abs(current - previousAmount);
  if (difference <= Math.abs(previousAmount) * MIN_RELATIVE_CHANGE) return { sign: 0, parts: [] };
  const sign = Math.sign(current - previousAmount);
  // A rate moves by percentage points, since a percentage of a percentage is easily misread.
  if (format?.type === "percent" || unit === "%" || toText(value).endsWith("%")) {
    const isShare = format?.type === "percent" && format.of !== 100 && parseNumber(value) !== undefined;
    return { sign, parts: [toValuePart(+(isShare ? difference * 100 : difference).toPrecision(9)), " pp"] };
  }
  const share = difference / previousAmount;
  if (previousAmount <= 0 || share >= 1e6) return { sign, parts: [toValuePart(difference, format)] };
  return { sign, share, parts: [[share, { type: "percent", decimals: 1 }]] };
}

/** Returns each metric's change. Shares have one decimal, unless that shows two alike, or one as 0% or 100%. */
export function getChanges(metrics: readonly Metric[]): (Change | undefined)[] {
  const changes = metrics.map((metric) => readGivenChange(metric) ?? deriveChange(metric));
  const shares = new Set([0, 1, ...changes.map((change) => +(change?.share ?? 0).toPrecision(9))]);
  if (new Set([...shares].map((share) => Math.round(share * 1000))).size === shares.size) return changes;
  return changes.map((change) =>
    change?.share === undefined ? change : { ...change, parts: [[change.share, { type: "percent" }]] },
  );
}
