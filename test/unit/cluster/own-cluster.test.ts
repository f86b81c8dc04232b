import { existsSync, mkdirSync, readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { expect } from 'chai';
import { beforeEach, describe, it } from 'mocha';
import { readEntry, saveEntry } from '../../../helpers/cluster/ledger.js';
import {
  createOwnCluster,
  describeOwnCluster,
  findEngineOf,
  removeOwnClusters,
} from '../../../helpers/cluster/own-cluster.js';
import { becomes } from '../../../helpers/cluster/processes.js';
import { failureOf, jobIn, refusalOf, useScratch } from './fixture.js';

// Stand-ins that keep a cluster's node and network as files under $ENGINE.
const docker = `#!/bin/sh
for last; do :; done
case "$1 $2" in
  info*) echo 28.0.0 8589934592 another-kernel ;;
  "image inspect") [ "$last" = local/node ] ;;
  pull*) echo 'no route to host' >&2; exit 1 ;;
  run*) printf '512\\n524288\\n' ;;
  ps*) ls "$ENGINE/nodes" | grep -x "\${last##*=}" || true ;;
  rm*) rm "$ENGINE/nodes/$last" ;;
  "network ls") ls "$ENGINE/networks" ;;
  "network rm") rm "$ENGINE/networks/$last" ;;
  *) exit 1 ;;
esac`;
const kind = `#!/bin/sh
for last; do :; done
[ "$1" = version ] && { echo kind v0.31.0 go1.25 linux/amd64; exit; }
touch "$ENGINE/networks/$KIND_EXPERIMENTAL_DOCKER_NETWORK" "$ENGINE/nodes/$KIND_CLUSTER_NAME"
eval "$MISHAP"
echo 'kind: Config' >"$last"`;

describe("a cluster on the user's engine", () => {
  const path = useScratch();
  const create = (options = {}, job = jobIn(path())) =>
    createOwnCluster({ engine: 'docker', image: 'local/node', ...options }, job);
  const left = () => ['nodes', 'networks', 'cache/clusters'].flatMap((folder) => readdirSync(path(folder)));
  const killOwnerOf = ({ name }) => saveEntry({ ...readEntry(name), owner: { pid: process.pid, started: 'earlier' } });

  beforeEach(() => {
    for (const folder of ['bin', 'nodes', 'networks']) mkdirSync(path(folder));
    const programs = { docker, kind, podman: '#!/bin/sh\nexit 1' };
    for (const [name, script] of Object.entries(programs)) writeFileSync(path('bin', name), script, { mode: 0o755 });
    Object.assign(process.env, { ENGINE: path(), PATH: `${path('bin')}:${process.env.PATH}` });
  });

  it('has its own kubeconfig and network, runs --setup, and leaves nothing', async () => {
    const cluster = await create({ setup: 'echo "$KIND_CLUSTER_NAME $KUBECONFIG" >"$ENGINE/seen"' });
    expect(readFileSync(path('seen'), 'utf8')).to.equal(`${cluster.name} ${cluster.kubeconfig}\n`);
    expect(statSync(cluster.kubeconfig).mode & 0o777).to.equal(0o600);
    expect(readdirSync(path('networks'))).to.deep.equal([cluster.name]);
    expect(await findEngineOf(cluster.name)).to.deep.equal(cluster.engine);
    await Promise.all([cluster.destroy(), cluster.destroy()]);
    expect(left()).to.deep.equal([]);
    expect(await findEngineOf(cluster.name)).to.equal(undefined);
  });

  it("takes its nodes' volumes with it on Podman, and no others", async () => {
    const volumes = `
  "volume ls") printf '[{"Name":"own","Labels":{"%s-worker":"true"}},{"Name":"other","Labels":{"kind-worker":"true"}},{"Name":"bare","Labels":null}]' "$(ls "$ENGINE/networks")" ;;
  "volume rm") echo "$@" >"$ENGINE/removed" ;;
  *) exit`;
    writeFileSync(
      path('bin/podman'),
      docker.replace('\n  *) exit', () => volumes),
    );
    await (await create({ engine: 'podman' })).destroy();
    expect(readFileSync(path('removed'), 'utf8')).to.equal('volume rm own\n');
    expect(left()).to.deep.equal([]);
  });

  it('is described without a change to anything', async () => {
    expect((await describeOwnCluster({}))[0])
      .to.include('docker 28.0.0')
      .and.include('your kind 0.31.0');
    expect(existsSync(path('cache'))).to.equal(false);
  });

  it('names the private engine when it cannot pull', async () => {
    expect(await refusalOf(create({ image: undefined }))).to.match(/kindest\/node[^]*no route[^]*--engine private/);
    expect(left()).to.deep.equal([]);
  });

  it('is removed when kind or --setup fails', async () => {
    expect(await refusalOf(create({ setup: 'echo bad chart >&2; exit 4' }))).to.match(/code 4\.\n {2}bad chart/);
    process.env.MISHAP = 'echo noise; echo "ERROR: no disk" >&2; exit 1';
    expect(await refusalOf(create())).to.include('ERROR: no disk');
    expect(left()).to.deep.equal([]);
  });

  it('is removed on an abort, with a node that was still being made', async () => {
    const node = '"$ENGINE/nodes/$KIND_CLUSTER_NAME"';
    process.env.MISHAP = `(touch "$ENGINE/begun"; while [ -e ${node} ]; do sleep 0.1; done; touch ${node}) & wait`;
    const abort = new AbortController();
    const creating = failureOf(create({}, jobIn(path(), abort.signal)));
    await becomes(() => existsSync(path('begun')), 30_000);
    abort.abort(new Error('interrupted'));
    expect((await creating).message).to.equal('interrupted');
    expect(left()).to.deep.equal([]);
  });

  it("clears a dead run's cluster, a kept one only on request, and never a live one", async () => {
    const [live, kept, dead] = [await create(), await create(), await create()];
    expect(await kept.keep())
      .to.include(`--context kind-${kept.name}`)
      .and.include('podlife clean');
    [kept, dead].forEach(killOwnerOf);
    expect(await removeOwnClusters({ kept: true, dryRun: true })).to.have.length(2);
    expect(readdirSync(path('nodes'))).to.have.length(3);

    const job = jobIn(path());
    await (await create({}, job)).destroy();
    expect(job.said.join()).to.include(`Removed the cluster ${dead.name}`);
    expect(readdirSync(path('nodes'))).to.have.members([live.name, kept.name]);
    await removeOwnClusters({ kept: true, dryRun: false });
    expect(left()).to.deep.equal([live.name, live.name, live.name]);
  });

  it('remembers a cluster that it could not remove', async () => {
    const cluster = await create();
    killOwnerOf(cluster);
    writeFileSync(path('bin/docker'), '#!/bin/sh\necho daemon is down >&2; exit 1');
    expect((await removeOwnClusters({ kept: false, dryRun: false })).join()).to.match(/^Could not[^]*daemon is down/);
    expect(readEntry(cluster.name)).to.include({ name: cluster.name });
  });
});
