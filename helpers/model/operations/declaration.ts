/** What each kind of operation declares. `helpers/operations` has how it is applied. */
import type { History } from '../../history/history.js';
import type { Disruption, OnObject, OperationKind, Performed } from '../../history/operations.js';
import type { TimelineEvent } from '../../history/record.js';

/** What of a node was away. A `shutdown` was called off, and `unknown` is any of the others. */
export type OutageKind =
  'boot' | 'shutdown' | 'kubelet-restart' | 'runtime-restart' | 'kubelet-pause' | 'cut-off' | 'unknown';

/** By default in the lane of its object, or else of its node, at the time that it was done. */
export type Words = Omit<TimelineEvent, 'at' | 'lane'> & Partial<Pick<TimelineEvent, 'at' | 'lane'>>;

/** What does it, and what undoes it. Nothing only where the script's other steps make it needless. */
export type ShellSteps = [does?: string, undoes?: string];

/** The parts of a script for someone who does not have podlife. Each puts plain names in place of the run's. */
export interface Shell {
  history: History;
  plain(text: string): string;
  /** For what no stock command can do. */
  byHand(text: string): ShellSteps;
  onNode(...words: string[]): string;
  kubectl(object: OnObject, verb: string[], ...rest: string[]): string;
  namespaceOf(object: OnObject): string;
  /** The command, with the object that the operation made as its input. */
  withObject(command: string): ShellSteps;
  /** The patch that it sent, with secrets hidden. */
  patch(): { type: string; text: string };
  /** As JSON, the plain form of the container that the operation added. */
  container(): string;
  /** An expression for the id of the pod's sandbox. */
  sandboxOf(pod: string): string;
  /** Whether the script is about the pod or volume of this name. */
  isWanted(name: string): boolean;
}

export interface Declaration<K extends OperationKind> {
  /** What a scenario must have declared, and a run allowed. */
  needs: Disruption | 'nothing';
  /** What it takes away from its node, until it is done or until it is undone. */
  outage: 'none' | { of: (operation: Performed<K>) => OutageKind; until: 'done' | 'undone' };
  words(operation: Performed<K>, history: History): Words[];
  shell(operation: Performed<K>, shell: Shell): ShellSteps;
}

export type Declarations<K extends OperationKind> = { [Op in K]: Declaration<Op> };

export const harmless = { needs: 'nothing', outage: 'none' } as const;

export function note(detail: string, more: Partial<Words> = {}): Words[] {
  return [{ kind: 'note', detail, ...more }];
}

/** For a change that lasts until it is undone. */
export function spell({ undoneAt }: { undoneAt?: number }, begins: string, ends: string): Words[] {
  return [...note(begins), ...(undoneAt === undefined ? [] : note(ends, { at: undoneAt }))];
}

/** For podlife's own preparations, which a timeline or a script does without. */
export const nothing = (): [] => [];
