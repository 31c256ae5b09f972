export interface FrameOptions {
  /** The app's document. Serve it with `contentSecurityPolicy` as a header. */
  src: string;
  /** Default `allow-scripts`. Add `allow-same-origin` only if `src` is on another origin than the host. */
  sandbox?: string;
  /** The permissions that the app is granted. */
  allow?: string;
  title?: string;
}

export function createFrame(options: FrameOptions): HTMLIFrameElement {
  const { src, sandbox = "allow-scripts", allow = "", title = "App" } = options;
  const iframe = document.createElement("iframe");
  iframe.setAttribute("sandbox", sandbox);
  Object.assign(iframe, { src, allow, title, referrerPolicy: "no-referrer" });
  Object.assign(iframe.style, { display: "block", width: "100%", border: "0" });
  return iframe;
}
