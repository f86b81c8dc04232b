import { existsSync, mkdirSync, readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { expect } from 'chai';
import { beforeEach, describe, it } from 'mocha';
import { readEntry, saveEntry } from '../../../helpers/cluster/ledger.js';
import { createOwnCluster, describeOwnCluster, findEngineOf } from '../../../helpers/cluster/own-cluster.js';
import { removeLeftovers } from '../../../helpers/cluster/removal.js';
import { becomes } from '../../../helpers/cluster/processes.js';
import { failureOf, jobIn, refusalOf, useScratch } from './fixture.js';

// Stand-ins that keep a cluster's node and network as files under $ENGINE.
const docker = `#!/bin/sh
for last; do :; done
case "$1 $2" in
  info*) echo 28.0.0 8589934592 another-kernel ;;
  "image inspect") [ "$last" != "\${last%local/node*}" ] || grep -qsxF "$last" "$ENGINE/images" ;;
  pull*) echo "$last" >>"$ENGINE/pulls"
    case $last in *kindest*|*absent*) echo 'no route to host' >&2; exit 1 ;; esac
    echo "$last" >>"$ENGINE/images" ;;
  save*) echo "archive of $last" ;;
  run*) printf '%s\\n' \${INOTIFY:-1024 20 524288 100 cgroup2fs} ;;
  "ps --format") echo "\${last##*=}" ;;
  ps*) ls "$ENGINE/nodes" | grep -x "\${last##*=}" || true ;;
  "exec --interactive") shift 2; echo "$* <$(cat)" >>"$ENGINE/imports"; [ -z "$NO_SPACE" ] || { echo 'ctr: no space left'; exit 1; } ;;
  exec*) case $3 in uname) echo aarch64 ;; containerd) echo "snapshotter = 'native'" ;; ctr) echo "$ON_NODES" ;; esac ;;
  rm*) rm "$ENGINE/nodes/$last" ;;
  "network ls") ls "$ENGINE/networks" ;;
  "network rm") rm "$ENGINE/networks/$last" ;;
  *) exit 1 ;;
esac`;
const kind = `#!/bin/sh
for last; do :; done
[ "$1" = version ] && { echo kind v0.31.0 go1.25 linux/amd64; exit; }
if [ "$1" = export ]; then
  [ -e "$ENGINE/nodes/$KIND_CLUSTER_NAME" ] || exit 1
  mkdir -p "$last/worker/journal" && cd "$last/worker"
  echo binary >journal/system.journal
  { seq 300000; echo 'HTTPS_PROXY=http://me:hunter22@proxy:3128'; } >kubelet.log
  echo 'the control plane is down'; exit 1
fi
touch "$ENGINE/networks/$KIND_EXPERIMENTAL_DOCKER_NETWORK" "$ENGINE/nodes/$KIND_CLUSTER_NAME"
eval "$MISHAP"
echo 'kind: Config' >"$last"`;

describe("a cluster on the user's engine", () => {
  const path = useScratch();
  const create = (options = {}, job = jobIn(path())) =>
    createOwnCluster({ engine: 'docker', image: 'local/node', demand: demand(), ...options }, job);
  const demand = (more = {}) => ({ pods: 9, needsCsiImage: false, workloadImages: [], ...more });
  const linesOf = (file) => (existsSync(path(file)) ? readFileSync(path(file), 'utf8').trim().split('\n') : []);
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

  it('leaves its logs in the run folder, less their secrets, if it does not start', async () => {
    process.env.MISHAP = 'echo "ERROR: failed to init"; echo "Using token: abcdef.0123456789abcdef"; exit 1';
    const message = await refusalOf(create({ out: path('run') }));
    const logs = path('run', readdirSync(path('run'))[0]);
    expect(message).to.include('failed to init').and.include(logs).and.not.include('0123456789');
    const read = (file) => readFileSync(`${logs}/${file}`, 'utf8');
    expect(read('kind-create.log')).to.equal('ERROR: failed to init\nUsing token: [redacted]');
    expect(read('kind-export.log')).to.include('the control plane is down');
    expect(readdirSync(`${logs}/worker`)).to.deep.equal(['kubelet.log']);
    expect(read('worker/kubelet.log')).to.match(/^\[Earlier lines are left out\.]\n\d{6}\n/);
    expect(read('worker/kubelet.log').slice(-60)).to.include('300000').and.include('me:[redacted]@proxy');
    expect(left()).to.deep.equal([]);
  });

  it('still tells why it did not start, and is removed, if its logs cannot be written', async () => {
    writeFileSync(path('file'), '');
    const message = await refusalOf(create({ out: path('file/run'), setup: 'echo bad chart; exit 4' }));
    expect(message).to.match(/bad chart\nIts logs could not be saved/);
    expect(left()).to.deep.equal([]);
  });

  it('gets each image that the checks need with one pull, also for the next cluster', async () => {
    const options = { witnessImage: 'busybox:1@sha256:9d', csiImage: 'node:22' };
    await create(options);
    expect(linesOf('pulls')).to.deep.equal(['docker.io/library/busybox@sha256:9d']);
    const flags = '--platform=linux/aarch64 --snapshotter=native --index-name=docker.io/library/busybox@sha256:9d';
    expect(linesOf('imports')).to.have.members(
      ['control-plane', 'worker'].map(
        (node) =>
          `${node} ctr --namespace=k8s.io images import ${flags} - <archive of docker.io/library/busybox@sha256:9d`,
      ),
    );
    const { images } = await create({ ...options, demand: demand({ needsCsiImage: true }) });
    expect(linesOf('pulls').slice(1)).to.deep.equal(['docker.io/library/node:22']);
    expect(images.onNodes).to.deep.equal(['busybox:1@sha256:9d', 'node:22']);
  });

  it("gets a workload's images as their pull policies say, and keeps the cause of each failure", async () => {
    process.env.ON_NODES = 'docker.io/library/busybox:1';
    writeFileSync(path('images'), ['kept:1', 'moving:1', 'absent:had'].map((name) => `r.io/${name}\n`).join(''));
    const policies = {
      'r.io/kept:1': 'IfNotPresent',
      'r.io/moving:1': 'Always',
      'r.io/absent:had': 'Always',
      'r.io/absent:1': 'IfNotPresent',
      'r.io/local:1': 'Never',
      '--all-tags': 'Always',
    };
    const workloadImages = Object.entries(policies).map(([name, pullPolicy]) => ({ name, pullPolicy }));
    const job = jobIn(path());
    const { images } = await create({ witnessImage: 'busybox:1', demand: demand({ workloadImages }) }, job);
    expect(linesOf('pulls')).to.deep.equal(['r.io/moving:1', 'r.io/absent:had', 'r.io/absent:1']);
    expect(images.onNodes).to.deep.equal(['busybox:1', 'r.io/kept:1', 'r.io/moving:1', 'r.io/absent:had']);
    expect(job.said.join()).to.include('The copy that docker already has is used');
    expect(Object.fromEntries(images.failures)).to.deep.equal({
      'r.io/absent:1': 'docker cannot pull r.io/absent:1.\n  no route to host',
      'r.io/local:1': 'docker does not have r.io/local:1, whose imagePullPolicy is Never.',
    });
  });

  it("gives the node's own reason when an image of --load cannot be loaded", async () => {
    process.env.NO_SPACE = 'yes';
    const message = await refusalOf(create({ load: ['local/node'] }));
    expect(message).to.include('no space left').and.not.include('archive');
  });

  it("is sized to what is left of the engine's inotify allowance, or refused before any node is made", async () => {
    process.env.INOTIFY = '128 10 524288 100 cgroup2fs';
    const cluster = await create();
    expect(cluster.mostPods).to.equal(10);
    await cluster.destroy();
    process.env.INOTIFY = '128 40 524288 100 cgroup2fs';
    process.env.MISHAP = 'touch "$ENGINE/begun"';
    expect(await refusalOf(create())).to.include('sudo sysctl fs.inotify.max_user_instances=512');
    expect(existsSync(path('begun'))).to.equal(false);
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
    expect(kept.keep()).to.include(`--context kind-${kept.name}`).and.include('podlife clean');
    [kept, dead].forEach(killOwnerOf);
    expect(await removeLeftovers({ kept: true, dryRun: true })).to.have.length(2);
    expect(readdirSync(path('nodes'))).to.have.length(3);

    const job = jobIn(path());
    await (await create({}, job)).destroy();
    expect(job.said.join()).to.include(`Removed the cluster ${dead.name}`);
    expect(readdirSync(path('nodes'))).to.have.members([live.name, kept.name]);
    await removeLeftovers({ kept: true, dryRun: false });
    expect(left()).to.deep.equal([live.name, live.name, live.name]);
  });

  it('remembers a cluster that it could not remove', async () => {
    const cluster = await create();
    killOwnerOf(cluster);
    writeFileSync(path('bin/docker'), '#!/bin/sh\necho daemon is down >&2; exit 1');
    expect((await removeLeftovers({ kept: false, dryRun: false })).join()).to.match(/^Could not[^]*daemon is down/);
    expect(readEntry(cluster.name)).to.include({ name: cluster.name });
  });
});
