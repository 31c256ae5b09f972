import { channel } from "node:diagnostics_channel";

/** Receives `{ path }` before each launch of Chromium. It is a separate module so that subscribing loads no checker. */
export const browserLaunchChannel = channel("vitrine:browser:launch");
