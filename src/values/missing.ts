// The two definitions of a missing value. Counts, filters, sorting and charts all use `isEmpty`.

/** Among words these are ordinary text: NA may be Namibia. */
const PLACEHOLDER =
  /^(?:|n\/?a|n\.[ad]\.|#n\/a|<na>|nan|nat|null|nil|none|missing|\\n|[$€£]? *[-–—]+|\.{1,3}|\*+|[?:])$/i;

/** Whether `value` is absent, `null` or the empty string. */
export function isEmpty(value: unknown): value is null | undefined | "" {
  return value === undefined || value === null || value === "";
}

/** Whether `value` is empty, or text such as `n/a` or `-` that marks a missing number, date or boolean. */
export function isMissing(value: unknown): boolean {
  return isEmpty(value) || (typeof value === "string" && PLACEHOLDER.test(value.trim()));
}
