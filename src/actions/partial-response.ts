// Detects that an upstream's response holds only a part of its rows, from the usual pagination fields and headers.

import type { IncomingHttpHeaders } from "node:http";
import { getAtPath, isRecord, type JsonObject } from "../common/json.ts";
import type { Note } from "../common/notes.ts";
import { pluralizeCount, quoteValue } from "../common/text.ts";
import { parseDate } from "../values/dates.ts";
import { parseNumber } from "../values/numbers.ts";

const MAX_ENVELOPE_DEPTH = 6;

// These patterns match a field's name in lower case and without punctuation: `@odata.nextLink` is `odatanextlink`.
const METADATA_OBJECT =
  /^(?:(?:response|search)?meta(?:data)?|info|pagination|paging|pager|page|pageinfo|links|cursors?)$/;
const HAS_MORE = /^(?:has(?:more|next)(?:pages?|results|items|data)?|more(?:results|available|records)?)$/;
const IS_LAST = /^(?:islast(?:page)?|lastpage|last)$/;
const IS_TRUNCATED =
  /^(?:(?:is|was|results?)?(?:truncated|incomplete|partial)(?:results?)?|exceededtransferlimit)$/;
const NEXT_PAGE =
  /^(?:(?:odata)?next(?:page|records)?(?:cursor|token|link|url|uri|offset|marker|key)|nextpage|continuation(?:token)?|lastevaluatedkey)$/;
const TOTAL_ROWS =
  /^(?:total(?:count|results?|items|records|rows|entries|elements|hits|size)|odatacount|numfound|nbhits)$/;
/** A row count in an envelope, but a quantity or an amount of money elsewhere. */
const AMBIGUOUS_TOTAL = /^(?:total|count)$/;
const TOTAL_PAGES = /^(?:totalpages|pagecount|(?:num|nb)?pages|lastpage)$/;
const PAGE_POSITION =
  /^(?:(?:current)?page(?:number|size)?|perpage|limit|offset|skip|startat|maxresults|prev(?:ious)?)$/;
/** Marks an entity, such as an order, whose `total` is not a row count. */
const ENTITY_FIELD =
  /^(?:id|(?:order|invoice|cart)(?:id|number)?|currency(?:code)?|subtotal|tax|vat|shipping|discount)$/;

interface EnvelopeField {
  name: string;
  normalizedName: string;
  value: unknown;
}

export interface Evidence {
  /** For the model, such as `"has_more" is true`. */
  description: string;
  totalRowCount?: number | undefined;
}

export function createPartialResponseNote({ description, totalRowCount }: Evidence, rowCount?: number): Note {
  const extent =
    rowCount !== undefined && totalRowCount !== undefined
      ? `${rowCount.toLocaleString("en-US")} of ${pluralizeCount(totalRowCount, "row")}`
      : "a part of its data";
  return {
    code: "PARTIAL_RESPONSE",
    severity: "warning",
    modelText: `The source returned only ${extent}: ${description}. Totals and counts cover that part alone. Request a larger page, narrow the request, or have the source aggregate.`,
    readerText: `The source returned only ${extent}, so these figures are incomplete.`,
  };
}

/** The fields of `envelope` and of its metadata objects, such as `meta.pagination`. */
function listEnvelopeFields(envelope: JsonObject, depth = 0): EnvelopeField[] {
  return Object.entries(envelope).flatMap(([name, value]) => {
    const normalizedName = name.toLowerCase().replace(/[^a-z]/g, "");
    const isMetadata = depth < 3 && isRecord(value) && METADATA_OBJECT.test(normalizedName);
    return [{ name, normalizedName, value }, ...(isMetadata ? listEnvelopeFields(value, depth + 1) : [])];
  });
}

/** The lists in `value`, each with the objects that enclose it. Lists are not searched, nor are metadata objects. */
function findLists(value: unknown, envelopes: JsonObject[]): { rows: unknown[]; envelopes: JsonObject[] }[] {
  if (Array.isArray(value)) return [{ rows: value, envelopes }];
  if (!isRecord(value) || envelopes.length >= MAX_ENVELOPE_DEPTH) return [];
  const inner = [...envelopes, value];
  return Object.entries(value).flatMap(([name, child]) =>
    typeof child === "object" && !/^_?(?:links|errors|warnings)$/.test(name) ? findLists(child, inner) : [],
  );
}

function isNextPageReference({ normalizedName, value }: EnvelopeField): boolean {
  if (normalizedName === "links" && Array.isArray(value)) {
    return value.some((link) => (getAtPath(link, ["rel"]) ?? getAtPath(link, ["relation"])) === "next");
  }
  if (!value || value === "0" || value === -1) return false;
  if (NEXT_PAGE.test(normalizedName)) return !isRecord(value) || Object.values(value).some(Boolean);
  if (normalizedName !== "next") return false;
  // `next` may also be a step, a date or a record of the data itself.
  if (isRecord(value))
    return ["href", "url", "link", "after", "cursor", "page"].some((name) => getAtPath(value, [name]));
  return typeof value === "string"
    ? !/\s/.test(value) && parseDate(value) === undefined
    : !Array.isArray(value);
}

/** Whether `total` is the sum of a column of `rows`, or of a column times a quantity. */
function isColumnSum(total: number, rows: readonly unknown[]): boolean {
  const names = isRecord(rows[0]) ? Object.keys(rows[0]).filter((name) => !/(?:^|_)id$|Id$/.test(name)) : [];
  const quantityName = names.find((name) => /^(?:qty|quantity)$/i.test(name));
  const readNumber = (row: unknown, name: string) => parseNumber(getAtPath(row, [name])) ?? 0;
  const matchesTotal = (getTerm: (row: unknown) => number) =>
    Math.abs(rows.reduce<number>((sum, row) => sum + getTerm(row), 0) - total) < 0.01;
  return names.some(
    (name) =>
      matchesTotal((row) => readNumber(row, name)) ||
      (quantityName && matchesTotal((row) => readNumber(row, name) * readNumber(row, quantityName))),
  );
}

function readCount(value: unknown): number {
  // Elasticsearch writes `{value, relation}`.
  const count = parseNumber(getAtPath(value, ["relation"]) ? getAtPath(value, ["value"]) : value);
  return count !== undefined && Number.isSafeInteger(count) && !String(value).includes(".") ? count : -1;
}

/** `fields` are those of the objects that enclose `rows`. `listLengths` are the lengths of all lists inside them. */
function findEvidence(
  fields: EnvelopeField[],
  rows: readonly unknown[],
  listLengths: number[],
): Evidence | undefined {
  const findField = (pattern: RegExp, matchesValue: (value: unknown) => boolean = () => true) =>
    fields.find(({ normalizedName, value }) => pattern.test(normalizedName) && matchesValue(value));
  const isTrue = (value: unknown) => value === true || value === "true";
  const isFalse = (value: unknown) => value === false || value === "false";

  const hasMore = findField(HAS_MORE, isTrue) ?? findField(IS_LAST, isFalse);
  const isLastPage = !hasMore && (findField(HAS_MORE, isFalse) ?? findField(IS_LAST, isTrue));
  const nextPage = isLastPage ? undefined : fields.find(isNextPageReference);
  const truncated = findField(IS_TRUNCATED, isTrue);
  const isPaginated = hasMore ?? nextPage ?? truncated ?? findField(PAGE_POSITION, Boolean);

  const rowCount = listLengths.reduce((longest, length) => Math.max(longest, length), 0);
  const exceedsRows = (value: unknown) => readCount(value) > rowCount;
  const isRowTotal = (value: unknown) =>
    exceedsRows(value) &&
    (Boolean(isPaginated) ||
      (!isLastPage && rows.length > 0 && !findField(ENTITY_FIELD) && !isColumnSum(readCount(value), rows)));
  const total =
    findField(
      TOTAL_ROWS,
      (value) => exceedsRows(value) && (Boolean(isPaginated) || !isColumnSum(readCount(value), rows)),
    ) ?? findField(AMBIGUOUS_TOTAL, isRowTotal);
  if (total) {
    const totalRowCount = readCount(total.value);
    return { description: `${quoteValue(total.name)} is ${totalRowCount}`, totalRowCount };
  }
  const flag =
    truncated ?? hasMore ?? (isPaginated && findField(TOTAL_PAGES, (value) => readCount(value) > 1));
  if (flag) return { description: `${quoteValue(flag.name)} is ${quoteValue(flag.value)}` };
  // Some APIs send a cursor even with the last page. Its value is not quoted, because a URL may hold a token.
  const hasAllRows = findField(TOTAL_ROWS, (value) => readCount(value) === rowCount);
  return nextPage && !hasAllRows
    ? { description: `${quoteValue(nextPage.name)} refers to a next page` }
    : undefined;
}

function findHeaderEvidence(headers: IncomingHttpHeaders, rowCount: number): Evidence | undefined {
  for (const name of ["x-total-count", "x-total", "x-wp-total", "content-range"]) {
    const totalRowCount = readCount(String(headers[name]).replace(/^(?!bytes).*\//, ""));
    if (totalRowCount > rowCount)
      return { description: `the header ${name} counts ${totalRowCount}`, totalRowCount };
  }
  const hasNextLink = /;\s*rel\s*=\s*(?:"(?:[^"]* )?next[ "]|next\b)/i.test(String(headers.link));
  return hasNextLink ? { description: "the Link header refers to a next page" } : undefined;
}

interface ResponseContext {
  headers?: IncomingHttpHeaders;
  /** Objects that describe the response from outside, such as a tool result's `_meta`. */
  metadata?: JsonObject[];
  /** Set if the value at `path` is text that was parsed into this many rows. */
  parsedRowCount?: number | undefined;
}

/** Returns a warning if the rows at `path` of `response` are a part of a longer list. A scalar, such as `total`, has none. */
export function detectPartialResponse(
  response: unknown,
  path: string,
  { headers = {}, metadata = [], parsedRowCount }: ResponseContext = {},
): Note | undefined {
  let selected = response;
  let envelopes = metadata;
  let isInsideRow = false;
  for (const name of path.split(".").filter(Boolean)) {
    if (Array.isArray(selected) && name === "length") break;
    isInsideRow ||= Array.isArray(selected);
    envelopes = isRecord(selected) ? [...envelopes, selected] : [];
    selected = getAtPath(selected, [name]);
  }
  const lists = findLists(parsedRowCount === undefined ? selected : new Array(parsedRowCount), []);
  lists.sort((a, b) => b.rows.length - a.rows.length);

  // The fields of an object describe its longest list, so each object is examined once.
  const visited = new Set<JsonObject | undefined>();
  const siblingLengths = findLists(envelopes.at(-1), []).map(({ rows }) => rows.length);
  for (const [index, list] of lists.entries()) {
    const ownEnvelopes = list.envelopes.filter((envelope) => !visited.has(envelope));
    for (const envelope of ownEnvelopes) visited.add(envelope);
    const isMainList = index === 0;
    const fields = [...(isMainList ? envelopes : []), ...ownEnvelopes].flatMap((envelope) =>
      listEnvelopeFields(envelope),
    );
    const rowCount = list.rows.length;
    const evidence =
      findEvidence(fields, list.rows, [
        rowCount,
        ...(isMainList && list.envelopes.length === 0 ? siblingLengths : []),
      ]) ?? (isMainList && !isInsideRow ? findHeaderEvidence(headers, rowCount) : undefined);
    if (evidence) return createPartialResponseNote(evidence, rowCount);
  }
  return undefined;
}
