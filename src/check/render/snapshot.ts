import type { Frame, Locator } from "playwright-core";
import { getErrorMessage } from "../../common/errors.ts";
import { sliceWellFormed } from "../../common/text.ts";
import type { Target } from "../options.ts";
import type { Snapshot } from "../result.ts";

type Role = Parameters<Frame["getByRole"]>[0];

function locateAll(frame: Frame, { testId, role, text, css }: Target): Locator {
  if (testId !== undefined) return frame.getByTestId(testId);
  if (role) return frame.getByRole(role.role as Role, { name: role.name, exact: role.exact });
  return text === undefined ? frame.locator(`css=${css}`) : frame.getByText(text);
}

export function locateTarget(frame: Frame, target: Target): Locator {
  const { testId, role, nth } = target;
  const allMatches = locateAll(frame, target);
  // In a snapshot entry the test id is unique, and `nth` is the index among elements of the same role and name.
  const isEntry = testId !== undefined && role !== undefined;
  return nth === undefined || isEntry ? allMatches : allMatches.nth(nth);
}

type Control = Snapshot["elements"][number];

const MAX_TREE_LENGTH = 32_000;
const MAX_ELEMENTS = 100;
const ROLES =
  "button|link|textbox|checkbox|radio|combobox|slider|switch|tab|menuitem|option|searchbox|spinbutton";
const CONTROL_PATTERN = new RegExp(
  `^(${ROLES})(?: ("(?:[^"\\\\]|\\\\.)*")| (/.*?/))?(?: \\[[^\\]]*\\])*(?::|$)`,
);

/** Parses the role and name from one line of an ARIA snapshot, which is YAML with optionally quoted keys. */
function parseControlLine(line: string): Control["role"] | undefined {
  const entry = line.trimStart().slice(2);
  const key = /^'((?:[^']|'')*)'/.exec(entry)?.[1]?.replaceAll("''", "'") ?? entry;
  const [, role, quotedName, regexName] = CONTROL_PATTERN.exec(key) ?? [];
  if (!role) return undefined;
  const name: string | undefined = quotedName ? JSON.parse(quotedName) : regexName;
  return name ? { role, name, exact: true } : { role };
}

/** Returns the controls in the first `maxLength` characters of `tree`. `nth` counts matches in the whole tree. */
export function findControls(tree: string, maxLength: number): Control[] {
  const matchCounts = new Map<string, number>();
  const getRoleKey = ({ role, name }: Control["role"]) => (name === undefined ? role : `${role} ${name}`);
  const controls: Control[] = [];
  let lineEndOffset = -1;
  for (const line of tree.split("\n")) {
    lineEndOffset += line.length + 1;
    const role = parseControlLine(line);
    if (!role) continue;
    if (lineEndOffset <= maxLength && controls.length < MAX_ELEMENTS)
      controls.push({ role, nth: matchCounts.get(getRoleKey(role)) ?? 0 });
    for (const key of new Set([role.role, getRoleKey(role)]))
      matchCounts.set(key, (matchCounts.get(key) ?? 0) + 1);
  }
  return controls.map(({ role, nth }) =>
    matchCounts.get(getRoleKey(role)) === 1 ? { role } : { role, ambiguous: true, nth },
  );
}

/** Adds unique test ids to `controls`. A test id takes precedence in a target, so a shared one is omitted. */
async function addTestIds(frame: Frame, controls: Control[]): Promise<void> {
  const readIds = (elements: Element[]) => elements.map((element) => element.getAttribute("data-testid"));
  const allMatches = await frame.locator("[data-testid]").evaluateAll(readIds);
  const idsByTarget = new Map<string, Promise<(string | null)[]>>();
  await Promise.all(
    controls.map(async (control) => {
      if (control.role.name === undefined) return;
      const key = JSON.stringify(control.role);
      const ids = idsByTarget.getOrInsertComputed(key, () =>
        locateTarget(frame, { role: control.role }).evaluateAll(readIds),
      );
      const id = (await ids)[control.nth ?? 0];
      if (id && allMatches.indexOf(id) === allMatches.lastIndexOf(id)) control.testId = id;
    }),
  );
}

export function createEmptySnapshot(note: string): Snapshot {
  return { mode: "a11y", tree: "", elements: [], capturedAt: Date.now(), note };
}

export async function takeSnapshot(frame: Frame, hasTestIds: boolean): Promise<Snapshot> {
  try {
    const capturedAt = Date.now();
    const tree = await frame.locator(":root > body").first().ariaSnapshot({ timeout: 20_000 });
    const elements = findControls(tree, MAX_TREE_LENGTH);
    if (hasTestIds) await addTestIds(frame, elements);
    if (tree.length <= MAX_TREE_LENGTH) return { mode: "a11y", tree, elements, capturedAt };
    return {
      mode: "a11y",
      tree: `${sliceWellFormed(tree, MAX_TREE_LENGTH)}\n… [truncated]`,
      elements,
      truncated: true,
      capturedAt,
    };
  } catch (error) {
    return createEmptySnapshot(`snapshot_failed: ${getErrorMessage(error).split("\n")[0]}`);
  }
}
