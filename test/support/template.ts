import { expect } from "vitest";
import { toHtml } from "../../src/widgets/html.ts";
import { builtInKinds } from "../../src/widgets/kinds/index.ts";
import { createRenderContext } from "../../src/widgets/render.ts";
import { compileTemplate } from "../../src/widgets/template/template.ts";

export function renderTestTemplate(
  template: unknown,
  data: unknown,
  { meta, load, actions = {}, canExecute = true }: any = {},
) {
  const compiled = compileTemplate({ kind: "sample", template, load }, (name) => actions[name]);
  expect(compiled.problems).toEqual([]);
  const context = createRenderContext({ kinds: builtInKinds, canExecute });
  const tree: any = compiled.render({ kind: "sample", data, meta }, context);
  return { tree, html: toHtml(tree), report: context.report };
}

/** Returns the HTML of `node`, without the enclosing element. */
export function printTemplateNode(node: unknown, data: unknown, options?: unknown) {
  return renderTestTemplate({ tag: "p", children: [node] }, data, options).html.slice(3, -4);
}

export function listTemplateProblems(template: unknown) {
  return compileTemplate({ kind: "sample", template }).problems.map(({ code, path }) => `${code} ${path}`);
}
