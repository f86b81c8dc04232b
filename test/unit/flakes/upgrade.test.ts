import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { describe, it } from 'mocha';
import { headlineLines, headlinesOf } from '../../../helpers/report/flakes/index.js';
import { markdownText } from '../../../helpers/report/markdown.js';
import { podlife } from '../../support/cli.js';
import { type Story, deriveHistory, newRelease, oldRelease, sideBySide, upgraded } from './derived-nights.js';
import { flakes, useFolder } from './support.js';

const id = 'termination.grace-period';
const upgrade = 'What changed from 1.33.4 to 1.34.3, on 2026-01-15 02:00';
const beside = 'What differs from 1.33.4 to 1.34.3, which run side by side';
const byRelease = ['--by', 'release'];

/** A letter for each night, or several with spaces between the nights. It passes on the nights after them. */
const nights = (letters: string): Story => ({
  area: 'termination.g',
  verdicts: { [id]: (night) => (letters.includes(' ') ? letters.split(' ') : letters)[night - 1] ?? false },
});
const between = (first: number, last: number, letters: string, on?: string): Story => ({
  area: 'termination.g',
  verdicts: { [id]: (night, release) => night >= first && night <= last && release === (on ?? release) && letters },
});
const from = (first: number, factor: number) => (night: number) => (night >= first ? factor : 1);
const doubled = (first: number): Story => ({ area: 'termination.', slower: { [id]: from(first, 2) } });
const threeReleases = (night: number) => [night <= 10 ? 'v1.32.3' : night <= 20 ? oldRelease : newRelease];

describe('what an upgrade changed, in thirty nights of one real run', () => {
  const at = useFolder();
  const whole = () => [at('runs')];
  const againstOld = () => [at('runs', newRelease), '--baseline', at('runs', oldRelease)];

  /** What the command says first, as "heading: line", having seen that every format says the same. */
  async function report(...args: string[]) {
    const { code, stdout } = await flakes(...args, '--markdown', at('summary.md'), '--html', at('page.html'));
    const json = JSON.parse((await flakes(...args, '--json')).stdout);
    const [top, table] = stdout.split(/^STATE.*\n/m);
    const markdown = readFileSync(at('summary.md'), 'utf8');
    const page = readFileSync(at('page.html'), 'utf8');
    const said = headlinesOf(json).flatMap(({ heading, headlines }) => {
      for (const line of [heading, ...headlineLines(headlines)]) {
        expect(top).to.contain(line);
        expect(markdown).to.contain(markdownText(line));
      }
      for (const { text } of headlines) expect(page).to.contain(text);
      return headlineLines(headlines).map((line) => `${heading}: ${line}`);
    });
    const news = said.filter((line) => !/^What differs between|The clusters also|No verdict or time/.test(line));
    const rows = table.split('\n').filter((line) => line.includes(id));
    return { code, json, said, news, table, stdout, states: rows.map((row) => row.slice(2).split('  ')[0]) };
  }
  const tell = (story: Story, ...args: string[]) => {
    deriveHistory(at('runs'), story);
    return report(...args);
  };
  const expectNews = ({ news }, ...patterns: (string | RegExp)[]) => {
    expect(news, news.join('\n')).to.have.length(patterns.length);
    patterns.forEach((pattern, index) =>
      typeof pattern === 'string' ? expect(news[index]).to.contain(pattern) : expect(news[index]).to.match(pattern),
    );
  };
  const rose = String.raw`${id} (on \S+ )?duration rose from (8|9|10|11)\d\.\d s to (1[789]|2[01])\d\.\d s`;

  it('says that nothing did, and what else differs between the clusters', async () => {
    const { said } = await tell({ area: 'termination.', load: 0.2 }, ...whole(), ...byRelease);
    expect(said).to.eql([
      `${upgrade}: No verdict or time changed with it and stayed so.`,
      `${upgrade}: The clusters also differ in runtime: containerd://2.33.4 → containerd://2.34.3; ` +
        'node image: node:v1.33.4 → node:v1.34.3',
    ]);
  });

  describe('a check that takes twice as long', () => {
    it('is named with both times: by release, runtime or image, and against a baseline', async () => {
      const split = await tell(doubled(15), ...whole(), ...byRelease);
      expectNews(split, new RegExp(`^${upgrade}: ${rose}$`));
      expect(split.json.tests.find((test) => test.id === id).duration.steps[0].across).to.equal('upgrade');
      expectNews(await report(...whole(), '--by', 'runtime'), new RegExp(`to containerd://2.34.3, on .*: ${rose}$`));
      expectNews(await report(...whole(), '--by', 'image'), new RegExp(`to node:v1.34.3, on .*: ${rose}$`));
      for (const flags of [[], byRelease])
        expectNews(await report(...againstOld(), ...flags), new RegExp(`${rose} against the baseline$`));
    });

    it('is named against a baseline of one run, but one slow run is not', async () => {
      deriveHistory(at('runs'), doubled(15));
      const one = await report(at('runs', newRelease), '--baseline', at('runs', oldRelease, 'night 14'));
      expectNews(one, new RegExp(`${rose} against the baseline$`));
      const oneSlow = await report(at('runs', newRelease, 'night 15'), '--baseline', at('runs', oldRelease));
      expectNews(oneSlow);
      expect(oneSlow.stdout).to.contain('Too few runs to tell whether a time rose');
    });

    it('is named through repeats, and through nights whose load differs by 40%', async () => {
      const story = { ...doubled(15), repeat: 3, load: 0.4 };
      expectNews(await tell(story, ...whole(), ...byRelease), `${upgrade}: ${id} duration rose`);
    });

    for (const night of [12, 17, 22]) {
      it(`is dated, and not put down to the upgrade, when it began on night ${night}`, async () => {
        const dated = new RegExp(`^Times that changed: ${rose} on 2026-01-${night} 02:00$`);
        expectNews(await tell(doubled(night), ...whole(), ...byRelease), dated);
        expectNews(await report(...againstOld()), night > 14 ? dated : 'on 2026-01-12 02:00, within the baseline');
      });
    }

    it('is named where the releases run side by side', async () => {
      const slower = { [id]: (_night, release) => (release === newRelease ? 2 : 1) };
      const story = { area: 'termination.', releases: sideBySide, slower };
      expectNews(await tell(story, ...whole(), ...byRelease), new RegExp(`^${beside}: ${rose}$`));
    });

    it('is named at each of two upgrades, when the second undoes the first', async () => {
      const slower = { [id]: (_night, release) => (release === oldRelease ? 2 : 1) };
      expectNews(
        await tell({ area: 'termination.', releases: threeReleases, slower }, ...whole(), ...byRelease),
        `from 1.33.4 to 1.34.3, on 2026-01-21 02:00: ${id} duration fell`,
        `from 1.32.3 to 1.33.4, on 2026-01-11 02:00: ${id} duration rose`,
      );
    });
  });

  describe('a verdict that changed with it', () => {
    it('comes first, also in the table, ahead of a check that is broken', async () => {
      const verdicts = { [id]: (night) => night > 14 && 'K', 'termination.eviction': () => 'F' };
      const { said, news, table, json } = await tell({ area: 'termination.', verdicts }, ...whole(), ...byRelease);
      expect(news).to.eql([`${upgrade}: ${id} pass → known (was 14 pass; now 16 known). It was known.`]);
      expect(said[0]).to.equal(news[0]);
      expect(table.split('\n')[0]).to.contain(id).and.contain('pass → known');
      expect(json.tests[0].differences[0].verdictChange).to.include({ kind: 'broken', before: 'pass', after: 'known' });
    });

    const cases: [string, Story, string[]][] = [
      ['noisy nights', nights('PPFPPPPPIPPPPIKKKIKKKKKKKKKKKK'), [`${upgrade}: ${id} pass → known`]],
      ['repeats', { ...between(15, 30, 'K'), repeat: 3 }, [`${id} pass → known (was 42 pass; now 48 known)`]],
      ['a skip', between(15, 30, 'S'), [`${upgrade}: ${id} pass → skipped`]],
      ['a fix', between(1, 14, 'K'), [`${upgrade}: ${id} known → pass`]],
      ['a failure', between(15, 30, 'F'), [`${id} pass → fail`, 'fails only on 1.34.3: 16 of 16, against 0 of 14']],
      ['a race', between(15, 30, 'PFP'), [`${id} pass → flaky`, 'fails only on 1.34.3: 16 of 48, against 0 of 14']],
      ['a known race on both', nights('PKPKKPPKPPKPPPKKPKKPKPKKPKPKKP'), []],
      ['a later night', between(22, 30, 'K'), ['Stopped passing: ']],
      ['an earlier night', between(13, 30, 'K'), ['known in its latest 18 runs, since 2026-01-13']],
      ['side by side', { ...between(1, 30, 'K', newRelease), releases: sideBySide }, [`${beside}: ${id} pass → known`]],
      [
        'the second of two upgrades',
        { ...between(21, 30, 'K'), releases: threeReleases },
        [`from 1.33.4 to 1.34.3, on 2026-01-21 02:00: ${id} pass → known`],
      ],
      [
        'an old release that ran on for two nights',
        {
          ...between(1, 30, 'K', newRelease),
          releases: (night) => [...(night >= 15 ? [newRelease] : []), ...(night <= 16 ? [oldRelease] : [])],
        },
        [`${upgrade}: ${id} pass → known`],
      ],
      [
        'two releases that are bumped on one night',
        {
          ...between(1, 30, 'K', newRelease),
          releases: (night) => (night > 14 ? [oldRelease, newRelease] : ['v1.34.2', 'v1.33.3']),
        },
        [`from 1.34.2 to 1.34.3, on 2026-01-15 02:10: ${id} pass → known`, `${beside}: ${id} pass → known`],
      ],
    ];
    for (const [name, story, lines] of cases)
      it(`is told rightly with ${name}`, async () => expectNews(await tell(story, ...whole(), ...byRelease), ...lines));
  });

  describe('a check that broke on another night', () => {
    const cases: [string, Story, string][] = [
      [
        'ten nights after',
        between(25, 30, 'F'),
        'broke on 2026-01-25 02:00, after passing in 10 runs on 1.34.3: 6 of 6',
      ],
      ['one night after', between(16, 30, 'F'), 'broke on 2026-01-16 02:00, after passing in 1 run on 1.34.3'],
      ['before it', between(10, 30, 'F'), 'broke on 2026-01-10 02:00, after passing in 9 runs on 1.33.4: 21 of 21'],
      ['with repeats', { ...between(25, 30, 'F'), repeat: 3 }, 'broke on 2026-01-25 02:00'],
      ['in one repeat of three', { ...between(25, 30, 'PFP'), repeat: 3 }, 'began to fail on 2026-01-25 02:00'],
      ['two nights ago', { ...between(29, 30, 'F'), repeat: 3 }, 'began to fail on 2026-01-29 02:00'],
      ['among noisy nights', nights('PPPFPPPPIPPPPPPPFPPPPIPPFFIFFF'), 'broke on 2026-01-25 02:00'],
    ];
    for (const [name, story, line] of cases) {
      it(`has its night named, and no release blamed: ${name}`, async () => {
        expectNews(await tell(story, ...whole(), ...byRelease), `Began to fail: ${id} ${line}`);
      });
    }

    it('has its night named, and no release blamed, where it was known until then', async () => {
      expectNews(
        await tell(nights('P'.repeat(14) + 'K'.repeat(10) + 'F'.repeat(6)), ...whole(), ...byRelease),
        `${upgrade}: ${id} pass → known`,
        `Began to fail: ${id} began to fail on 2026-01-25 02:00, after being known in 10 runs on 1.34.3: 6 of 6`,
      );
    });

    it('has its night named beside the release, where that could not tell until then', async () => {
      const { news } = await tell(nights('P'.repeat(14) + 'II' + 'F'.repeat(14)), ...whole(), ...byRelease);
      expectNews(
        { news },
        'pass → fail',
        'fails only on 1.34.3',
        'on 2026-01-17 02:00, after being inconclusive in 2 runs',
      );
    });

    it('blames no release for one bad night of many repeats', async () => {
      expectNews(await tell({ ...between(18, 18, 'F'), repeat: 20 }, ...whole(), ...byRelease), 'Mended: ');
    });

    it('is no news once two bad nights are long past', async () => {
      expectNews(await tell(between(13, 14, 'F'), ...whole(), ...byRelease));
    });

    it('names the release as well as the night, where another passed beside it', async () => {
      expectNews(
        await tell({ ...between(25, 30, 'F', newRelease), releases: sideBySide }, ...whole(), ...byRelease),
        'fails only on 1.34.3, from 2026-01-25 02:00 to 2026-01-30 02:00: 6 of 6, against 0 of 6',
        'broke on 2026-01-25 02:00',
      );
    });

    it('does not blame the releases that broke together for having outlived another', async () => {
      const releases = (night) => [night <= 14 ? 'v1.32.3' : newRelease, oldRelease];
      const { news } = await tell({ ...between(21, 30, 'F'), releases }, ...whole(), ...byRelease);
      expectNews({ news }, 'broke on 2026-01-21', 'broke on 2026-01-21');
    });

    it('is a regression against a baseline of the old release, however the runs are split', async () => {
      deriveHistory(at('runs'), between(25, 30, 'F'));
      const { exitCode, stdout } = await podlife(['flakes', ...againstOld(), ...byRelease]);
      expect(stdout).to.contain('regressed (was 0/14 on v1.33.4)').and.not.contain('was 0/0');
      expect(exitCode).to.equal(1);
      for (const flags of [[], ['--by', 'runtime'], ['--by', 'image']]) {
        const told = await report(...againstOld(), ...flags);
        expectNews(told, /^Rates that regressed: .*failed 6\/16/, 'pass → fail', 'broke on 2026-01-25');
        expect(told.code).to.equal(1);
      }
    });

    it('compares a release with itself where the baseline has it, and else with the nearest', async () => {
      deriveHistory(at('before'), { ...nights(''), releases: (night) => (night < 4 ? ['v1.32.3', 'v1.34.2'] : []) });
      const releases = (night) => (night > 27 ? ['v1.32.3', oldRelease, newRelease, 'v1.35.0'] : []);
      const { json } = await tell({ ...nights(''), releases }, ...whole(), '--baseline', at('before'), ...byRelease);
      expect(Object.fromEntries(json.tests.map(({ group, baselineGroup }) => [group, baselineGroup]))).to.eql({
        'v1.32.3': undefined,
        'v1.33.4': 'v1.32.3',
        'v1.34.3': 'v1.34.2',
        'v1.35.0': 'v1.34.2',
      });
    });
  });

  describe('a check that was mended', () => {
    const mended = (first: string, after: string) =>
      new RegExp(
        String.raw`^Mended: ${id} was broken from 2026-01-${first} 02:00\S*.*, mended on 2026-01-${after} 02:00`,
      );

    it('by the upgrade has both dates, and no longer leads the table', async () => {
      const told = await tell({ ...between(8, 14, 'F'), area: 'termination.' }, ...whole(), ...byRelease);
      expectNews(told, `${upgrade}: ${id} fail → pass`, mended('08', '15'));
      expect(told.states).to.eql(['mended', 'mended']);
      expect(told.table.split('\n')[0]).not.to.contain(id);
      expect(told.stdout).to.contain('4 known, 1 mended, 15 steady.');
      const old = told.json.tests.find((test) => test.id === id && test.group === oldRelease);
      expect([old.state, old.spell.since.group, old.spell.mendedOn.group]).to.eql(['steady', oldRelease, newRelease]);
    });

    it('or is only known since the upgrade, is no longer broken on the old release', async () => {
      const told = await tell(nights('P'.repeat(7) + 'F'.repeat(7) + 'K'.repeat(16)), ...whole(), ...byRelease);
      expectNews(told, `${upgrade}: ${id} fail → known`, /^Stopped passing: .* since 2026-01-15/);
      expect(told.states).to.eql(['stopped passing', 'known']);
      expect(told.table).to.contain('broken from 2026-01-08 02:00 (v1.33.4), known since 2026-01-15 02:00 (v1.34.3)');
      expect(readFileSync(at('page.html'), 'utf8')).to.contain('It was broken from 2026-01-08');
    });

    it('stays broken where the new release could not tell', async () => {
      const told = await tell(nights('P'.repeat(7) + 'F'.repeat(7) + 'I'.repeat(16)), ...whole(), ...byRelease);
      expect(told.states).to.include('broken');
    });

    it('stays broken on a release that still runs beside the one that passes', async () => {
      const story = { ...between(8, 30, 'F', oldRelease), releases: sideBySide };
      expect((await tell(story, ...whole(), ...byRelease)).states).to.eql(['broken', 'steady']);
    });

    const cases: [string, Story, RegExp | undefined, string][] = [
      ['five nights', between(10, 14, 'F'), mended('10', '15'), 'mended'],
      ['three nights', between(20, 22, 'F'), mended('20', '23'), 'mended'],
      ['five nights of repeats', { ...between(10, 14, 'F'), repeat: 3 }, mended('10', '15'), 'mended'],
      ['repeats with a lucky pass', nights('P P P P P P P P P FFF FFF FPF FFF FFF'), mended('10', '15'), 'mended'],
      ['five nights of a race', between(10, 14, 'PFP'), /was flaky from 2026-01-10.*mended on 2026-01-15/, 'mended'],
      ['five noisy nights', nights('PPFPPPPIPFFIFFPPPI'), mended('10', '15'), 'mended'],
      ['two breaks', nights('PPPFFFFPPPPPPPFFFF'), mended('15', '19'), 'mended'],
      [
        'a break, and a failure since',
        nights('PPPPPPPPPFFFFFPPPPPPPF'),
        /2026-01-15 02:00, but has failed since$/,
        'flaky',
      ],
      ['five scattered nights', nights('PFPPFPPPFFPPPF'), undefined, 'flaky'],
      ['a streak among many failures', nights('FPFPPFFFPFPPFPFFPPFPFPPFPFPPFP'), undefined, 'flaky'],
      ['one night of repeats', { ...between(10, 10, 'F'), repeat: 3 }, undefined, 'flaky'],
    ];
    for (const [name, story, line, state] of cases) {
      it(`is ${state} after ${name}`, async () => {
        const told = await tell(story, ...whole());
        expectNews(told, ...(line ? [line] : []));
        expect(told.states).to.eql([state]);
      });
    }
  });

  describe('a release that had trial runs before the upgrade', () => {
    const canary = (on: number) => (night) => (night === on ? [oldRelease, newRelease] : upgraded(night));
    const retried = (night) => [night <= 8 || (night > 10 && night <= 18) ? oldRelease : newRelease];

    for (const [name, releases, first, last] of [
      ['an early trial', canary(5), 8, 14],
      ['a trial that failed too', canary(10), 8, 14],
      ['a trial two nights before', canary(13), 8, 14],
      ['a rollback', retried, 12, 18],
    ]) {
      it(`mends a check, with both dates, after ${name}`, async () => {
        const told = await tell({ ...between(first, last, 'F'), releases }, ...whole(), ...byRelease);
        expectNews(
          told,
          `to 1.34.3, on 2026-01-${last + 1} 02:00: ${id} fail → pass`,
          new RegExp(`^Mended: .* from 2026-01-0?${first} 02:00 .*, mended on 2026-01-${last + 1} 02:00`),
        );
        expect(told.states).not.to.include('broken');
        expect(told.json.runCount).to.equal(releases === retried ? 30 : 31);
      });
    }

    const cases: [string, Story, (string | RegExp)[]][] = [
      ['a later known issue', between(25, 30, 'K'), [/^Stopped passing: .* since 2026-01-25/]],
      ['a later break', between(25, 30, 'F'), ['broke on 2026-01-25 02:00']],
      ['a verdict that changed with it', between(15, 30, 'K'), [`${upgrade}: ${id} pass → known`]],
      ['a time that rose with it', doubled(15), [new RegExp(`^${upgrade}: ${rose}$`)]],
      ['a time that rose later', doubled(22), [new RegExp(`^Times that changed: ${rose} on 2026-01-22`)]],
      [
        'only two nights since',
        { ...between(15, 16, 'K'), releases: (night) => (night > 16 ? [] : canary(5)(night)) },
        [`${upgrade}: ${id} pass → known`, 'The runs are too few'],
      ],
      [
        'another upgrade in between',
        {
          ...between(21, 30, 'K'),
          releases: (night) => [...threeReleases(night), ...(night === 5 ? [newRelease] : [])],
        },
        [`from 1.33.4 to 1.34.3, on 2026-01-21 02:00: ${id} pass → known`],
      ],
    ];
    for (const [name, story, lines] of cases)
      it(`is told rightly with ${name}`, async () =>
        expectNews(await tell({ releases: canary(5), ...story }, ...whole(), ...byRelease), ...lines));
  });

  describe('releases that run side by side, but not on every night', () => {
    const dropped = (night) => [...(night >= 5 ? [newRelease] : []), ...(night <= 20 ? [oldRelease] : [])];
    const rolledBack = (night) => [night <= 14 || night > 20 ? oldRelease : newRelease];
    const weekly = (night) => [oldRelease, ...(night % 7 === 2 ? [newRelease] : [])];
    const missedOne = (night) =>
      dropped(night).filter((release) => release === oldRelease || (night >= 15 && night !== 18));
    for (const releases of [dropped, missedOne, rolledBack, weekly]) {
      it(`are not blamed for a verdict of a night that only one ran: ${releases.name}`, async () => {
        const { news } = await tell({ ...between(24, 30, 'K'), releases }, ...whole(), ...byRelease);
        expect(news.filter((line) => !line.startsWith('Stopped passing'))).to.eql([]);
      });

      it(`still differ where one is always known: ${releases.name}`, async () => {
        const { news } = await tell({ ...between(1, 30, 'K', newRelease), releases }, ...whole(), ...byRelease);
        expectNews({ news }, `${beside}: ${id} pass → known`);
      });
    }
  });

  describe('a machine that changed its pace', () => {
    const slowerOn = (night: number) =>
      new RegExp(
        String.raw`: The machine got slower on 2026-01-${night} 02:00: (\d+) of \1 durations rose, typically by [45]\d%$`,
      );
    const own = (night: number) => new RegExp(`${id} (on \\S+ )?duration rose .* on 2026-01-${night} 02:[01]0$`);

    it('is one line, and a check that doubled later is another', async () => {
      const told = await tell({ machine: from(10, 1.5), slower: { [id]: from(22, 2) } }, ...whole());
      expectNews(told, slowerOn(10), /duration rose from 1[345]\d\.\d s to (2[6-9]|3[01])\d\.\d s on 2026-01-22/);
      expect(told.table.match(/ rose /g)).to.have.length(1);
      expect(told.json.machineSteps[0].factor).to.be.closeTo(1.5, 0.05);
      expectNews(await report(...whole(), ...byRelease), slowerOn(10), own(22));
    });

    const cases: [string, Story, (string | RegExp)[]][] = [
      ['on the same night', { machine: from(22, 1.5) }, [slowerOn(22), own(22)]],
      ['three nights before', { machine: from(19, 1.5) }, [slowerOn(19), own(22)]],
      ['later', { machine: from(26, 1.5) }, [slowerOn(26), own(22)]],
      ['for the better', { machine: from(10, 0.6) }, [/machine got faster on 2026-01-10.*fell/, own(22)]],
      [
        'some checks more than others',
        { machine: (night, _release, place) => from(10, 1.1 + 0.25 * (place % 5))(night) },
        ['machine got slower on 2026-01-10', own(22)],
      ],
      ['by too little to tell', { machine: from(10, 1.15) }, [own(22)]],
      ['among noisy nights', { machine: from(10, 1.5), load: 0.1 }, ['machine got slower on 2026-01-10', own(22)]],
      [
        'for a while',
        { machine: (night) => (night >= 8 && night < 17 ? 1.5 : 1) },
        ['machine got slower on 2026-01-08', 'machine got faster on 2026-01-17', own(22)],
      ],
      [
        'at the upgrade',
        { machine: from(15, 1.5) },
        [`${upgrade}: The machine, or the whole cluster, got slower`, own(22)],
      ],
      ['under two releases', { machine: from(10, 1.5), releases: sideBySide }, [slowerOn(10), own(22), own(22)]],
    ];
    for (const [name, story, lines] of cases) {
      it(`is told apart from a check that doubles, when it changes ${name}`, async () => {
        expectNews(await tell({ ...doubled(22), ...story }, ...whole(), ...byRelease), ...lines);
      });
    }

    it('is one line against a baseline, beside a check that doubled with it', async () => {
      const told = await tell({ ...doubled(15), machine: from(15, 1.5) }, ...againstOld());
      expectNews(told, 'got slower against the baseline', `${id} duration rose`);
    });

    it('is not blamed where only one of two releases is slow', async () => {
      const machine = (_night, release) => (release === newRelease ? 1.5 : 1);
      const told = await tell({ area: 'termination.', machine, releases: sideBySide }, ...whole(), ...byRelease);
      expectNews(told, `${beside}: Most tests are slower: 20 of 20 durations rose`);
    });
  });
});
