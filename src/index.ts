export { Refusal } from "./common/errors.ts";
export {
  defineModule,
  defineStep,
  defineWidget,
  type ModuleDefinition,
  type StepContext,
  type StepDefinition,
  type WidgetDefinition,
  type WidgetProps,
} from "./dashboards/modules/define.ts";
export type { ViewParams } from "./dashboards/params.ts";
export type { Vitrine, VitrineOptions } from "./interfaces/library/assemble.ts";
export type { Attachment } from "./interfaces/library/attach.ts";
export { renderHtml, renderPage, type WidgetInput } from "./interfaces/library/render.ts";
export { createVitrine } from "./interfaces/library/vitrine.ts";
export { Widget } from "./jsx-runtime.ts";
export { el, type TreeElement, type TreeNode } from "./widgets/tree.ts";
