import { measureJsonLength } from "../common/json-length.ts";
import { truncateText } from "../common/text.ts";
import type { Truncation } from "../widgets/scene.ts";
import type { TreeNode } from "../widgets/tree.ts";

function countNodes(node: TreeNode): number {
  if (typeof node === "string") return 1;
  let count = 1;
  for (const child of node.children ?? []) count += countNodes(child);
  return count;
}

export function describeTreeTruncation(original: TreeNode, kept: TreeNode): Truncation {
  return { path: "tree", unit: "nodes", kept: countNodes(kept), total: countNodes(original) };
}

/** Returns the prefix of `tree` in document order whose JSON length is about `budget`. */
export function truncateTree(tree: TreeNode, budget: number): TreeNode {
  let remainingLength = budget;

  function truncateNode(node: TreeNode): TreeNode | undefined {
    if (typeof node === "string") {
      const text = truncateText(node, remainingLength);
      remainingLength -= measureJsonLength(text, budget) + 1;
      return text;
    }
    const copy = { ...node, children: node.children && ([] as TreeNode[]) };
    // Slices have a budget of their own.
    const length =
      measureJsonLength({ ...copy, live: node.live && { ...node.live, slice: undefined } }, remainingLength) +
      1;
    // One huge attribute, such as an inline image, should not hide everything after it.
    if (length > remainingLength) return undefined;
    remainingLength -= length;
    for (const child of node.children ?? []) {
      if (remainingLength < 100) break;
      const kept = truncateNode(child);
      if (kept !== undefined) copy.children?.push(kept);
    }
    return copy;
  }

  return truncateNode(tree) ?? "";
}
