// JSON can make an object that String() and Number() throw on, and it may stand wherever a value does.
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Refusal } from "../../src/common/errors.ts";
import { bindForm } from "../../src/widgets/kinds/form/bind.ts";
import { builtInKinds as kinds } from "../../src/widgets/kinds/index.ts";
import {
  createRenderContext,
  diagnosePayload,
  renderKind,
  validatePayload,
} from "../../src/widgets/render.ts";
import { assertAcceptedInputs } from "../support/arbitraries.ts";

const odd = { toString: null, valueOf: null };

/** Copies of a value, each with one part replaced. */
function variants(value: unknown): unknown[] {
  const parts = typeof value === "object" && value !== null ? Object.entries(value) : [];
  const replaced = parts.flatMap(([key, part]) =>
    variants(part).map((variant) => Object.assign(structuredClone(value), { [key]: variant })),
  );
  return [odd, [odd], ...replaced];
}

function show(payload) {
  if (validatePayload(payload, kinds)) return false;
  diagnosePayload(payload, kinds);
  kinds.get(payload.kind)?.summarize?.(payload);
  expect(renderKind(payload, createRenderContext({ kinds })).tag).toBeTypeOf("string");
  return true;
}

test.each([...kinds.keys()])("%s takes it anywhere in its data, hints and meta", (kind) => {
  const { dataExample, hints: known = {} } = kinds.get(kind).descriptor;
  for (const data of variants(dataExample)) show({ kind, data });
  const fields = ["status", "online", "Revenue"];
  const settings = [odd, { type: odd }, { type: "number", locale: odd }].map((setting) =>
    Object.fromEntries(fields.map((field) => [field, setting])),
  );
  for (const hint of Object.keys(known)) {
    for (const value of [odd, [odd], ...settings])
      show({ kind, data: dataExample, hints: { [hint]: value }, meta: { title: odd } });
  }
});

test("rows take it in any cell", async () => {
  const cell = fc.oneof({ arbitrary: fc.nat(9), weight: 6 }, fc.constantFrom(odd, [odd], "2027-01"));
  const names = fc.constantFrom("x", "id", "date", "label", "value", "previous", "change", "unit", "status");
  const rows = fc
    .uniqueArray(names, { minLength: 1, maxLength: 4 })
    .chain((some) => fc.array(fc.record(Object.fromEntries(some.map((name) => [name, cell])))));
  const payloads = fc.record({ kind: fc.constantFrom("table", "chart", "metrics", "tree"), data: rows });
  await assertAcceptedInputs(payloads, { minAcceptedRatio: 0.5, numRuns: 400 }, show);
});

test("a dashboard's form refuses it as the name of a key or a column", () => {
  for (const options of [{ from: odd }, { from: "rows", field: odd }]) {
    expect(() => bindForm({ fields: [{ name: odd, options }] }, { rows: [{ a: 1 }] })).toThrow(Refusal);
  }
});
