import { exitCode } from '../support/exit.js';
import { type Colors, colorsFor, cut, defuseCiCommands, plainText } from './terminal-text.js';

export interface ProofRow {
  id: string;
  proof: 'fault' | 'release' | 'record';
  /** The fault's name, or the release. */
  under?: string;
  /** Where it must pass: a release, a remedy or a made-up history. */
  control?: string;
  outcome: 'caught' | 'missed' | 'not run' | 'unit tests';
  message: string;
}

const outcomeColors = { caught: 'green', missed: 'red', 'not run': 'yellow', 'unit tests': 'dim' } as const;
const columns = ['id', 'proof', 'under', 'control'] as const;
const longestMessage = 200;

export function proofExitCode(rows: ProofRow[], errors: string[], interrupted: boolean): number {
  if (interrupted) return exitCode.interrupted;
  if (rows.some(({ outcome }) => outcome === 'missed')) return exitCode.failed;
  return errors.length > 0 ? exitCode.refused : exitCode.ok;
}

/** A line a check, by id, and then the totals. */
export function formatProofTable(rows: ProofRow[], errors: string[], colors: Colors = colorsFor()): string {
  const heading = { id: 'CHECK', proof: 'PROOF', under: 'UNDER', control: 'CONTROL', outcome: 'OUTCOME' };
  const cell = (row: Partial<typeof heading>, column: keyof typeof heading): string =>
    (row[column] ?? '').padEnd(Math.max(...[heading, ...rows].map((each) => each[column]?.length ?? 0)));
  const line = (row: Partial<typeof heading>, message: string, paint = (text: string): string => text): string =>
    [...columns.map((column) => cell(row, column)), paint(cell(row, 'outcome')), message].join('  ').trimEnd();
  const count = (outcome: ProofRow['outcome']): number => rows.filter((row) => row.outcome === outcome).length;
  const totals = [
    `${count('caught')} caught`,
    `${count('missed')} missed`,
    count('not run') > 0 && `${count('not run')} not run`,
    count('unit tests') > 0 && `${count('unit tests')} covered by the unit tests, on altered records`,
  ];
  const lines = [
    colors.bold(line(heading, 'MESSAGE')),
    ...rows
      .toSorted((a, b) => a.id.localeCompare(b.id, 'en'))
      .map((row) => line(row, gist(row.message), colors[outcomeColors[row.outcome]])),
    '',
    ...errors.map(plainText),
    `${totals.filter(Boolean).join(', ')}.`,
  ];
  return defuseCiCommands(lines.join('\n'));
}

/** The first line, and the next too where the first only introduces a list. */
function gist(message: string): string {
  const [first = '', second = ''] = plainText(message)
    .split('\n')
    .map((line) => line.trim());
  return cut(first.endsWith(':') ? `${first} ${second}` : first, longestMessage);
}
