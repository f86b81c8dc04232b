import { expect } from 'chai';
import { describe, it } from 'mocha';
import type { Page } from 'playwright-core';
import { formatRunPage } from '../../../helpers/report/run-page.js';
import { useBrowser } from '../../support/browser.js';
import { describeApplicationPage } from './application-page.js';
import { at, check, flakyCheck, life, overlapFailure, overlapRecord, record, results } from './builders.js';
import { describeRealRuns } from './real-runs.js';

const calm = record([life('web', 0, 5)]);
const overlapPath = overlapFailure.attempts[0].record;
const report = formatRunPage(
  results([
    check('static.replace-grace', { scenario: overlapFailure.scenario }, { record: overlapPath }),
    check('reboot.pods-healthy', {}, { record: 'records/reboot.jsonl' }),
    check('reboot.volume-data', { verdict: 'skipped', message: 'Needs storage.' }),
    check('namespace.conditions', {
      verdict: 'known',
      knownIssue: { reason: 'A bug.', link: 'https://example.com/1' },
    }),
    overlapFailure,
  ]),
  (path) => (path === overlapPath ? overlapRecord : calm),
);

const shownChecks = (page: Page) => page.locator('.check:visible > summary code').allTextContents();
const shownTimelines = (page: Page) => page.locator('#timelines h3:visible').allTextContents();

describe('report.html in a browser', () => {
  const open = useBrowser();
  describeRealRuns(open);
  describeApplicationPage(open);

  it('opens with no request and no error, failures on top and open', async () => {
    const { page, requests, errors } = await open(report);
    expect(await page.locator('.check > summary .badge').allInnerTexts()).to.eql([
      '✗ fail',
      '! known',
      '– skipped',
      '✓ pass',
      '✓ pass',
    ]);
    expect(await page.locator('.check[open]').innerText()).to.include(overlapFailure.again);
    expect(await page.getByRole('region', { name: 'Cluster' }).innerText()).to.include('containerd://1.7.24');
    expect([...requests, ...errors]).to.eql([]);
  });

  it('shows on a closed entry that parts were not checked, and lists them inside', async () => {
    const checks = [
      check('a.part', { notChecked: ['<b>Routes</b>.', 'Leases.'] }),
      check('a.whole', { notChecked: [] }),
    ];
    const { page } = await open(formatRunPage(results(checks), () => undefined));
    expect(await page.locator('.not-checked:visible').allInnerTexts()).to.eql(['2 parts not checked']);
    expect(await page.locator('.check li:visible').count()).to.equal(0);
    await page.locator('.not-checked').click();
    expect(await page.locator('.check li:visible').allInnerTexts()).to.eql(['<b>Routes</b>.', 'Leases.']);
  });

  it('shades the overlap from the new start to the old death, across both lanes', async () => {
    const { page } = await open(report);
    const timeline = page.locator('.check[open] .timeline');
    const box = async (selector: string) => (await timeline.locator(selector).last().boundingBox())!;
    const [shade, old, next] = [await box('rect.is-breach'), await box('.is-terminating'), await box('.is-running')];
    const upper = (await timeline.locator('rect.is-breach').first().boundingBox())!;
    expect(await timeline.locator('.overlap-label text').textContent()).to.equal('overlap 15.4 s');
    expect(shade.x).to.be.closeTo(next.x, 4);
    expect(shade.x + shade.width).to.be.closeTo(old.x + old.width, 4);
    expect(upper.y).to.be.below(old.y);
    expect(upper.y + upper.height).to.be.closeTo(shade.y, 1);
    expect(shade.y + shade.height).to.be.above(next.y + next.height);
    expect(await timeline.locator('.broken .caption').textContent()).to.include('-15.4 s, but promised at least 0.0 s');
  });

  it('filters checks and timelines by area and verdict', async () => {
    const { page } = await open(report);
    await page.getByLabel('Area').selectOption('reboot');
    expect(await shownChecks(page)).to.eql(['reboot.volume-data', 'reboot.pods-healthy']);
    expect(await shownTimelines(page)).to.eql(['the scenario of reboot.pods-healthy']);
    await page.getByLabel('Verdict').selectOption('fail');
    expect(await page.getByRole('status').innerText()).to.equal('0 of 5 checks');
    expect(await page.locator('#timelines').isVisible()).to.equal(false);
    await page.getByLabel('Area').selectOption('all');
    expect(await shownChecks(page)).to.eql([overlapFailure.id]);
    expect(await shownTimelines(page)).to.eql([overlapFailure.scenario]);
  });

  it('works from the keyboard alone', async () => {
    const { page } = await open(report);
    const press = async (...keys: string[]) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await press('Tab', 'Tab', 'Tab', 'Tab', 'Tab', 'p');
    expect(await shownChecks(page)).to.eql(['static.replace-grace', 'reboot.pods-healthy']);
    await press('Tab', 'Tab', 'Enter', 'Tab', 'Enter');
    expect(await page.locator(':target h3').textContent()).to.equal(overlapFailure.scenario);
    await press('Tab', 'Tab', 'Tab', 'Enter');
    expect(await page.locator(':target details[open] table').textContent()).to.include('4.20 sweb (old)TERM');
  });

  it('reads in full with scripts turned off', async () => {
    const { page } = await open(report, { javaScriptEnabled: false }, '#reboot.pods-healthy');
    expect(await shownChecks(page)).to.have.length(5);
    expect(await page.locator('#filters:visible, .copy:visible').count()).to.equal(0);
    expect(await page.locator(':target').isVisible()).to.equal(true);
  });

  it('says so when a check does not say where it was broken', () => {
    const failure = check('a.vague', { verdict: 'fail' }, { record: 'records/a.jsonl' });
    expect(formatRunPage(results([failure]), () => calm)).to.include('so nothing is marked in red');
    expect(report).not.to.include('so nothing is marked in red');
  });

  it('follows the light or dark setting', async () => {
    const { page } = await open(report);
    const textIsBrighter = () =>
      page.evaluate(() => {
        const { color, backgroundColor } = getComputedStyle(document.body);
        return parseInt(color.slice('rgb('.length)) > parseInt(backgroundColor.slice('rgb('.length));
      });
    expect(await textIsBrighter()).to.equal(false);
    await page.emulateMedia({ colorScheme: 'dark' });
    expect(await textIsBrighter()).to.equal(true);
  });

  it('links files by relative path, and known issues by URL', async () => {
    const { page } = await open(report);
    const links = await page.locator('a').evaluateAll((all) => all.map((link) => link.getAttribute('href')));
    expect(links).to.include.members([`./${overlapPath}`, './evidence/static/replace.1.1', 'https://example.com/1']);
  });

  it('shows markup from a pod as text', async () => {
    const text = `"'></title></svg></script><img src="x.png" onerror="document.title='ran'"><b>&amp;</b>`;
    const knownIssue = { reason: text, link: 'javascript:void(0)' };
    const failure = check(
      text,
      { verdict: 'fail', message: text, again: text, fixedIn: `${text}: javascript:void(0)`, knownIssue },
      {
        node: text,
        record: text,
        evidence: 'javascript:void(0)',
        measures: [{ name: text, lane: text, from: at(0), ms: 1 }],
        breaches: [{ lane: text, from: at(1), to: at(2), what: text }],
      },
    );
    const pod = life(text, 0, 5, { marks: [{ event: text, at: at(1), detail: text }] });
    const { page, requests, errors } = await open(
      formatRunPage(results([failure], { notes: [text] }), () => record([pod])),
    );
    expect(await page.locator('.check .message').innerText()).to.equal(text);
    expect(await page.locator('.check .lane-name').getAttribute('title')).to.equal(text);
    expect(await page.locator('img, b, a[href^="javascript"]').count()).to.equal(0);
    expect([...requests, ...errors]).to.eql([]);
  });

  it('draws every attempt that did not pass, a few that did, and says so', async () => {
    const read = new Set<string>();
    const markup = formatRunPage(results([flakyCheck('a.race', 7, 200)]), (path) => (read.add(path), calm));
    const { page } = await open(markup);
    expect(await page.locator('#timelines .badge.fail').count()).to.equal(7);
    expect(await page.locator('#timelines .badge.pass').count()).to.equal(2);
    expect(read.size).to.equal(9);
    expect(await page.locator('#timelines > p').innerText()).to.include('Not drawn: 191 passing attempts');
    expect(await page.locator('.attempts tbody tr').count()).to.equal(200);
  });
});
