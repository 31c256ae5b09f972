// Chromium's own sandbox, with a fake browser that cannot start it.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { createChecker } from "../../src/check/index.ts";
import { createTempDirectory } from "../support/cleanup.ts";
import { createTestApp } from "../support/mcp-app.ts";

const FAKE_BROWSER_SCRIPT = `#!/bin/sh
case "$*" in *--no-sandbox*) echo "Started unconfined" >&2 ;; *) echo "No usable sandbox!" >&2 ;; esac
`;

test.skipIf(process.platform === "win32").each([
  [1000, "pass --no-sandbox"],
  [0, "Started unconfined"],
])(
  "the sandbox is enabled except for root, and its failure names the setting (user %i)",
  async (uid, expectedText) => {
    const chromium = join(createTempDirectory(), "chromium");
    writeFileSync(chromium, FAKE_BROWSER_SCRIPT, { mode: 0o755 });
    vi.spyOn(process, "getuid").mockReturnValue(uid);
    vi.stubEnv("VITRINE_NO_SANDBOX", "");
    const checker = createChecker({ chromium });
    onTestFinished(() => checker.close());
    await expect(checker.check(createTestApp({}), { toolName: "app" })).rejects.toThrow(expectedText);
  },
);
