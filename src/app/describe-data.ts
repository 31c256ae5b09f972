// The use case that lists the caller's data sources, or describes one of them, as text for the model.
import { z } from "zod";
import { requireScope } from "../auth/permissions.ts";
import { Refusal } from "../common/errors.ts";
import { quoteValue, quoteValues, truncateText } from "../common/text.ts";
import { describeShape } from "../dashboards/describe-value.ts";
import { formatSection } from "../dashboards/digest.ts";
import { formatDimensions, formatProfile, formatRowLines } from "../dashboards/relation-text.ts";
import {
  createFileReader,
  describeServers,
  type FileListing,
  listActionSources,
  listDataSources,
  type ServerListing,
} from "../dashboards/sources.ts";
import { createStepRegistry } from "../dashboards/step-registry.ts";
import { loadEnabledServers } from "../dashboards/steps/mcp-call.ts";
import { MAX_LISTED_COUNT } from "../data/files/directories.ts";
import { computeProfile } from "../data/profile.ts";
import { Relation } from "../data/relation.ts";
import type { AppContext } from "./context.ts";
import { parseInput } from "./input.ts";
import { createLinkScopeError } from "./links.ts";

const SAMPLE_LIMITS = { rowCount: Infinity, columnCount: Infinity, valueLength: 80, totalLength: 2500 };
const MAX_SECTION_LENGTH = 4000;
const NO_SOURCES =
  'There are no data sources. The operator adds files with "--files DIR", and a server with "vitrine server add".';

export const describeDataSchema = z.strictObject({
  source: z.string().min(1).max(4096).optional().describe("A file's path or glob, a server or an action"),
  table: z.string().min(1).optional().describe("A workbook's sheet"),
});

const formatList = (heading: string, lines: string[]) =>
  lines.length > 0 ? [heading, ...lines].join("\n") : "";

const joinFacts = (...facts: (string | undefined)[]) => facts.filter(Boolean).join("; ").replace(/\s+/g, " ");

function formatFile({ path, bytes, holds, needs, sheets }: FileListing): string {
  return `- ${JSON.stringify(path)}: ${joinFacts(
    `${bytes.toLocaleString("en-US")} bytes`,
    holds,
    sheets && `sheets ${quoteValues(sheets)}`,
    needs && `file:read needs "${needs}"`,
  )}`;
}

function formatServer({ server, tools, moreTools, error }: ServerListing): string {
  return [
    `Server ${JSON.stringify(server)}, for mcp:call {server, tool, arguments}:`,
    ...tools.map(
      ({ tool, description, arguments: args, returns }) =>
        `- ${joinFacts(`${tool} ${args}`, returns && `returns ${returns}`, description)}`,
    ),
    moreTools && `More tools: ${moreTools}`,
    tools.length === 0 && (error ? `Its tools could not be listed: ${error}` : "It has no read-only tool."),
  ]
    .filter(Boolean)
    .join("\n");
}

function formatActions(actions: ReturnType<typeof listActionSources>): string {
  return formatList(
    "Actions, for action:run {action, input}:",
    actions.map(({ action, input, description }) => `- ${joinFacts(`${action} ${input}`, description)}`),
  );
}

async function describeFile(reader: ReturnType<typeof createFileReader>, path: string, sheet?: string) {
  const { value, notes } = await reader.read({ path, sheet });
  const noteSection = formatSection(
    "Notes:",
    notes.map(({ modelText }) => modelText),
    MAX_SECTION_LENGTH,
  );
  const name = JSON.stringify(path) + (sheet === undefined ? "" : `, sheet ${quoteValue(sheet)}`);
  if (!(value instanceof Relation)) {
    const shape = truncateText(describeShape(value, { profile: true }), MAX_SECTION_LENGTH);
    return [
      `${name} is JSON, but no list of records. "at" of file:read selects a part of it.\n${shape}`,
      noteSection,
    ];
  }
  const sheets = await reader.listSheets(path);
  const profile = await computeProfile(reader.call, value);
  const rowLines = formatRowLines(profile.firstRows, SAMPLE_LIMITS);
  return [
    [`${name}: ${formatDimensions(value)}`, ...formatProfile(value, profile)].join("\n"),
    formatList("First rows:", rowLines),
    sheets && `The workbook's sheets: ${quoteValues(sheets)}`,
    noteSection,
  ];
}

async function describeSections(context: AppContext, { source, table }: z.output<typeof describeDataSchema>) {
  const { services, caller, signal } = context;
  const account = requireScope(caller, "execute");
  const registry = await createStepRegistry(services, caller);
  if (source === undefined) {
    if (table !== undefined)
      throw new Refusal("MISSING_FIELD", {
        path: "source",
        message: '"table" needs the "source" that has it.',
      });
    const { files, servers, actions } = await listDataSources(services, caller, registry, signal);
    return [
      formatList("Files, for file:read {path, sheet?}:", files.map(formatFile)),
      files.length === MAX_LISTED_COUNT &&
        `Only the first ${MAX_LISTED_COUNT} files are listed. Any other can be named.`,
      ...servers.map(formatServer),
      formatActions(actions),
    ];
  }
  // A server and an action may have the same name. Neither is a file's, which has an extension.
  const servers = [...(await loadEnabledServers(services.store, account.id))].filter(
    ([name]) => name === source,
  );
  const actions = listActionSources(registry).filter(({ action }) => action === source);
  if (servers.length + actions.length > 0)
    return [
      ...(await describeServers(services, account, servers, signal)).map(formatServer),
      formatActions(actions),
    ];
  return describeFile(createFileReader(services, caller, signal), source, table);
}

/** A file is read as by `file:read`, with its permissions and errors. */
export async function describeData(
  context: AppContext,
  input: z.input<typeof describeDataSchema>,
): Promise<string> {
  if (context.link) throw createLinkScopeError();
  const sections = await describeSections(context, parseInput(describeDataSchema, input));
  return sections.filter(Boolean).join("\n\n") || NO_SOURCES;
}
