import { Argument, type Command } from "commander";
import { Refusal } from "../../../common/errors.ts";
import type { EntryType } from "../../../store/entries.ts";
import { openAccountContext } from "../context.ts";
import { formatUtcMinute, printTable } from "../io.ts";
import { addSettingOptions, storeOptions } from "../options.ts";

const importUseCases = () => import("../../../app/entries.ts");

export function addExportCommand(program: Command): void {
  addSettingOptions(program.command("export"), storeOptions)
    .description("print the account's widgets, themes, schemas and actions as JSON, without secrets")
    .action(async (_options, command) => {
      await using context = await openAccountContext(command);
      const { listEntries } = await importUseCases();
      const listed = await listEntries(context);
      const entries = listed.flatMap(({ entry }) => (entry === undefined ? [] : [entry]));
      console.log(JSON.stringify(entries, null, 2));
      for (const { type, name, problems } of listed) {
        const [problem] = problems;
        if (problem) console.error(`Note: the ${type} "${name}" is not valid as stored. ${problem.message}`);
      }
    });
}

export function addListCommand(program: Command): void {
  addSettingOptions(program.command("list"), storeOptions)
    .description("list the account's entries, and what uses each")
    .action(async (_options, command) => {
      await using context = await openAccountContext(command);
      const { listEntries } = await importUseCases();
      const rows = (await listEntries(context)).map((each) => [
        each.type,
        each.name,
        formatUtcMinute(each.updatedAt),
        each.problems[0]?.code ?? "ok",
        each.usedBy.map(({ type, name }) => (type === "dashboard" ? `dashboard "${name}"` : name)).join(", "),
      ]);
      const header = ["TYPE", "NAME", "SAVED (UTC)", "STATE", "USED BY"];
      printTable(header, rows, "No entries yet. Save some with: vitrine import FILE");
    });
}

export async function runRemove(type: EntryType, names: string[], command: Command): Promise<void> {
  await using context = await openAccountContext(command);
  const { removeEntries } = await importUseCases();
  const targets = names.map((name) => ({ type, name }));
  await removeEntries(context, targets).catch(throwWithCodePrefix);
  console.error("Removed.");
}

/** Prefixes the message with the error's code, by which scripts distinguish these errors. */
export function throwWithCodePrefix(error: unknown): never {
  if (!(error instanceof Refusal)) throw error;
  throw new Refusal(error.code, {
    path: error.path,
    message: `${error.code}: ${error.message}`,
    cause: error,
  });
}

export function addRemoveCommand(program: Command): void {
  addSettingOptions(program.command("remove"), storeOptions)
    .description("remove entries that nothing uses")
    .addArgument(new Argument("<type>").choices(["widget", "theme", "schema", "action", "secret"]))
    .argument("<name...>")
    .action((type: EntryType, names: string[], _options, command) => runRemove(type, names, command));
}
