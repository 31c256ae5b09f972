import * as fc from "fast-check";
import { expect, test } from "vitest";
import {
  getAdjacentTarget,
  getCell,
  insertCell,
  parseLayout,
  serializeLayout,
} from "../../../src/browser/designer/dashboards/layout.ts";
import {
  formatJson,
  locateProblems,
  parseJsonText,
  setValueAtPath,
  stripCodeFences,
} from "../../../src/browser/designer/json-text.ts";

test("a value round-trips through formatting, code fences and parsing", async () => {
  await fc.assert(
    fc.property(fc.array(fc.jsonValue()), (value) => {
      const agentResponse = `Here:\r\n\`\`\`json\r\n${formatJson(value)}\r\n\`\`\`\r\nDone.`;
      expect(JSON.stringify(parseJsonText(stripCodeFences(agentResponse)).value)).toBe(JSON.stringify(value));
    }),
  );
});

test("several fences become one list, omitting blocks that are not JSON", () => {
  const agentResponse =
    '```json\n{"a":1}\n```\nThen:\n```sh\nvitrine import\n```\n~~~\n[{"b":2},{"c":"```"}]\n~~~';
  expect(JSON.parse(stripCodeFences(agentResponse))).toEqual([{ a: 1 }, { b: 2 }, { c: "```" }]);
});

test("a problem is marked at its value, also under keys with dots", () => {
  const text = '[{"styles": {".wg-bay": {"gap": 4}}}]';
  const getMarkedText = (path: string) =>
    locateProblems(text, [{ path, message: "" }]).map(({ from, to }) => text.slice(from, to));
  expect(getMarkedText("0.styles..wg-bay.gap")).toEqual(["4"]);
  expect(getMarkedText("0.styles.missing")).toEqual(['"styles": {']);
  expect(parseJsonText('{\n"a": 1\n"b": 2}').syntaxError?.message).toBe("Comma expected on line 3.");
});

test("__proto__ is a field like any other", () => {
  expect(JSON.stringify(setValueAtPath({}, ["__proto__", "a"], 1))).toBe('{"__proto__":{"a":1}}');
});

test("no sequence of moves loses a cell, or the one that is moving", async () => {
  const lengths = fc.array(fc.integer({ min: 1, max: 4 }), { minLength: 1, maxLength: 4 });
  const moves = fc.array(fc.constantFrom("left", "right", "up", "down"));
  await fc.assert(
    fc.property(lengths, moves, (lengths, moves) => {
      const layout = lengths.map((length, row) => ({
        row: Array.from({ length }, (_, index) => ({ widget: `${row}.${index}` })),
      }));
      let state = { tabs: parseLayout(layout), position: { tab: 0, row: 0, index: 0 } };
      for (const direction of moves) {
        const target = getAdjacentTarget(state.tabs, state.position, direction);
        if (target) state = insertCell(state.tabs, getCell(state.tabs, state.position) as any, target);
      }
      const getWidgetNames = (rawLayout: unknown) =>
        parseLayout(rawLayout)[0]
          .rows.flat()
          .map(({ widget }) => widget)
          .sort();
      expect(getWidgetNames(serializeLayout(state.tabs))).toEqual(getWidgetNames(layout));
      expect(getCell(state.tabs, state.position)?.widget).toBe("0.0");
    }),
  );
});
