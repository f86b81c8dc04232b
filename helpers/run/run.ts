import type { CheckResult, Results } from '../history/results.js';
import type { Selected } from '../scenario/select.js';

/** Where verdicts come from: a cluster, or a saved run. */
export interface Run {
  /** Resolves once the scenarios are under way. If it rejects, nothing is left to clean up. */
  start(selection: Selected[]): Promise<void>;
  resultOf(id: string): Promise<CheckResult>;
  /** Cleans up and writes the reports. */
  finish(): Promise<Results>;
}
