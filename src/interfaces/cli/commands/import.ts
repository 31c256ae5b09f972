import type { Command } from "commander";
import type { BreakingChange } from "../../../app/internal/breaking-changes.ts";
import type { Review } from "../../../catalog/review.ts";
import { Refusal } from "../../../common/errors.ts";
import { pluralizeCount } from "../../../common/text.ts";
import { openAccountContext } from "../context.ts";
import { addSettingOptions, storeOptions } from "../options.ts";

const MAX_PRINTED_PROBLEMS = 100;

/** Replaces control characters, because `line` quotes names and keys from the file. */
function printSanitized(line: string): void {
  console.error(line.replace(/\p{Cc}/gu, " "));
}

function printBreakingChanges(prefix: string, breakingChanges: BreakingChange[]): void {
  for (const { dependent, path, message } of breakingChanges.slice(0, MAX_PRINTED_PROBLEMS)) {
    printSanitized(`${prefix} the ${dependent.type} "${dependent.name}" at ${path}: ${message}`);
  }
}

interface ImportFlags {
  allowBreaking?: true;
}

async function importFiles(files: string[], { allowBreaking }: ImportFlags, command: Command): Promise<void> {
  const [{ readEntries }, { saveEntries }] = await Promise.all([
    import("../entry-file.ts"),
    import("../../../app/entries.ts"),
  ]);
  const entriesByFile = await Promise.all(files.map(readEntries));
  const sources = entriesByFile.flatMap((entries, index) =>
    entries.map((_, entryIndex) => ({ file: files[index], entryIndex })),
  );
  const formatLocation = ({ index, entry }: { index: number; entry?: string }) =>
    `${sources[index]?.file}: ${entry ?? `entry ${(sources[index]?.entryIndex ?? 0) + 1}`}`;

  await using context = await openAccountContext(command);
  const input = { entries: entriesByFile.flat(), confirmation: allowBreaking };
  const { saved, notes, breakingChanges } = await saveEntries(context, input).catch((error) => {
    if (error instanceof Refusal && error.code === "BREAKING_CHANGE") {
      printBreakingChanges("Would break", error.details.breakingChanges as BreakingChange[]);
      const advice = "Update these too, or add --allow-breaking to import anyway.";
      throw new Refusal(error.code, {
        path: error.path,
        message: `${error.code}: Nothing was imported. ${advice}`,
        cause: error,
      });
    }
    if (!(error instanceof Refusal && error.details.problems)) throw error;
    const problems = error.details.problems as Review["problems"];
    for (const { code, reason, path, message, ...source } of problems.slice(0, MAX_PRINTED_PROBLEMS)) {
      printSanitized(
        `${formatLocation(source)}: ${code}${reason ? ` (${reason})` : ""}${path && ` at ${path}`}: ${message}`,
      );
    }
    throw new Refusal(error.code, {
      path: error.path,
      message: `Nothing was imported: ${pluralizeCount(problems.length, "problem")}.`,
      cause: error,
    });
  });
  for (const { type, name, outcome } of saved) console.log(`${outcome} ${type} ${name}`);
  for (const note of notes) printSanitized(`Note: ${formatLocation(note)}: ${note.modelText}`);
  printBreakingChanges("Warning: this breaks", breakingChanges);
  if (saved.length === 0) printSanitized("There was nothing to import.");
}

export function addImportCommand(program: Command): void {
  addSettingOptions(program.command("import"), storeOptions)
    .description("save widgets, themes, schemas and actions from JSON files, all or nothing")
    .argument("<file...>", "one entry or a list of them; - reads standard input")
    .option("--allow-breaking", "save even if that breaks a widget or a saved dashboard")
    .action(importFiles);
}
