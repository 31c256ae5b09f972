import { isRepeatedClick } from "./actions/form-controls.ts";

/** Renders `path` as a stroked icon in a 16 × 16 view box. */
export function Icon({ path }: { path: string }) {
  return (
    <svg class="wg-frame-icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={path} />
    </svg>
  );
}

export const ICON_PATHS = {
  image: "M2.5 2.5h11v11h-11zM2.5 11l3.5-3.5 5.5 6M10.5 6h.01",
  refresh: "M13.5 8a5.5 5.5 0 1 1-1.7-4M13 1.5v3.2H9.8",
  expand: "M9.5 2.5h4v4M6.5 13.5h-4v-4M13.5 2.5l-4 4M2.5 13.5l4-4",
  shrink: "M13.5 6.5h-4v-4M2.5 9.5h4v4M9.5 6.5l4-4M6.5 9.5l-4 4",
  close: "M4 4l8 8M12 4l-8 8",
};

interface IconButtonProps {
  icon: keyof typeof ICON_PATHS;
  label: string;
  /** Renders the icon without the label. */
  isCompact?: boolean;
  isBusy?: boolean;
  title?: string;
  onClick(): void;
}

export function IconButton({ icon, label, isCompact, isBusy, title, onClick }: IconButtonProps) {
  return (
    <button
      type="button"
      class="wg-tool"
      aria-label={isCompact ? label : undefined}
      aria-busy={isBusy}
      title={isCompact ? label : title}
      onClick={(event) => {
        if (!isRepeatedClick(event)) onClick();
      }}
    >
      <Icon path={ICON_PATHS[icon]} />
      {!isCompact && label}
    </button>
  );
}
