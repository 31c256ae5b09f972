import type { Ref } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { TreeElement } from "../../../widgets/tree.ts";
import { Icon } from "../icon.tsx";
import { sanitizeAttributes } from "../sanitize.ts";
import { toVNode } from "../vnode.tsx";

interface SearchBoxProps {
  inputRef: Ref<HTMLInputElement>;
  debounceMs: number;
  onSearch(text: string): void;
}

export function SearchBox({ inputRef, debounceMs, onSearch }: SearchBoxProps) {
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  useEffect(() => () => clearTimeout(timer.current), []);

  function handleInput(text: string): void {
    clearTimeout(timer.current);
    if (debounceMs === 0) onSearch(text);
    else timer.current = setTimeout(() => onSearch(text), debounceMs);
  }

  return (
    <label class="wg-table-search">
      <Icon path="M11.5 7a4.5 4.5 0 1 1-9 0 4.5 4.5 0 0 1 9 0Zm-1.2 3.3L14 14" />
      <input
        ref={inputRef}
        class="wg-input"
        type="search"
        placeholder="Search"
        aria-label="Search rows"
        dir="auto"
        onInput={(event) => handleInput(event.currentTarget.value.trim())}
      />
    </label>
  );
}

interface SortHeaderProps {
  header: TreeElement;
  sortDirection: "ascending" | "descending" | undefined;
  onSort(): void;
}

const SORT_ICONS = {
  ascending: "M8 13V3M4 7l4-4 4 4",
  descending: "M8 3v10M4 9l4 4 4-4",
  none: "M5 6l3-3 3 3M5 10l3 3 3-3",
};

export function SortHeader({ header, sortDirection, onSort }: SortHeaderProps) {
  // The header cell handles the click. The button provides keyboard access, and its click events bubble.
  return (
    <th {...sanitizeAttributes(header.attrs ?? {}, false)} aria-sort={sortDirection} onClick={onSort}>
      <button type="button" class="wg-table-sort">
        {header.children?.map((child) => toVNode(child))}
        <Icon path={SORT_ICONS[sortDirection ?? "none"]} />
      </button>
    </th>
  );
}

interface PagerProps {
  /** The page that is shown. */
  page: number;
  /**
   * The page that is loading, else `page`. Previous and Next are relative to it, so that rapid clicks
   * accumulate.
   */
  requestedPage: number;
  pageCount: number;
  onPageChange(page: number): void;
}

export function Pager({ page, requestedPage, pageCount, onPageChange }: PagerProps) {
  if (pageCount <= 1) return null;
  const buttons: [label: string, targetPage: number, icon: string][] = [
    ["First page", 0, "M12 4 8 8l4 4M4.5 4v8"],
    ["Previous page", requestedPage - 1, "M10 4 6 8l4 4"],
    ["Next page", requestedPage + 1, "m6 4 4 4-4 4"],
    ["Last page", pageCount - 1, "m4 4 4 4-4 4M11.5 4v8"],
  ];
  return (
    <div class="wg-table-pager">
      {buttons.map(([label, targetPage, icon], index) => {
        // Uses `aria-disabled`, because a `disabled` button would lose focus on the first or last page.
        const isDisabled = page === (index < 2 ? 0 : pageCount - 1);
        const handleClick = isDisabled
          ? undefined
          : () => onPageChange(Math.max(0, Math.min(pageCount - 1, targetPage)));
        return (
          <button
            key={label}
            type="button"
            class="wg-button"
            aria-label={label}
            aria-disabled={isDisabled}
            onClick={handleClick}
          >
            <Icon path={icon} />
          </button>
        );
      })}
    </div>
  );
}
