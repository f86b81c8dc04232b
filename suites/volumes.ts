import { type History, notChecked } from '../helpers/scenario/index.js';

/** A check that had a volume of podlife's own making says nothing of the cluster's storage. */
export function sayIfLocal(history: History, claim: string): void {
  if (history.done('create').some(({ kind, name }) => kind === 'PersistentVolume' && name === history.name(claim)))
    notChecked("The cluster's StorageClass: this ran on a local volume that podlife made.");
}
