/** Kubernetes allows only such names, and none of them can be read as an option or as shell syntax. */
export function checkedName(node: string): string {
  if (/^[a-z0-9][a-z0-9.-]*$/.test(node)) return node;
  throw new Error(`${JSON.stringify(node)} is not the name of a node.`);
}
