import { stripVTControlCharacters } from 'node:util';
import picocolors from 'picocolors';
import type { Verdict } from '../history/results.js';

export type Colors = ReturnType<typeof picocolors.createColors>;

export const glyphs: Record<Verdict, string> = {
  fail: '✗',
  flaky: '≈',
  inconclusive: '?',
  known: '!',
  skipped: '–',
  pass: '✓',
};

const verdictColors = {
  fail: 'red',
  flaky: 'magenta',
  inconclusive: 'yellow',
  known: 'cyan',
  skipped: 'dim',
  pass: 'green',
} as const;

/** Text from a cluster, without what would move the cursor or reorder the line. Tabs and line feeds stay. */
export function plainText(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\r\n?/g, '\n')
    .replace(/(?![\t\n])[\p{Cc}\p{Bidi_Control}]/gu, '');
}

export function firstLine(text: string): string {
  return plainText(text).trim().split('\n', 1).join('');
}

/** Colour on a terminal only, unless NO_COLOR or FORCE_COLOR says otherwise. */
export function colorsFor(stream: { isTTY?: boolean } = process.stdout, env = process.env): Colors {
  if (env.NO_COLOR) return picocolors.createColors(false);
  if (env.FORCE_COLOR) return picocolors.createColors(!['0', 'false'].includes(env.FORCE_COLOR));
  return picocolors.createColors(stream.isTTY === true && env.TERM !== 'dumb');
}

export function paint(colors: Colors, verdict: Verdict, text: string): string {
  return colors[verdictColors[verdict]](text);
}
