// Hash routes. The path after "#/" is a section, then the open item: "widgets/saved/orders",
// "widgets/draft/k3x9".
import { useState } from "preact/hooks";
import { useWindowEvent } from "./hooks.ts";

export function buildLink(...segments: string[]): string {
  return `#/${segments.map(encodeURIComponent).join("/")}`;
}

function parseCurrentRoute(): string[] {
  try {
    return location.hash.slice(2).split("/").map(decodeURIComponent);
  } catch {
    return [];
  }
}

export function useRoute(): string[] {
  const [route, setRoute] = useState(parseCurrentRoute);
  useWindowEvent("hashchange", () => setRoute(parseCurrentRoute()));
  return route;
}
