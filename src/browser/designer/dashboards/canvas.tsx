// A schematic grid of the layout, whose cells can be moved and resized by pointer and keyboard.
import { Fragment } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { getAtPath, getOwn } from "../../../common/json.ts";
import { matchesPath } from "../ui/form.tsx";
import { EmptyState, Panel } from "../ui/page.tsx";
import { getCellSpan, listAvailableKeys } from "./draft.ts";
import { findDropTarget, startDrag } from "./drag.ts";
import {
  type Cell,
  type CellPosition,
  COLUMN_COUNT,
  type Direction,
  type DropTarget,
  getCellPath,
  insertCell,
} from "./layout.ts";
import { Picker } from "./picker.tsx";
import {
  focusCellForm,
  focusSelectedCell,
  moveCell,
  removeCell,
  type SelectionProps,
  updateCell,
} from "./selection.ts";
import { TabBar } from "./tab-bar.tsx";

const DIRECTIONS_BY_KEY: Record<string, Direction> = {
  ArrowLeft: "left",
  ArrowRight: "right",
  ArrowUp: "up",
  ArrowDown: "down",
};

/** Initial inline data, for kinds that do not read their data from a key. */
const INITIAL_DATA_BY_KIND: Record<string, unknown> = {
  form: { fields: [{ name: "search", label: "Search" }] },
  markdown: "Write a **note** here.",
};

export function Canvas(props: SelectionProps) {
  const { draft, manifest, problems, updateDraft, selectedPosition, selectCell } = props;
  const { tabs } = draft;
  const [activeTab, setActiveTab] = useState(0);
  const [dropTarget, setDropTarget] = useState<DropTarget | undefined>(undefined);
  const tab = Math.min(selectedPosition?.tab ?? activeTab, tabs.length - 1);
  const rows = tabs[tab]?.rows ?? [];
  const gridRef = useRef<HTMLDivElement>(null);
  const pendingFocus = useRef<(() => void) | undefined>(undefined);

  // Focus is set after the render: a moved cell is a new element, and its form mounts only once it is
  // selected.
  useLayoutEffect(() => {
    pendingFocus.current?.();
    pendingFocus.current = undefined;
    if (selectedPosition) setActiveTab(selectedPosition.tab);
  }, [selectedPosition]);

  /** Moves focus to the cell's form, because the whole preview precedes it in the tab order. */
  function editCell(position: CellPosition): void {
    pendingFocus.current = focusCellForm;
    selectCell(position);
  }

  function addCell(widget: string): void {
    const isKind = manifest?.widgets.find(({ id }) => id === widget)?.app === "catalog";
    const data = getOwn(INITIAL_DATA_BY_KIND, widget);
    const from = listAvailableKeys({ ...draft, keys: {} }, manifest).at(-1);
    const cell: Cell = { widget, ...(isKind && { props: data ? { data } : from ? { from } : {} }) };
    const usedColumns =
      rows.at(-1)?.reduce((sum, rowCell) => sum + getCellSpan(rowCell, manifest), 0) ?? COLUMN_COUNT;
    const fitsInLastRow = usedColumns + getCellSpan(cell, manifest) <= COLUMN_COUNT;
    const inserted = insertCell(
      tabs,
      cell,
      fitsInLastRow ? { tab, row: rows.length - 1, index: COLUMN_COUNT } : { tab, row: rows.length },
    );
    updateDraft({ tabs: inserted.tabs });
    editCell(inserted.position);
  }

  function resizeCell(cell: Cell, span: number): void {
    updateCell(props, cell, { span: Math.min(COLUMN_COUNT, Math.max(1, span)) });
  }

  function handleKeyDown(event: KeyboardEvent, cell: Cell, position: CellPosition): void {
    if (event.key === "Delete" || event.key === "Backspace") removeCell(props, position);
    const direction = getOwn(DIRECTIONS_BY_KEY, event.key);
    if (!direction || event.altKey || event.metaKey) return;
    event.preventDefault();
    pendingFocus.current = focusSelectedCell;
    selectCell(position);
    const spanDelta = direction === "right" || direction === "up" ? 1 : -1;
    if (event.shiftKey) resizeCell(cell, getCellSpan(cell, manifest) + spanDelta);
    else moveCell(props, position, direction);
  }

  function handlePointerDown(event: PointerEvent, cell: Cell, position: CellPosition): void {
    if (event.target instanceof Element && event.target.matches(".grip")) {
      const columnWidth = (gridRef.current?.clientWidth ?? COLUMN_COUNT) / COLUMN_COUNT;
      const span = getCellSpan(cell, manifest);
      startDrag(event, {
        onMove: ({ clientX }) => resizeCell(cell, span + Math.round((clientX - event.clientX) / columnWidth)),
      });
      return;
    }
    startDrag(event, {
      onMove: (pointerEvent) => setDropTarget(findDropTarget(pointerEvent, tab)),
      onEnd(pointerEvent) {
        setDropTarget(undefined);
        if (pointerEvent) moveCell(props, position, findDropTarget(pointerEvent, tab));
      },
    });
  }

  const isDropTarget = (row: number, index?: number) =>
    dropTarget?.tab === tab && dropTarget.row === row && dropTarget.index === index;
  const renderRowGap = (row: number) => <div class="gap" data-row={row} data-over={isDropTarget(row)} />;

  /** Returns the side of the cell on which the drop indicator is shown, if any. */
  function getDropSide({ row, index }: CellPosition): "before" | "after" | undefined {
    if (isDropTarget(row, index)) return "before";
    const isLastInRow = index + 1 === rows[row]?.length;
    return isLastInRow && isDropTarget(row, index + 1) ? "after" : undefined;
  }

  function renderCell(cell: Cell, position: CellPosition) {
    const { row, index } = position;
    const span = getCellSpan(cell, manifest);
    const subtitle = getAtPath(cell.props, ["meta", "title"]) ?? cell.props?.from;
    return (
      <button
        key={index}
        type="button"
        class={problems.some(matchesPath(getCellPath(tabs, position))) ? "block faulty" : "block"}
        style={{ gridColumn: `span ${span}` }}
        data-index={index}
        data-over={getDropSide(position)}
        aria-pressed={selectedPosition?.row === row && selectedPosition.index === index}
        aria-describedby="canvas-help"
        onClick={({ detail }) => {
          // `detail` is 0 for a click from the keyboard.
          if (detail === 0) editCell(position);
        }}
        onPointerDown={(event) => {
          selectCell(position);
          handlePointerDown(event, cell, position);
        }}
        onKeyDown={(event) => handleKeyDown(event, cell, position)}
      >
        <strong class="clip">{cell.widget}</strong>
        <small class="clip muted">{[subtitle, `${span}/${COLUMN_COUNT}`].filter(Boolean).join(" · ")}</small>
        <span class="grip" />
      </button>
    );
  }

  function openTab(index: number): void {
    selectCell(undefined);
    setActiveTab(index);
  }

  return (
    <Panel title="Layout" toolbar={<Picker itemName="widget" options={manifest?.widgets} onPick={addCell} />}>
      <TabBar {...props} tab={tab} openTab={openTab} />
      <div class="plan" ref={gridRef}>
        {rows.map((cells, row) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a row has no identity other than its index.
          <Fragment key={row}>
            {renderRowGap(row)}
            <div class="blocks" data-row={row} data-length={cells.length}>
              {cells.map((cell, index) => renderCell(cell, { tab, row, index }))}
            </div>
          </Fragment>
        ))}
        {rows.length > 0 ? (
          renderRowGap(rows.length)
        ) : (
          <EmptyState icon="widgets" title="Add a step for data, then a widget to show it" />
        )}
      </div>
      <p class="caption" id="canvas-help">
        Drag a widget to move it, or its right edge to resize it. Arrow keys move it, and with Shift resize
        it.
      </p>
      <p class="unseen" role="status">
        {selectedPosition && `Row ${selectedPosition.row + 1}, place ${selectedPosition.index + 1}.`}
      </p>
    </Panel>
  );
}
