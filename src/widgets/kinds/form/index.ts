import { isRecord } from "../../../common/json.ts";
import { formatSuggestion } from "../../../common/suggestions.ts";
import { diagnoseChoice, MAX_DIAGNOSTICS } from "../../diagnostics.ts";
import type { Diagnostic, Kind, Payload } from "../../kind.ts";
import { markLive } from "../../render.ts";
import { el, type TreeElement } from "../../tree.ts";
import { type FormField, getValueLabel, readForm } from "./fields.ts";
import { validateForm } from "./validate.ts";

const MODES = ["filter", "message"];
const FORM_PROPERTIES = ["fields", "title", "submit"];
const FIELD_PROPERTIES = ["name", "label", "type", "value", "options", "placeholder", "required"];

export const formKind: Kind = {
  descriptor: {
    kind: "form",
    description:
      "Inputs for the reader. In a dashboard it is a filter bar: each field shows and sets the key of its name " +
      "(null when cleared), and the dashboard refreshes. Elsewhere it sends its values to the conversation.",
    dataShape:
      "{fields: [{name, label?, type?: text|number|date|select|checkbox, value?, options?, placeholder?, " +
      "required?}], title?, submit?}. options lists values or {value, label}; in a dashboard, " +
      "{from: <key>, field?: <column>} lists a column's distinct values. submit is the button's label.",
    dataExample: {
      title: "Book a freight slot",
      submit: "Request slot",
      fields: [
        {
          name: "port",
          label: "Port",
          type: "select",
          options: ["Antwerp", "Gdańsk", "Rotterdam"],
          required: true,
        },
        { name: "arrival", label: "Arrival", type: "date", value: "2027-03-15" },
        { name: "containers", label: "Containers", type: "number", value: 12 },
        { name: "reference", label: "Reference", placeholder: "PO-0000" },
        { name: "refrigerated", label: "Refrigerated", type: "checkbox" },
      ],
    },
    hints: {
      mode: '"message" makes a form in a dashboard send its values to the conversation, not "filter".',
    },
  },
  size: "full",
  validate: validateForm,
  diagnose: diagnoseForm,
  summarize: (payload) =>
    `fields ${readForm(payload)
      .fields.map((field) => field.name)
      .join(", ")}`,
  select: readForm,
  render: (payload, context) => markLive(renderStaticForm(payload), payload, context),
};

function diagnoseProperties(input: unknown, path: string, knownNames: string[]): Diagnostic[] {
  const unknownNames = Object.keys(isRecord(input) ? input : {}).filter(
    (name) => !knownNames.includes(name) && name !== "applied",
  );
  return unknownNames.map((name) => ({
    hint: `${path}.${name}`,
    code: "UNKNOWN_HINT",
    message: `A form has no such option, so it is ignored.${formatSuggestion(name, knownNames) || ` The options are ${knownNames.join(", ")}.`}`,
  }));
}

function diagnoseForm({ data, hints }: Payload): Diagnostic[] {
  const fields = isRecord(data) && Array.isArray(data.fields) ? data.fields : [];
  return [
    ...diagnoseChoice(hints, "mode", MODES),
    ...diagnoseProperties(data, "data", FORM_PROPERTIES),
    ...fields.flatMap((field, index) => diagnoseProperties(field, `data.fields.${index}`, FIELD_PROPERTIES)),
  ].slice(0, MAX_DIAGNOSTICS);
}

/** Static HTML has no script, so it lists the values. The frame renders the controls. */
function renderStaticForm(payload: Payload): TreeElement {
  const { title, fields } = readForm(payload);
  const renderEntry = (field: FormField) =>
    el("div", { class: "wg-form-field" }, [
      el("dt", { class: "wg-form-label" }, [field.label]),
      el("dd", { class: "wg-form-value" }, [getValueLabel(field, field.value) ?? "Not set"]),
    ]);
  return el("div", { class: "wg-panel wg-form" }, [
    ...(title ? [el("div", { class: "wg-title" }, [title])] : []),
    el("dl", { class: "wg-form-fields" }, fields.map(renderEntry)),
  ]);
}
