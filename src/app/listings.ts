// Use cases that list what the caller can put in a widget, a draft or a dashboard.
import type { Entry } from "../catalog/entry.ts";
import { buildManifest } from "../dashboards/manifest.ts";
import { TOKEN_RULES } from "../widgets/theme/theme.ts";
import { PRESETS, TOKENS } from "../widgets/theme/tokens.ts";
import type { AppContext } from "./context.ts";

export async function listWidgets({ services, caller }: AppContext) {
  const { kinds } = await services.catalogs.for(caller);
  return [...kinds.values()].map(({ descriptor }) => descriptor);
}

export async function listThemes({ services, caller }: AppContext) {
  return [...(await services.catalogs.for(caller)).themes.values()];
}

export function listThemeTokens(): { tokens: typeof TOKENS; presets: object; rules: typeof TOKEN_RULES } {
  return { tokens: TOKENS, presets: { dark: PRESETS.dark }, rules: TOKEN_RULES };
}

export async function listSchemas({ services, caller }: AppContext) {
  return [...(await services.catalogs.for(caller)).schemas.values()];
}

function describeAction({ definition, ...labels }: Entry<"action">) {
  if (definition.kind === "prompt") {
    const paths = definition.text.flatMap((part) => (typeof part === "string" ? [] : [part.bind]));
    return { ...labels, kind: definition.kind, binds: [...new Set(paths)] };
  }
  const { kind, method, input = { type: "object" }, output = {} } = definition;
  return { ...labels, kind, method, input, output };
}

/** Omits each action's URL, headers and secrets. */
export async function listActions({ services, caller }: AppContext) {
  return [...(await services.catalogs.for(caller)).actions.values()].map(describeAction);
}

export async function getAuthoringGuide() {
  const { buildAuthoringGuide } = await import("../catalog/guide/guide.ts");
  return buildAuthoringGuide();
}

/** Returns the steps, widgets and data sources that the caller's dashboards can use. */
export function getManifest({ services, caller, signal }: AppContext) {
  return buildManifest(services, caller, signal);
}

/** Returns the manifest with each kind's descriptor from `listWidgets`, from which the builder makes a cell's form. */
export async function getBuilderManifest(context: AppContext) {
  const [manifest, descriptors] = await Promise.all([getManifest(context), listWidgets(context)]);
  const docsByKind = new Map(
    descriptors.map(({ kind, description, dataShape, hints }) => [kind, { description, dataShape, hints }]),
  );
  const widgets = manifest.widgets.map((widget) => ({ ...widget, ...docsByKind.get(widget.id) }));
  return { ...manifest, widgets };
}
