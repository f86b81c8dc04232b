import type { Settings } from '../helpers/config/schema.js';
import { loadSettings, shardNumbers } from '../helpers/config/settings.js';
import { readBaseline } from '../helpers/flakes/changes.js';
import { Refusal } from '../helpers/history/exit.js';
import type { Results } from '../helpers/history/results.js';
import { huntedRules } from '../helpers/rules/general/hunted.js';
import { withSuites } from '../helpers/scenario/load.js';
import type { Scenario } from '../helpers/scenario/scenario.js';
import { type Selected, idsOf, select, shardOf } from '../helpers/scenario/select.js';
import { loadCatalogue } from './catalogue.js';

export interface Request {
  settings: Settings;
  selection: Selected[];
  /** All that are loaded, selected or not. */
  scenarios: Scenario[];
  baseline?: Results[];
}

/** All that can be refused without a cluster is refused here, before one is made. */
export async function prepareRun(flags: Record<string, unknown>): Promise<Request> {
  const settings = loadSettings(flags);
  const scenarios = await withSuites(await loadCatalogue(), settings.suite);
  refuseStrangers(settings, scenarios);
  const selected = select(scenarios, settings);
  const shard = shardNumbers(settings);
  return {
    settings,
    scenarios,
    selection: shard ? shardOf(selected, shard.index, shard.total) : selected,
    baseline: settings.baseline === undefined ? undefined : readBaseline(settings.baseline),
  };
}

/** One configuration file serves `run` and `hunt`, so a known issue may name a rule of a hunt's. */
export function refuseStrangers({ knownIssues }: Settings, scenarios: Scenario[]): void {
  const ids = [...idsOf(scenarios), ...huntedRules.map(({ id }) => `hunt.${id}`)];
  const stranger = knownIssues.find(({ check }) => !ids.includes(check));
  if (stranger)
    throw new Refusal(
      `knownIssues names the check "${stranger.check}", which does not exist. "podlife list" shows the ids.`,
    );
}
