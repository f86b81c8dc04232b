import type { Recorded } from '../history/record-file.js';
import { timeOf } from '../model/life.js';
import { livesOf } from '../model/lives.js';
import { canariesStart, nodeReady, residentsReturn } from './nodes.js';
import { happened } from './waits.js';

/** A node that the attempt disrupted and that did not come back, if there is one. */
export function lostNode({ whole: history, scenario }: Pick<Recorded, 'whole' | 'scenario'>): string | undefined {
  const disruptions = history.operations('reboot', 'restart', 'edit-api-server');
  const unfinished = disruptions.find(({ outcome, undoFailure }) => outcome === 'unknown' || undoFailure);
  const unwell = history.done('reboot').find(({ node, answer }) => {
    const reboot = { node, ...answer };
    const awaitsResidents = history.snapshots('residents', node).length > 0;
    return (
      happened(nodeReady(history, reboot)).answer === 'broken' ||
      (awaitsResidents && residentsReturn(history, reboot).at === undefined)
    );
  });
  const apiServerIsBack = livesOf(history, 'kube-apiserver').some((life) => timeOf(life, 'ready') !== undefined);
  const withoutApi = apiServerIsBack ? undefined : history.done('edit-api-server')[0];
  // The clean-up stops a canary that had started.
  const withoutPods = canariesStart(scenario).find(
    (wait) => wait.at === undefined && happened(wait).answer === 'broken',
  );
  return (unfinished ?? unwell ?? withoutApi ?? withoutPods)?.node;
}
