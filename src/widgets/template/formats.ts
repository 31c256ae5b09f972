// The `format` transform. Numbers and dates print as they do in tables; lists and words are particular to templates.
import { z } from "zod";
import type { Problem } from "../../common/errors.ts";
import { getAtPath, getOwn, isRecord } from "../../common/json.ts";
import { type Format, isLocale, parseFormat } from "../../values/format.ts";
import { parseNumber } from "../../values/numbers.ts";
import { formatTextParts } from "../localize.ts";
import type { TextPart } from "../tree.ts";
import { consumeText, type RenderState } from "./render-state.ts";
import { validateSchema } from "./schema.ts";

export interface BindFormatter {
  (value: unknown, state: RenderState): string;
  /** Returns the same text as parts, if it holds a formatted number or date. */
  toParts?(value: unknown): TextPart[] | undefined;
}

const localeSchema = z.string().refine(isLocale, 'Expected a language tag such as "de-DE".').optional();
const pluralFormSchema = z.string().max(80);
const optionalFormSchemas = z
  .object({
    zero: pluralFormSchema,
    one: pluralFormSchema,
    two: pluralFormSchema,
    few: pluralFormSchema,
    many: pluralFormSchema,
  })
  .partial().shape;

export const WORD_FORMATS = {
  count: z.strictObject({ type: z.literal("count"), locale: localeSchema }),
  join: z.strictObject({
    type: z.literal("join"),
    separator: z.string().max(16).optional(),
    last: z.string().max(16).optional(),
    field: z.string().optional(),
  }),
  truncate: z.strictObject({
    type: z.literal("truncate"),
    length: z.int().min(1).max(1000),
    ellipsis: z.string().max(8).optional(),
  }),
  pluralize: z.strictObject({
    type: z.literal("pluralize"),
    forms: z.strictObject({ ...optionalFormSchemas, other: pluralFormSchema }),
    locale: localeSchema,
  }),
};

type WordFormat<Type extends keyof typeof WORD_FORMATS> = z.output<(typeof WORD_FORMATS)[Type]>;

/** Returns a formatter of the parts from `toParts`. A value without parts is converted to plain text. */
function createPartsFormatter(toParts: NonNullable<BindFormatter["toParts"]>): BindFormatter {
  const formatValue: BindFormatter = (value, state) => {
    if (state.remainingCharacters < 0) return "";
    const parts = toParts(value);
    if (parts && typeof value === "string") state.remainingCharacters -= value.length;
    return consumeText(parts ? formatTextParts(parts, state.context.locale) : value, state);
  };
  return Object.assign(formatValue, { toParts });
}

function compileValueFormat(format: Format): BindFormatter {
  if (format.type === "text") return consumeText;
  return createPartsFormatter((value) =>
    typeof value === "number" || (typeof value === "string" && value !== "") ? [[value, format]] : undefined,
  );
}

function compileCountFormat({ locale }: WordFormat<"count">): BindFormatter {
  const format: Format = { type: "number", locale };
  return createPartsFormatter((value) => (Array.isArray(value) ? [[value.length, format]] : undefined));
}

function compileJoinFormat({ separator = ", ", last = separator, field }: WordFormat<"join">): BindFormatter {
  const steps = field === undefined || field === "." ? [] : field.split(".");
  return (value, state) => {
    if (!Array.isArray(value)) return consumeText(value, state);
    state.remainingCharacters -= value.length * (separator.length + 1);
    const texts = value.map((item) => consumeText(getAtPath(item, steps), state)).filter(Boolean);
    const final = texts.pop() ?? "";
    return texts.length > 0 ? texts.join(separator) + last + final : final;
  };
}

function compileTruncateFormat({ length, ellipsis = "…" }: WordFormat<"truncate">): BindFormatter {
  return (value, state) => {
    const text = typeof value === "string" ? value : consumeText(value, state);
    const head = text.length <= length ? text : [...text.slice(0, length * 2)].slice(0, length).join("");
    return consumeText(head.length < text.length ? head + ellipsis : text, state);
  };
}

function compilePluralizeFormat({ forms, locale }: WordFormat<"pluralize">): BindFormatter {
  const format: Format = { type: "number", locale };
  let rules: Intl.PluralRules | undefined;
  return createPartsFormatter((value) => {
    const amount = Array.isArray(value) ? value.length : parseNumber(value);
    if (amount === undefined) return undefined;
    // The forms are in the author's language, whatever the reader's locale is.
    rules ??= new Intl.PluralRules(locale ?? "en-US");
    const pluralForm = (amount === 0 ? forms.zero : undefined) ?? forms[rules.select(amount)] ?? forms.other;
    return pluralForm
      .split("{count}")
      .flatMap((piece, index): TextPart[] => (index > 0 ? [[amount, format], piece] : [piece]));
  });
}

const wordFormatSchema = z.discriminatedUnion("type", [
  WORD_FORMATS.count,
  WORD_FORMATS.join,
  WORD_FORMATS.truncate,
  WORD_FORMATS.pluralize,
]);

export function compileFormat(source: unknown, path: string, problems: Problem[]): BindFormatter {
  const code = "INVALID_TEMPLATE_NODE";
  const input = typeof source === "string" && getOwn(WORD_FORMATS, source) ? { type: source } : source;
  if (isRecord(input) && typeof input.type === "string" && getOwn(WORD_FORMATS, input.type)) {
    if (!validateSchema(wordFormatSchema, input, { code, path, problems })) return consumeText;
    if (input.type === "count") return compileCountFormat(input);
    if (input.type === "join") return compileJoinFormat(input);
    return input.type === "truncate" ? compileTruncateFormat(input) : compilePluralizeFormat(input);
  }
  const format = parseFormat(input);
  if (typeof format !== "string") return compileValueFormat(format);
  const others = format.startsWith("A format is")
    ? ` Templates add ${Object.keys(WORD_FORMATS).join(", ")}.`
    : "";
  problems.push({ code, path, message: format + others });
  return consumeText;
}
