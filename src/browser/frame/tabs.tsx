import type { ComponentChild } from "preact";
import { useState } from "preact/hooks";
import { updateState, useFrameState } from "./state.ts";

interface Tab {
  label: string;
  content: ComponentChild;
}

/**
 * A panel is mounted when first selected and stays mounted, so that it keeps its sort order and scroll
 * position. A view has at most one tab list, so the element ids need no unique prefix.
 */
export function Tabs({ tabs }: { tabs: Tab[] }) {
  const { tab: selectedLabel } = useFrameState();
  const selectTab = (index: number) => updateState({ tab: index > 0 ? tabs[index]?.label : undefined });
  const [mountedIndexes] = useState(() => new Set<number>());
  const selectedIndex = Math.max(
    0,
    tabs.findIndex(({ label }) => label === selectedLabel),
  );
  mountedIndexes.add(selectedIndex);

  function handleKeyDown(event: KeyboardEvent) {
    const indexesByKey: Record<string, number> = {
      ArrowLeft: selectedIndex - 1,
      ArrowRight: selectedIndex + 1,
      Home: 0,
      End: -1,
    };
    const targetIndex = indexesByKey[event.key];
    if (targetIndex === undefined) return;
    event.preventDefault();
    const nextIndex = (targetIndex + tabs.length) % tabs.length;
    selectTab(nextIndex);
    document.getElementById(`wg-tab-${nextIndex}`)?.focus();
  }

  return (
    <div class="wg-tabs">
      <div class="wg-tab-list" role="tablist" onKeyDown={handleKeyDown}>
        {tabs.map(({ label }, index) => (
          <button
            key={label}
            type="button"
            role="tab"
            id={`wg-tab-${index}`}
            aria-selected={index === selectedIndex}
            aria-controls={`wg-panel-${index}`}
            tabIndex={index === selectedIndex ? 0 : -1}
            onClick={() => selectTab(index)}
          >
            {label}
          </button>
        ))}
      </div>
      {tabs.map(({ label, content }, index) => (
        <div
          key={label}
          role="tabpanel"
          id={`wg-panel-${index}`}
          aria-labelledby={`wg-tab-${index}`}
          hidden={index !== selectedIndex}
        >
          {mountedIndexes.has(index) && content}
        </div>
      ))}
    </div>
  );
}
