import type { Command } from "commander";
import { createSignInLink } from "../../../app/sign-in.ts";
import { openAccountContext } from "../context.ts";
import { addSettingOptions, getExplicitSettings, getSettings, storeOptions } from "../options.ts";

export function addLoginCommand(program: Command): void {
  addSettingOptions(program.command("login"), [...storeOptions, "publicUrl", "port"])
    .description("print a one-time link that signs you in to the designer")
    .action(async (_options, command) => {
      await using context = await openAccountContext(command);
      const { publicUrl, port } = getSettings(command);
      const hasExplicitPort = getExplicitSettings(command).some(({ name }) => name === "port");
      const localOrigin = `http://127.0.0.1:${port}`;
      const origin = publicUrl ?? (hasExplicitPort ? localOrigin : undefined);
      console.log(await createSignInLink(context, { origin, fallbackOrigin: localOrigin }));
      console.error(
        `While \`vitrine serve\` runs, it signs you in as ${context.accountName}: once, within 10 minutes.`,
      );
    });
}
