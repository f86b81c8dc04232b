/** The checks of `--workload`: six for each Deployment, StatefulSet and DaemonSet of a user's own manifests. */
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
  workloadOf,
} from '../helpers/scenario/index.js';

interface Promised {
  guarantee: string;
  consequence: string;
  rule: (workload: WorkloadHistory) => Ruling;
}

const promises = {
  'stops-on-term': {
    guarantee: 'Every container of a deleted pod exits by itself within its period, with code 0 or 143.',
    consequence: 'Every update and drain waits out the period, and then cuts off whatever it was doing.',
    rule: rules.stopsOnTerm,
  },
  rollout: {
    guarantee: 'A rolling update finishes, and drops no request to its Services, on new or kept-alive connections.',
    consequence: 'Every release is an outage for some of its clients.',
    rule: rules.updatesCleanly,
  },
  drain: {
    guarantee: 'Its node can be drained within its disruption budgets, and with several replicas it stays served.',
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
  namespace: {
    guarantee: 'Its namespace can be deleted, and nothing is left.',
    consequence: 'Removing it leaves a namespace that is stuck, or volumes and mounts that nobody owns.',
    rule: rules.leavesNothing,
  },
} satisfies Record<string, Promised>;

type CheckName = keyof typeof promises;
type Installed = Awaited<ReturnType<Fixtures['install']>>;
type Act = (installed: Installed, judgedFor: (name: CheckName) => Installed['workloads']) => Promise<void>;

export function workloadScenarios(application: Application): Scenario[] {
  return scenariosOf(
    application.workloads.map(({ id }) => id),
    application,
  );
}

/** For a saved run, from its checks' ids. The records hold all that is needed of the manifests. */
export function scenariosToJudge(checkIds: string[]): Scenario[] {
  const pattern = new RegExp(`^workload\\.([a-z0-9.-]+)\\.(?:${Object.keys(promises).join('|')})$`);
  const ids = new Set(checkIds.flatMap((id) => pattern.exec(id)?.[1] ?? []));
  return ids.size > 0 ? scenariosOf([...ids]) : [];
}

function scenariosOf(ids: string[], application?: Application): Scenario[] {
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
        const installed = await install(application ?? {}, { on: sharesCluster ? 'node' : rest.spares && 'near' });
        await act(installed, (name) => installed.workloads.filter(({ id }) => isSelected(`workload.${id}.${name}`)));
      },
    );
    for (const id of ids) {
      for (const name of names) {
        const { guarantee, consequence, rule } = promises[name];
        made.check(`workload.${id}.${name}`, guarantee, { consequence }, (_, history) =>
          expect(rule(workloadOf(history, id))).to.have.held(),
        );
      }
    }
    return made;
  };

  return [
    make(
      'delete a pod of each workload, and then the namespace',
      ['stops-on-term', 'namespace'],
      { anyNode: true, seconds: 60 },
      async (installed, judgedFor) => {
        await installed.stopPods(judgedFor('stops-on-term'));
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
  ];
}
