// Derives each setting's flag, environment variable, help text and text parser from the settings schema.

import { z } from "zod";
import { validateInput } from "../common/validation.ts";
import { type SettingMetadata, type SettingName, settingRegistry, settingsSchema } from "./settings.ts";
import { createEnumSchema } from "./value-schemas.ts";

export interface SettingDescriptor extends SettingMetadata {
  name: SettingName;
  /** The flag without its value placeholder, such as `--port`. */
  flagName: string;
  variableName: string;
  helpText: string;
  isList: boolean;
  isBoolean: boolean;
  /** The schema of one value: for a list, of one item. */
  valueSchema: z.core.$ZodType;
}

function unwrapSchema(schema: z.core.$ZodType): z.core.$ZodType {
  const isWrapper =
    schema instanceof z.ZodDefault || schema instanceof z.ZodOptional || schema instanceof z.ZodReadonly;
  return isWrapper ? unwrapSchema(schema.unwrap()) : schema;
}

function describeSetting(name: SettingName, schema: z.ZodType): SettingDescriptor {
  const metadata = settingRegistry.get(schema);
  if (!metadata) throw new Error(`The setting "${name}" was not declared with defineSetting.`);
  const innerSchema = unwrapSchema(schema);
  const isList = innerSchema instanceof z.ZodArray;
  const isBoolean = innerSchema instanceof z.ZodBoolean;
  const defaultValue =
    metadata.defaultDescription ?? (schema instanceof z.ZodDefault && schema.def.defaultValue);
  const suffix = isList ? " (repeatable)" : defaultValue ? ` (default: ${defaultValue})` : "";
  const flagName = metadata.flag.replace(/ .*/, "");
  return {
    ...metadata,
    name,
    flagName,
    variableName: `VITRINE_${flagName.slice(2).toUpperCase().replaceAll("-", "_")}`,
    helpText: metadata.description + suffix,
    isList,
    isBoolean,
    valueSchema: isList ? innerSchema.element : innerSchema,
  };
}

export const settingDescriptors = Object.entries(settingsSchema.shape).map(([name, schema]) =>
  describeSetting(name as SettingName, schema),
);

/** Parses the text of a flag or a variable with `schema`. Throws an error that states the expected value. */
export function parseText<Schema extends z.core.$ZodType>(schema: Schema, text: string): z.output<Schema> {
  const isInteger = schema instanceof z.ZodNumber && /^\d+$/.test(text);
  const { data, issues } = validateInput(schema, isInteger ? Number(text) : text);
  if (!issues) return data;
  throw new Error(issues[0].reason);
}

/** Parses the value of a setting's environment variable. A list is comma-separated. */
export function parseVariable(
  { valueSchema, isList, isBoolean, flagName }: SettingDescriptor,
  text: string,
): unknown {
  if (isList) return text.split(",").map((item) => parseText(valueSchema, item.trim()));
  if (!isBoolean) return parseText(valueSchema, text);
  const choice = parseText(createEnumSchema(["1", "true", "0", "false"]), text.toLowerCase());
  const isEnabled = choice === "1" || choice === "true";
  if (!flagName.startsWith("--no-")) return isEnabled;
  // A negated flag that is disabled leaves the default in effect.
  return isEnabled ? false : undefined;
}
