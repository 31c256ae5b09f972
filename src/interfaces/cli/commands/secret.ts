import { once } from "node:events";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import type { Command } from "commander";
import { openAccountContext, openStoreContext } from "../context.ts";
import { formatUtcMinute, printTable } from "../io.ts";
import { addSettingOptions, storeOptions } from "../options.ts";
import { runRemove, throwWithCodePrefix } from "./entries.ts";

const importUseCases = () => import("../../../app/secrets.ts");

async function readSecretValue(): Promise<string> {
  // `echo` and editors append a line break, which is not part of the value.
  if (!process.stdin.isTTY) return (await text(process.stdin)).replace(/(\r?\n)+$/, "");
  // Without an `output` stream, the input is not echoed.
  const lines = createInterface({ input: process.stdin, terminal: true });
  process.stderr.write("Value (not shown): ");
  const [value = ""] = await Promise.race([once(lines, "line"), once(lines, "close")]);
  lines.close();
  process.stderr.write("\n");
  return value;
}

async function runSetSecret(name: string, command: Command): Promise<void> {
  const { setSecret, validateSecretName } = await importUseCases();
  // Fails before the prompt for the value.
  validateSecretName(name);
  await using context = await openAccountContext(command);
  await setSecret(context, { name, value: await readSecretValue() });
  console.error(`Set the secret ${name}. It cannot be read back.`);
}

export function addSecretCommand(program: Command): void {
  const secrets = program.command("secret").description("set, list and remove the secrets that actions send");

  addSettingOptions(secrets.command("set"), storeOptions)
    .description("set a secret to the value on standard input")
    .argument("<name>")
    .action((name: string, _options, command) => runSetSecret(name, command).catch(throwWithCodePrefix));

  addSettingOptions(secrets.command("list"), storeOptions)
    .description("list the names of the account's secrets")
    .action(async (_options, command) => {
      await using context = await openAccountContext(command);
      const { listSecrets } = await importUseCases();
      const rows = (await listSecrets(context)).map(({ name, createdAt, updatedAt }) => [
        name,
        formatUtcMinute(createdAt),
        formatUtcMinute(updatedAt),
      ]);
      const header = ["NAME", "MADE (UTC)", "LAST SET"];
      printTable(header, rows, "No secrets yet. Set one with: vitrine secret set NAME");
    });

  addSettingOptions(secrets.command("remove"), storeOptions)
    .description("remove secrets that no action uses")
    .argument("<name...>")
    .action((names: string[], _options, command) => runRemove("secret", names, command));

  addSettingOptions(secrets.command("forget-key"), ["dataDir", "databaseUrl"])
    .description("let the store take a new master key, after the old one was lost")
    .action(async (_options, command) => {
      await using context = await openStoreContext(command);
      const { resetMasterKey } = await importUseCases();
      await resetMasterKey(context);
      console.error("The store will take a new master key. Every account's secrets must be set again.");
    });
}
