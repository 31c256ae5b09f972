import type { Command } from "commander";
import { createKey, listKeys, revokeKey } from "../../../app/keys.ts";
import { SCOPES, type Scope } from "../../../auth/permissions.ts";
import { hasErrorCode, Refusal } from "../../../common/errors.ts";
import { openAccountContext } from "../context.ts";
import { formatUtcMinute, printTable } from "../io.ts";
import { addSettingOptions, createChoiceParser, storeOptions } from "../options.ts";

const splitList = (text: string) => text.split(/[\s,]+/).filter(Boolean);

function throwWithListAdvice(error: unknown): never {
  if (!hasErrorCode(error, "NOT_FOUND")) throw error;
  throw new Refusal(error.code, { message: `${error.message} See: vitrine key list`, cause: error });
}

export function addKeyCommand(program: Command): void {
  const keys = program.command("key").description("make, list and revoke API keys");

  addSettingOptions(keys.command("create"), storeOptions)
    .description("make a key and print it, this once")
    .option("--scopes <list>", `some of ${SCOPES.join(",")}; every key has read`, (text) =>
      splitList(text).map(createChoiceParser(...SCOPES)),
    )
    .option(
      "--modules <list>",
      "the only modules, beside public ones, that it may use (default: all)",
      splitList,
    )
    .option("--label <text>", "what it is for")
    .action(
      async (
        { scopes = [], modules, label }: { scopes?: Scope[]; modules?: string[]; label?: string },
        command,
      ) => {
        await using context = await openAccountContext(command);
        const { id, key } = await createKey(context, { scopes, modules, label });
        console.log(key);
        console.error(
          `Made ${id} for the account ${context.accountName}. Only its hash is stored, so copy it now.`,
        );
      },
    );

  addSettingOptions(keys.command("list"), storeOptions)
    .description("list the account's keys")
    .action(async (_options, command) => {
      await using context = await openAccountContext(command);
      const rows = (await listKeys(context)).map((each) => [
        each.id,
        each.scopes.join(","),
        each.modules?.join(",") ?? "all",
        formatUtcMinute(each.createdAt),
        each.lastUsedAt ? formatUtcMinute(each.lastUsedAt) : "never",
        each.label ?? "",
      ]);
      const header = ["ID", "SCOPES", "MODULES", "MADE (UTC)", "LAST USED", "LABEL"];
      printTable(header, rows, "No keys yet. Make one with: vitrine key create");
    });

  addSettingOptions(keys.command("revoke"), storeOptions)
    .description("revoke a key, from its next call on")
    .argument("<key>", "its id, or the key itself")
    .action(async (idOrKey: string, _options, command) => {
      await using context = await openAccountContext(command);
      await revokeKey(context, { id: idOrKey }).catch(throwWithListAdvice);
      console.error("Revoked.");
    });
}
