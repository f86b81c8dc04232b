import type { Life, Mark } from './record.js';

export function marksOf(life: Life, event: string): Mark[] {
  return life.marks.filter((mark) => mark.event === event).sort((a, b) => a.at - b.at);
}

/** When the witness first reported this, if it did. */
export function timeOf(life: Life, event: string): number | undefined {
  return marksOf(life, event)[0]?.at;
}
