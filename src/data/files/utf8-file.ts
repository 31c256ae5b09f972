// Unpacks and transcodes a text file as a stream, so that later passes and DuckDB read plain UTF-8.
import { createReadStream, createWriteStream } from "node:fs";
import { open, stat } from "node:fs/promises";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import { getBOMEncoding, normalizeEncoding, TextDecoder } from "@exodus/bytes/encoding.js";
import { getErrorMessage, Refusal } from "../../common/errors.ts";
import { formatMegabytes, quoteValue } from "../../common/text.ts";
import type { OperationContext } from "../engine/process/context.ts";
import { createTemporaryFile } from "./tabular/load-rows.ts";

export const ENCODING_ADVICE =
  'Set "encoding", such as "windows-1252" for a Western European file, or save it in UTF-8.';
const GZIP_SIGNATURE = 0x1f8b;
const CHUNK_BYTES = 2 ** 20;
const CHUNKS_PER_PROGRESS = 64;

async function readSignature(path: string): Promise<Buffer> {
  await using handle = await open(path);
  return (await handle.read(Buffer.alloc(3), 0, 3, 0)).buffer;
}

/** Returns the path of `path`'s text in UTF-8. A copy is deleted with `resources`. A BOM overrides `encodingLabel`. */
export async function toUtf8File(
  context: OperationContext,
  path: string,
  encodingLabel: string | undefined,
  resources: AsyncDisposableStack,
): Promise<string> {
  const namedEncoding = encodingLabel ? normalizeEncoding(encodingLabel) : "utf-8";
  if (namedEncoding === null || namedEncoding === "replacement") {
    const message = `The encoding ${quoteValue(encodingLabel)} is not known. Set "encoding" to one such as "windows-1252".`;
    throw new Refusal("UNREADABLE_FILE", { path: "encoding", message });
  }

  async function copyFile(
    sourcePath: string,
    message: string,
    transform: (chunks: AsyncIterable<Buffer>) => AsyncIterable<Buffer | string>,
  ) {
    const { path: copyPath } = resources.use(createTemporaryFile(context));
    const { size } = await stat(sourcePath);
    async function* reportProgress(chunks: AsyncIterable<Buffer>) {
      let chunkCount = 0;
      for await (const chunk of chunks) {
        if (++chunkCount % CHUNKS_PER_PROGRESS === 0)
          context.reportProgress({ fraction: (chunkCount * CHUNK_BYTES) / size, message });
        yield chunk;
      }
    }
    const source = createReadStream(sourcePath, { highWaterMark: CHUNK_BYTES });
    await pipeline(transform(reportProgress(source)), createWriteStream(copyPath), {
      signal: context.signal,
    });
    return copyPath;
  }

  async function* unpack(chunks: AsyncIterable<Buffer>) {
    const { fileBytes } = context.limits;
    let byteCount = 0;
    try {
      for await (const chunk of Readable.from(chunks).compose(createGunzip({ chunkSize: CHUNK_BYTES }))) {
        byteCount += chunk.length;
        if (byteCount > fileBytes) break;
        yield chunk;
      }
    } catch (error) {
      throw new Refusal("UNREADABLE_FILE", {
        message: `The gzip file is damaged: ${getErrorMessage(error)}.`,
        cause: error,
      });
    }
    if (byteCount <= fileBytes) return;
    throw new Refusal("TOO_LARGE", {
      message: `The unpacked file exceeds the size limit of ${formatMegabytes(fileBytes)} (--max-file-bytes).`,
    });
  }

  const isPacked = (await readSignature(path)).readUint16BE() === GZIP_SIGNATURE;
  const unpackedPath = isPacked ? await copyFile(path, "Unpacking the file", unpack) : path;
  const encoding = getBOMEncoding(await readSignature(unpackedPath)) ?? namedEncoding;
  if (encoding === "utf-8") return unpackedPath;
  return copyFile(unpackedPath, "Decoding the file", async function* (chunks) {
    const decoder = new TextDecoder(encoding);
    for await (const chunk of chunks) yield decoder.decode(chunk, { stream: true });
    yield decoder.decode();
  });
}
