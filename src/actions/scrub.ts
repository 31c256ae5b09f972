// APIs echo request data, often encoded. Decoding the text avoids enumerating every encoding of a secret.
import { getOwn, isRecord } from "../common/json.ts";

const MASK = "***";
/** The maximum number of nested encodings, as in a URL inside JSON inside HTML. */
const MAX_ENCODING_DEPTH = 3;

type Range = [start: number, end: number];

interface Decoder {
  escapes: RegExp;
  decode(escaped: string): string;
}

const ENTITIES = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", sol: "/", plus: "+", equals: "=" };

const DECODERS: Decoder[] = [
  {
    escapes:
      /%[0-7][\da-f]|%[cd][\da-f]%[89ab][\da-f]|%e[\da-f](?:%[89ab][\da-f]){2}|%f[0-4](?:%[89ab][\da-f]){3}/gi,
    decode: (escaped) => Buffer.from(escaped.replaceAll("%", ""), "hex").toString(),
  },
  {
    escapes: /\\(?:u[\da-fA-F]{4}|["\\/bfnrt])/g,
    decode: (escaped) => JSON.parse(`"${escaped}"`),
  },
  {
    escapes: /&(?:#\d{1,7}|#x[\da-f]{1,6}|[a-z]{2,6});/gi,
    decode(escaped) {
      if (escaped[1] !== "#") return getOwn(ENTITIES, escaped.slice(1, -1)) ?? escaped;
      const code = Number(`0${escaped.slice(2, -1)}`);
      return code <= 0x10ffff ? String.fromCodePoint(code) : escaped;
    },
  },
];

/** Inside a longer string, such as `user:secret`, a value has one of three base64 forms, depending on its offset. */
function getBase64Variants(bytes: Buffer): string[] {
  const encoded = bytes.toString("base64");
  const shifted = [0, 1, 2].map((shift) => {
    const text = Buffer.concat([Buffer.alloc(shift), bytes]).toString("base64");
    return text.slice(Math.ceil((shift * 8) / 6), Math.floor(((shift + bytes.length) * 8) / 6));
  });
  const variants = [encoded, encoded.replace(/=+$/, ""), ...shifted];
  return [...variants, ...variants.map((text) => text.replaceAll("+", "-").replaceAll("/", "_"))];
}

function getEncodedVariants(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const hex = bytes.toString("hex");
  const formEncoded = secret.replaceAll(" ", "+");
  return [secret, formEncoded, bytes.toString("latin1"), hex, hex.toUpperCase(), ...getBase64Variants(bytes)];
}

/** Maps each offset in the decoded text to its offset in `text`. */
function mapDecodedOffsets(text: string, { escapes, decode }: Decoder): number[] {
  const sourceOffsets: number[] = [];
  let position = 0;
  for (const { 0: escaped, index } of text.matchAll(escapes)) {
    while (position < index) sourceOffsets.push(position++);
    const { length } = decode(escaped);
    for (let offset = 0; offset < length; offset++) sourceOffsets.push(index + offset);
    position += escaped.length;
  }
  while (position <= text.length) sourceOffsets.push(position++);
  return sourceOffsets;
}

function findMatches(text: string, needles: string[], remainingDepth: number): Range[] {
  const ranges: Range[] = [];
  for (const needle of needles) {
    for (let index = text.indexOf(needle); index >= 0; index = text.indexOf(needle, index + needle.length)) {
      ranges.push([index, index + needle.length]);
    }
  }
  if (remainingDepth === 0 || !/[%\\&]/.test(text)) return ranges;
  for (const decoder of DECODERS) {
    const decoded = text.replace(decoder.escapes, decoder.decode);
    const innerMatches = decoded === text ? [] : findMatches(decoded, needles, remainingDepth - 1);
    const sourceOffsets = innerMatches.length > 0 ? mapDecodedOffsets(text, decoder) : [];
    for (const [start, end] of innerMatches)
      ranges.push([sourceOffsets[start] ?? 0, sourceOffsets[end] ?? text.length]);
  }
  return ranges;
}

function maskRanges(text: string, ranges: Range[]): string {
  let result = "";
  let position = 0;
  for (const [start, end] of ranges.sort(([a], [b]) => a - b)) {
    if (start >= position) result += text.slice(position, start) + MASK;
    position = Math.max(position, end);
  }
  return result + text.slice(position);
}

export interface Scrubber {
  text(text: string): string;
  /** A copy of a JSON value, with its keys, strings and numbers scrubbed. */
  json(value: unknown): unknown;
}

export function createScrubber(secrets: string[]): Scrubber {
  // HTTP drops the spaces around a header's value.
  const sentValues = secrets.flatMap((secret) => [secret, secret.trim()]).filter(Boolean);
  const needles = [...new Set(sentValues.flatMap(getEncodedVariants))];
  const minNeedleLength = Math.min(...needles.map((needle) => needle.length));
  // A long numeric secret is rounded when parsed as a number, so it is compared numerically.
  const numericSecrets = new Set(secrets.filter((secret) => /^[1-9]\d+$/.test(secret)).map(Number));

  function scrubText(text: string): string {
    return text.length < minNeedleLength
      ? text
      : maskRanges(text, findMatches(text, needles, MAX_ENCODING_DEPTH));
  }

  function scrubJson(value: unknown): unknown {
    if (typeof value === "string") return scrubText(value);
    if (typeof value === "number") {
      return numericSecrets.has(value) || scrubText(String(value)) !== String(value) ? MASK : value;
    }
    if (Array.isArray(value)) return value.map(scrubJson);
    if (!isRecord(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, child]) => [scrubText(key), scrubJson(child)]),
    );
  }

  return { text: scrubText, json: needles.length === 0 ? (value) => value : scrubJson };
}
