// Queries by someone who has not seen the rows.
import { describe, expect, test } from "vitest";
import { createQueryRunner } from "./query-support.ts";

const { runQuery, queryRows } = createQueryRunner();

const createRows = (values: string[]) => values.map((day) => ({ day }));
const queryDays = async (values: string[], args: object) =>
  (await queryRows(createRows(values), args)).map(({ day }) => day);
const queryNotes = async (rows: unknown, args: object) => (await runQuery({ rows }, args)).notes;

describe.each([
  ["Jun 12 1998", "Feb 01 2003", "Apr 30 2003"],
  ["12/06/1998", "01/02/2003", "30/04/2003"],
  ["6/12/1998", "2/1/2003", "4/30/2003"],
])("JSON dates such as %s", (first, second, third) => {
  const written = [third, first, second];

  test("are compared and sorted as dates, and come back as written", async () => {
    expect(await queryDays(written, { sort: ["day"] })).toEqual([first, second, third]);
    expect(await queryDays(written, { where: { day: { gte: "2003-02-02" } } })).toEqual([third]);
    expect(await queryDays(written, { where: { day: "2003" } })).toEqual([third, second]);
    expect(await queryDays(written, { where: { day: second } })).toEqual([second]);
  });

  test("fall into buckets", async () => {
    const groupBy = [{ column: "day", by: "month" }];
    expect(await queryDays(written, { groupBy })).toEqual(["1998-06", "2003-02", "2003-04"]);
  });
});

test("dates that can be read in two ways are never guessed at", async () => {
  const written = ["01/02/2024", "03/01/2024"];
  await expect(queryDays(written, { where: { day: { gte: "2024-02-01" } } })).rejects.toThrow('"01/02/2024"');
  expect(await queryNotes(createRows(written), { sort: ["day"] })).toEqual([
    expect.stringContaining("as text"),
  ]);
});

test("a value that just misses those of its column gets a note", async () => {
  const rows = [{ city: "New York" }, { city: "Seattle" }];
  expect(await queryNotes(rows, { where: { city: ["Seattle", "new york", "Oslo"] } })).toEqual([
    'No row has "new york" in "city". Did you mean "New York"?',
  ]);
});
