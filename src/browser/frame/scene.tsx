// Renders a scene's tree, and replaces the elements that the server marked with interactive components.
import type { ComponentChild } from "preact";
import { useMemo } from "preact/hooks";
import { formatDatePattern } from "../../values/format-date.ts";
import type { Scene } from "../../widgets/scene.ts";
import type { TreeElement } from "../../widgets/tree.ts";
import { ActionElement } from "./actions/action-element.tsx";
import { renderLiveWidget } from "./live/index.tsx";
import { TableScroller } from "./live/table-overflow.tsx";
import { useFrameState } from "./state.ts";
import { Tabs } from "./tabs.tsx";
import { Toolbar } from "./toolbar.tsx";
import { type ElementEnhancer, toVNode } from "./vnode.tsx";

/** Returns the UTC offset of `timeZone` at `time`. Falls back to the browser's zone if `timeZone` is unknown. */
function getUtcOffsetMinutes(time: number, timeZone: string | undefined): number {
  try {
    const text = new Date(time).toLocaleString("en", { timeZone, timeZoneName: "longOffset" });
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(text) ?? [];
    return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
  } catch {
    return -new Date(time).getTimezoneOffset();
  }
}

function LocalTime({ instant, pattern }: { instant: string; pattern: string }) {
  const { timeZone } = useFrameState().context;
  const time = Date.parse(instant);
  return (
    <time dateTime={instant} data-wg-date={pattern}>
      {Number.isNaN(time) ? instant : formatDatePattern(pattern, time, getUtcOffsetMinutes(time, timeZone))}
    </time>
  );
}

const SCROLLER_CLASS = /(?:^| )wg-(?:table|markdown)-scroll(?: |$)/;

/** Renders `scene.tree`, again whenever the host's locale changes. */
export function SceneTree({ scene }: { scene: Scene }) {
  const { locale } = useFrameState().context;
  // biome-ignore lint/correctness/useExhaustiveDependencies: `toVNode` reads the locale from the state
  return useMemo(() => renderSceneTree(scene), [scene, locale]);
}

function renderSceneTree(scene: Scene): ComponentChild {
  const renderChildren = (element: TreeElement, startIndex = 0) =>
    element.children?.slice(startIndex).map((child) => toVNode(child, enhanceElement));

  const enhanceElement: ElementEnhancer = (element, renderElement) => {
    const { attrs, key, live } = element;
    if (live) return renderLiveWidget(live, scene, key);
    if (!attrs) return undefined;
    const descriptorJson = attrs["data-wg-action"];
    if (descriptorJson)
      return (
        <ActionElement
          key={key}
          element={element}
          descriptorJson={descriptorJson}
          renderElement={renderElement}
        />
      );
    const pattern = attrs["data-wg-date"];
    if (pattern && attrs.datetime) return <LocalTime key={key} instant={attrs.datetime} pattern={pattern} />;
    if (SCROLLER_CLASS.test(attrs.class ?? ""))
      return <TableScroller key={key} renderElement={renderElement} />;
    if ("data-wg-toolbar" in attrs) {
      return (
        <div key={key} class={attrs.class}>
          {renderChildren(element)}
          <Toolbar />
        </div>
      );
    }
    if ("data-wg-tabs" in attrs) {
      const sections = element.children?.filter((child) => typeof child !== "string") ?? [];
      // A section's first child is its heading, which the tab replaces.
      const tabs = sections.map((tab) => ({
        label: tab.attrs?.["data-wg-tab"] ?? "",
        content: renderChildren(tab, 1),
      }));
      return <Tabs key={key} tabs={tabs} />;
    }
    return undefined;
  };
  return toVNode(scene.tree, enhanceElement);
}
