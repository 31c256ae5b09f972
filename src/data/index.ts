export { listFiles } from "./files/directories.ts";
export { createFileReadStep } from "./files/step.ts";
export { dataQueryStep } from "./query/step.ts";
