import { PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";
import { type AppHost, createAppHost, type HostOptions } from "./bridge.ts";
import { createFrame, type FrameOptions } from "./frame.ts";

export interface MountedApp extends AppHost {
  iframe: HTMLIFrameElement;
  unmount(): Promise<void>;
}

/** Mounts an MCP App at the end of `container`, which must be in the document, and follows its height. */
export function mountApp(container: HTMLElement, options: FrameOptions & HostOptions): MountedApp {
  const iframe = createFrame(options);
  container.append(iframe);
  const view = iframe.contentWindow;
  if (!view) throw new Error("An app can only be mounted in an element that is in the document.");

  const host = createAppHost(new PostMessageTransport(view, view), options);
  host.bridge.addEventListener("sizechange", ({ height }) => {
    if (height !== undefined) iframe.style.height = `${height}px`;
  });

  return {
    ...host,
    iframe,
    async unmount() {
      await host.teardown();
      await host.bridge.close();
      iframe.remove();
    },
  };
}
