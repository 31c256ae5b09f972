import { createAppContext } from "../../app/context.ts";
import { registerDemoServer } from "../../app/servers.ts";
import { createServices, isLocalServer, type Services } from "../../app/services.ts";
import { createSignInLink, recordServerOrigin } from "../../app/sign-in.ts";
import { authenticateOperator } from "../../auth/sign-in.ts";
import { getErrorMessage } from "../../common/errors.ts";
import type { Settings } from "../../config/settings.ts";
import { type HttpListener, startHttpListener } from "../http/listen.ts";
import { createHttpApp } from "../http-app.ts";
import { formatDemoBanner } from "./demo-banner.ts";
import { stopOnSignals } from "./shutdown.ts";

async function serveMetrics(services: Services, { metricsHost: host, metricsPort: port }: Settings) {
  if (port === undefined) return undefined;
  const { createMetricsApp } = await import("../http/metrics.ts");
  return startHttpListener(createMetricsApp(services), { host, port });
}

export async function serveOnHttp(settings: Settings): Promise<void> {
  const services = await createServices(settings);
  const listeners: HttpListener[] = [];
  async function close(): Promise<void> {
    await Promise.all(listeners.map((each) => each.close()));
    await services.close();
  }
  try {
    const caller = await authenticateOperator(services.store, settings.account);
    const context = createAppContext(services, caller, { isOperator: true });
    const listener = await startHttpListener(createHttpApp(services), settings);
    listeners.push(listener);
    const metrics = await serveMetrics(services, settings);
    if (metrics) listeners.push(metrics);
    stopOnSignals(close);
    const url = settings.publicUrl ?? listener.url;
    // The server still starts if these writes fail, as on a full disk or with a wrong master key.
    const warn = (error: unknown) => services.log.warn(getErrorMessage(error));
    await recordServerOrigin(context, { origin: url }).catch(warn);
    if (settings.demo && isLocalServer(settings))
      await registerDemoServer(context, { origin: url }).catch(warn);

    console.log(`Vitrine is serving MCP at ${listener.url}/mcp${settings.publicUrl ? ` for ${url}` : ""}`);
    if (metrics) console.log(`Metrics are at ${metrics.url}/metrics`);
    // A sign-in link is a credential, so it is printed only to a terminal and never to a log.
    if (process.stderr.isTTY) {
      console.error(`Sign in to the designer: ${await createSignInLink(context, { origin: url })}`);
    } else console.log(`The designer is at ${url}/designer. For a sign-in link, run: vitrine login`);
    if (settings.demo) console.log(formatDemoBanner(url));
  } catch (error) {
    await close();
    throw error;
  }
}
