import { callOperation } from "../api.ts";
import { useDraft } from "../drafts.ts";
import { buildLink } from "../route.ts";
import { Button } from "../ui/button.tsx";
import { saveWithConflictResolution } from "../ui/conflict.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { type RegisteredServer, type ServerDraft, type ServerFields, ServerForm } from "./form.tsx";

function saveServer(
  { projectId, id, headerNames }: RegisteredServer,
  changes: ServerFields,
  baseVersion: number,
) {
  return saveWithConflictResolution({
    baseVersion,
    save: (expectedUpdatedAt) =>
      callOperation("changeServer", { projectId, id, changes: { ...changes, expectedUpdatedAt } }),
    async compare(conflict) {
      const stored = (await callOperation("servers", {})).find(
        (candidate) => candidate.projectId === projectId && candidate.id === id,
      );
      if (!stored) throw conflict;
      const newHeaders = changes.headers && Object.keys(changes.headers).map((name) => `${name} (new value)`);
      return {
        stored: { name: stored.name, url: stored.url, headers: stored.headerNames },
        local: { name: changes.name, url: changes.url, headers: newHeaders ?? headerNames },
        baseVersion: stored.updatedAt,
      };
    },
  });
}

/** The dialog is open while a draft exists, so it reopens after a reload. */
export function EditServer({ server, reload }: { server: RegisteredServer; reload(): Promise<void> }) {
  const link = buildLink("servers", server.projectId, server.id);
  const [draft, updateDraft] = useDraft<ServerDraft & { loadedAt: number }>(link, reload);
  const discardDraft = () => updateDraft(undefined);

  async function saveChanges(changes: ServerFields): Promise<void> {
    if (!draft || !(await saveServer(server, changes, draft.loadedAt))) return;
    await reload();
    discardDraft();
  }

  return (
    <>
      <Button onClick={() => updateDraft({ loadedAt: server.updatedAt })}>Edit</Button>
      {draft && (
        <Dialog title="Edit the server" onClose={discardDraft}>
          <ServerForm
            stored={server}
            draft={draft}
            onDraftChange={(changes) => updateDraft({ ...draft, ...changes })}
            submitLabel="Save"
            onSubmit={saveChanges}
          >
            <Button onClick={discardDraft}>Cancel</Button>
          </ServerForm>
        </Dialog>
      )}
    </>
  );
}
