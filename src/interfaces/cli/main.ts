#!/usr/bin/env node
import { CommanderError } from "commander";
import { Refusal } from "../../common/errors.ts";
import { createProgram } from "./program.ts";

// A consumer such as `head` may close the pipe early.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

try {
  await createProgram().parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    // Commander has printed the help, or the usage error.
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    console.error(error instanceof Refusal ? `vitrine: ${error.message}` : error);
    process.exitCode = 1;
  }
}
