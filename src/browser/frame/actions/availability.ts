import { isRecord, unwrapJson } from "../../../common/json.ts";
import type { ActionDescriptor } from "../../../widgets/scene.ts";
import { NO_SERVER_TOOLS_MESSAGE } from "../host-connection.ts";
import type { FrameState } from "../state.ts";

export function parseActionDescriptor(descriptorJson: string): ActionDescriptor {
  const parsed = unwrapJson(descriptorJson);
  return isRecord(parsed) && typeof parsed.id === "string"
    ? { ...parsed, id: parsed.id }
    : { id: "", disabled: "unresolved" };
}

/** Returns the reason that actions and refreshes are unavailable, or `undefined` if they are available. */
export function getReadOnlyReason({ capabilities, context }: FrameState): string | undefined {
  if (capabilities && !capabilities.serverTools) return NO_SERVER_TOOLS_MESSAGE;
  // Set by the viewer page for a read-only link.
  return context["vitrine/readOnly"] ? "This link is read-only." : undefined;
}

export function getDisabledReason(
  { disabled, kind }: ActionDescriptor,
  frameState: FrameState,
): string | undefined {
  if (frameState.isPreview) return "This widget is still being drawn.";
  if (disabled === "scope") return "It needs a key with the execute scope.";
  if (disabled) return "The action that it names is not in the catalog.";
  return kind === "prompt" ? undefined : getReadOnlyReason(frameState);
}
