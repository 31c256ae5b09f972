import { setFlagsFromString } from "node:v8";
import type { Command } from "commander";
import { browserLaunchChannel } from "../../../check/diagnostics.ts";
import { addSettingOptions, getSettings, serveOptions, stdioOptions } from "../options.ts";

/**
 * Each check allocates megabytes of garbage, and by default V8 lets the heap grow to four times its live size.
 * V8 flags are process-wide, so only the CLI sets them, and never the library.
 */
function limitHeapGrowthOnBrowserLaunch(): void {
  browserLaunchChannel.subscribe(() => setFlagsFromString("--heap-growing-percent=50"));
}

export function addServeCommand(program: Command): void {
  addSettingOptions(program.command("serve"), serveOptions)
    .description("serve MCP over HTTP, the REST API, the designer and views' links")
    .action(async (_options, command) => {
      // Under load, whole batches of requests survive a minor garbage collection. V8 would then allocate their
      // objects in the old generation, where collection costs the most.
      setFlagsFromString("--no-allocation-site-pretenuring");
      limitHeapGrowthOnBrowserLaunch();
      const { serveOnHttp } = await import("../http-server.ts");
      await serveOnHttp(getSettings(command));
    });
}

export function addStdioCommand(program: Command): void {
  addSettingOptions(program.command("stdio"), stdioOptions)
    .description("serve MCP on standard input and output, with every scope")
    .action(async (_options, command) => {
      limitHeapGrowthOnBrowserLaunch();
      const { serveOnStdio } = await import("../stdio-server.ts");
      await serveOnStdio(getSettings(command));
    });
}
