// Cross-site protection of the session and of the designer.
import { expect, test } from "vitest";
import { spawnServer } from "../support/server.ts";

const server = await spawnServer(["--public-url", "https://vitrine.example"]);

test("a link gives one cookie that scripts and other sites cannot use, until sign-out ends it", async () => {
  const { stdout } = await server.cli(["login"]);
  expect(stdout).toMatch(/^https:\/\/vitrine\.example\/login\?\S+\n$/);
  expect(server.output()).not.toContain("/login");

  const followLink = () => fetch(`${server.url}/login${new URL(stdout).search}`, { redirect: "manual" });
  const [cookie, ...attributes] = (await followLink()).headers.getSetCookie()[0].split("; ");
  expect(attributes).toEqual(expect.arrayContaining(["HttpOnly", "Secure", "SameSite=Lax"]));
  expect((await followLink()).status).toBe(401);

  const headers = { cookie, "content-type": "application/json" };
  const postForStatus = async (path: string) =>
    (await fetch(server.url + path, { method: "POST", headers, body: "{}" })).status;
  expect([
    await postForStatus("/designer/api/keys"),
    await postForStatus("/logout"),
    await postForStatus("/designer/api/keys"),
  ]).toEqual([200, 204, 401]);
});

test("the designer runs and loads only what its own server sends, and cannot be framed", async () => {
  const policy = (await fetch(`${server.url}/designer`)).headers.get("content-security-policy");
  expect(policy?.split("; ")).toEqual(
    expect.arrayContaining(["default-src 'none'", "script-src 'self'", "frame-ancestors 'none'"]),
  );
  expect(policy).not.toMatch(/unsafe|http|\*/);
});

test("in a terminal, serve prints a link that signs in", async () => {
  const env = { NODE_OPTIONS: "--import=data:text/javascript,process.stderr.isTTY=true" };
  const terminalServer = await spawnServer([], { env });
  await expect.poll(terminalServer.output).toMatch(/\/login\S+\n/);
  const [link = ""] = terminalServer.output().match(/\S+\/login\S+/) ?? [];
  expect((await fetch(link, { redirect: "manual" })).headers.get("location")).toBe("/designer");
});
