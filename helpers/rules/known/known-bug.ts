import type { KnownIssue } from '../../history/results.js';
import type { PodHistory, Run } from '../../model/pod.js';

/** A breach of a general rule. */
export interface Suspect {
  pod: PodHistory;
  /** The life that it is about, if it is about one. */
  run?: Run;
  /** As the rule names it. */
  way: string;
  message: string;
  /** When it began: the start of the time that ran over, or the moment itself. */
  from: number;
  /** How long that time was allowed to be. */
  allowedMs?: number;
}

export interface Fix {
  /** The first release with the fix on each branch that got it, oldest first. */
  in: string[];
  /** For a regression, the first release with the bug. */
  since?: string;
  link: string;
}

export interface KnownBug {
  /** `RULE.WAY`, which a breach gets in place of its rule's own way. */
  signature: string;
  /** The rule's ways that it can be behind. Without them, any. */
  ways?: string[];
  /** Whether the history shows this bug's cause, and no more harm than that cause does. */
  explains(suspect: Suspect): boolean;
  upstream:
    | Pick<KnownIssue, 'reason' | 'link' | 'kubelet'>
    /** A check that shows the same bug, and has its known issue or its fix. */
    | { check: string }
    /** Of the kubelet, unless it names a runtime. */
    | { fixed: Fix; runtime?: string };
}

export const kubeletSource = (file: string): string =>
  `https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/${file}`;
