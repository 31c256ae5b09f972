import { Button } from "../ui/button.tsx";
import { confirmAction } from "../ui/dialog.tsx";
import { Field } from "../ui/field.tsx";
import { findErrorMessage } from "../ui/form.tsx";
import type { BuilderProps } from "./draft.ts";
import { hasTabs } from "./layout.ts";

export function TabBar({
  draft: { tabs },
  problems,
  updateDraft,
  tab,
  openTab,
}: BuilderProps & { tab: number; openTab(index: number): void }) {
  const { label = "", rows = [] } = tabs[tab] ?? {};

  function addTab(): void {
    let tabNumber = tabs.length + 1;
    while (tabs.some((currentTab) => currentTab.label === `Tab ${tabNumber}`)) tabNumber++;
    const labelledTabs = tabs.map((currentTab) => ({ ...currentTab, label: currentTab.label ?? "Overview" }));
    updateDraft({ tabs: [...labelledTabs, { label: `Tab ${tabNumber}`, rows: [] }] });
    openTab(tabs.length);
  }

  async function removeTab(): Promise<void> {
    const isOnlyTab = tabs.length === 1;
    if (
      !isOnlyTab &&
      rows.length > 0 &&
      !(await confirmAction(`Remove the tab ${label}?`, "Its widgets go with it.", "Remove"))
    )
      return;
    updateDraft({ tabs: isOnlyTab ? [{ rows }] : tabs.toSpliced(tab, 1) });
    openTab(0);
  }

  return (
    <div class="tab-bar row spread">
      <div class="row">
        {hasTabs(tabs) && (
          <fieldset class="switch" aria-label="Tabs">
            {tabs.map((currentTab, index) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: the tab's label is editable.
              <button key={index} type="button" aria-pressed={index === tab} onClick={() => openTab(index)}>
                {currentTab.label || "Untitled"}
              </button>
            ))}
          </fieldset>
        )}
        <Button variant="quiet" icon="add" onClick={addTab}>
          Add tab
        </Button>
      </div>
      {hasTabs(tabs) && (
        <div class="row">
          <Field
            label="Tab name"
            value={label}
            error={findErrorMessage(problems, `layout.tabs.${tab}.label`)}
            onChange={(label) => updateDraft({ tabs: tabs.with(tab, { label, rows }) })}
          />
          <Button variant="quiet" icon="delete" label="Remove tab" onClick={removeTab} />
        </div>
      )}
    </div>
  );
}
