// Parses a caller's description of a widget into a payload.
import { z } from "zod";
import type { Catalog } from "../catalog/catalog.ts";
import { Refusal } from "../common/errors.ts";
import { isRecord, unwrapJson } from "../common/json.ts";
import { formatSuggestion } from "../common/suggestions.ts";
import { truncateText } from "../common/text.ts";
import type { ThemedPayload } from "../views/repository.ts";
import type { Kind, KindRegistry, Payload } from "../widgets/kind.ts";
import { validatePayload } from "../widgets/render.ts";
import { checkTokens, type Tokens } from "../widgets/theme/theme.ts";
import { assertMaxDepth, createJsonValueSchema } from "./input.ts";

/** `widget` comes first, so that a host that streams the input can start to preview it. */
export const payloadFields = {
  widget: z.string().describe("The kind, such as table or chart."),
  data: createJsonValueSchema("object", "array", "string").describe("What to show, in the kind's shape."),
  hints: createJsonValueSchema("object").optional().describe("How to show it. Each kind has its own hints."),
  meta: createJsonValueSchema("object").optional().describe("{title?, subtitle?}"),
  theme: createJsonValueSchema()
    .meta({ anyOf: [{ type: "string" }, { type: "object", additionalProperties: { type: "string" } }] })
    .optional()
    .describe("A theme's name, or tokens. Omit it to match the host."),
};

function acceptsOnlyText({ descriptor }: Kind): boolean {
  const types = [descriptor.dataSchema?.type].flat();
  return types.includes("string") && !types.includes("object") && !types.includes("array");
}

/** Parses `input` if it is JSON text, unless `kind` accepts only text. */
export function parseWidgetData(kind: Kind | undefined, input: unknown): unknown {
  if (typeof input !== "string" || (kind && acceptsOnlyText(kind))) return input;
  const data = unwrapJson(input);
  assertMaxDepth(data, "data");
  return data;
}

export function resolveThemeTokens(input: unknown, themes: Catalog["themes"]): Tokens | undefined {
  if (input === undefined) return undefined;
  const theme = unwrapJson(input);
  if (typeof theme === "string") {
    const named = themes.get(theme);
    if (named) return named.tokens;
    const names = [...themes.keys()];
    const message = `Unknown theme "${truncateText(theme, 80)}".${formatSuggestion(theme, names)} Available themes: ${names.join(", ")}.`;
    throw new Refusal("UNKNOWN_THEME", { path: "theme", message });
  }
  if (!isRecord(theme))
    throw new Refusal("INVALID_TYPE", {
      path: "theme",
      message: '"theme" is a theme\'s name or an object of tokens.',
    });
  const refusal = checkTokens(theme);
  if (refusal) throw refusal;
  return theme as Tokens;
}

/** A widget as a caller describes it, before validation. */
export type PayloadInput = { kind: string } & { [Field in "data" | "hints" | "meta" | "theme"]?: unknown };

/** Returns a payload that the catalog can render, or throws a `Refusal`. */
export function parsePayload(
  { kind, data, hints, meta, theme }: PayloadInput,
  { kinds, themes }: Catalog,
): ThemedPayload {
  const tokens = resolveThemeTokens(theme, themes);
  const payload = { kind, data: parseWidgetData(kinds.get(kind), data), hints, meta, theme: tokens };
  const refusal = validatePayload(payload, kinds);
  if (refusal) throw refusal;
  return payload as ThemedPayload;
}

export function getExamplePayload({ descriptor: { kind, dataExample } }: Kind): Payload {
  return { kind, data: dataExample ?? {} };
}

export function listExamplePayloads(kinds: KindRegistry): Payload[] {
  return [...kinds.values()].map(getExamplePayload);
}
