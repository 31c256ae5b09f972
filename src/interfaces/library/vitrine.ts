import type { Vitrine, VitrineOptions } from "./assemble.ts";

/**
 * Creates a Vitrine instance. The store and the browser open at first use.
 * @param options The settings. No `VITRINE_*` variable is read.
 * @throws A `Refusal` with the code `INVALID_OPTION`, whose `path` names an unknown or invalid option.
 * @example
 * const vitrine = await createVitrine({ files: ["./data"], port: 0 });
 * console.log(await vitrine.listen());
 */
export async function createVitrine(options: VitrineOptions = {}): Promise<Vitrine> {
  // Module files import this package too, so the server code is loaded on demand.
  const { assembleVitrine } = await import("./assemble.ts");
  return assembleVitrine(options);
}
