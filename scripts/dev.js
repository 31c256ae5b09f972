// Builds, then runs `vitrine serve --demo` with the given arguments. `npm run dev` restarts this on a change in src/.
await import("./build.js");
process.argv.splice(2, 0, "serve", "--demo");
await import(import.meta.resolve("#dist/cli.js"));
