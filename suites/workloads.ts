/** The checks of `--workload`, for each owner of pods in a user's own manifests. */
import {
  type Application,
  type Fixtures,
  type Ruling,
  type Scenario,
  type Traits,
  type WorkloadHistory,
  expect,
  rules,
  scenario,
  skipUnless,
  workloadOf,
} from '../helpers/scenario/index.js';

interface Promised {
  guarantee: string;
  consequence: string;
  rule: (workload: WorkloadHistory) => Ruling;
}

const promises = {
  'stops-on-term': {
    guarantee: 'Every container of a deleted pod exits by itself within its grace period, with code 0 or 143.',
    consequence: 'Every update and drain waits out the grace period, and then cuts off whatever it was doing.',
    rule: rules.stopsOnTerm,
  },
  'finishes-requests': {
    guarantee: 'A request that is under way when TERM comes gets its whole answer, and HTTP/2 clients get a GOAWAY.',
    consequence: 'Every update and drain cuts off the slow requests and the streams of some clients.',
    rule: rules.finishesRequests,
  },
  rollout: {
    guarantee: 'A rolling update finishes, and drops no request to its Services, on new or kept-alive connections.',
    consequence: 'Every release is an outage for some of its clients.',
    rule: rules.updatesCleanly,
  },
  drain: {
    guarantee:
      'Its nodes can be drained in turn within its disruption budgets, and with several replicas it stays served.',
    consequence: 'An upgrade of the nodes stalls on it, or is an outage.',
    rule: rules.drainsCleanly,
  },
  reboot: {
    guarantee:
      'After its node reboots it is ready and reachable again, with no crash loop, and its volumes keep a synced file.',
    consequence: 'A reboot leaves it broken until someone steps in.',
    rule: rules.survivesReboot,
  },
  crash: {
    guarantee:
      'After its node is killed it is ready and reachable again, with no crash loop, and its volumes keep a synced file.',
    consequence: 'A power cut or a kernel panic leaves it broken until someone steps in.',
    rule: rules.survivesReboot,
  },
  'keeps-data': {
    guarantee: 'Every write that it acknowledged can be read back after a rollout, a drain, a reboot and a crash.',
    consequence: 'Its clients are told that their data is safe, and it is lost.',
    rule: rules.keepsData,
  },
  namespace: {
    guarantee: 'Its namespace can be deleted, and nothing is left.',
    consequence: 'Removing it leaves a namespace that is stuck, or volumes and mounts that nobody owns.',
    rule: rules.leavesNothing,
  },
} satisfies Record<string, Promised>;

type CheckName = keyof typeof promises;
type Installed = Awaited<ReturnType<Fixtures['install']>>;
type Act = (installed: Installed, judgedFor: (name: CheckName) => Installed['workloads']) => Promise<void>;

/** For each workload, by its id. */
type Checks = [id: string, name: CheckName][];

/** A Job serves nobody and is never updated. A pod with no controller would be lost in a drain, or with its node if it never restarts. */
function checksFor({ kind, runsToCompletion }: Application['workloads'][number]): CheckName[] {
  if (kind === 'Job') return ['stops-on-term', 'drain', 'reboot', 'crash', 'namespace'];
  if (kind !== 'Pod') return Object.keys(promises) as CheckName[];
  if (runsToCompletion) return ['stops-on-term', 'finishes-requests', 'namespace'];
  return ['stops-on-term', 'finishes-requests', 'reboot', 'crash', 'keeps-data', 'namespace'];
}

/** `mayDisrupt` says what the run is allowed. `keeps-data` does without the rest. */
export function workloadScenarios(
  application: Application,
  mayDisrupt: (kind: 'cordon' | 'reboot') => boolean,
): Scenario[] {
  const checks = application.workloads.flatMap((workload): Checks =>
    checksFor(workload).map((name) => [workload.id, name]),
  );
  return scenariosOf(checks, application, (['cordon', 'reboot'] as const).filter(mayDisrupt));
}

/** For a saved run, from its checks' ids. The records hold all that is needed of the manifests. */
export function scenariosToJudge(checkIds: string[]): Scenario[] {
  const pattern = new RegExp(`^workload\\.([a-z0-9.-]+)\\.(${Object.keys(promises).join('|')})$`);
  const checks = checkIds.flatMap((checkId): Checks => {
    const [, id, name] = pattern.exec(checkId) ?? [];
    return id && name ? [[id, name as CheckName]] : [];
  });
  return scenariosOf(checks);
}

function scenariosOf(checks: Checks, application?: Application, allowed: ('cordon' | 'reboot')[] = []): Scenario[] {
  const { workloads = [], fitsOneNode = false } = application ?? {};
  const pods = workloads.reduce((total, { replicas }) => total + replicas, 2);

  /** Where the spread of its pods does not matter, copies run side by side if each can keep to a node. */
  const make = (title: string, names: CheckName[], traits: Traits & { anyNode?: boolean }, act: Act): Scenario => {
    const { anyNode, needs = [], ...rest } = traits;
    const sharesCluster = anyNode && fitsOneNode;
    const made = scenario(
      title,
      {
        ...rest,
        pods,
        needs: ['manifests', ...needs],
        ...(!sharesCluster && { exclusive: 'cluster' }),
        creates: 'a copy of your manifests',
      },
      async ({ install, isSelected }) => {
        const installed = await install(application ?? {}, {
          on: sharesCluster ? 'node' : anyNode && rest.spares ? 'near' : undefined,
        });
        await act(installed, (name) => installed.workloads.filter(({ id }) => isSelected(`workload.${id}.${name}`)));
      },
    );
    return withChecks(made, names);
  };
  const withChecks = (made: Scenario, names: CheckName[]): Scenario => {
    for (const [id, name] of checks.filter(([, each]) => names.includes(each))) {
      const { guarantee, consequence, rule } = promises[name];
      made.check(`workload.${id}.${name}`, guarantee, { consequence }, (_, history) =>
        expect(rule(workloadOf(history, id))).to.have.held(),
      );
    }
    return made;
  };

  const writing = 'write through a rollout, a drain, a reboot and a crash';
  const spares = allowed.includes('reboot') ? workloads : undefined;
  const keepingData = workloads.some(({ hasDataClient }) => hasDataClient)
    ? make(writing, ['keeps-data'], { disrupts: allowed, spares, seconds: 150 }, (installed, judgedFor) =>
        installed.writeThrough(allowed, judgedFor('keeps-data')),
      )
    : withChecks(
        scenario(
          writing,
          { pods: 0, seconds: 0, creates: 'nothing, since no workload has a data client' },
          (): Promise<void> => {
            skipUnless(false, rules.lackOfDataClient);
          },
        ),
        ['keeps-data'],
      );

  return [
    make(
      'delete a pod of each workload, and then the namespace',
      ['stops-on-term', 'finishes-requests', 'namespace'],
      { anyNode: true, seconds: 80 },
      async (installed, judgedFor) => {
        await installed.stopPods(judgedFor('stops-on-term'));
        await installed.stopPodsWithRequests(judgedFor('finishes-requests'));
        if (judgedFor('namespace').length > 0) await installed.deleteNamespace();
      },
    ),
    make('update each workload', ['rollout'], { seconds: 45 }, (installed, judgedFor) =>
      installed.rollOut(judgedFor('rollout')),
    ),
    make('drain a node under each workload', ['drain'], { disrupts: ['cordon'], seconds: 40 }, (installed, judgedFor) =>
      installed.drain(judgedFor('drain')),
    ),
    make(
      'reboot the node of the workloads',
      ['reboot'],
      { anyNode: true, disrupts: ['reboot'], spares: workloads, seconds: 50 },
      (installed, judgedFor) => installed.reboot('clean', judgedFor('reboot')),
    ),
    make(
      'kill the node of the workloads',
      ['crash'],
      { anyNode: true, needs: ['abrupt-stop'], disrupts: ['reboot'], spares: workloads, seconds: 50 },
      (installed, judgedFor) => installed.reboot('abrupt', judgedFor('crash')),
    ),
    keepingData,
  ].filter((made) => made.checks.length > 0);
}
