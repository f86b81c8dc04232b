import type { RunChanges, VerdictChange } from '../flakes/changes.js';
import { type Colors, colorsFor, defuseCiCommands, firstLine, paint } from './terminal-text.js';

const mostNamed = 8;

export function formatChanges(changes: RunChanges, colors: Colors = colorsFor()): string {
  const { cluster, verdicts, unchanged, notSelected, added } = changes;
  const whatWidth = Math.max(...cluster.map(({ what }) => what.length));
  const idWidth = Math.max(...verdicts.map(({ id }) => id.length));
  const count = (kind: VerdictChange['kind']): number => verdicts.filter((change) => change.kind === kind).length;
  const lines = [
    colors.bold('Against the baseline'),
    ...(cluster.length === 0 ? ['  No difference between the clusters was recorded.'] : []),
    ...cluster.map(({ what, before, after }) => `  ${what.padEnd(whatWidth)}  ${firstLine(`${before} → ${after}`)}`),
    '',
    ...verdicts.flatMap((change) => formatChange(change, idWidth, colors)),
    `  ${count('broken')} broken, ${count('mended')} mended, ${count('other')} changed otherwise, ${unchanged} unchanged.`,
    ...nameSome('In the baseline, not selected in this run', notSelected),
    ...nameSome('Not in the baseline', added),
  ];
  return defuseCiCommands(lines.join('\n'));
}

function formatChange({ id, kind, before, after, message }: VerdictChange, idWidth: number, colors: Colors): string[] {
  const label = { broken: colors.red('broken '), mended: colors.green('mended '), other: 'changed' }[kind];
  const line = `  ${label}  ${firstLine(id).padEnd(idWidth)}  ${before} → ${paint(colors, after, after)}`;
  return after === 'pass' || !message ? [line] : [line, `           ${firstLine(message)}`];
}

/** A selection of one check leaves out sixty, so a long list is given by area. */
function nameSome(label: string, ids: string[]): string[] {
  if (ids.length === 0) return [];
  const areas = ids.map((id) => id.split('.', 1).join(''));
  const byArea = [...new Set(areas)].map((area) => `${areas.filter((other) => other === area).length} in ${area}`);
  return [`  ${label} (${ids.length}): ${firstLine((ids.length > mostNamed ? byArea : ids).join(', '))}`];
}
