const ICON_PATHS = {
  logo: "M4 8.5h16M12 8.5V20M8 4h8a4 4 0 0 1 4 4v8a4 4 0 0 1-4 4H8a4 4 0 0 1-4-4V8a4 4 0 0 1 4-4z",
  start: "M4 11l8-7 8 7v9h-5.5v-6h-5v6H4z",
  dashboards: "M4 4h7v9H4zM15 4h5v5h-5zM15 13h5v7h-5zM4 17h7v3H4z",
  widgets: "M12 3l8 4.5v9L12 21l-8-4.5v-9zM4 7.5l8 4.5 8-4.5M12 12v9",
  themes: "M12 3.5c4 4.5 6.5 7.5 6.5 10.5a6.5 6.5 0 0 1-13 0c0-3 2.5-6 6.5-10.5z",
  schemas:
    "M9 4H8a2 2 0 0 0-2 2v4l-2 2 2 2v4a2 2 0 0 0 2 2h1M15 4h1a2 2 0 0 1 2 2v4l2 2-2 2v4a2 2 0 0 1-2 2h-1",
  actions: "M13 3L5 14h6l-1 7 9-11h-7z",
  secrets: "M5 11h14v9H5zM8 11V8a4 4 0 0 1 8 0v3",
  servers: "M4 4h16v6H4zM4 14h16v6H4zM7.5 7h.1M7.5 17h.1",
  keys: "M11 13l9-9M16 8l3 3M12 16a4 4 0 1 1-8 0 4 4 0 0 1 8 0z",
  add: "M12 5v14M5 12h14",
  close: "M6 6l12 12M18 6L6 18",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  paste: "M12 16V5M7 9l5-5 5 5M5 20h14",
  delete: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  done: "M5 12.5l4.5 4.5L19 7.5",
  warning: "M12 4l9 16H3zM12 10v4M12 17h.1",
  run: "M7 5l12 7-12 7z",
  restore: "M4 5v5h5M4.5 10a8 8 0 1 1 .5 5.5",
  left: "M14 6l-6 6 6 6",
  right: "M10 6l6 6-6 6",
  up: "M6 14l6-6 6 6",
  down: "M6 10l6 6 6-6",
};

export type IconName = keyof typeof ICON_PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 24 24" aria-hidden="true">
      <path d={ICON_PATHS[name]} />
    </svg>
  );
}
