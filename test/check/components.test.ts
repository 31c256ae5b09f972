import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import * as fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { stringify } from "yaml";
import { buildContentSecurityPolicy, parseCsp } from "../../src/browser/host/csp.ts";
import { findChromium } from "../../src/check/index.ts";
import { isLoadingText } from "../../src/check/page/loading-text.ts";
import { findControls } from "../../src/check/render/snapshot.ts";

test("no declared entry adds a directive or a keyword to the policy", async () => {
  const piece = fc.constantFrom(
    "https://a.example",
    "*.b.example",
    ";",
    ",",
    " ",
    "\n",
    "'unsafe-eval'",
    "*",
    "blob:",
    "/",
  );
  const entries = fc.array(fc.array(piece).map((pieces) => pieces.join("")));
  await fc.assert(
    fc.property(entries, (resourceDomains) => {
      const policy = buildContentSecurityPolicy(parseCsp({ resourceDomains }));
      expect(policy.split(";")).toHaveLength(10);
      expect(policy).not.toMatch(/unsafe-eval|[,\n]| (\*|blob:)[ ;]/);
    }),
  );
});

test("a control's name is parsed from its line of the snapshot", async () => {
  await fc.assert(
    fc.property(fc.string({ minLength: 1 }), fc.constantFrom("", " [disabled]"), (name, state) => {
      const key = `link ${JSON.stringify(name)}${state}`;
      const line = stringify([key], { defaultStringType: "QUOTE_SINGLE", lineWidth: 0 }).trimEnd();
      for (const tree of [`${line}:`, `- ${key}: text`]) {
        expect(findControls(tree, Infinity)).toEqual([{ role: { role: "link", name, exact: true } }]);
      }
    }),
  );
});

test("loading text is distinguished from text about loading", () => {
  const loadingTexts = [
    "Loading",
    "Loading…",
    "⏳ Loading data",
    "Loading, please wait...",
    "Loading 45%",
    "Waiting for tool result",
    "加载中",
  ];
  const contentTexts = [
    "Loading dock",
    "Loading dock 4 is open.",
    "Unloading…",
    "Waiting list",
    "Connecting flights",
    "Ladenburg...",
  ];
  expect(loadingTexts.filter((text) => !isLoadingText(text))).toEqual([]);
  expect(contentTexts.filter((text) => isLoadingText(text))).toEqual([]);
});

test("the newest headless shell takes precedence over an installed browser, and VITRINE_CHROMIUM over both", () => {
  const root = mkdtempSync(join(tmpdir(), "vitrine-find-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  function createExecutable(...parts: string[]): string {
    const path = join(root, ...parts);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, "");
    return path;
  }
  const env = { LOCALAPPDATA: root, PROGRAMFILES: root };
  expect(findChromium(env, "win32")).toBeUndefined();
  const edge = createExecutable("Microsoft", "Edge", "Application", "msedge.exe");
  expect(findChromium(env, "win32")).toBe(edge);
  const installShell = (version: number) =>
    createExecutable(
      "ms-playwright",
      `chromium_headless_shell-${version}`,
      "chrome-headless-shell-win64",
      "chrome-headless-shell.exe",
    );
  const [, newest] = [installShell(999), installShell(1200)];
  expect(findChromium(env, "win32")).toBe(newest);
  expect(findChromium({ ...env, VITRINE_CHROMIUM: edge }, "win32")).toBe(edge);
  expect(findChromium({ ...env, VITRINE_CHROMIUM: join(root, "absent") }, "win32")).toBeUndefined();
});
