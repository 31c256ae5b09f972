import { isUtf8 } from "node:buffer";
import { legacyHookDecode } from "@exodus/bytes/encoding.js";
import { Refusal } from "./errors.ts";

const REPLACEMENT_CHARACTER = "\ufffd";
/** The characters quoted on each side of an invalid byte sequence. */
const EXCERPT_LENGTH = 30;

/** Decodes `bytes` as UTF-8, unless a byte order mark or `encoding` names another encoding. */
export function decodeText(
  bytes: Uint8Array,
  { encoding = "", advice = "Save the file as UTF-8.", firstLine = 1 } = {},
): string {
  const text = legacyHookDecode(bytes, encoding || "utf-8");
  const invalidIndex = encoding || isUtf8(bytes) ? -1 : text.indexOf(REPLACEMENT_CHARACTER);
  if (invalidIndex === -1) return text;
  const before = text.slice(0, invalidIndex).split(/\r\n?|\n/);
  const [after] = text.slice(invalidIndex, invalidIndex + EXCERPT_LENGTH).split(/[\r\n]/);
  const excerpt = JSON.stringify(`${before.at(-1)?.slice(-EXCERPT_LENGTH)}${after}`);
  throw new Refusal("UNREADABLE_FILE", {
    path: "encoding",
    message: `Line ${firstLine + before.length - 1}, ${excerpt}, is not UTF-8. ${advice}`,
  });
}
