import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { expect } from 'chai';
import { describe, it } from 'mocha';
import { ask, askLines, containersOf } from '../../helpers/cluster/engine.js';
import { readEntry } from '../../helpers/cluster/ledger.js';
import { createOwnCluster } from '../../helpers/cluster/own-cluster.js';
import { engineLeftovers } from '../../helpers/cluster/private/daemon.js';
import { readResults } from '../../helpers/history/results-file.js';
import { connect } from '../../helpers/kube/connect.js';
import { madeByPodlife } from '../../helpers/kube/made.js';
import { notYet, waitFor } from '../../helpers/kube/wait.js';
import { createProgress } from '../../helpers/report/progress.js';
import { runsFolder, timeStamp } from '../../helpers/support/run-name.js';
import { podlife, root } from '../support/cli.js';

const folder = join(root, runsFolder, `outages-${timeStamp()}`);
const manifest = '/etc/kubernetes/manifests/kube-apiserver.yaml';

/** Starts a whole run and, once some checks have passed, does it the harm. */
async function harmed(name, harm, { flags = ['--engine', 'private'], cluster = '' } = {}) {
  const out = join(folder, name);
  const run = podlife(['run', '--out', out, ...flags], { env: { CI: 'true' } });
  let printed = '';
  run.stdout.on('data', (chunk) => (printed += chunk));
  await waitFor(
    { what: 'five passes', limitMs: 600_000 },
    () => printed.split('✓ pass').length > 5 || run.exitCode !== null || notYet(printed),
  );
  cluster ||= /Creating the cluster ([\w-]+)/.exec(printed)[1];
  const { engine } = readEntry(cluster);
  const harmedAt = Date.now();
  await harm({ cluster, engine, docker: (...args) => ask(engine, args) });
  const { exitCode, all } = await run;
  const seconds = Math.round((Date.now() - harmedAt) / 1000);
  console.log(`      It exited ${exitCode}, ${seconds} s after the harm. ${readResults(out).breakdown?.cause ?? ''}`);
  return { out, cluster, exitCode, all, seconds };
}

async function expectOneCause({ out, exitCode, all, seconds }, cause) {
  expect(exitCode, all).to.equal(3);
  expect(seconds).to.be.below(180);
  const summary = all.slice(all.indexOf('? The run was ended early.'));
  expect(summary.split('\n')[0], all).to.match(cause);
  expect(summary.split('\n')[1]).to.match(/That left \d+ of \d+ checks inconclusive/);
  expect(summary.match(/^\? /gm), summary).to.have.length(1);
  const verdicts = () => readResults(out).checks.map(({ id, verdict }) => `${id} ${verdict}`);
  const live = verdicts();
  expect((await podlife(['judge', out])).exitCode).to.equal(3);
  expect(verdicts()).to.have.members(live);
}

describe("a run on podlife's own cluster", () => {
  const ends = (title, name, cause, harm) =>
    it(`ends with one cause, and leaves nothing, when ${title}`, async () => {
      const run = await harmed(name, harm);
      await expectOneCause(run, cause);
      expect([readEntry(run.cluster), engineLeftovers()]).to.deep.equal([undefined, []]);
    });

  ends('the API server is stopped', 'api', /The API server does not answer/, ({ docker, cluster }) =>
    docker('exec', `${cluster}-control-plane`, 'mv', manifest, '/root'),
  );
  ends('a worker is removed', 'worker', /The node \S+-worker is gone/, ({ docker, cluster }) =>
    docker('rm', '--force', '--volumes', `${cluster}-worker`),
  );
  ends('the engine is killed', 'engine', /The container engine/, ({ engine }) => {
    const pidFile = engine.env.DOCKER_HOST.replace('unix://', '').replace('docker.sock', 'dockerd.pid');
    process.kill(Number(readFileSync(pidFile, 'utf8')), 'SIGKILL');
  });
  ends('the workers are starved', 'starved', /too starved to judge anything/, async ({ docker, engine, cluster }) => {
    const workers = await askLines(engine, ['ps', '--all', '--quiet', '--filter', `name=${cluster}-worker`]);
    await docker('update', '--cpus', '0.04', ...workers);
  });

  for (const node of ['control-plane', 'worker'])
    it(`stays green after its ${node} was paused for a minute`, async () => {
      const { exitCode, all } = await harmed(`paused-${node}`, async ({ docker, cluster }) => {
        await docker('pause', `${cluster}-${node}`);
        await delay(60_000);
        await docker('unpause', `${cluster}-${node}`);
      });
      expect(exitCode, all).to.equal(0);
    });
});

describe('a run on an existing cluster', () => {
  async function onCluster(test) {
    const job = { signal: AbortSignal.timeout(900_000), progress: createProgress() };
    const own = await createOwnCluster({ engine: 'private' }, job);
    try {
      const { name, context, kubeconfig, witnessImage, csiImage, engine } = own;
      const access = ['--context', context, '--kubeconfig', kubeconfig];
      const flags = [...access, '--witness-image', witnessImage, '--csi-image', csiImage, '--allow-disruption'];
      const { kube } = await connect({ context, kubeconfig });
      const left = async () => {
        const list = (node) => askLines(engine, ['exec', node, 'sh', '-c', 'ls /var/lib/podlife 2>/dev/null || true']);
        const folders = await Promise.all((await containersOf(engine, name)).map(list));
        return [
          ...(await madeByPodlife(kube)).map(({ kind, metadata }) => `${kind} ${metadata.name}`),
          ...folders.flat(),
        ];
      };
      await test({ given: { flags, cluster: name }, access, engine, kube, left });
    } finally {
      await own.destroy();
    }
  }

  it('removes all that it made when a worker is removed', () =>
    onCluster(async ({ given, left }) => {
      const remove = ({ docker, cluster }) => docker('rm', '--force', '--volumes', `${cluster}-worker`);
      await expectOneCause(await harmed('existing-worker', remove, given), /The node \S+-worker is gone/);
      expect(await left()).to.deep.equal([]);
    }));

  it('names the command that cleans up once a stopped API server is back', () =>
    onCluster(async ({ given, access, engine, kube, left }) => {
      const move = (from, to) => ask(engine, ['exec', `${given.cluster}-control-plane`, 'mv', from, to]);
      const run = await harmed('existing-api', () => move(manifest, '/root/api.yaml'), given);
      await expectOneCause(run, /The API server does not answer/);
      expect(run.all).to.contain('Once the cluster has recovered: podlife clean --context');
      await move('/root/api.yaml', manifest);
      await kube.request('/api/v1/namespaces/default', { retryMs: 120_000 });
      const cleaned = await podlife(['clean', ...access, '--node-driver', 'container']);
      expect(cleaned.exitCode, cleaned.all).to.equal(0);
      expect(await left()).to.deep.equal([]);
    }));
});
