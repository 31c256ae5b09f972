// A generic form for an entry: a collapsible section for each object and array, and a field for each scalar.
import { useState } from "preact/hooks";
import { getAtPath } from "../../../common/json.ts";
import { isRawNumber } from "../../../common/lossless-json.ts";
import { findInvalidJson, isInvalidJson } from "../invalid-json.ts";
import type { JsonPath } from "../json-text.ts";
import { Button } from "../ui/button.tsx";
import { ValueField } from "../ui/field.tsx";
import { findErrorMessage, matchesPath } from "../ui/form.tsx";
import type { EntryFormProps } from "./entry.ts";

type OutlineProps = EntryFormProps & { path?: JsonPath };

const DEFAULT_EXPANDED_DEPTH = 2;

const isMultiline = (value: unknown) => typeof value === "string" && value.includes("\n");

function CollapsibleNode({ path = [], ...formProps }: OutlineProps) {
  const [isOpen, setIsOpen] = useState(path.length <= DEFAULT_EXPANDED_DEPTH);
  const container = getAtPath(formProps.value, path);
  const [firstValue] = Object.values(Object(container));
  const hasProblem = formProps.problems.some(matchesPath(path.join(".")));
  return (
    <details open={isOpen} onToggle={({ currentTarget }) => setIsOpen(currentTarget.open)}>
      <summary class={hasProblem ? "error" : undefined}>
        {String(path.at(-1))}{" "}
        {!isOpen && typeof firstValue === "string" && <span class="muted">{firstValue}</span>}
      </summary>
      {(isOpen || findInvalidJson(container).length > 0) && <Outline {...formProps} path={path} />}
    </details>
  );
}

function AddFieldForm({ container, onAdd }: { container: object; onAdd(key: string): void }) {
  const [key, setKey] = useState("");
  const isArray = Array.isArray(container);
  function handleSubmit(event: Event): void {
    event.preventDefault();
    onAdd(isArray ? String(container.length) : key);
    setKey("");
  }
  return (
    <form class="adder" onSubmit={handleSubmit}>
      <Button
        variant="quiet"
        icon="add"
        label={isArray ? "Add an item" : "Add the field"}
        disabled={!isArray && (!key || Object.hasOwn(container, key))}
      />
      {!isArray && (
        <input
          aria-label="New field"
          placeholder="New field"
          value={key}
          onInput={({ currentTarget }) => setKey(currentTarget.value)}
        />
      )}
    </form>
  );
}

export function Outline({ path = [], ...formProps }: OutlineProps) {
  const { value, problems, onChange } = formProps;
  const container: object = Object(getAtPath(value, path));
  return (
    <div class="outline">
      {Object.entries(container).map(([key, field]) => {
        const childPath = [...path, key];
        return (
          <div key={key} class="outline-row">
            {typeof field === "object" && field !== null && !isRawNumber(field) && !isInvalidJson(field) ? (
              <CollapsibleNode {...formProps} path={childPath} />
            ) : (
              <ValueField
                allowsFreeText
                label={key}
                isCode={isMultiline(isInvalidJson(field) ? field.$invalidJson : field)}
                placeholder="Text, a number, {} or []"
                value={field === "" ? undefined : field}
                error={findErrorMessage(problems, childPath.join("."))}
                onChange={(newValue) => onChange(childPath, newValue === undefined ? "" : newValue)}
              />
            )}
            <Button
              variant="quiet"
              icon="close"
              label={`Remove ${childPath.join(".")}`}
              onClick={() => onChange(childPath, undefined)}
            />
          </div>
        );
      })}
      <AddFieldForm container={container} onAdd={(key) => onChange([...path, key], "")} />
    </div>
  );
}
