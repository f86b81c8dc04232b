import { mkdtempSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from 'chai';
import { after, before, beforeEach, describe, it } from 'mocha';
import type { Locator } from 'playwright-core';
import { formatDashboard } from '../../../helpers/report/flakes/index.js';
import { writeReports } from '../../../helpers/report/write-reports.js';
import { useBrowser } from '../../support/browser.js';
import { deriveEventfulNights, deriveReleases, realMessage, sample } from './derived-nights.js';
import { check, flakes, results, saveRun, summaryOf, useFolder } from './support.js';

const screens = {
  laptop: { viewport: { width: 1280, height: 720 } },
  phone: { viewport: { width: 390, height: 844 }, hasTouch: true },
};
const broken = 'namespace.pvc-kubelet-restart';

/** Whether all of it can be seen as the page now stands, with nothing over it or clipping it. */
const isOnScreen = (locator: Locator) =>
  locator.evaluate((element) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    const atEnd = document.elementFromPoint(right - 2, (top + bottom) / 2);
    const inside = left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight + 1;
    return inside && element.contains(atEnd) && element.scrollWidth <= element.clientWidth + 1;
  });

describe('the flake dashboard', () => {
  const open = useBrowser();
  describe('on a few made-up runs', () => onMadeUpRuns(open));
  describe('on real runs, and on nights derived from them', () => onRealRuns(open));
});

function onMadeUpRuns(open: ReturnType<typeof useBrowser>) {
  const at = useFolder();
  const message = '<img src="x.png"> </script> was seen';

  beforeEach(() => {
    ['PP', 'PF', 'FF', 'I'].forEach((attempts, hour) => {
      const checks = [check('static.steady', 'PP'), check('reboot.<b>flaky</b>', attempts, { message })];
      saveRun(at(`${hour}`), results(hour, checks, {}, hour === 0 ? 'v1.33.4' : 'v1.34.3'));
    });
  });

  it('draws a cell a run, an interval and a trend, and loads nothing', async () => {
    const { page, requests, errors } = await open(formatDashboard(summaryOf([at()])));
    const worst = page.locator('.test').first();
    const cells = await worst.locator('.grid button').evaluateAll((all) => all.map((cell) => cell.className));
    expect(cells).to.eql(['pass', 'flaky', 'fail', 'inconclusive']);
    expect(await worst.locator('.grid .flaky').getAttribute('title')).to.equal(
      '2026-01-01 01:00, v1.34.3: 1 pass, 1 fail',
    );
    expect(await worst.getByRole('img', { name: '50% (19%–81%)' }).isVisible()).to.equal(true);
    expect(await worst.getByRole('img', { name: 'Failure rate over time' }).isVisible()).to.equal(true);
    expect([...requests, ...errors]).to.eql([]);
  });

  it('opens a test from the keyboard, and shows its name and causes as text', async () => {
    const { page } = await open(formatDashboard(summaryOf([at()])));
    const cause = page.locator('li').getByText(message, { exact: true });
    expect(await cause.isVisible()).to.equal(false);
    await page.getByRole('button', { name: 'reboot.<b>flaky</b>' }).press('Enter');
    expect(await cause.isVisible()).to.equal(true);
    await page.keyboard.press('Tab');
    expect(await page.locator('.run pre').innerText()).to.equal(message);
    expect(await page.locator('img, b').count()).to.equal(0);
  });

  it('filters by name and by need of attention', async () => {
    const { page } = await open(formatDashboard(summaryOf([at()])));
    const shown = () => page.locator('.test:visible .opener').allTextContents();
    await page.getByLabel('Filter tests').fill('STATIC');
    expect(await shown()).to.eql(['static.steady']);
    await page.getByLabel('Only those that need attention').check();
    expect(await page.getByText('No test matches.').isVisible()).to.equal(true);
    await page.getByLabel('Filter tests').fill('');
    expect(await shown()).to.eql(['reboot.<b>flaky</b>']);
  });

  it('gives each release its own grid, within the width of a phone', async () => {
    const { page } = await open(formatDashboard(summaryOf([at()], 'release')), {
      viewport: { width: 380, height: 700 },
    });
    const names = await page.locator('.test').first().locator('.name').allInnerTexts();
    expect(names).to.eql(['v1.34.3\ninconclusive in its latest run, on 2026-01-01 03:00', 'v1.33.4']);
    expect(await page.locator('.rate').last().locator('.grid button').count()).to.equal(1);
    expect(await page.evaluate('document.documentElement.scrollWidth')).to.equal(380);
  });
}

function onRealRuns(open: ReturnType<typeof useBrowser>) {
  let folder = '';
  const at = (...names: string[]) => join(folder, ...names);

  before(async () => {
    folder = mkdtempSync(join(tmpdir(), 'podlife-nights-'));
    const write = (name: string, ...args: string[]) => flakes(...args, '--html', at('made', 'pages', `${name}.html`));
    deriveReleases(at('made', 'releases'));
    writeReports(at('made', '30', 'night 29'), deriveEventfulNights(at('made', '30'), 30)[28]);
    deriveEventfulNights(at('made', '60'), 60);
    await write('releases', at('made', 'releases'), '--by', 'release');
    await write('upgrade', sample('format-2-csi'), '--baseline', sample('v1.22.4'));
    await write('30', at('made', '30'));
    await write('60', at('made', '60'));
    // As when a CI artifact is unpacked elsewhere.
    renameSync(at('made'), at('moved'));
  });
  after(() => rmSync(folder, { recursive: true }));

  async function visit(name: string, screen: keyof typeof screens) {
    const { page, errors } = await open('', screens[screen]);
    await page.goto(pathToFileURL(at('moved', 'pages', `${name}.html`)).href);
    const test = (id: string) => page.locator(`[id="test-${id}"]`);
    const finding = (text: string) => page.locator('#findings li', { hasText: text });
    return { page, errors, test, finding, panel: page.locator('.run') };
  }

  for (const screen of ['laptop', 'phone'] as const) {
    describe(`on a ${screen}`, () => {
      it('says first which release a check fails on, and lists each test once', async () => {
        const { page, finding, test } = await visit('releases', screen);
        const sentence = finding('static.replace-no-overlap fails only on 1.32.3: 30 of 30, against 0 of 60');
        expect(await isOnScreen(sentence)).to.equal(true);
        expect(await page.locator('h1 + p').innerText()).to.match(/^62 tests .*: 1 broken, 6 known, 55 steady\.$/);
        expect(await page.locator('.test').count()).to.equal(62);
        expect(await isOnScreen(test('static.replace-no-overlap').locator('.badge.fail'))).to.equal(true);
      });

      it('opens an upgrade with what differs, and with the passes that were lost', async () => {
        const { finding } = await visit('upgrade', screen);
        for (const text of [
          'Kubernetes: v1.22.4 → v1.34.3',
          'kernel: 7.3.0-fc-v793 → 6.18.44-fc-v5725',
          'invariant.no-teardown-errors pass → fail',
          'namespace.conditions pass → known',
        ])
          expect(await isOnScreen(finding(text)), text).to.equal(true);
      });

      it('dates the one step, and says what has stopped passing, since when and why', async () => {
        const { page, finding, test } = await visit('30', screen);
        expect(await page.locator('#findings ul').last().innerText()).to.match(
          /^termination\.grace-period duration rose from 5\d\.\d s to (9|10)\d\.\d s on 2026-01-16 02:00$/,
        );
        for (const [id, outcome, reason] of [
          ['namespace.pods-first', 'known', 'The ConfigMap was deleted 11.1 s before the pod died'],
          ['reboot.volume-data', 'inconclusive', 'The node did not come back.'],
        ]) {
          const item = finding(`${id} has stopped passing: ${outcome} in its latest 9 runs, since 2026-01-22 02:00`);
          expect(await item.innerText()).to.contain(reason);
          expect(await isOnScreen(item)).to.equal(true);
          expect(await test(id).locator(`.badge.${outcome}`).textContent()).to.contain('stopped passing');
        }
        await page.getByLabel('Filter tests').fill('static');
        await finding('reboot.volume-data').getByRole('link').click();
        expect(await isOnScreen(test('reboot.volume-data').getByText('It stopped passing on 2026-01-22'))).to.equal(
          true,
        );
      });

      it("gives a red cell's own message, and opens that night's report at the check", async () => {
        const { page, errors, test, panel } = await visit('30', screen);
        const choose = (locator: Locator) => (screen === 'phone' ? locator.tap() : locator.click());
        await choose(test(broken).locator('.opener'));
        expect(await test(broken).locator('.since').innerText()).to.match(/broken since 2026-01-26.*Night 26\./s);

        await choose(test(broken).getByTitle('2026-01-03 02:00'));
        expect(await panel.locator('pre').innerText()).to.equal(`Night 3. ${realMessage('v1.22.4', broken)}`);
        expect(await isOnScreen(panel.locator('pre'))).to.equal(true);
        expect(await panel.getByRole('link').count(), 'that night has no report').to.equal(0);

        await choose(test(broken).getByTitle('2026-01-28 02:00'));
        await choose(panel.getByRole('button', { name: 'Newer' }));
        expect(await panel.innerText()).to.match(/2026-01-29 02:00.*Night 29\./s);
        await choose(panel.getByRole('link'));
        await page.waitForURL(`${pathToFileURL(at('moved', '30', 'night 29', 'report.html'))}#${broken}`);
        expect(await page.locator('body').innerText()).to.contain('Night 29.');
        expect(errors).to.eql([]);
      });

      it('shows all of 60 runs, and finds two words in any order', async () => {
        const { page, test } = await visit('60', screen);
        const cells = test(broken).locator('.grid button');
        await cells.last().scrollIntoViewIfNeeded();
        expect(await cells.count()).to.equal(60);
        expect([await isOnScreen(cells.first()), await isOnScreen(cells.last())]).to.eql([true, true]);
        expect((await cells.last().boundingBox())!.width).to.be.above(screen === 'phone' ? 21 : 6);
        await test(broken).locator('.opener').click();
        expect(await page.evaluate('document.documentElement.scrollWidth')).to.equal(screens[screen].viewport.width);

        const found = async (words: string) => {
          await page.getByLabel('Filter tests').fill(words);
          return page.locator('.test:not([hidden]) .opener').allTextContents();
        };
        expect(await found('grace  Termination')).to.have.members([
          'termination.grace-period',
          'termination.shortened-grace',
        ]);
        expect(await found('unmounted volume')).to.eql([broken]);
      });
    });
  }

  it('reaches a red cell, its neighbours and its report by keyboard alone', async () => {
    const { page, test, panel } = await visit('30', 'laptop');
    const press = async (...keys: string[]) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await page.getByLabel('Only those that need attention').focus();
    await press('Tab', 'Tab');
    expect(await panel.innerText()).to.contain('Night 30.');
    await press('Home', 'ArrowLeft', 'ArrowRight', 'ArrowRight');
    expect(await panel.innerText()).to.contain('Night 3.');
    await press('Tab', 'Escape');
    expect(await panel.count()).to.equal(0);
    expect(await test(broken).locator(':focus').getAttribute('title')).to.contain('2026-01-03');
    await press('End', 'ArrowLeft', 'Tab', 'Enter');
    await page.waitForURL(`**/night%2029/report.html#${broken}`);
  });
}
