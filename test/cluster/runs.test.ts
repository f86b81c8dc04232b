import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { execa } from 'execa';
import { describe, it } from 'mocha';
import { join as quoted } from 'shlex';
import { runLabel } from '../../helpers/kube/objects.js';
import { notYet, waitFor } from '../../helpers/kube/wait.js';
import { readResults } from '../../helpers/history/results-file.js';
import { readFindings } from '../../helpers/search/findings.js';
import { formatReplay } from '../../helpers/search/replay-file.js';
import { podlife, root, temporaryFolder } from '../support/cli.js';
import { configured, testCluster } from '../support/test-cluster.js';

const labelled = (kind) => testCluster().kube.list(kind, { labelSelector: runLabel });

describe('runs on an existing cluster', () => {
  it('keep a bug in one scenario from the others, never exit 0 after a stray error, and do not collide with a bare mocha run', async () => {
    const troubled = configured({
      suite: [join(root, 'test/cluster/suites/troubled.ts')],
      only: ['troubled.*'],
      nodeDriver: 'none',
    });
    const grepped = configured({});
    const [run, mocha] = await Promise.all([
      podlife(['run', '--config', troubled.config]),
      execa('npx', ['mocha', '--grep', 'repeat-stop'], {
        cwd: root,
        env: { PODLIFE_CONFIG: grepped.config, PODLIFE_TEST_COUNTS: '' },
        reject: false,
        all: true,
      }),
    ]);

    expect(run.exitCode, run.all).to.equal(3);
    expect(troubled.verdicts()).to.deep.equal({
      'troubled.sound': 'pass',
      'troubled.late': 'pass',
      'troubled.throwing': 'inconclusive',
      'troubled.rejecting': 'inconclusive',
    });
    expect(readResults(troubled.out).errors.join()).to.contain('too late to blame');
    expect(mocha.exitCode, mocha.all).to.equal(0);
    expect(grepped.verdicts()).to.deep.equal({ 'teardown.repeat-stop': 'pass' });
    expect(await labelled('Namespace')).to.deep.equal([]);
  });

  it('let exactly one of two that start together disrupt it', async () => {
    const runs = [1, 2].map(() => configured({ only: ['static.mirror-delete'], allowDisruption: true }));
    const ended = await Promise.all(runs.map(({ config }) => podlife(['run', '--config', config])));
    expect(ended.map(({ exitCode }) => exitCode).sort(), ended.map(({ all }) => all).join()).to.deep.equal([0, 2]);
    expect(ended.find(({ exitCode }) => exitCode === 2).all).to.contain("is disrupting this cluster's nodes");
    expect(await labelled('Namespace')).to.deep.equal([]);
  });

  it('leave, when killed, only what clean removes', async () => {
    const { config } = configured({ only: ['static.mirror-delete'], allowDisruption: true });
    const run = podlife(['run', '--config', config]);
    await waitFor(
      { what: 'a static pod', limitMs: 60_000, everyMs: 300 },
      async () => (await labelled('Pod')).some(({ metadata }) => metadata.ownerReferences) || notYet('none'),
    );
    run.kill('SIGKILL');
    await run;

    const cleaned = await podlife(['clean', '--config', config]);
    expect(cleaned.stdout).to.contain('the static pod manifest');
    expect(cleaned.exitCode, cleaned.all).to.equal(0);
    expect([await labelled('Namespace'), await labelled('Pod')]).to.deep.equal([[], []]);
    expect((await podlife(['clean', '--config', config, '--dry-run'])).stdout).to.equal('Nothing to remove.');
  });

  it('state incidents in a suite outside any npm project, and undo their changes', async () => {
    const suite = join(temporaryFolder(), 'incidents.ts');
    copyFileSync(join(root, 'test/cluster/suites/incidents.ts'), suite);
    const { config, verdicts } = configured({ suite: [suite], only: ['incident.*'], allowDisruption: true });
    const { all } = await podlife(['run', '--config', config]);
    expect(verdicts(), all).to.deep.equal({
      'incident.patch': 'pass',
      'incident.apply': 'pass',
      'incident.drain': 'pass',
      'incident.change': 'pass',
      'incident.mistyped': 'inconclusive',
    });
    expect(all).to.contain('graceSecs');
    const { kube, engine } = testCluster();
    for (const { metadata, spec } of await kube.list('Node')) {
      expect(spec.unschedulable).to.equal(undefined);
      await execa(engine.command, ['exec', metadata.name, 'test', '!', '-e', '/run/incident'], { env: engine.env });
    }
  });

  it('pass the worked example', async () => {
    const { config, verdicts } = configured({
      suite: [join(root, 'examples/web/web.ts')],
      only: ['web.*'],
      allowDisruption: true,
    });
    const { exitCode, all } = await podlife(['run', '--config', config]);
    expect(exitCode, all).to.equal(0);
    expect(verdicts()).to.deep.equal({ 'web.rolling-update': 'pass', 'web.reboot': 'pass' });
  });
});

describe('a replay on an existing cluster', () => {
  function replayOf(...steps) {
    const file = join(temporaryFolder(), 'replay.json');
    const containers = [{ name: 'main', role: 'app', onTerm: 'linger' }];
    const pod = {
      name: 'p01',
      restartPolicy: 'Always',
      graceSeconds: 25,
      containers,
      faults: [],
      steps,
      restSeconds: 0,
    };
    writeFileSync(file, formatReplay({ pods: [pod] }));
    return file;
  }
  const at = (event) => ({ at: { event, container: 'main' }, afterMs: 3000 });

  /** A folder with the `docker` and `kubectl` that reach the test cluster. */
  function commandsFolder(controlPlane) {
    const [folder, { command }] = [temporaryFolder(), testCluster().engine];
    const shim = (name, words) =>
      writeFileSync(join(folder, name), `#!/bin/sh\nPATH=\${PATH#*:} exec ${quoted(words)} "$@"`, { mode: 0o755 });
    shim('docker', [command]);
    shim('kubectl', [command, 'exec', '-i', controlPlane, 'kubectl', '--kubeconfig=/etc/kubernetes/admin.conf']);
    return folder;
  }

  it('is refused if it asks for a disruption that is not allowed', async () => {
    const replay = replayOf({ do: 'restart-kubelet', ...at('start') });
    const { exitCode, all } = await podlife(['hunt', '--replay', replay, '--config', configured({}).config]);
    expect(exitCode, all).to.equal(2);
    expect(all).to.contain('restart-kubelet').and.contain('--allow-disruption');
  });

  it("gives a script that shows the same without podlife, with the pod's whole life in the API", async () => {
    const { config, out } = configured({});
    const replay = replayOf({ do: 'delete', ...at('start') }, { do: 'shorten', seconds: 1, ...at('term') });
    const hunt = await podlife(['hunt', '--replay', replay, '--config', config]);
    expect(hunt.exitCode, hunt.all).to.equal(0);
    const { findings } = readFindings(out);
    expect(
      findings.map(({ signature }) => signature),
      hunt.all,
    ).to.include('no-late-kill.shortened');

    const { kube, engine, witnessImage } = testCluster();
    const nodes = (await kube.list('Node')).map(({ metadata }) => metadata.name);
    const named = (role) => nodes.find((name) => name.endsWith(role));
    const { all } = await execa('bash', [join(out, 'findings/no-late-kill.shortened/reproduce.sh')], {
      env: {
        ...engine.env,
        PATH: `${commandsFolder(named('control-plane'))}:${engine.env.PATH ?? process.env.PATH}`,
        NODE: named('worker'),
        IMAGE: witnessImage,
      },
      all: true,
    });
    const timeOf = (event) =>
      Date.parse(`2000-01-01T${new RegExp(`^(\\S+) p\\d+/main ${event}$`, 'm').exec(all)?.[1]}Z`);
    expect(timeOf('alive') - timeOf('term'), all).to.be.within(22_000, 28_000);
    expect(all).to.match(
      /api ADDED p\d+ Pending[^]*api MODIFIED p\d+ Running ip=\d.* main=map\[running[^]*api DELETED/,
    );
  });
});
