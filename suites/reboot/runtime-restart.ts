import { type History, type Waited, expect, premise, rules, scenario } from '../../helpers/scenario/index.js';
import { containerd } from '../sources.js';

/** Only a round that began once the new runtime had started a pod can show what the restart did. */
function flowsAfterRestart(history: History): Waited {
  return rules.trafficFlows(history, rules.canariesStart(history)[0]?.at ?? history.now);
}

export default scenario(
  'restart the container runtime',
  {
    needs: ['other-node', 'systemd'],
    disrupts: ['restart'],
    seconds: 20,
    pods: 4,
    creates: 'Deployments and Services',
  },
  async ({ node, traffic, health, watchFor }) => {
    await traffic([node], 2);
    const workloads = await health([node]);
    await node.restart('runtime');
    const { at } = await node.worksAgain();
    if (at !== undefined) await Promise.all([workloads.regained(at), watchFor(flowsAfterRestart)]);
  },
).check(
  'reboot.runtime-restart',
  'After a restart of the container runtime, every pod is healthy and reachable.',
  { basis: 'I', source: containerd(7843), consequence: 'Patching the runtime breaks the pods that it was running.' },
  (_, history) => {
    const [canary] = rules.canariesStart(history);
    premise(canary && history.done('restart').length > 0, 'The runtime was not restarted.');
    expect(canary).to.have.happened();
    expect(flowsAfterRestart(history)).to.have.happened();
    return expect(rules.recovered(history, canary.at ?? history.now)).to.have.held();
  },
);
