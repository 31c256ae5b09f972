import type { z } from "zod";
import type { AppContext } from "../../../app/context.ts";
import { isRawNumber, mapJsonLeaves } from "../../../common/lossless-json.ts";

/** One endpoint of the designer's API. The page imports its input and response types. */
export interface Operation<Input extends z.ZodType = z.ZodType, Output = unknown> {
  input: Input;
  /** Parses the request with `parseLosslessJson`, because it holds entries. */
  isLossless?: boolean;
  /** `context.caller` is the signed-in user. `origin` is that of the designer's page. */
  run(input: z.output<Input>, context: AppContext, origin: string): Promise<Output>;
}

export function defineOperation<Input extends z.ZodType, Output>(
  input: Input,
  run: Operation<Input, Output>["run"],
): Operation<Input, Output> {
  return { input, run };
}

/** Defines an operation whose input holds entries, which keep their long numbers as numbers. */
export const defineLosslessOperation: typeof defineOperation = (input, run) => ({
  input,
  run,
  isLossless: true,
});

/** Converts the raw numbers in a lossless operation's `data` to digit strings, as in any other request. */
export function convertRawNumbers<Data>(data: Data): Data {
  return mapJsonLeaves(data, (leaf) => (isRawNumber(leaf) ? leaf.rawJSON : leaf)) as Data;
}
