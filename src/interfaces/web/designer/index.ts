// The designer's page, and the API behind it.
import { type Context, Hono } from "hono";
import { compress } from "hono/compress";
import { createFullScopeCaller } from "../../../auth/permissions.ts";
import { Refusal } from "../../../common/errors.ts";
import { getOwn } from "../../../common/json.ts";
import { parseLosslessJson } from "../../../common/lossless-json.ts";
import { parseRequest } from "../../../common/validation.ts";
import type { Account } from "../../../store/accounts.ts";
import { el } from "../../../widgets/tree.ts";
import { createRequestContext, getPresentedKey } from "../../http/auth.ts";
import { parseBody } from "../../http/body.ts";
import type { Env } from "../../http/env.ts";
import { createAbortHandler } from "../../http/errors.ts";
import { getOwnOrigin } from "../../http/origin.ts";
import { renderAppPage } from "../pages.ts";
import { getSignedInAccount } from "../session.ts";
import type { Operation } from "./operation.ts";

/**
 * A page on another port of this host is the same site, so the cookie comes with its requests. It cannot send
 * JSON without a preflight, which no route allows. That holds even if the browser omits the `Origin` header.
 */
function requireJsonContentType({ req }: Context<Env>): void {
  if (/^application\/json\s*(;|$)/i.test(req.header("content-type") ?? "")) return;
  throw new Refusal("FORBIDDEN", {
    message: "Only the designer's own page may call this, with application/json.",
  });
}

async function requireSignIn(c: Context<Env>): Promise<Account> {
  const account = await getSignedInAccount(c);
  // Tabs share the cookie, so a sign-in elsewhere must not send this tab's saves to another account.
  if (account && (c.req.header("vitrine-account") ?? account.id) === account.id) return account;
  if (account)
    throw new Refusal("UNAUTHORIZED", { message: "This browser has signed in to another account since." });
  const advice = "Open the link that `vitrine login` prints.";
  if (getPresentedKey(c))
    throw new Refusal("KEY_NOT_A_SESSION", { message: `An API key is not a sign-in. ${advice}` });
  throw new Refusal("UNAUTHORIZED", { message: `You are not signed in. ${advice}` });
}

async function readInput(c: Context<Env>, { input, isLossless }: Operation): Promise<unknown> {
  // The first parse reports a malformed body. Hono caches the text for the second.
  const parsed = await parseBody(c, input);
  return isLossless ? parseRequest(input, parseLosslessJson(await c.req.text())) : parsed;
}

export const designerRoutes = new Hono<Env>()
  .get("/", (c) => c.redirect("/designer"))
  .get("/designer", (c) =>
    renderAppPage(c, { title: "Vitrine", bundle: "designer/main", body: el("div", { id: "app" }) }),
  )
  // The first page waits for this response, which is large and compresses well.
  .use("/designer/api/gallery", compress())
  .post("/designer/api/:name", async (c) => {
    const account = await requireSignIn(c);
    requireJsonContentType(c);
    // The operations load the validators, so they are imported at the first request.
    const { operations } = await import("./operations.ts");
    const operation = getOwn<Operation>(operations, c.req.param("name"));
    if (!operation) return c.notFound();

    const { signal } = c.req.raw;
    const result = await operation
      .run(
        await readInput(c, operation),
        createRequestContext(c, createFullScopeCaller(account)),
        getOwnOrigin(c),
      )
      .catch(createAbortHandler(signal));
    return c.json(result ?? null, 200, { "Cache-Control": "no-store" });
  });
