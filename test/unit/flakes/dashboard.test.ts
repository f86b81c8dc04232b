import { expect } from 'chai';
import { beforeEach, describe, it } from 'mocha';
import { formatDashboard } from '../../../helpers/report/flakes/index.js';
import { useBrowser } from '../../support/browser.js';
import { check, results, saveRun, summaryOf, useFolder } from './support.js';

describe('the flake dashboard', () => {
  const at = useFolder();
  const open = useBrowser();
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
    const cells = await worst.locator('.grid i').evaluateAll((all) => all.map((cell) => cell.className));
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
    const cause = page.getByText(message, { exact: true });
    expect(await cause.isVisible()).to.equal(false);
    await page.getByRole('button', { name: 'reboot.<b>flaky</b>' }).press('Enter');
    expect(await cause.isVisible()).to.equal(true);
    expect(await page.locator('img, b').count()).to.equal(0);
  });

  it('filters by name and by need of attention', async () => {
    const { page } = await open(formatDashboard(summaryOf([at()])));
    const shown = () => page.locator('.test:visible button').allInnerTexts();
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
    expect(await page.locator('.group h2').allInnerTexts()).to.eql(['v1.34.3', 'v1.33.4']);
    expect(await page.locator('.group').last().locator('.grid i').count()).to.equal(2);
    expect(await page.evaluate('document.documentElement.scrollWidth')).to.equal(380);
  });
});
