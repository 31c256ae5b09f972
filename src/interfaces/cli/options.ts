// Commander argument parsers, built on the value schemas of the settings.

import { type Command, InvalidArgumentError, Option } from "commander";
import type { z } from "zod";
import { getErrorMessage } from "../../common/errors.ts";
import {
  parseText,
  parseVariable,
  type SettingDescriptor,
  settingDescriptors,
} from "../../config/descriptors.ts";
import { parseSettings, type SettingGroup, type SettingName, type Settings } from "../../config/settings.ts";
import { createEnumSchema, createIntegerSchema } from "../../config/value-schemas.ts";

function createArgumentParser<Schema extends z.core.$ZodType>(schema: Schema) {
  return (text: string): z.output<Schema> => {
    try {
      return parseText(schema, text);
    } catch (error) {
      throw new InvalidArgumentError(getErrorMessage(error));
    }
  };
}

export function createIntegerParser(minimum: number, maximum?: number) {
  return createArgumentParser(createIntegerSchema(minimum, maximum));
}

export function createChoiceParser<Choice extends string>(...choices: Choice[]): (text: string) => Choice {
  return createArgumentParser(createEnumSchema(choices));
}

// Adds settings to a command as flags, and reads them from the command line and the environment.

function getSettingNames(...groups: SettingGroup[]): SettingName[] {
  return settingDescriptors.filter(({ group }) => groups.includes(group)).map(({ name }) => name);
}

export const storeOptions = getSettingNames("Store");
/** For a command that acts on every account. */
export const wholeStoreOptions = storeOptions.filter((name) => name !== "account");
export const sourceOptions = getSettingNames("Sources");
export const browserOptions = getSettingNames("Browser");
export const stdioOptions = getSettingNames("Sources", "Store", "Browser", "Tools", "Limits");
export const serveOptions = [...getSettingNames("Network"), ...stdioOptions];

const descriptorByOption = new WeakMap<Option, SettingDescriptor>();

export function isSetting(option: Option): boolean {
  return descriptorByOption.has(option);
}

/** Adds the flags of the settings in `names` to `command`, and returns it. Read them with `getSettings`. */
export function addSettingOptions(command: Command, names: SettingName[]): Command {
  for (const descriptor of settingDescriptors) {
    const { name, group, flag, helpText, isList, isBoolean, isEnvironmentOnly } = descriptor;
    if (isEnvironmentOnly || !names.includes(name)) continue;
    const option = new Option(flag, helpText).helpGroup(`${group}:`);
    const parse = createArgumentParser(descriptor.valueSchema);
    if (isList) option.argParser((text, previous: unknown[] = []) => [...previous, parse(text)]);
    else if (!isBoolean) option.argParser(parse);
    descriptorByOption.set(option, descriptor);
    command.addOption(option);
  }
  return command;
}

/** Returns the settings of `command` that a flag or, failing that, an environment variable sets. */
export function getExplicitSettings(command: Command): (SettingDescriptor & { value: unknown })[] {
  return settingDescriptors.flatMap((descriptor) => {
    const option = command.options.find((candidate) => descriptorByOption.get(candidate) === descriptor);
    if (!option && !descriptor.isEnvironmentOnly) return [];
    if (option && command.getOptionValueSource(option.attributeName()) === "cli")
      return [{ ...descriptor, value: command.getOptionValue(option.attributeName()) }];
    // Commander's own `.env()` reads `VITRINE_SHARE_LINKS=0` as enabled, and does not support lists.
    const text = process.env[descriptor.variableName];
    try {
      return text ? [{ ...descriptor, value: parseVariable(descriptor, text) }] : [];
    } catch (error) {
      return command.error(`error: ${descriptor.variableName} is invalid. ${getErrorMessage(error)}`);
    }
  });
}

export function getSettings(command: Command): Settings {
  return parseSettings({
    assumeUi: process.env.WIDGENTIC_ASSUME_UI === "1",
    ...Object.fromEntries(getExplicitSettings(command).map(({ name, value }) => [name, value])),
  });
}
