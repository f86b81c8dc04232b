import { soonest } from './duration.js';
import type { Life, Mark } from './record.js';

export function marksOf(life: Life, event: string): Mark[] {
  return life.marks.filter((mark) => mark.event === event).sort((a, b) => a.at - b.at);
}

/** When the witness first reported this, if it did. */
export function timeOf(life: Life, event: string): number | undefined {
  return marksOf(life, event)[0]?.at;
}

/** When the kubelet began to stop it: with its preStop hook, or else with TERM. */
export function stopBegan(life: Life): number | undefined {
  return soonest(life.term, timeOf(life, 'prestop-start'));
}
