import { Refusal } from "../../../common/errors.ts";
import { formatJson } from "../json-text.ts";
import { CodeBlock } from "./code-block.tsx";
import { showChoiceDialog } from "./dialog.tsx";

interface VersionedSave<Version, Result> {
  /** Identifies the stored version that the edits are based on. */
  baseVersion: Version;
  save(baseVersion: Version): Promise<Result>;
  /** Returns both versions for display, and the current stored version as the new `baseVersion`. */
  compare(
    conflict: Refusal,
    baseVersion: Version,
  ): Promise<{ stored: unknown; local: unknown; baseVersion: Version; help?: string }>;
}

/**
 * Saves, and on a version conflict lets the user choose a version. Resolves to "stored" if the user discards
 * the local version, and to `undefined` on Cancel.
 */
export async function saveWithConflictResolution<Version, Result>(
  options: VersionedSave<Version, Result>,
): Promise<Result | "stored" | undefined> {
  try {
    return await options.save(options.baseVersion);
  } catch (error) {
    // A conflict with a `path` is a field error, such as a duplicate name.
    if (!(error instanceof Refusal && error.code === "CONFLICT" && !error.path)) throw error;
    const comparison = await options.compare(error, options.baseVersion);
    const [stored, local] = [formatJson(comparison.stored), formatJson(comparison.local)];
    const versions = (
      <>
        <p class="muted">
          {error.message} Nothing was saved. {comparison.help}
        </p>
        <div class="halves">
          <CodeBlock label="Saved version" caption="Saved version" text={stored} diffBase={local} />
          <CodeBlock label="Your version" caption="Your version" text={local} diffBase={stored} />
        </div>
      </>
    );
    const choice = await showChoiceDialog(
      "Two versions",
      versions,
      ["Discard mine", "Save mine over it"],
      true,
    );
    if (choice === undefined) return undefined;
    if (choice === "Discard mine") return "stored";
    return saveWithConflictResolution({ ...options, baseVersion: comparison.baseVersion });
  }
}
