import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from 'chai';
import { after, before, describe, it } from 'mocha';
import type { Page } from 'playwright-core';
import { readResults } from '../../../helpers/history/results-file.js';
import { formatDashboard } from '../../../helpers/report/flakes/index.js';
import { writeReports } from '../../../helpers/report/write-reports.js';
import { useBrowser } from '../../support/browser.js';
import { deriveHistory, newRelease } from './derived-nights.js';
import { check, flakes, results, saveRun, summaryOf } from './support.js';

const [broken, known, mended] = ['reboot.no-leaks', 'static.converges', 'namespace.bulk'];

const viewOf = (page: Page) =>
  page.evaluate(() => {
    const texts = (selector: string) => [...document.querySelectorAll(selector)].map(({ textContent }) => textContent);
    return {
      words: document.querySelector<HTMLInputElement>('#search')!.value,
      attention: document.querySelector<HTMLInputElement>('#attention')!.checked,
      shown: texts('.test:not([hidden]) .opener'),
      open: texts('.opener[aria-expanded=true]'),
      unfolded: texts('details[open] summary'),
      run: texts('.run strong'),
    };
  });

describe('the dashboard of an upgrade', () => {
  const open = useBrowser();
  let folder = '';
  const at = (...names: string[]) => join(folder, ...names);

  before(async () => {
    folder = mkdtempSync(join(tmpdir(), 'podlife-upgrade-'));
    deriveHistory(at('runs'), {
      verdicts: {
        [broken]: (night) => night > 24 && 'F',
        [known]: (night) => night > 14 && 'K',
        [mended]: (night) => night > 7 && night < 15 && 'F',
      },
      slower: { 'termination.grace-period': (night) => (night > 14 ? 2 : 1) },
      machine: (night) => (night > 19 ? 1.5 : 1),
    });
    const night = at('runs', newRelease, 'night 27');
    writeReports(night, readResults(night));
    await flakes(at('runs'), '--by', 'release', '--html', at('page.html'));
  });
  after(() => rmSync(folder, { recursive: true }));

  async function visit(address = pathToFileURL(at('page.html')).href) {
    const { page, errors } = await open('');
    await page.goto(address);
    return { page, errors, test: (id: string) => page.locator(`[id="test-${id}"]`) };
  }

  it('opens with what it changed, and dates the rest', async () => {
    const { page, test } = await visit();
    const lines = (await page.locator('#findings').innerText()).split('\n').filter(Boolean);
    const expected = [
      /^What changed from 1.33.4 to 1.34.3, on 2026-01-15 02:00$/,
      /^static.converges pass → known/,
      /^It was known.$/,
      /^namespace.bulk fail → pass/,
      /^termination.grace-period duration rose from 9\d.\d s to 1[89]\d.\d s$/,
      /^The clusters also differ in runtime/,
      /^Began to fail$/,
      /^reboot.no-leaks broke on 2026-01-25 02:00/,
      /^It was fail.$/,
      /^Mended$/,
      /^namespace.bulk was broken from 2026-01-08 02:00 \(1.33.4\), mended on 2026-01-15 02:00 \(1.34.3\)$/,
      /^Times that changed$/,
      /^The machine got slower on 2026-01-20 02:00/,
    ];
    expect(lines).to.have.length(expected.length);
    expected.forEach((pattern, index) => expect(lines[index]).to.match(pattern));
    expect((await viewOf(page)).shown.slice(0, 2)).to.eql([known, broken]);
    expect(await test(mended).locator('.badge').allTextContents()).to.eql(['✓ mended', '✓ mended']);
  });

  it("gives the view that was left after a run's report and Back, after a reload, and in a fresh tab", async () => {
    const { page, errors, test } = await visit();
    await page.locator('details summary').first().click();
    await page.getByLabel('Filter tests').fill('reboot  1.34');
    await page.getByLabel('Only those that need attention').check();
    await test(broken).locator('.opener').click();
    await test(broken).getByTitle('2026-01-26').click();
    await page.keyboard.press('ArrowRight');
    const left = await viewOf(page);
    expect(left).to.deep.include({ open: [broken], run: ['2026-01-27 02:00, v1.34.3: 1 fail'] });
    expect([left.shown.length, left.unfolded.length]).to.eql([3, 1]);

    await page.locator('.run a').click();
    await page.waitForURL(`**/report.html#${broken}`);
    await page.goBack();
    expect(await viewOf(page)).to.eql(left);
    await page.reload();
    expect(await viewOf(page)).to.eql(left);

    const fresh = await visit(page.url());
    expect(await viewOf(fresh.page)).to.eql(left);
    const { y } = (await fresh.page.locator('.run').boundingBox())!;
    expect(y).to.be.within(0, fresh.page.viewportSize()!.height);
    expect([...errors, ...fresh.errors]).to.eql([]);
  });

  it('goes Back and Forward between a filter and a link to a test, with one entry for all the typing', async () => {
    const { page } = await visit();
    const entries = await page.evaluate('history.length');
    await page.getByLabel('Filter tests').pressSequentially('volume');
    expect(await page.evaluate('history.length')).to.equal(entries);
    const filtered = await viewOf(page);
    await page.locator('#findings').getByRole('link', { name: known }).click();
    const linked = await viewOf(page);
    expect([new URL(page.url()).hash, linked.words, linked.open]).to.eql([`#test-${known}`, '', [known]]);
    await page.goBack();
    expect(await viewOf(page)).to.eql(filtered);
    await page.goForward();
    expect(await viewOf(page)).to.eql(linked);
    await page.getByRole('button', { name: known }).click();
    expect(page.url()).not.to.contain('#');
  });

  it('keeps odd names and words whole, and passes over what an address names in vain', async () => {
    const id = 'a&b=c #100% "é" <i>+';
    for (const run of ['one', 'two'])
      saveRun(at('odd', run), results(0, [check(id, 'F'), check('z', 'P')], { runId: run }));
    const markup = formatDashboard(summaryOf([at('odd')]));
    const { page, errors } = await open(markup, undefined, `#test-${id}`);
    expect((await viewOf(page)).open).to.eql([id]);
    await page.getByLabel('Filter tests').fill('&b= #100%');
    await page.locator('.grid button').nth(1).click();
    await page.reload();
    expect(await viewOf(page)).to.deep.include({ words: '&b= #100%', shown: [id], open: [id] });
    expect(await page.locator('.run code').innerText()).to.equal(at('odd', 'two'));

    await page.goto(`${page.url().split('#')[0]}#open=gone&test=z&run=never&%=%E0`);
    expect(await viewOf(page)).to.deep.include({ words: '', shown: [id, 'z'], open: [], run: [] });
    expect(errors).to.eql([]);
  });
});
