import { writeFile } from "node:fs/promises";
import { extname } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import { createOperatorContext } from "../../../app/context.ts";
import { getErrorMessage, Refusal } from "../../../common/errors.ts";
import { isRecord, type JsonObject, unwrapJson } from "../../../common/json.ts";
import type { ReadOptions } from "../../../data/files/options.ts";
import {
  addSettingOptions,
  browserOptions,
  createChoiceParser,
  createIntegerParser,
  getSettings,
  sourceOptions,
  storeOptions,
} from "../options.ts";

const FORMAT_BY_EXTENSION = new Map<string, OutputFile["format"]>([
  [".html", "html"],
  [".htm", "html"],
  [".png", "png"],
  [".pdf", "pdf"],
]);

interface OutputFile {
  path: string;
  format: "html" | "png" | "pdf";
}

interface RenderOptions extends ReadOptions {
  widget?: string;
  hints?: JsonObject;
  title?: string;
  theme?: string;
  out?: OutputFile;
  width: number;
}

function parseJsonObject(text: string): JsonObject {
  const value = unwrapJson(text);
  if (!isRecord(value)) throw new InvalidArgumentError('Give a JSON object, such as {"x": "month"}.');
  return value;
}

function parseOutputFile(path: string): OutputFile {
  const format = FORMAT_BY_EXTENSION.get(extname(path).toLowerCase());
  if (format) return { path, format };
  const extensions = [...FORMAT_BY_EXTENSION.keys()].join(", ");
  throw new InvalidArgumentError(`The extension selects the format, and must be one of: ${extensions}.`);
}

const appendValue = (item: string, list: string[] = []) => [...list, item];

async function runRenderCommand(file: string, renderOptions: RenderOptions, command: Command): Promise<void> {
  const { widget, hints, title, theme, out, width } = renderOptions;
  const { dateOrder, decimal, separator, headerLine, encoding, text, missing, at, sheet, keepAllRows } =
    renderOptions;
  const readOptions = {
    dateOrder,
    decimal,
    separator,
    headerLine,
    encoding,
    text,
    missing,
    at,
    sheet,
    keepAllRows,
  };
  const [{ readRenderInput }, { createServices }, { renderStaticPage }] = await Promise.all([
    import("../render-input.ts"),
    import("../../../app/services.ts"),
    import("../../../app/static-page.ts"),
  ]);
  const options = getSettings(command);
  const services = await createServices(options);
  try {
    const { source, dataNotes, engine } = await readRenderInput(services.engine, file, widget, readOptions);
    if ("kind" in source) {
      source.hints = hints ?? source.hints;
      source.theme = theme ?? source.theme;
      if (title) source.meta = { ...(isRecord(source.meta) && source.meta), title };
    } else if (hints || theme)
      command.error("error: --hints and --theme are for one widget, and this file is a view.");
    else source.title = title ?? source.title;

    const context = createOperatorContext(services, await services.store.accounts.getByName(options.account));
    const { html, notes, hasFailures } = await renderStaticPage(context, { source, dataNotes, engine });
    for (const note of [...dataNotes.map(({ modelText }) => modelText), ...notes]) console.error(note);
    if (hasFailures) process.exitCode = 1;
    if (!out) return void process.stdout.write(html);
    const { path, format } = out;
    const content =
      format === "html"
        ? html
        : await (await services.checks.getChecker()).screenshotPage(html, {
            width,
            format,
            onNote: console.error,
          });
    await writeFile(path, content).catch((error) => {
      throw new Refusal("INVALID_FILE", {
        path: "out",
        message: `${path} could not be written: ${getErrorMessage(error)}`,
        cause: error,
      });
    });
  } finally {
    await services.close();
  }
}

export function registerRenderCommand(program: Command): void {
  const command = program
    .command("render")
    .description("render a data file, a widget's payload or a view file to HTML, PNG or PDF")
    .argument("<file>", "CSV, TSV, JSON, JSON Lines, Parquet, xlsx, Markdown, or a view as YAML")
    .option("--widget <kind>", "the kind that shows the data (default: one that fits)")
    .option("--hints <json>", "the widget's hints", parseJsonObject)
    .option("--title <text>", "a heading")
    .option("--theme <name>", "light, dark or a theme of your own (default: the reader's choice)")
    .option(
      "--out <file>",
      "write a .html, .htm, .png or .pdf file (default: HTML on standard output)",
      parseOutputFile,
    )
    .option(
      "--width <pixels>",
      "the layout width of a PNG or PDF; it grows if content would be clipped",
      createIntegerParser(200, 4096),
      960,
    )
    .option(
      "--date-order <order>",
      "how to read 01/02/2024: dmy, mdy or ymd",
      createChoiceParser("dmy", "mdy", "ymd"),
    )
    .option("--decimal <mark>", "how to read 1.234: the decimal mark, . or ,", createChoiceParser(".", ","))
    .option("--separator <character>", "what separates the columns")
    .option("--header-line <n>", "the line that names the columns; 0 for none", createIntegerParser(0, 1000))
    .option("--encoding <name>", "the file's encoding, such as windows-1251")
    .option("--text <column>", "a column to keep as it is written (repeatable)", appendValue)
    .option("--missing <cell>", "a cell that means no value, such as -999 (repeatable)", appendValue)
    .option("--sheet <name>", "the sheet of a workbook, by name or number (default: the first with a table)")
    .option("--keep-all-rows", "keep the rows that look like totals, footers or repeated headers")
    .option("--at <path>", "the part of a JSON file to show, such as data.items");
  addSettingOptions(command, [...sourceOptions, ...storeOptions, ...browserOptions, "checkTimeoutMs"]).action(
    runRenderCommand,
  );
}
