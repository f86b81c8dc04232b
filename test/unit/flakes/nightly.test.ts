import { existsSync, mkdirSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { afterEach, describe, it } from 'mocha';
import { becomes } from '../../../helpers/cluster/processes.js';
import { writeFindings } from '../../../helpers/search/findings.js';
import { readAccepted, staleEntries } from '../../../scripts/nightly/accepted.js';
import { loadCatalogue } from '../../../suites/catalogue.js';
import { hunted } from './hunted.js';
import { nightly } from '../../../scripts/nightly/command.js';
import { beginNight, listNights, nameOfNight } from '../../../scripts/nightly/nights.js';
import { defaultReleases } from '../../../scripts/nightly/options.js';
import { ciCommandsIn, commandText } from '../../support/ci-commands.js';
import { temporaryFolder } from '../../support/cli.js';
import { capture, check, results, save, saveRun, useFolder } from './support.js';

const standIn = fileURLToPath(new URL('stand-in-podlife.ts', import.meta.url));
const daysAgo = (days: number) => nameOfNight(Date.UTC(1970, 0, Math.floor(Date.now() / 86_400_000) + 1 - days));

describe('the nightly job', () => {
  const at = useFolder();
  let accepted;
  afterEach(() => (accepted = undefined));
  const text = (...names: string[]) => readFileSync(at(...names), 'utf8');
  const run = (plan: Record<string, string>, ...args: string[]) => {
    const releases = Object.keys(plan).flatMap((release) => (/^\d/.test(release) ? ['--release', release] : []));
    const hunts = 'hunt' in plan ? [] : ['--hunt-minutes', '0'];
    const podlife: [string, ...string[]] = [process.execPath, '--import', 'tsx', standIn, JSON.stringify(plan)];
    return capture(() => nightly(['--history', at(), ...releases, ...hunts, ...args], podlife, accepted));
  };
  const report = (...args: string[]) => run({}, '--report-only', ...args);
  const past = (days: number, attempts: string, release = '1.34.3') => {
    const night = daysAgo(days);
    saveRun(at(night, release), results(-24 * days, [check('static.a', attempts)], {}, `v${release}`));
    save(at(night, `${release}.exit`), attempts.includes('F') ? '1' : attempts === 'I' ? '3' : '0');
    return night;
  };

  it('keeps two nights of one day apart, and leads with what newly fails', async () => {
    expect((await run({ '1.34.3': 'PP', '1.33.4': 'PP' })).code).to.equal(0);
    expect((await run({ '1.34.3': 'PF', '1.33.4': 'PP' })).code).to.equal(1);
    const [first, second] = listNights(at());
    expect(text('summary.md').split('\n\n').slice(0, 5)).to.eql([
      `# Night of ${second}: failed`,
      '## Newly failing',
      '- static.a on 1.34.3, flaky: It was fail.',
      '## Changed since the last green night',
      `- 1.34.3, since ${first}: static.a pass → flaky\n- 1.33.4, since ${first}: nothing`,
    ]);
    expect(text('dashboard.html').match(/<summary>2 runs/g)).to.have.length(2);
  });

  it('gives nights that begin in one second different names', () => {
    expect(new Set([1, 2, 3].map(() => beginNight(at()))).size).to.equal(3);
  });

  it('goes on after a failed set-up, and passes flags on', async () => {
    const { code } = await run(
      { '1.34.3': 'no cluster', '1.33.4': 'P' },
      '--repeat',
      '7',
      '--only',
      'a *',
      '--only',
      'b',
      '--',
      '--strict',
    );
    const out = at(listNights(at())[0], '1.33.4');
    expect(JSON.parse(readFileSync(`${out}/args.json`, 'utf8'))).to.eql([
      'run',
      '--kubernetes-version',
      '1.33.4',
      '--repeat',
      '7',
      '--out',
      out,
      '--only',
      'a *',
      '--only',
      'b',
      '--strict',
    ]);
    expect(text('summary.md')).to.contain('1.34.3: no results; podlife exited 2');
    expect(code).to.equal(2);
  });

  it('forwards Ctrl-C, starts no further release, and still reports', async () => {
    // Mocha's own listener would abort the test run.
    const listeners = process.listeners('SIGINT');
    process.removeAllListeners('SIGINT');
    const waiting = join(temporaryFolder(), 'waiting');
    const [{ code }] = await Promise.all([
      run({ '1.34.3': 'interrupt', '1.33.4': 'P', waiting }),
      becomes(() => existsSync(waiting), 20_000).then(() => process.emit('SIGINT', 'SIGINT')),
    ]).finally(() => listeners.forEach((listener) => process.on('SIGINT', listener)));
    expect(readdirSync(at(listNights(at())[0]))).to.have.members(['1.34.3', '1.34.3.exit']);
    expect(text('summary.md')).to.contain('interrupted; podlife exited 130');
    expect(code).to.equal(130);
  });

  it('lets jobs share a night, and misses the job that left nothing', async () => {
    const night = ['--night', daysAgo(0)];
    expect((await run({ '1.34.3': 'P' }, '--run-only', ...night)).code).to.equal(0);
    expect(existsSync(at('summary.md'))).to.equal(false);
    expect((await run({ '1.34.3': 'P' }, ...night)).stderr).to.contain('already has a run of 1.34.3');
    expect((await report(...night)).code).to.equal(0);
    expect((await report(...night, '--release', '1.33.4')).code).to.equal(2);
  });

  it('tells an old failure from a new one, across a night that could not tell', async () => {
    const green = past(3, 'P');
    past(2, 'F');
    past(1, 'I');
    past(0, 'F');
    expect((await report()).code).to.equal(1);
    expect(text('summary.md'))
      .to.match(/^# .*failed\n\n## (Changed since|Still failing)/)
      .and.contain('## Still failing')
      .and.contain(`since ${green}`)
      .and.not.contain('Newly failing');
  });

  it('fails when a pass became a skip, also across a patch bump', async () => {
    past(1, 'P', '1.34.2');
    past(0, 'S');
    expect((await report()).code).to.equal(1);
    expect(text('summary.md')).to.contain('Kubernetes v1.34.2 → v1.34.3').and.contain('static.a pass → skipped');
  });

  it('takes an interrupted night for neither a regression nor a green night', async () => {
    const green = past(2, 'P');
    saveRun(at(daysAgo(1), '1.34.3'), results(-24, [check('static.a', 'I')], { interrupted: true }));
    expect((await report()).code).to.equal(3);
    expect(text('summary.md')).to.contain('not run tonight: static.a');
    past(0, 'S');
    expect((await report()).code).to.equal(1);
    expect(text('summary.md')).to.contain(`since ${green}: static.a pass → skipped`);
  });

  const tonight = (checks, code, more = {}, release = '1.34.3') => {
    saveRun(at(daysAgo(0), release), results(0, checks, more, `v${release}`));
    save(at(daysAgo(0), `${release}.exit`), String(code));
  };
  const pastHunt = (days, findings, code) => {
    const folder = at(daysAgo(days), 'hunt-abc123');
    mkdirSync(folder, { recursive: true });
    writeFindings(folder, findings);
    save(`${folder}.exit`, String(code));
    return folder;
  };

  it('hunts on the first release, on a cluster like those of the runs, and accepts its fixed bug', async () => {
    const plan = { '1.34.3': 'P', hunt: 'fixed init-order.after-unstarted-app' };
    const { code } = await run(plan, '--only', 'a', '--', '--strict', '--image=mine', '--load', 'x', '--setup', 'true');
    const out = at(
      listNights(at())[0],
      readdirSync(at(listNights(at())[0])).find((name) => /^hunt-\w+$/.test(name)),
    );
    expect(JSON.parse(readFileSync(`${out}/args.json`, 'utf8')).join(' ')).to.equal(
      `hunt --kubernetes-version 1.34.3 --minutes 15 --out ${out} --image=mine --setup true`,
    );
    expect(text('summary.md')).to.contain('## Accepted bugs\n\n- init-order.after-unstarted-app');
    expect(code).to.equal(0);
  });

  it('lets a job only hunt, and misses a hunt that left nothing', async () => {
    expect((await run({ hunt: 'no cluster' }, '--hunt-only')).code).to.equal(2);
    expect((await report()).stdout).to.contain('no readable findings.json; podlife exited 2');
  });

  for (const [what, found, totals, huntCode, code] of [
    ['a known finding', 'known a.b', {}, 0, 0],
    ['a new finding', 'new a.b', {}, 1, 1],
    ['a fixed bug that is not listed', 'fixed no-late-kill.forced', {}, 1, 1],
    ['a listed bug on a stack that has its fix', 'new init-order.after-unstarted-app', {}, 1, 1],
    ['a listed bug and a round that went wrong', 'fixed init-order.after-unstarted-app', { errors: ['x'] }, 1, 3],
    ['a hunt that was killed', 'known a.b', { interrupted: true }, 137, 3],
  ])
    it(`exits ${code} for ${what}`, async () => {
      past(0, 'P');
      pastHunt(0, hunted([found], '1.34.3', totals), huntCode);
      expect((await report()).code).to.equal(code);
      expect(text('summary.md').includes(`## Found by hunting\n\n- ${found.split(' ')[1]}`)).to.equal(code === 1);
    });

  it('shows an accepted bug as stale once the pin has moved past its fix', async () => {
    pastHunt(1, hunted([], '1.34.3'), 0);
    expect((await report()).stdout).not.to.contain('Stale');
    pastHunt(0, hunted([], '1.37.0'), 0);
    expect((await report()).stdout).to.match(/Stale: .* the fix for init-order.after-unstarted-app/);
  });

  for (const [what, releases, expected, isStale] of [
    ['only a stack from before the regression', ['1.34.3'], [], false],
    ['a stack that lacks the fix', ['1.34.3', '1.35.0', '1.36.1'], [], false],
    ['no results from the stack that lacks the fix', ['1.34.3', '1.36.1'], ['--release', '1.35.0'], false],
    ['a pin that has moved past the fix', ['1.34.3', '1.35.4'], [], true],
  ])
    it(`${isStale ? 'calls' : 'does not call'} a regression's entry stale with ${what}`, async () => {
      for (const release of releases) tonight([check('reboot.crash-beside-sidecar', 'P')], 0, {}, release);
      const { stdout } = await report(...expected);
      expect(/Stale: .*reboot.crash-beside-sidecar/.test(stdout)).to.equal(isStale);
    });

  it("tests a signature against the runs' stacks too, and not when a hunt left nothing", async () => {
    const isStale = async () => /Stale: .*init-order.after-unstarted-app/.test((await report()).stdout);
    past(2, 'P', '1.37.0');
    expect(await isStale()).to.equal(true);
    past(1, 'P', '1.37.0');
    save(at(daysAgo(1), 'hunt-abc123.exit'), '2');
    expect(await isStale()).to.equal(false);
    past(0, 'P', '1.34.3');
    pastHunt(0, hunted([], '1.37.0'), 0);
    expect(await isStale()).to.equal(false);
  });

  it("judges a runtime's bug by that runtime alone", () => {
    const entries = [{ signature: 'network-released.add-cut-short', reason: 'It is pinned.' }];
    const staleOn = (runtime) => {
      const run = results(0, []);
      return staleEntries(entries, [], [{ ...run, cluster: { ...run.cluster, runtime } }], []).length;
    };
    expect(['containerd://2.2.0', 'cri-o://1.34.0', 'containerd://2.2.2'].map(staleOn)).to.eql([0, 0, 1]);
  });

  it("accepts a check's fixed bug only by its symptom, and hides no doubt behind it", async () => {
    accepted = [{ check: 'static.a', symptom: '^It was fail', reason: 'It is pinned.' }];
    const fixed = (more) => ({ ...check('static.a', 'F', more), fixedIn: 'Fixed in 1.35.0: a/b#1' });
    past(1, 'P');
    const codes = [];
    for (const checks of [
      [fixed()],
      [fixed({ message: 'Other.' })],
      [check('static.a', 'F')],
      [fixed(), check('a.b', 'I')],
    ]) {
      tonight(checks, 1);
      codes.push((await report()).code);
    }
    expect(codes).to.eql([0, 1, 1, 3]);
  });

  it('stays green when a known race shows, and not when a pass became a lasting known issue', async () => {
    past(1, 'P');
    for (const intermittent of [true, false]) {
      tonight([{ ...check('static.a', 'K'), knownIssue: { reason: 'A bug.', intermittent } }], 0);
      expect((await report()).code).to.equal(intermittent ? 0 : 1);
    }
  });

  it('leads with the cause of a run that broke down, and takes it for no regression', async () => {
    past(1, 'P');
    tonight([{ ...check('static.a', 'I'), lostToBreakdown: true }], 3, { breakdown: { cause: 'No API.', since: 0 } });
    expect((await report()).code).to.equal(3);
    expect(text('summary.md')).to.match(/^# .*undecided\n\n## Ended early\n\n- 1.34.3: No API. That left 1 of 1/);
    expect(text('summary.md')).not.to.contain('pass → inconclusive');
  });

  describe('the first lines of the summary', () => {
    const opening = async (...args) => {
      await report(...args);
      return text('summary.md').split('\n\n').slice(1, 3).join('\n');
    };
    const passing = [check('static.a', 'P')];
    const unsure = (id, message) => check(id, 'I', { message });

    it('say "Nothing." on a green night', async () => {
      past(0, 'P');
      expect(await opening()).to.equal('## Newly failing\n- Nothing.');
    });

    for (const [what, arrange, expected] of [
      ['an inconclusive check', () => past(0, 'I'), '## Could not tell\n- static.a on 1.34.3: It was inconclusive.'],
      [
        'a pass that became inconclusive',
        () => [past(1, 'P'), past(0, 'I')],
        '## Could not tell\n- static.a on 1.34.3: It was inconclusive.',
      ],
      [
        'an error of podlife',
        () => tonight(passing, 3, { errors: ['No disk.'] }),
        '## Could not tell\n- 1.34.3: No disk.',
      ],
      ['a run of nothing', () => tonight([check('static.a', 'S')], 3), '## Could not tell\n- 1.34.3: no check ran.'],
      [
        'an exit code that no check explains',
        () => tonight(passing, 1),
        '## Could not tell\n- 1.34.3: podlife exited 1',
      ],
      ['a run that was killed', () => tonight(passing, 137), '## Ended early\n- 1.34.3: podlife exited 137.'],
      [
        'an interrupt',
        () => tonight(passing, 130, { interrupted: true }),
        '## Ended early\n- 1.34.3: it was interrupted.',
      ],
      [
        'a hunt that lost its API server',
        () => pastHunt(0, hunted([], '1.34.3', { errors: ['No API.'] }), 3),
        '## Ended early\n- hunt-abc123: No API.',
      ],
      [
        'an idle hunt',
        () => pastHunt(0, { ...hunted([]), coverage: {} }, 3),
        '## Could not tell\n- hunt-abc123: No operation met a pod.',
      ],
      [
        'a hunt that left nothing',
        () => save(at(daysAgo(0), 'hunt-abc123.exit'), '2'),
        '## Ended early\n- hunt-abc123: no results',
      ],
      [
        'an unreadable file',
        () => [save(at(daysAgo(1), '1.34.3', 'results.json'), '{'), past(0, 'P')],
        '## Could not tell\n- Left out',
      ],
      ['an old failure', () => [past(1, 'F'), past(0, 'F')], '## Still failing\n- static.a on 1.34.3'],
    ])
      it(`name ${what}`, async () => {
        arrange();
        expect((await opening()).slice(0, expected.length)).to.equal(expected);
        expect(text('summary.md')).not.to.contain('Nothing.');
      });

    it('name the folder for the logs of a cluster that did not start', async () => {
      const night = past(0, 'P');
      save(at(night, '1.37.0.exit'), '2');
      expect(await opening())
        .to.contain('## Ended early\n- 1.37.0: no results; podlife exited 2.')
        .and.contain(`logs are in ${night}/1.37.0/`);
    });

    it('give a pass that became known, with its reason, before a release that did not change', async () => {
      const green = past(1, 'P');
      past(0, 'K');
      for (const days of [1, 0]) past(days, 'P', '1.37.0');
      expect(await opening()).to.contain(
        `green night\n- 1.34.3, since ${green}: static.a pass → known: It was known.\n`,
      );
    });

    it('group inconclusive checks by message, and stay short', async () => {
      const starved = [...'abcde'].map((name) => unsure(`starved.${name}`, 'Too slow.'));
      tonight([...[...'abcdef'].map((name) => unsure(`other.${name}`, `No ${name}.`)), ...starved], 3);
      const lines = (await opening()).split('\n');
      expect(lines[1]).to.match(/^- starved.a on 1.34.3, .* and 2 more: Too slow\.$/);
      expect(lines.slice(6)).to.eql(['- With other messages: other.e on 1.34.3, other.f on 1.34.3']);
    });
  });

  it('prunes old hunts', async () => {
    const old = pastHunt(40, hunted([]), 0);
    past(0, 'P');
    await report();
    expect(existsSync(join(old, '..'))).to.equal(false);
  });

  it('names a rate that regressed', async () => {
    past(1, 'P'.repeat(40));
    past(0, 'PPPF'.repeat(10));
    expect((await report()).stdout).to.contain('static.a on v1.34.3: 10/40 tonight, 0/40 on earlier nights');
  });

  it('prints nothing that a CI runner would act on', async () => {
    saveRun(at(daysAgo(0), '1.34.3'), results(0, [check('::error::a', 'F', { message: commandText })]));
    const { stdout } = await report();
    expect(stdout).to.contain('error::a on 1.34.3');
    expect(ciCommandsIn(stdout)).to.eql([]);
  });

  it('gives one line when it cannot write a report', async () => {
    past(0, 'P');
    save(at('summary.md', 'mine.txt'), '');
    const { code, stderr } = await report();
    expect(stderr).to.match(/^.*summary\.md.*\n$/);
    expect(code).to.equal(2);
  });

  it('prunes only the old runs that it recognises', async () => {
    const [gone, mixed, kept] = [past(41, 'P'), past(40, 'P'), past(5, 'P')];
    past(0, 'P');
    const others = [at(mixed, 'notes.txt'), at(mixed, '1.30.0', 'mine.txt'), at('2001-01-01', 'mine.txt')].map((file) =>
      save(file, ''),
    );
    await report();
    expect([at(gone), at(mixed, '1.34.3'), at(kept, '1.34.3')].map((path) => existsSync(path))).to.eql([
      false,
      false,
      true,
    ]);
    expect(others.filter((file) => !existsSync(file))).to.eql([]);
  });

  it('refuses flags that would put the run elsewhere, and a report on nothing', async () => {
    expect(await run({}, '--', '--out=x'))
      .to.include({ code: 2 })
      .and.have.property('stderr')
      .that.contains('--out cannot be passed on');
    expect(await report())
      .to.include({ code: 2 })
      .and.have.property('stderr')
      .that.contains('has no run to report on');
  });

  it('accepts no bug that none of its pinned stacks has', async () => {
    const workflow = readFileSync(new URL('../../../.github/workflows/nightly.yml', import.meta.url), 'utf8');
    const pinned = [...defaultReleases, .../inputs\.releases \|\| '(.*)'/.exec(workflow)[1].split(' ')];
    const checks = readAccepted().flatMap((entry) => (entry.check ? check(entry.check, 'P') : []));
    const runs = pinned.map((release) => results(0, checks, {}, `v${release}`));
    expect(staleEntries(readAccepted(), await loadCatalogue(), runs, [hunted([], defaultReleases[0])])).to.eql([]);
  });

  it('has a workflow that tests the default release and three minor releases after it, as the manual says', () => {
    const read = (path) => readFileSync(new URL(`../../../${path}`, import.meta.url), 'utf8');
    const releases = /inputs\.releases \|\| '(.*)'/.exec(read('.github/workflows/nightly.yml'))[1].split(' ');
    expect(releases).to.include(defaultReleases[0]);
    expect(releases.map((release) => release.split('.')[1])).to.include.members(['35', '36', '37']);
    for (const release of releases) expect(read('docs/nightly.md')).to.contain(release);
  });
});
