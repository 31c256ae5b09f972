import type { Dependent } from "../../../app/internal/dashboard-usage.ts";
import type { EntryName } from "../../../store/entries.ts";
import { callOperation } from "../api.ts";
import { writeDraft } from "../drafts.ts";
import { buildLink } from "../route.ts";
import { confirmAction } from "../ui/dialog.tsx";
import { Icon } from "../ui/icon.tsx";
import { Panel } from "../ui/page.tsx";
import { showToast } from "../ui/toast.tsx";

export function getEntryLink({ type, name }: EntryName): string {
  return buildLink(`${type}s`, "saved", name);
}

function getDependentLink(dependent: Dependent): string {
  return dependent.type === "dashboard"
    ? buildLink("dashboards", "saved", dependent.id)
    : getEntryLink(dependent);
}

export function DependentLinks({ dependents, target }: { dependents: Dependent[]; target?: "_blank" }) {
  if (dependents.length === 0) return <span class="muted">Nothing</span>;
  return (
    <span class="row">
      {dependents.map((dependent) => (
        <a
          key={getDependentLink(dependent)}
          class="badge"
          href={getDependentLink(dependent)}
          target={target}
          title={dependent.type}
        >
          <Icon name={`${dependent.type}s`} /> {dependent.name}
        </a>
      ))}
    </span>
  );
}

export function DependentsPanel({ dependents }: { dependents: Dependent[] }) {
  return (
    <Panel title="Used by">
      <div class="padded">
        <DependentLinks dependents={dependents} />
      </div>
    </Panel>
  );
}

/** Deletes the entry after confirmation. Resolves to whether it was deleted. */
export async function deleteEntry({ type, name }: EntryName): Promise<boolean> {
  const consequence = "Agents lose it at once, and it cannot be brought back.";
  if (!(await confirmAction(`Delete the ${type} ${name}?`, consequence, "Delete"))) return false;
  await callOperation("removeEntry", { type, name });
  writeDraft(getEntryLink({ type, name }), undefined);
  showToast(`Deleted ${name}.`);
  return true;
}
