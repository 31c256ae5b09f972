// Renders a scene in the sandboxed frame. The designer renders user templates nowhere else.
import type { CallToolResult } from "@modelcontextprotocol/client";
import type { McpUiStyles } from "@modelcontextprotocol/ext-apps/app-bridge";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { JsonObject } from "../../../common/json.ts";
import type { Scene } from "../../../widgets/scene.ts";
import type { MountedApp } from "../../host/mount.ts";
import { useColorScheme, useLatest, useTask } from "../hooks.ts";
import { Alert } from "./page.tsx";
import { showToast } from "./toast.tsx";

interface PreviewFrameProps {
  title: string;
  scene: Scene;
  /** The host theme. Defaults to the page's colour scheme. */
  scheme?: "light" | "dark";
  /** Renders the dashboard again with the filter values `keys`. */
  refresh?(keys: unknown): Promise<Scene>;
}

const ACTIONS_DISABLED_MESSAGE = "Actions do not run in a preview.";

/** Without a stored view, the frame refreshes a dashboard only if the result has `_refreshParams`. */
function toToolResult(scene: Scene): CallToolResult {
  return { content: [], structuredContent: { ...scene, _refreshParams: { layout: [] } } };
}

export function PreviewFrame({ title, scene, scheme, refresh }: PreviewFrameProps) {
  const containerRef = useRef<HTMLDivElement>(null);
  const [app, setApp] = useState<MountedApp | undefined>(undefined);
  const pageScheme = useColorScheme();
  const theme = scheme ?? pageScheme;
  const latest = useLatest({ scene, refresh, theme });

  async function callTool(name: string, { keys }: JsonObject): Promise<CallToolResult> {
    const { scene, refresh } = latest.current;
    const refreshedScene = name === scene.refresh?.tool && (await refresh?.(keys));
    return refreshedScene
      ? toToolResult(refreshedScene)
      : { isError: true, content: [{ type: "text", text: ACTIONS_DISABLED_MESSAGE }] };
  }

  const mountTask = useTask(async () => {
    const { mountApp } = await import("../../host/mount.ts");
    if (!containerRef.current) return;
    const variables = { "--font-sans": getComputedStyle(document.body).fontFamily } as McpUiStyles;
    const context = {
      theme: latest.current.theme,
      locale: navigator.language,
      styles: { variables },
      "vitrine/noConversation": true,
    };
    setApp(
      mountApp(containerRef.current, {
        src: "/frame",
        title,
        context,
        callTool,
        sendMessage: () => showToast(ACTIONS_DISABLED_MESSAGE),
      }),
    );
  });

  // biome-ignore lint/correctness/useExhaustiveDependencies: the frame is mounted once.
  useEffect(() => {
    const observer = new IntersectionObserver(
      (entries) => {
        if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
        observer.disconnect();
        mountTask.run();
      },
      { rootMargin: "300px" },
    );
    if (containerRef.current) observer.observe(containerRef.current);
    return () => observer.disconnect();
  }, []);
  useEffect(() => {
    return () => {
      app?.bridge.close();
    };
  }, [app]);
  useLayoutEffect(() => {
    app?.sendResult(toToolResult(scene));
  }, [app, scene]);
  useLayoutEffect(() => {
    app?.changeContext({ theme });
  }, [app, theme]);

  return (
    <>
      <Alert error={mountTask.error} />
      <div class="frame" ref={containerRef} />
    </>
  );
}
