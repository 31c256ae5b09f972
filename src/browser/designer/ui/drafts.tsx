import { type Draft, listDrafts } from "../drafts.ts";
import { Button } from "./button.tsx";
import { confirmAction } from "./dialog.tsx";
import { Badge, Panel } from "./page.tsx";

export function DraftList({ section }: { section: string }) {
  const drafts = listDrafts(section);
  if (drafts.length === 0) return null;
  return (
    <Panel title="Unsaved in this browser">
      <div class="row padded">
        {drafts.map(({ link, name }) => (
          <a key={link} class="button" href={link}>
            <span class="dot" /> <span class="clip">{name || "Untitled"}</span>
          </a>
        ))}
      </div>
    </Panel>
  );
}

export function DraftBadge({ draft, isStored }: { draft?: Draft; isStored: boolean }) {
  if (draft) return <Badge tone="warning">Unsaved</Badge>;
  return isStored ? <Badge tone="success">Saved</Badge> : null;
}

export function DiscardButton({ onDiscard }: { onDiscard(): void }) {
  async function confirmDiscard(): Promise<void> {
    if (await confirmAction("Discard your edits?", "What you have not saved will be gone.", "Discard"))
      onDiscard();
  }
  return (
    <Button variant="quiet" onClick={confirmDiscard}>
      Discard
    </Button>
  );
}
