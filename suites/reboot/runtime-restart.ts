import { expect, scenario } from '../../helpers/scenario/index.js';
import { expectRecovered } from '../../helpers/scenario/rebooted.js';
import { containerd } from '../../helpers/scenario/sources.js';

export default scenario(
  'restart the container runtime',
  {
    needs: ['other-node', 'systemd'],
    disrupts: ['restart'],
    seconds: 25,
    pods: 4,
    creates: 'Deployments and Services',
  },
  async ({ node, traffic, health }) => {
    const senders = await traffic([node], 2);
    const workloads = await health([node]);
    const restart = await node.restart('runtime');
    const startsPods = await node.worksAgain();
    const recovery = await workloads.regained(restart.to);
    return { startsPods, recovery, flowing: await senders.flowsAgain(Date.now() - 3000, `node/${node.name}`) };
  },
).check(
  'reboot.runtime-restart',
  'After a runtime restart every pod is healthy and reachable.',
  { basis: 'I', source: containerd(7843), consequence: 'Patching the runtime breaks the pods that it was running.' },
  ({ startsPods, recovery, flowing }) => {
    expect(startsPods).to.have.happened();
    expect(flowing).to.have.happened();
    return expectRecovered(recovery);
  },
);
