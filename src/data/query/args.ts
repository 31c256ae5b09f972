import { z } from "zod";
import { toList } from "./syntax.ts";

const clauseSchema = z.unknown().optional();
export const queryArgsSchema = z.strictObject({
  from: z.string('"from" must be the name of a key, such as the id of an earlier step.'),
  unpivot: clauseSchema,
  join: clauseSchema,
  where: clauseSchema,
  groupBy: clauseSchema,
  aggregate: clauseSchema,
  sort: clauseSchema,
  // A select in a filter bar gives text.
  limit: z.preprocess((limit) => toList(limit)[0], z.coerce.number().int().min(0).optional()),
  select: clauseSchema,
});

export type QueryArgs = z.infer<typeof queryArgsSchema>;
