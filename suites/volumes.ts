import { type History, expect, notChecked, premise, rules } from '../helpers/scenario/index.js';

/** A check that had a volume of podlife's own making says nothing of the cluster's storage. */
export function sayIfLocal(history: History, claim: string): void {
  if (history.done('create').some(({ kind, name }) => kind === 'PersistentVolume' && name === history.name(claim)))
    notChecked("The cluster's StorageClass: this ran on a local volume that podlife made.");
}

/** Where the claim's volume was seen to be a CSI one, its mounts and its VolumeAttachment go. Says which it had. */
export function expectReleasedIfCsi(history: History, claim: string): string {
  const [inUse] = history.snapshots('csi-volume', history.name(claim));
  if (!inUse) return '';
  const { staged, published, attachments } = inUse.shows;
  premise(published.length > 0, `No mount of the CSI volume ${claim} was found while it was in use.`);
  expect(rules.volumeReleased(history, history.name(claim))).to.have.happened();
  if (!attachments) notChecked('VolumeAttachments, which the role podlife-csi may read.');
  const had = ['mount', staged.length > 0 && 'staging mount', attachments?.length && 'VolumeAttachment'];
  return `The volume ${claim} lost its ${new Intl.ListFormat('en-GB').format(had.flatMap((part) => part || []))}.`;
}

/** For a volume of podlife's driver: each of its calls was undone, in order, and the node has no mount of it. */
export function expectUndone(history: History, claim: string): void {
  const volume = history.name(claim);
  expect(rules.volumeUndone(history, volume)).to.have.happened();
  expect(rules.callsInOrder(history, volume)).to.have.held();
  expect(rules.volumeReleased(history, volume)).to.have.happened();
}

/** Whether the driver logged a call about the claim's volume as having got this far. */
export function wasCalled(history: History, claim: string, call: string, step: string): boolean {
  return rules.csiCalls(history, history.name(claim)).some((each) => each.call === call && each.step === step);
}
