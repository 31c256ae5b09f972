import type { KindRegistry } from "../widgets/kind.ts";
import { builtInKinds } from "../widgets/kinds/index.ts";
import type { Binding } from "../widgets/template/compile-context.ts";
import { PRESETS } from "../widgets/theme/tokens.ts";
import type { Entry } from "./entry.ts";

/** The entries available to one account. Its maps parse an entry on first access, and omit invalid entries. */
export interface Catalog {
  kinds: KindRegistry;
  /** `tokens` includes the tokens inherited through `extends`. */
  themes: ReadonlyMap<string, Entry<"theme">>;
  schemas: ReadonlyMap<string, Entry<"schema">>;
  actions: ReadonlyMap<string, Entry<"action">>;
  /** Encrypted values by secret name. */
  secrets: ReadonlyMap<string, string>;
  getBinding(kind: string, id: string): Binding | undefined;
  listBindings(kind: string): Binding[];
}

export const builtInCatalog: Catalog = {
  kinds: builtInKinds,
  themes: new Map([
    ["light", { name: "light", label: "Light", tokens: PRESETS.light }],
    ["dark", { name: "dark", label: "Dark", tokens: PRESETS.dark }],
  ]),
  schemas: new Map(),
  actions: new Map(),
  secrets: new Map(),
  getBinding: () => undefined,
  listBindings: () => [],
};
