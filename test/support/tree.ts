// Queries on a rendered `{tag, attrs, children}` tree.

export function listElements(node: any): any[] {
  return typeof node === "string" ? [] : [node, ...(node.children ?? []).flatMap(listElements)];
}

export function findElements(tree: any, predicate: (element: any) => boolean): any[] {
  return listElements(tree).filter(predicate);
}

export function findByClass(tree: any, className: string): any[] {
  return findElements(tree, ({ attrs }) => attrs?.class?.split(" ").includes(className));
}

export function getTextContent(node: any): string {
  return typeof node === "string" ? node : (node.children ?? []).map(getTextContent).join("");
}
