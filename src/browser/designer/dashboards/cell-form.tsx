// The form for the selected cell's position, span and props.
import { getAtPath } from "../../../common/json.ts";
import { type JsonPath, setValueAtPath } from "../json-text.ts";
import { Button } from "../ui/button.tsx";
import { Field, Select, ValueField } from "../ui/field.tsx";
import { findErrorMessage, matchesPath } from "../ui/form.tsx";
import { Alert, Panel } from "../ui/page.tsx";
import { getCellSpan, listAvailableKeys } from "./draft.ts";
import { type CellPosition, COLUMN_COUNT, getCell, getCellPath, hasTabs } from "./layout.ts";
import { focusSelectedCell, moveCell, removeCell, type SelectionProps, updateCell } from "./selection.ts";

const SPAN_OPTIONS = Array.from(
  { length: COLUMN_COUNT },
  (_, index) => [`${index + 1}`, `${index + 1} of ${COLUMN_COUNT}`] as const,
);

export function CellForm(props: SelectionProps & { selectedPosition: CellPosition }) {
  const { draft, manifest, problems, selectedPosition, selectCell } = props;
  const { tabs } = draft;
  const cell = getCell(tabs, selectedPosition);
  if (!cell) return null;

  const path = getCellPath(tabs, selectedPosition);
  const descriptor = manifest?.widgets.find(({ id }) => id === cell.widget);
  const isKind = descriptor?.app === "catalog";
  const [groupPath, documentedProps] = isKind
    ? [["hints"], Object(getAtPath(descriptor, ["hints"]))]
    : [[], Object(getAtPath(descriptor, ["propsSchema", "properties"]))];
  const names = [
    ...new Set([...Object.keys(documentedProps), ...Object.keys(Object(getAtPath(cell.props, groupPath)))]),
  ];
  const getHelpText = (name: string) =>
    [getAtPath(documentedProps, [name]), getAtPath(documentedProps, [name, "description"])].find(
      (text) => typeof text === "string",
    );

  const bindValue = (...propPath: JsonPath) => ({
    value: getAtPath(cell.props, propPath),
    error: findErrorMessage(problems, [path, "props", ...propPath].join(".")),
    onChange: (value: unknown) =>
      updateCell(props, cell, { props: Object(setValueAtPath(cell.props, propPath, value)) }),
  });
  const bindText = (...propPath: JsonPath) => {
    const { value, error, onChange } = bindValue(...propPath);
    return { value: String(value ?? ""), error, onChange: (text: string) => onChange(text || undefined) };
  };
  const cellProblem = problems
    .filter(matchesPath(path))
    .find((problem) => !problem.path.startsWith(`${path}.props.`));
  const fields = names.map((name) => (
    <ValueField
      key={name}
      allowsFreeText
      label={name}
      help={getHelpText(name)}
      {...bindValue(...groupPath, name)}
    />
  ));

  function closeForm(): void {
    focusSelectedCell();
    selectCell(undefined);
  }

  const toolbar = (
    <span>
      {(["left", "up", "down", "right"] as const).map((direction) => (
        <Button
          key={direction}
          variant="quiet"
          icon={direction}
          label={`Move ${direction}`}
          onClick={() => moveCell(props, selectedPosition, direction)}
        />
      ))}
      <Button
        variant="quiet"
        icon="delete"
        label="Remove widget"
        onClick={() => removeCell(props, selectedPosition)}
      />
      <Button variant="quiet" icon="close" label="Close" onClick={closeForm} />
    </span>
  );
  return (
    <Panel title={cell.widget} toolbar={toolbar}>
      <fieldset
        id="cell-form"
        onKeyDown={({ key }) => key === "Escape" && closeForm()}
        class="stack padded"
        aria-label="Selected widget"
      >
        <div class="columns">
          <Select
            label="Span"
            value={String(getCellSpan(cell, manifest))}
            options={SPAN_OPTIONS}
            onChange={(span) => updateCell(props, cell, { span: Number(span) })}
          />
          {hasTabs(tabs) && (
            <Select
              label="Tab"
              value={String(selectedPosition.tab)}
              options={tabs.map(({ label = "" }, index) => [String(index), label])}
              onChange={(tab) =>
                moveCell(props, selectedPosition, {
                  tab: Number(tab),
                  row: tabs[Number(tab)]?.rows.length ?? 0,
                })
              }
            />
          )}
        </div>
        {isKind && (
          <>
            <Field label="Title" {...bindText("meta", "title")} />
            <Field
              label="Data from key"
              suggestions={listAvailableKeys(draft, manifest)}
              {...bindText("from")}
            />
            {cell.props?.from === undefined || cell.props.data !== undefined ? (
              <ValueField
                isCode
                allowsFreeText={cell.widget === "markdown"}
                label="Or the data itself"
                help={String(getAtPath(descriptor, ["dataShape"]))}
                {...bindValue("data")}
              />
            ) : null}
          </>
        )}
        {isKind && names.length > 0 ? (
          <details>
            <summary>Hints</summary>
            <div class="stack">{fields}</div>
          </details>
        ) : (
          fields
        )}
        <Alert error={cellProblem} />
      </fieldset>
    </Panel>
  );
}
