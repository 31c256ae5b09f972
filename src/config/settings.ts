// The schema of all settings. Types, defaults, flags, environment variables and the reference page derive from it.

import { z } from "zod";
import { Refusal } from "../common/errors.ts";
import { isRecord } from "../common/json.ts";
import { formatSuggestion } from "../common/suggestions.ts";
import { validateInput } from "../common/validation.ts";
import { DEFAULT_VIEW_CAPS, getDefaultDataDirectory, OWNER_ACCOUNT_NAME } from "./storage.ts";
import {
  addressRangeSchema,
  booleanSchema,
  createEnumSchema,
  createIntegerSchema,
  createListSchema,
  fileGrantSchema,
  moduleSchema,
  originSchema,
  pathSchema,
  postgresUrlSchema,
  rootUrlSchema,
  stringSchema,
} from "./value-schemas.ts";

export type SettingGroup = "Network" | "Sources" | "Store" | "Browser" | "Tools" | "Limits";

export interface SettingMetadata {
  /** The heading in `--help`. It also selects the commands that accept the setting. */
  group: SettingGroup;
  /** The flag in Commander's syntax. The environment variable is its name in upper case, after `VITRINE_`. */
  flag: string;
  description: string;
  /** Replaces the default value in the help, where that value depends on the machine. */
  defaultDescription?: string;
  /** The value may contain a credential, so it is never written to a shared file. */
  isSecret?: boolean;
  /** Only the environment variable exists on the command line, not the flag. */
  isEnvironmentOnly?: boolean;
}

export const settingRegistry = z.registry<SettingMetadata>();

function defineSetting<Schema extends z.ZodType>(schema: Schema, metadata: SettingMetadata): Schema {
  settingRegistry.add(schema, metadata);
  return schema;
}

export const RESULT_MODES = ["auto", "full", "lean"] as const;
export type ResultMode = (typeof RESULT_MODES)[number];

const MAX_QUERY_TIMEOUT_MS = 24 * 60 * 60_000;
const MIN_QUERY_MEMORY_BYTES = 32 * 2 ** 20;

const countSchema = createIntegerSchema(1);
const portSchema = createIntegerSchema(0, 65_535);

export const settingsSchema = z.strictObject({
  host: defineSetting(stringSchema.default("127.0.0.1"), {
    group: "Network",
    flag: "--host <address>",
    description: "the address to listen on",
  }),
  port: defineSetting(portSchema.default(3010), {
    group: "Network",
    flag: "--port <n>",
    description: "the server's port; with 0, serve picks a free port",
  }),
  publicUrl: defineSetting(rootUrlSchema.optional(), {
    group: "Network",
    flag: "--public-url <url>",
    description: "where others reach this server",
  }),
  requireKey: defineSetting(booleanSchema.default(false), {
    group: "Network",
    flag: "--require-key",
    description: "refuse callers without a valid key",
  }),
  shareLinks: defineSetting(booleanSchema.default(false), {
    group: "Network",
    flag: "--share-links",
    description: "let anyone with a view's link see it, read-only",
  }),
  trustProxies: defineSetting(createListSchema(addressRangeSchema), {
    group: "Network",
    flag: "--trust-proxy <address>",
    description: "trust X-Forwarded-For from this address or CIDR range",
  }),
  anonymousPerMinute: defineSetting(countSchema.default(120), {
    group: "Network",
    flag: "--anonymous-per-minute <n>",
    description: "requests without a key from each address, unless the server is local",
  }),
  metricsPort: defineSetting(portSchema.optional(), {
    group: "Network",
    flag: "--metrics-port <n>",
    description: "serve Prometheus metrics at /metrics on this port",
  }),
  metricsHost: defineSetting(stringSchema.default("127.0.0.1"), {
    group: "Network",
    flag: "--metrics-host <address>",
    description: "the address to serve metrics on",
  }),

  demo: defineSetting(booleanSchema.default(false), {
    group: "Sources",
    flag: "--demo",
    description: "load the demo modules",
  }),
  modules: defineSetting(createListSchema(moduleSchema), {
    group: "Sources",
    flag: "--module <file>",
    description: "load a module from a JavaScript or TypeScript file",
  }),
  files: defineSetting(createListSchema(fileGrantSchema), {
    group: "Sources",
    flag: "--files <dir>",
    description:
      "let the account owner read data files under this directory; ACCOUNT=DIR grants it to another account",
  }),
  trustOrigins: defineSetting(createListSchema(originSchema), {
    group: "Sources",
    flag: "--trust-origin <origin>",
    description: "allow this origin although it is private or plain http",
  }),
  imageOrigins: defineSetting(createListSchema(originSchema), {
    group: "Sources",
    flag: "--image-origin <origin>",
    description: "show images from this origin without asking",
  }),

  dataDir: defineSetting(pathSchema.default(getDefaultDataDirectory), {
    group: "Store",
    flag: "--data <dir>",
    description: "the directory of the SQLite store",
    defaultDescription: "your user data directory",
  }),
  databaseUrl: defineSetting(postgresUrlSchema.optional(), {
    group: "Store",
    flag: "--database-url <url>",
    description: "keep the store in PostgreSQL",
    isSecret: true,
  }),
  secretKey: defineSetting(stringSchema.optional(), {
    group: "Store",
    flag: "--secret-key <key>",
    description: "the master key that encrypts secrets: 32 bytes as base64",
    isSecret: true,
    // Other users of a machine can read a command line.
    isEnvironmentOnly: true,
  }),
  account: defineSetting(stringSchema.default(OWNER_ACCOUNT_NAME), {
    group: "Store",
    flag: "--account <name>",
    description: "the account to act as",
  }),

  chromium: defineSetting(stringSchema.optional(), {
    group: "Browser",
    flag: "--chromium <file>",
    description: "the browser's executable",
    defaultDescription: "the first one found",
  }),
  sandbox: defineSetting(booleanSchema.optional(), {
    group: "Browser",
    flag: "--no-sandbox",
    description: "run Chromium without its own sandbox, where that cannot start",
  }),

  results: defineSetting(createEnumSchema(RESULT_MODES).default("auto"), {
    group: "Tools",
    flag: "--results <mode>",
    description:
      "full, lean (the model gets only a digest), or auto (lean for hosts that give structuredContent to the model)",
  }),
  refreshToolName: defineSetting(stringSchema.default("refresh-view"), {
    group: "Tools",
    flag: "--refresh-tool-name <name>",
    description: "the name of the tool that refreshes a dashboard",
  }),
  assumeUi: defineSetting(booleanSchema.default(false), {
    group: "Tools",
    flag: "--assume-ui",
    description: "treat a client of unknown capabilities as an MCP Apps host",
  }),
  logLevel: defineSetting(createEnumSchema(["debug", "info", "warn", "error", "silent"]).default("info"), {
    group: "Tools",
    flag: "--log-level <level>",
    description: "debug (every request), info, warn, error or silent",
  }),

  maxViewBytes: defineSetting(countSchema.default(DEFAULT_VIEW_CAPS.maxViewBytes), {
    group: "Limits",
    flag: "--max-view-bytes <n>",
    description: "the largest view that is stored",
  }),
  maxAccountViewBytes: defineSetting(countSchema.default(DEFAULT_VIEW_CAPS.maxAccountViewBytes), {
    group: "Limits",
    flag: "--max-account-view-bytes <n>",
    description: "the storage quota for one account's views",
  }),
  maxFileBytes: defineSetting(countSchema.default(10 * 2 ** 30), {
    group: "Limits",
    flag: "--max-file-bytes <n>",
    description: "the largest text or Parquet file that is read",
  }),
  maxWorkbookBytes: defineSetting(countSchema.default(100 * 2 ** 20), {
    group: "Limits",
    flag: "--max-workbook-bytes <n>",
    description: "the largest xlsx workbook that is read",
  }),
  queryTimeoutMs: defineSetting(createIntegerSchema(1, MAX_QUERY_TIMEOUT_MS).default(50_000), {
    group: "Limits",
    flag: "--query-timeout-ms <n>",
    description: "the timeout of one query",
  }),
  queryMemoryBytes: defineSetting(createIntegerSchema(MIN_QUERY_MEMORY_BYTES).default(2 * 2 ** 30), {
    group: "Limits",
    flag: "--query-memory-bytes <n>",
    description: "the memory for one account's queries and loaded tables",
  }),
  querySpillBytes: defineSetting(createIntegerSchema(0).default(16 * 2 ** 30), {
    group: "Limits",
    flag: "--query-spill-bytes <n>",
    description: "the temporary disk space for one account's queries and loaded tables",
  }),
  maxResultBytes: defineSetting(countSchema.default(128 * 2 ** 20), {
    group: "Limits",
    flag: "--max-result-bytes <n>",
    description: "the largest result that one query returns to the server",
  }),
  actionsPerMinute: defineSetting(countSchema.default(60), {
    group: "Limits",
    flag: "--actions-per-minute <n>",
    description: "http actions for each account",
  }),
  previewsPerMinute: defineSetting(countSchema.default(240), {
    group: "Limits",
    flag: "--previews-per-minute <n>",
    description: "previews of streaming input for each account",
  }),
  checksPerMinute: defineSetting(countSchema.default(60), {
    group: "Limits",
    flag: "--checks-per-minute <n>",
    description: "headless renders for each key",
  }),
  checkBurst: defineSetting(countSchema.default(10), {
    group: "Limits",
    flag: "--check-burst <n>",
    description: "the burst size of that rate limit",
  }),
  checkConcurrency: defineSetting(countSchema.default(4), {
    group: "Limits",
    flag: "--check-concurrency <n>",
    description: "concurrent headless renders in this process",
  }),
  checkTimeoutMs: defineSetting(countSchema.default(45_000), {
    group: "Limits",
    flag: "--check-timeout-ms <n>",
    description: "the timeout of one headless render",
  }),
});

/** The settings of `createVitrine`. Only `vitrine serve` opens a metrics port. */
export const librarySettingsSchema = settingsSchema.omit({ metricsPort: true, metricsHost: true });

export type Settings = z.output<typeof settingsSchema>;
export type SettingsInput = z.input<typeof settingsSchema>;
export type SettingName = keyof Settings;

/**
 * Validates `input` and applies the defaults. An empty string counts as unset, as in an environment variable.
 * @param schema Defines the accepted option names.
 * @throws A `Refusal` with the code `INVALID_OPTION`, whose `path` is the name of the option.
 */
export function parseSettings(input: unknown, schema: z.ZodObject = settingsSchema): Settings {
  if (!isRecord(input)) throw new Refusal("INVALID_OPTION", { message: "The options must be an object." });
  const entries = Object.entries(input).filter(([, value]) => value !== undefined && value !== "");
  const [unknownName] = entries.find(([name]) => !Object.hasOwn(schema.shape, name)) ?? [];
  if (unknownName !== undefined) {
    const suggestion = formatSuggestion(unknownName, Object.keys(schema.shape));
    throw new Refusal("INVALID_OPTION", {
      path: unknownName,
      message: `There is no option "${unknownName}".${suggestion}`,
    });
  }
  const { data, issues } = validateInput(settingsSchema, Object.fromEntries(entries));
  if (!issues) return data;
  const path = issues[0].path.join(".");
  throw new Refusal("INVALID_OPTION", {
    path,
    message: `The option "${path}" is invalid. ${issues[0].reason}`,
  });
}
