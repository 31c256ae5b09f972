import { expect, test } from "vitest";
import { unpackTable } from "../../src/dashboards/packed-table.ts";
import { selectTable } from "../../src/widgets/kinds/table/select.ts";

test.for([
  [255, Uint8Array],
  [256, Uint16Array],
  [65_535, Uint16Array],
  [65_536, Uint32Array],
] as const)(
  "a format 1 column of %i values and a missing cell reads as its records do",
  ([count, IndexArray]) => {
    const values = Array.from({ length: count }, (_, amount) => amount);
    const codes = Buffer.from(new IndexArray([...values.keys(), count]).buffer).toString("base64");
    const data = unpackTable({ rowCount: count + 1, columns: [{ name: "amount", values, codes }] });
    const records = [...values.map((amount) => ({ amount })), {}];
    for (const query of [{ page: count }, { sort: "amount", descending: true, search: "1" }])
      expect(selectTable({ kind: "table", data }, query)).toEqual(
        selectTable({ kind: "table", data: records }, query),
      );
  },
);
