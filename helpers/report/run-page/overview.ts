/** The top of the page: the outcome, the cluster, and what belongs to no one check. */
import type { RunChanges } from '../../flakes/changes.js';
import type { ClusterFacts, Results } from '../../history/results.js';
import { type Content, type Html, html, messageList, table } from '../html.js';
import { describeSize, plural, releaseOf } from '../wording.js';
import { glance } from './glance.js';
import { happened } from './happened.js';

/** `application` is about a user's workloads, where the run has any. */
export function overview(results: Results, changes?: RunChanges, application?: Content): Html {
  const { startedAt, seed, repeat, shard, podlifeVersion, watch } = results;
  const run = [
    describeSize(results),
    startedAt.replace('T', ' ').replace(/(\.\d+)?Z$/, ' UTC'),
    !watch && `seed ${seed}`,
    repeat > 1 && `repeated ${repeat} times`,
    shard && `shard ${shard.index} of ${shard.total}`,
    `podlife ${podlifeVersion}`,
  ];
  return html`<header>
      <h1>${application ? 'Your application' : 'Pod lifecycle'} on ${releaseOf(results)}</h1>
      <p class="muted">${run.filter(Boolean).join(' · ')}</p>
    </header>
    ${glance(results, changes)} ${watch && happened(watch)} ${application}
    ${notice('fail', 'Errors in podlife itself', results.errors)} ${clusterCard(results.cluster)}
    ${notice('skipped', 'Unhealthy before the run, and not counted against any check', results.unhealthyBefore)}
    ${notice('skipped', 'Notes', results.notes)}`;
}

function clusterCard(cluster: ClusterFacts): Html {
  const facts = {
    Context: cluster.context,
    Runtime: cluster.runtime,
    'Node image': cluster.nodeImage,
    Engine: cluster.engine,
    'Node driver': cluster.nodeDriver,
    'Network plugins': cluster.networkPlugins?.join(', '),
    'Storage class': cluster.storageClass,
    'Witness image': cluster.witnessImage,
  };
  return html`<section class="card" aria-label="Cluster">
    <dl class="facts">
      ${Object.entries(facts).map(
        ([term, value]) =>
          value &&
          html`<div>
            <dt>${term}</dt>
            <dd>${value}</dd>
          </div>`,
      )}
    </dl>
    <details>
      <summary>${plural(cluster.nodes.length, 'node')}</summary>
      ${table(
        ['Node', 'Role', 'Kubelet', 'Runtime', 'OS image', 'Kernel'],
        cluster.nodes.map((node) => [
          node.name,
          node.role,
          node.kubeletVersion,
          node.runtime,
          node.osImage,
          node.kernel,
        ]),
      )}
    </details>
  </section>`;
}

function notice(tone: 'fail' | 'skipped', title: string, items: string[]): Content {
  if (items.length === 0) return undefined;
  return html`<section class="card notice ${tone}">
    <h2>${title}</h2>
    ${messageList(items)}
  </section>`;
}
