import type { OperationKind } from '../../history/operations.js';
import type { Declaration, Declarations } from './declaration.js';
import { onNodes } from './nodes.js';
import { onObjects } from './objects.js';
import { onPlugins } from './plugins.js';

const declarations: Declarations<OperationKind> = { ...onObjects, ...onNodes, ...onPlugins };

/** A later podlife's record may hold a kind that is not known here. */
const unknown: Declaration<OperationKind> = {
  needs: 'nothing',
  outage: 'none',
  words: ({ op }) => [{ kind: 'note', detail: op }],
  shell: ({ op }, shell) => shell.byHand(`${op}, which this podlife does not know.`),
};

export function declarationOf({ op }: { op: OperationKind }): Declaration<OperationKind> {
  return Object.hasOwn(declarations, op) ? (declarations[op] as Declaration<OperationKind>) : unknown;
}
