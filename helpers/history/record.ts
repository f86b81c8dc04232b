/**
 * How a record begins and ends, and the notes in it.
 *
 * Times are milliseconds since the epoch. Each node's times are shifted by its measured offset from podlife's clock,
 * so the difference between two times from one node comes from that node's clock alone.
 */

export type EventKind =
  'create' | 'delete' | 'gone' | 'cni-add' | 'cni-del' | 'mount' | 'unmount' | 'down' | 'up' | 'restart' | 'note';

/** What podlife did or saw from outside. Hooks, TERM and death are in the lives. */
export interface TimelineEvent {
  /** A pod's name, or `node/NAME`, `volume/NAME` or `namespace/NAME`. */
  lane: string;
  kind: EventKind;
  at: number;
  detail?: string;
  failed?: boolean;
}

export type Budgets = Record<'start' | 'removal' | 'boot' | 'recovery', number>;

export interface Beginning {
  formatVersion: 1 | 2;
  /** The scenario's id, such as `static/replace-a-static-pod`. */
  scenario: string;
  /** Counts from 1, up to `--repeat`. */
  repeat: number;
  /** Counts from 1. Only an inconclusive attempt is followed by another. */
  try: number;
  /** Begins the name of every object that the attempt made. */
  prefix: string;
  node?: string;
  /** Names a format that held only lives, phases and notes. It is set as such a record is upgraded. */
  outlineOnly?: string;
  /** In seconds. */
  budgets?: Budgets;
  nodeAccess?: boolean;
  at: number;
}

export interface Ending {
  outcome: 'completed' | 'skipped' | 'error' | 'interrupted';
  message?: string;
  at: number;
}
