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

export function oneLine(text: string): string {
  return plainText(text).replace(/\s+/g, ' ').trim();
}

export function cut(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most)}…` : text;
}

/** Colour codes and characters of no width, which a runner may pass over as it looks for a command. */
const unseen = String.raw`\x1b\[[\d;]*m|[\p{Default_Ignorable_Code_Point}\p{Mark}]`;
/** GitHub Actions acts on `::name::` at the start of a line, after any white space. */
const leadingCommand = new RegExp(
  String.raw`(?<=^|[\r\n])((?:${unseen}|(?![\r\n])\p{White_Space})*)(?=:(?:${unseen})*:)`,
  'gu',
);
/** Anywhere in a line, GitHub Actions acts on `##[`, Azure Pipelines on `##vso[` and TeamCity on `##teamcity[`. */
const inlineCommand = new RegExp(String.raw`(#(?:${unseen})*#(?:${unseen}|[a-zA-Z])*)\[`, 'gu');

/**
 * Puts a backslash into whatever a CI runner would take for a command, and keeps colours. It must be the last thing
 * done to whole lines, since cutting, joining or stripping text can form a new command.
 */
export function defuseCiCommands(lines: string): string {
  return lines.replace(leadingCommand, '$1\\').replace(inlineCommand, '$1\\[');
}

/** The same for JSON that goes to standard output. It parses to the same value. */
export function defuseJson(json: string): string {
  return json.replace(inlineCommand, '$1\\u005b');
}

/** Whole lines with no colours of podlife's own, made safe for a terminal and for a CI log. */
export function printable(lines: string): string {
  return defuseCiCommands(plainText(lines));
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
