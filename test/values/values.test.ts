import * as fc from "fast-check";
import { expect, test } from "vitest";
import { inferColumnProfile } from "../../src/values/column-type.ts";
import { compareKeys, toSortKey } from "../../src/values/compare.ts";
import { parseDate } from "../../src/values/dates.ts";
import { getFormatter, parseFormat } from "../../src/values/format.ts";
import { createDigitFormatter } from "../../src/values/format-digits.ts";
import { joinUrlPrefix } from "../../src/widgets/url.ts";

test.each([
  ["total", [1, "2.5", null, "n/a"], "number"],
  ["id count", [1200], "number"],
  ["sales per year", [1200, 2500], "number"],
  ["cost per order", [1200], "number"],
  ["customer_id", [10482], "code"],
  ["anything", ["02134", "90210"], "code"],
  ["createdAt", [1517966773840], "code"],
  ["time", [1200], "number"],
  ["Model Year", [1970], "year"],
  ["version", ["1.9", "1.10"], "text"],
  ["price", ["$1,200", "35"], "amount"],
  ["when", ["2027-01", "2027/01/02 10:00"], "date"],
  ["when", ["2027-02-30"], "text"],
  ["hex", ["0x10"], "text"],
  ["none", [null], "text"],
  ["padded", [1, " n/a "], "number"],
])("%s %j is %s", (name, values, type) => {
  expect(inferColumnProfile(name, values).type).toBe(type);
});

test("ISO times read as the platform reads them", async () => {
  const dates = fc.date({ min: new Date("0001-01-01"), max: new Date("9999-01-01"), noInvalidDate: true });
  await fc.assert(
    fc.property(dates, fc.constantFrom("Z", "+05:30", "-08:00"), (date, zone) => {
      const text = date.toISOString().replace("Z", zone);
      expect(parseDate(text)?.time).toBe(Date.parse(text));
    }),
  );
});

test("the comparator is a consistent order for any mix of values", async () => {
  const value = fc.oneof(
    fc.jsonValue({ maxDepth: 1 }),
    fc.constantFrom("", "1", "01", "$2", "a2", "A10", "2027-01-02"),
  );
  const type = fc.constantFrom("number", "amount", "code", "date", "boolean", "text");
  await fc.assert(
    fc.property(fc.tuple(value, value, value), type, fc.boolean(), (values, columnType, descending) => {
      const [a, b, c] = values.map((one) => toSortKey(one, { type: columnType }));
      const order = (x, y) => Math.sign(compareKeys(x, y, descending));
      expect(order(a, b) + order(b, a)).toBe(0);
      if (order(a, b) <= 0 && order(b, c) <= 0) expect(order(a, c)).toBeLessThanOrEqual(0);
    }),
    { numRuns: 3000 },
  );
});

test("grouping agrees with Intl in every locale and keeps every digit", async () => {
  const locale = fc.constantFrom("en-US", "de-DE", "fr-FR", "es-ES", "en-IN", "sv-SE", "ar-EG", "de-CH");
  const number = fc.tuple(fc.maxSafeInteger(), fc.nat(4)).map(([digits, shift]) => digits / 10 ** shift);
  await fc.assert(
    fc.property(locale, number, (tag, value) => {
      expect(createDigitFormatter(tag)(value)).toBe(value.toLocaleString(tag, { maximumFractionDigits: 20 }));
    }),
  );
});

test.each([
  ["number", "1234.5", "1,234.5"],
  ["number", "12345678901234567890", "12,345,678,901,234,567,890"],
  ["integer", -0.2, "0"],
  ["compact", 1_250_000, "1.25M"],
  ["currency", -5, "-$5.00"],
  ["EUR", 1200, "€1,200.00"],
  [{ type: "currency", currency: "EUR", locale: "de-DE", decimals: 0 }, 1200, "1.200\u00a0€"],
  ["percent", 0.1234, "12.34%"],
  [{ type: "percent", of: 100 }, 12, "12%"],
  ["currency", "soon", "soon"],
  ["date", "2027-01-02", "Jan 2, 2027"],
  ["date", "2027-01", "Jan 2027"],
  ["date", 1_798_848_000, "Jan 2, 2027"],
  ["date", 1e300, "1e+300"],
  ["dd/MM/yyyy HH:mm", "2027-01-02T01:30+09:00", "01/01/2027 16:30"],
  [{ type: "date", pattern: "dd HH:mm", zone: "value" }, "2027-01-02T01:30+09:00", "02 01:30"],
  ["text", 12000, "12000"],
])("the format %j prints %j as %s", (written, value, text) => {
  expect(getFormatter(parseFormat(written) as any)(value)).toBe(text);
});

test.each([
  ["roman", /"number"/],
  [{ type: "number", decimals: 9 }, /0 to 8/],
  [{ type: "number", digits: 2 }, /no "digits"/],
  [{ type: "date", pattern: "YYYY" }, /yyyy/],
  [{ type: "currency", locale: "en_US" }, /language tag/],
])("the format %j is explained", (written, message) => {
  expect(parseFormat(written)).toMatch(message);
});

test.each([
  ["https://a.example/q?x=", "a&b/\ud800", "https://a.example/q?x=a%26b%2F%EF%BF%BD"],
  ["tel:", "+31 10#2", "tel:+31%2010%232"],
  ["https://", "a.example/b c?d", "https://a.example/b%20c?d"],
  ["data:image/png;base64,", "a+/=", "data:image/png;base64,a+/="],
  ["tel:", "", ""],
])("the prefix %s encodes %j", (prefix, value, url) => {
  expect(joinUrlPrefix(prefix, value)).toBe(url);
});
