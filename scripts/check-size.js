// Every widget in every conversation loads the frame, so its size has a budget.
import { statSync } from "node:fs";
import { join } from "node:path";
import { projectRoot } from "./project.js";

const BUDGET_BYTES = 200_000;

const { size } = statSync(join(projectRoot, "dist", "browser", "frame.html"));
console.log(`The frame is ${size} bytes, and its budget is ${BUDGET_BYTES}.`);
process.exitCode = size > BUDGET_BYTES ? 1 : 0;
