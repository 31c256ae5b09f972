import { mkdir, writeFile } from "node:fs/promises";
import { dirname, extname } from "node:path";
import type { Report } from "../../../../check/report/report.ts";
import { getErrorMessage, Refusal } from "../../../../common/errors.ts";

export async function writeOutputFile(file: string, content: string | Buffer): Promise<void> {
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, content);
  } catch (error) {
    throw new Refusal("WRITE_FAILED", {
      message: `Could not write ${file}. ${getErrorMessage(error)}`,
      cause: error,
    });
  }
}

/** Writes `app.png` for a single app, otherwise `app.TOOL.png`, and `app.dark.png` for a profile. */
export async function saveScreenshots(file: string, { apps }: Report): Promise<void> {
  const renderedApps = apps.filter((app) => app.result);
  const extension = extname(file);
  const stem = file.slice(0, file.length - extension.length);
  for (const { toolName, result } of renderedApps) {
    // `toolName` comes from the server, so path separators in it are replaced.
    const toolSuffix = renderedApps.length > 1 ? `.${toolName.replace(/[^\w-]/g, "_").slice(0, 80)}` : "";
    for (const { screenshot, profile } of [{ ...result, profile: undefined }, ...(result?.profiles ?? [])]) {
      if (!screenshot) continue;
      const path = `${stem}${toolSuffix}${profile ? `.${profile}` : ""}${extension}`;
      await writeOutputFile(path, Buffer.from(screenshot.base64, "base64"));
      console.error(
        `Saved ${path}${screenshot.mimeType === "image/jpeg" ? " (a JPEG, as the PNG was too large)" : ""}`,
      );
    }
  }
}
