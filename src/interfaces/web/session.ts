import { createHash } from "node:crypto";
import { type Context, Hono } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { signIn, signOut } from "../../app/sign-in.ts";
import { ANONYMOUS_CALLER } from "../../auth/permissions.ts";
import { authenticateSession, SESSION_LIFETIME_MS } from "../../auth/sign-in.ts";
import type { Settings } from "../../config/settings.ts";
import type { Account } from "../../store/accounts.ts";
import { createRequestContext } from "../http/auth.ts";
import type { Env } from "../http/env.ts";
import { renderNoticePage } from "./pages.ts";

/** Cookies are not isolated by port, so only servers that share their sessions may share a cookie name. */
export function getCookieName({ publicUrl, databaseUrl, dataDir }: Partial<Settings>): string {
  const database = URL.parse(databaseUrl ?? "");
  const location = publicUrl ?? (database ? database.host + database.pathname : dataDir);
  return `vitrine_session_${createHash("sha256").update(String(location)).digest("hex").slice(0, 8)}`;
}

export async function getSignedInAccount(c: Context<Env>): Promise<Account | undefined> {
  const { store, settings } = c.var.services;
  const token = getCookie(c, getCookieName(settings));
  return token ? authenticateSession(store, token) : undefined;
}

export const sessionRoutes = new Hono<Env>()
  .get("/login", async (c) => {
    // A link checker's HEAD request must not redeem the link.
    if (c.req.raw.method === "HEAD") return c.body(null);
    const { settings } = c.var.services;
    const token = c.req.query("token") ?? "";
    const session = await signIn(createRequestContext(c, ANONYMOUS_CALLER), { token });
    if (!session) {
      if (await getSignedInAccount(c)) return c.redirect("/designer");
      return renderNoticePage(
        c,
        "UNAUTHORIZED",
        "This sign-in link is used or too old",
        "Run `vitrine login` for a new one.",
      );
    }
    setCookie(c, getCookieName(settings), session, {
      httpOnly: true,
      // Not Strict: a view's link is followed from the chat's site.
      sameSite: "Lax",
      secure: settings.publicUrl?.startsWith("https:"),
      maxAge: SESSION_LIFETIME_MS / 1000,
    });
    return c.redirect("/designer");
  })
  .post("/logout", async (c) => {
    const token = deleteCookie(c, getCookieName(c.var.services.settings));
    if (token) await signOut(createRequestContext(c, ANONYMOUS_CALLER), { token });
    return c.body(null, 204);
  });
