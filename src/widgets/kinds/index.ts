import type { KindRegistry } from "../kind.ts";
import { cardKind } from "./card.ts";
import { chartKind } from "./chart/index.ts";
import { customKind } from "./custom.ts";
import { formKind } from "./form/index.ts";
import { groupKind } from "./group.ts";
import { markdownKind } from "./markdown/index.ts";
import { metricsKind } from "./metrics/index.ts";
import { tableKind } from "./table/index.ts";
import { treeKind } from "./tree.ts";

const KINDS = [
  cardKind,
  tableKind,
  chartKind,
  metricsKind,
  treeKind,
  markdownKind,
  formKind,
  groupKind,
  customKind,
];

export const builtInKinds: KindRegistry = new Map(KINDS.map((kind) => [kind.descriptor.kind, kind]));
