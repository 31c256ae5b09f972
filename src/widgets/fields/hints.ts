// The descriptions and diagnostics of the hints that `card` and `table` share.
import { isRecord, type JsonObject } from "../../common/json.ts";
import { FORMATS_HINT } from "../../values/format.ts";
import { isEmpty } from "../../values/missing.ts";
import {
  createInvalidValueDiagnostic,
  createNoMatchDiagnostic,
  diagnoseByField,
  diagnoseFormats,
  MAX_DIAGNOSTICS,
} from "../diagnostics.ts";
import type { Diagnostic } from "../kind.ts";
import { isSafeImage, isSafeLink } from "../url.ts";
import { TONES } from "./badge.ts";
import { IMAGE_SHAPES, isPattern, MAX_PATTERN_LENGTH, resolveHref } from "./render-value.ts";

export const FIELD_HINTS = {
  labels: "Field → the name to show for it.",
  formats: FORMATS_HINT,
  fieldFormat: 'Field → a pattern such as "{value} km". Without {value} it is a prefix.',
  badges:
    `Field → true, false, or {value: tone} with ${TONES.join(", ")}. ` +
    "Fields named like status, severity or priority get badges unasked.",
  links: 'Field → true if its text is an http(s), mailto or tel address, or a prefix such as "mailto:".',
  images:
    'Field → "avatar", "thumb", "hero", true or false. Values are http(s) addresses or base64 data:image ' +
    "URIs; those that plainly are images need no hint.",
};

const EXPECTED_PATTERN = `a string of at most ${MAX_PATTERN_LENGTH} characters`;

type GetFieldValues = (field: string) => readonly unknown[];

/** Diagnoses a `hint` that lists the fields to show. */
export function diagnoseSelection(hints: JsonObject, hint: string, fields: readonly string[]): Diagnostic[] {
  const names = hints[hint];
  if (names === undefined) return [];
  if (!Array.isArray(names) || !names.every((name) => typeof name === "string")) {
    return [createInvalidValueDiagnostic(hint, "an array of field names")];
  }
  const known = new Set(fields);
  const unknownNames = names.filter((name) => !known.has(name)).slice(0, MAX_DIAGNOSTICS);
  return unknownNames.map((name) => createNoMatchDiagnostic(`${hint}.${name}`, name, fields));
}

function checkPattern(setting: unknown, hint: string): Diagnostic | undefined {
  return isPattern(setting) ? undefined : createInvalidValueDiagnostic(hint, EXPECTED_PATTERN);
}

function checkBadges(setting: unknown, hint: string): Diagnostic | undefined {
  const isTone = (tone: unknown) => TONES.some((name) => name === tone);
  if (typeof setting === "boolean" || (isRecord(setting) && Object.values(setting).every(isTone)))
    return undefined;
  return createInvalidValueDiagnostic(
    hint,
    `true, false, or an object that gives values one of the tones ${TONES.join(", ")}`,
  );
}

function checkLinks(setting: unknown, hint: string, values: readonly unknown[]): Diagnostic | undefined {
  if (setting === false) return undefined;
  if (setting !== true && !isPattern(setting))
    return createInvalidValueDiagnostic(hint, `true, false or a prefix: ${EXPECTED_PATTERN}`);
  if (values.every((value) => isEmpty(value) || isSafeLink(resolveHref(setting, value) ?? "")))
    return undefined;
  const message =
    "A value is shown as text: a link needs a string that makes an http, https, mailto or tel address.";
  return { hint, code: "UNSAFE_LINK_TARGET", message };
}

function checkImages(setting: unknown, hint: string, values: readonly unknown[]): Diagnostic | undefined {
  if (setting === false) return undefined;
  if (setting !== true && !IMAGE_SHAPES.some((shape) => shape === setting)) {
    return createInvalidValueDiagnostic(hint, `one of ${IMAGE_SHAPES.join(", ")}, true or false`);
  }
  if (values.every((value) => isEmpty(value) || (typeof value === "string" && isSafeImage(value))))
    return undefined;
  const message =
    "A value is shown as text: an image needs an absolute http(s) address or a base64 data:image URI.";
  return { hint, code: "UNSAFE_IMAGE_SOURCE", message };
}

export function diagnoseFields(
  hints: JsonObject,
  fields: readonly string[],
  getValues: GetFieldValues,
): Diagnostic[] {
  return [
    ...diagnoseByField(hints, "labels", fields, checkPattern),
    ...diagnoseFormats(hints, fields),
    ...diagnoseByField(hints, "fieldFormat", fields, checkPattern),
    ...diagnoseByField(hints, "badges", fields, checkBadges),
    ...diagnoseByField(hints, "links", fields, (setting, hint, field) =>
      checkLinks(setting, hint, getValues(field)),
    ),
    ...diagnoseByField(hints, "images", fields, (setting, hint, field) =>
      checkImages(setting, hint, getValues(field)),
    ),
  ];
}
