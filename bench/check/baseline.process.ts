import { renderByLaunching } from "./baseline.ts";

const [url = "", toolName = "", chromium = ""] = process.argv.slice(2);
console.log(await renderByLaunching(url, toolName, chromium));
