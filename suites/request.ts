import { type Application, applicationOf } from '../helpers/config/manifests/application.js';
import { type Missing, belongsToCluster, refuseMissing } from '../helpers/config/manifests/missing.js';
import { readManifests } from '../helpers/config/manifests/read.js';
import type { Disruption, Settings } from '../helpers/config/schema.js';
import { loadSettings, shardNumbers } from '../helpers/config/settings.js';
import { readBaseline } from '../helpers/flakes/changes.js';
import type { Results } from '../helpers/history/results.js';
import { signatureNameOf } from '../helpers/rules/known/index.js';
import { applicationChecks } from '../helpers/rules/watch/checks.js';
import { withSuites } from '../helpers/scenario/load.js';
import { type Scenario, generalChecksOf } from '../helpers/scenario/scenario.js';
import { type Selected, idsOf, select, shardOf } from '../helpers/scenario/select.js';
import { Refusal } from '../helpers/support/exit.js';
import { loadCatalogue } from './catalogue.js';
import { quickChecks } from './quick.js';
import { workloadScenarios } from './workloads.js';

export interface Request {
  settings: Settings;
  selection: Selected[];
  /** All that are loaded, selected or not. */
  scenarios: Scenario[];
  baseline?: Results[];
  /** What `--workload` names. */
  application?: Application;
  /** With `--quick`: the ids of the checks that it leaves out. */
  leftOut?: string[];
}

/** All that can be refused without a cluster is refused here, before one is made. */
export async function prepareRun(flags: Record<string, unknown>): Promise<Request> {
  const settings = loadSettings(flags);
  if (settings.quick && settings.workload.length > 0)
    throw new Refusal(
      "--quick chooses among the platform's checks, and --workload runs an application's. Give one of them.",
    );
  const application = readApplication(settings);
  const { context, allowDisruption: allowed } = settings;
  const mayDisrupt = (kind: Disruption): boolean =>
    context === undefined || (Array.isArray(allowed) ? allowed.includes(kind) : allowed);
  const own = application ? workloadScenarios(application, mayDisrupt) : [];
  const scenarios = await withSuites([...(await loadCatalogue()), ...own], settings.suite);
  refuseStrangers(settings, scenarios);
  const selected = select(scenarios, { ...settings, only: wantedGlobs(settings, scenarios) });
  const selectedIds = idsOf(selected);
  const shard = shardNumbers(settings);
  return {
    settings,
    scenarios,
    application,
    leftOut: settings.quick ? idsOf(scenarios).filter((id) => !selectedIds.includes(id)) : undefined,
    selection: shard ? shardOf(selected, shard.index, shard.total) : selected,
    baseline: settings.baseline === undefined ? undefined : readBaseline(settings.baseline),
  };
}

/** None means every check. */
function wantedGlobs({ only, quick, workload }: Settings, scenarios: Scenario[]): string[] {
  if (quick) return [...quickChecks, ...only];
  if (only.length > 0 || workload.length === 0) return only;
  return ['workload.*', ...generalChecksOf(scenarios).map(({ id }) => id)];
}

function readApplication(settings: Settings): Application | undefined {
  if (settings.workload.length === 0) return undefined;
  const application = applicationOf(readManifests(settings.workload), settings);
  if (application.workloads.length === 0)
    throw new Refusal(
      `There is no Deployment or other owner of pods to test in ${settings.workload.join(' or ').replace(/^-$/, 'standard input')}.${application.notes.map((note) => `\n  ${note}`).join('')}`,
    );
  // What a cluster may have by other means is looked for once there is one.
  const { context, setup, kindConfig } = settings;
  const mayBeThere = (each: Missing): boolean =>
    belongsToCluster(each) && (context ?? setup ?? (each.kind === 'node label' ? kindConfig : undefined)) !== undefined;
  refuseMissing(application.missing.filter((each) => !mayBeThere(each)));
  return application;
}

/** One configuration file serves every kind of run, so a known issue may name a rule of a hunt's, a check of a watch's, or a workload. */
export function refuseStrangers({ knownIssues, workload }: Settings, scenarios: Scenario[]): void {
  const ids = [
    ...idsOf(scenarios),
    ...Object.values(applicationChecks).map(({ id }) => id),
    ...generalChecksOf(scenarios).map(({ general }) => `hunt.${signatureNameOf(general.definition)}`),
  ];
  const stranger = knownIssues.find(
    ({ check }) => !ids.includes(check) && (workload.length > 0 || !check.startsWith('workload.')),
  );
  if (stranger)
    throw new Refusal(
      `knownIssues names the check "${stranger.check}", which does not exist. "podlife list" shows the ids.`,
    );
}
