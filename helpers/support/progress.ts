/** How long work tells the user where it is. */
export interface Progress {
  /** A line that stays. */
  say(line: string): void;
  /** Shows `label` while `work` runs, then says how long it took. */
  step<T>(label: string, work: () => Promise<T>): Promise<T>;
  /** Asks on a terminal. Anywhere else it says the question's facts and answers yes. */
  confirm(facts: string, question: string): Promise<boolean>;
}
