import { matches } from "../ui/search.ts";

/** A JSON value under its key or index. A leaf has `text`; anything else has `children`. */
export interface TreeNode {
  name: string;
  text?: string;
  isString?: boolean;
  /** Such as `[3]`, or `{2} user` for a message. */
  summary?: string;
  children?: TreeNode[];
}

export function treeOf(value: unknown, name = ""): TreeNode {
  if (typeof value === "string") return { name, text: value, isString: true };
  if (typeof value !== "object" || value === null) return { name, text: String(value) };
  const children = Object.entries(value).map(([key, child]) => treeOf(child, key));
  const hint = children.find((child) => ["role", "name", "type"].includes(child.name))?.text ?? "";
  return { name, children, summary: Array.isArray(value) ? `[${children.length}]` : `{${children.length}} ${hint}` };
}

/** Only the branches that lead to a match. A node whose name matches is kept whole. */
export function prune(node: TreeNode, search: string): TreeNode | undefined {
  if (matches(search, node.name, node.text)) return node;
  const children = node.children?.flatMap((child) => prune(child, search) ?? []);
  return children?.length ? { ...node, children } : undefined;
}
