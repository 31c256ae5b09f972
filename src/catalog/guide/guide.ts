// Every list, pattern and limit here is read from the code that enforces it.

import type { z } from "zod";
import { FORMATS_HINT } from "../../values/format.ts";
import { builtInKinds } from "../../widgets/kinds/index.ts";
import {
  BANNED_HEADERS,
  MAX_PROMPT_LENGTH,
  METHODS,
  OUTPUT_MODES,
  SLUG,
} from "../../widgets/template/action-schema.ts";
import {
  COMMON_ATTRIBUTES,
  INPUT_TYPES,
  SVG_ATTRIBUTES,
  TAG_ATTRIBUTES,
  TAGS,
} from "../../widgets/template/allowlist.ts";
import { COMPARISONS } from "../../widgets/template/condition.ts";
import { listEmbeddableKinds } from "../../widgets/template/embed.ts";
import { WORD_FORMATS } from "../../widgets/template/formats.ts";
import { MAX_TEMPLATE_DEPTH, MAX_TEMPLATE_NODES } from "../../widgets/template/node.ts";
import { PATH_FORMS } from "../../widgets/template/path.ts";
import { MAX_RENDER_NODES } from "../../widgets/template/render-state.ts";
import { TOKEN_RULES } from "../../widgets/theme/theme.ts";
import { PRESETS, TOKENS } from "../../widgets/theme/tokens.ts";
import { MAX_PATTERN_LENGTH, STRING_FORMATS } from "../bounded-ajv.ts";
import { descriptorSchema, ENTRY_SCHEMAS, IDENTIFIER, MAX_ENTRIES, MAX_ENTRY_BYTES } from "../entry.ts";
import { actionExample, schemaExample, themeExample, widgetExample } from "./examples.ts";

/** Formats an object schema's fields, as in `{name, label?}`. */
function formatFields({ shape }: z.ZodObject, required: string[] = []): string {
  const fields = Object.entries(shape).map(([name, field]) =>
    field.def.type === "optional" && !required.includes(name) ? `${name}?` : name,
  );
  return `{${fields.join(", ")}}`;
}

const joinNames = (names: Iterable<string>) => [...names].join(" ");

const workflow = [
  "Call list_widgets first: a built-in kind may do. list_schemas, list_actions and list_themes show what the user has saved, to refer to by name.",
  "Draft the entries as JSON, by the shapes and examples here.",
  "Call check_draft, and fix what it reports until it says ok.",
  "Give the user the JSON, one entry or a list, to save with `vitrine import FILE`. No tool saves it.",
  "For each secret that an action names, the user runs `vitrine secret set NAME`. Never ask for its value.",
  "From the next call on, render_widget shows the new kind.",
];

function buildTemplateRules() {
  return {
    nodes: {
      '"text"': "Literal text. There is no raw HTML and no {{placeholder}}.",
      "{bind}":
        'The value at a path, as text. A missing value and null are empty, or show "default" if the bind has one.',
      "{each, template, empty?, key?}":
        "Repeats template for each item of a list. key is a path to the item's id.",
      "{when, template, else?}": `Tests the value at a path. false, null, 0, "", [] and a missing value fail. To compare instead, add any of ${joinNames(Object.keys(COMPARISONS))}, each with a literal or {bind}.`,
      "{tag, attrs?, children?, action?}":
        "An element. children is always a list, whereas template, else and empty are one node each. An attribute's value is a string, number, boolean or {bind}.",
      "{widget, data?, hints?, meta?}": `Embeds a built-in kind (${joinNames(listEmbeddableKinds())}). data is a path, or JSON as hints and meta are. Any value in that JSON may be a {bind}: "data": [{"label": "Total", "value": {"bind": "total"}}].`,
    },
    paths: PATH_FORMS,
    transforms: {
      rule: "A bind takes at most one.",
      map: '{"bind": "state", "map": {"late": "wg-status wg-status-danger"}, "default": "wg-status"}',
      prefix:
        'In attributes only, with or without suffix: {"bind": "phone", "prefix": "tel:"}, or for style {"bind": "share", "prefix": "width: ", "suffix": "%"}. In href and src the value is URL-encoded.',
      markdown: "true, in text only: paragraphs, emphasis, code, links and lists.",
      format: [
        FORMATS_HINT.replace("Field → ", ""),
        'A date also takes zone: "utc", "value" or, in text, "viewer".',
        ...Object.entries(WORD_FORMATS).map(([type, shape]) => `${type}: ${formatFields(shape)}`),
      ],
    },
    tags: joinNames(TAGS),
    attributes: {
      "*": `${joinNames(COMMON_ATTRIBUTES)} aria-* data-* (but not data-wg-*)`,
      ...Object.fromEntries(Object.entries(TAG_ATTRIBUTES).map(([tag, names]) => [tag, joinNames(names)])),
      "svg and its shapes": joinNames(SVG_ATTRIBUTES),
    },
    inputTypes: joinNames(INPUT_TYPES),
  };
}

const styles = {
  shape:
    "descriptor.styles is {selector: {property: value}}. The style attribute obeys the same rules for values.",
  selectors:
    'Each comma part of a selector names a class that starts with ".wg-". Name yours after the kind, as in .wg-depot-bay: plain names such as wg-row and wg-card have styles already.',
  banned:
    "; { } < > @ \\, comments, url( and other functions that load something. So there are no media queries: use flex-wrap or grid.",
  colours:
    "Use the theme's variables, var(--wg-TOKEN) for each of theme.tokens, so that the widget holds in light and dark.",
  spacing: "Forms, controls and embedded widgets have no margins. Space them with a gap on their parent.",
  classes:
    "wg-panel wg-heading (around a title, for the space below it) wg-title wg-subtitle wg-table wg-muted wg-empty wg-link wg-code wg-button wg-button-primary wg-input wg-status wg-status-{danger,success,warning,info,accent}",
};

const dataSchema = {
  dialect: `JSON Schema 2020-12, or draft 7 if $schema says so. A $ref stays within the schema, and format is checked only in an action's input: ${joinNames(Object.keys(STRING_FORMATS))}.`,
  patterns: `RE2 syntax (no lookaround or backreferences), at most ${MAX_PATTERN_LENGTH} characters.`,
  sharing:
    "Give descriptor.dataSchema, or descriptor.dataSchemaRef with the name of a saved schema, never both.",
};

const actions = {
  binding:
    'An element\'s "action" is {ref or definition, input?: {field: path or {const}}, output?: {mode?, path?, map?}}. An element with an action has no href.',
  prompt: `{kind: "prompt", text: [string or {bind}]} offers the user a chat message of at most ${MAX_PROMPT_LENGTH} characters.`,
  http: `{kind: "http", method, url, input?, output?, headers?, query?}. method is one of ${joinNames(METHODS)}. url is https, and {name} in its path takes that argument. A local or private API may be http, and needs the server started with --trust-origin. input and output are JSON Schemas, and input must declare every argument. Arguments go in the query for GET and DELETE, otherwise in a JSON body.`,
  secrets: `A header or query value may be {secret: name, prefix?}, where name matches ${SLUG.source}. These headers cannot be set: ${joinNames(BANNED_HEADERS)}.`,
  forms:
    "Each input, select and textarea with a name in the form around an action becomes the argument of that name. The action may sit on the form or on a button in it. After a success the form goes back to its value attributes, so bind those that should stay.",
  output: `mode is one of ${joinNames(OUTPUT_MODES)}. The answer goes into the widget's whole data, never into the row of the button: merge (the default) sets its fields on the data, replace makes it the data, and patch writes it at path. reload drops it and runs the widget's load again: use that when the API answers with only the changed row, or with nothing. map is {target: source} and picks fields first; the target "." selects a part of the answer.`,
  load: 'A widget\'s "load" is the binding of a GET action, which runs once when the widget first shows.',
  scope: "http actions need a key with the execute scope.",
};

export function buildAuthoringGuide() {
  return {
    workflow,
    widget: {
      shape: `${formatFields(ENTRY_SCHEMAS.widget, ["template"])}, where descriptor is ${formatFields(descriptorSchema)}`,
      reservedKinds: [...builtInKinds.keys()],
      identifierPattern: IDENTIFIER.source,
      example: widgetExample,
    },
    sharedSchema: { shape: formatFields(ENTRY_SCHEMAS.schema), example: schemaExample },
    sharedAction: {
      shape: formatFields(ENTRY_SCHEMAS.action),
      namePattern: SLUG.source,
      example: actionExample,
    },
    theme: {
      shape: formatFields(ENTRY_SCHEMAS.theme),
      reservedNames: Object.keys(PRESETS),
      tokens: joinNames(TOKENS.map(({ name }) => name)),
      rules: TOKEN_RULES,
      example: themeExample,
    },
    rules: { template: buildTemplateRules(), styles, dataSchema, actions },
    limits: {
      maxWidgetsPerUser: MAX_ENTRIES.widget,
      maxThemesPerUser: MAX_ENTRIES.theme,
      maxSchemasPerUser: MAX_ENTRIES.schema,
      maxActionsPerUser: MAX_ENTRIES.action,
      maxEntryBytes: MAX_ENTRY_BYTES,
      maxTemplateNodes: MAX_TEMPLATE_NODES,
      maxTemplateDepth: MAX_TEMPLATE_DEPTH,
      maxRenderedNodes: MAX_RENDER_NODES,
    },
  };
}
