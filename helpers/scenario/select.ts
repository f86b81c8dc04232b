import picomatch from 'picomatch';
import { Refusal } from '../support/exit.js';
import type { Check, Scenario } from './scenario.js';

/** A scenario and those of its checks that were asked for. */
export interface Selected {
  scenario: Scenario;
  checks: Check[];
}

export function matching(globs: string[]): (id: string) => boolean {
  return globs.length > 0 ? picomatch(globs) : () => false;
}

export function selectWhere(scenarios: Scenario[], wanted: (id: string) => boolean): Selected[] {
  return scenarios
    .map((scenario) => ({ scenario, checks: scenario.checks.filter(({ id }) => wanted(id)) }))
    .filter(({ checks }) => checks.length > 0);
}

export function idsOf(selection: { checks: Check[] }[]): string[] {
  return selection.flatMap(({ checks }) => checks.map(({ id }) => id));
}

type Globs = Record<'only' | 'skip' | 'require', string[]>;

export function select(scenarios: Scenario[], globs: Globs): Selected[] {
  const ids = selectIds(idsOf(scenarios), globs, '"podlife list" shows the ids.');
  return selectWhere(scenarios, (id) => ids.includes(id));
}

/** A glob that matches nothing is a typing mistake, and would make a gate pass by testing less. */
export function selectIds(ids: string[], globs: Globs, whereListed: string): string[] {
  const mistakes = (['only', 'skip', 'require'] as const).flatMap((flag) =>
    globs[flag]
      .filter((glob) => !ids.some(matching([glob])))
      .map(
        (glob) =>
          `--${flag} "${glob}" matches no check.${ids.some(matching([`${glob}.*`])) ? ` Did you mean "${glob}.*"?` : ''}`,
      ),
  );
  if (mistakes.length > 0) throw new Refusal([...mistakes, whereListed].join('\n'));

  const [only, skipped] = [matching(globs.only), matching(globs.skip)];
  const selection = ids.filter((id) => (globs.only.length === 0 || only(id)) && !skipped(id));
  if (selection.length === 0) throw new Refusal('--skip leaves no check to run.');
  const leftOut = globs.require.find((glob) => !selection.some(matching([glob])));
  if (leftOut) throw new Refusal(`--require "${leftOut}" names only checks that --only or --skip leaves out.`);
  return selection;
}

/** Scenarios that overlap cost a shard only a part of their time. */
const sharedWeight = 0.1;

export function costOf({ traits }: Scenario): number {
  return traits.seconds * (traits.exclusive ? 1 : sharedWeight);
}

/**
 * Longest first, each to the shard with least so far. Every shard computes the same split. What looks back over the
 * run is in every shard, since each sees only its own pods.
 */
export function shardOf(selection: Selected[], index: number, total: number): Selected[] {
  if (total > selection.length)
    throw new Refusal(`--shard asks for ${total} shards, but the selection has only ${selection.length} scenarios.`);
  const loads = Array.from({ length: total }, () => 0);
  const mine = new Set(selection.filter(({ scenario }) => scenario.traits.exclusive === 'last'));
  const others = selection.filter((selected) => !mine.has(selected));
  for (const selected of others.toSorted((a, b) => costOf(b.scenario) - costOf(a.scenario))) {
    const least = Math.min(...loads);
    const lightest = loads.indexOf(least);
    loads[lightest] = least + costOf(selected.scenario);
    if (lightest === index - 1) mine.add(selected);
  }
  return selection.filter((selected) => mine.has(selected));
}
