import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { execa } from 'execa';
import { describe, it } from 'mocha';
import { runLabel } from '../../helpers/kube/objects.js';
import { notYet, waitFor } from '../../helpers/kube/wait.js';
import { readResults } from '../../helpers/history/results-file.js';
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
