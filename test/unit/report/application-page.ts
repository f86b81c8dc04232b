/** The page of a real run of test/stacks/store, as its owner reads it. It shares the browser of run-page.test.ts. */
import { expect } from 'chai';
import { describe, it } from 'mocha';
import { readResults } from '../../../helpers/history/results-file.js';
import { formatRunPage } from '../../../helpers/report/run-page.js';
import { sample } from '../run/samples.js';

const pageOf = (results) => formatRunPage(results, () => undefined);
const focused = (page) =>
  page.evaluate(() => document.activeElement.getAttribute('aria-label') ?? document.activeElement.id);

export function describeApplicationPage(open) {
  describe("of a user's application", () => {
    const store = () => readResults(sample('workloads-store'));

    it('has a row for each workload and a column for each check', async () => {
      const { page, errors, requests } = await open(pageOf(store()));
      expect(await page.locator('.grid tbody th').allInnerTexts()).to.eql([
        'Deployment/web',
        'StatefulSet/ledger',
        'StatefulSet/basket',
      ]);
      expect(await page.locator('.grid thead th').allInnerTexts()).to.eql(
        'Workload stops-on-term finishes-requests rollout drain reboot crash keeps-data namespace'.split(' '),
      );
      expect(await page.locator('.grid td').first().innerText()).to.match(/pass\s+\d+\.\d s of 10.0 s to spare/);
      expect([...errors, ...requests]).to.eql([]);
    });

    it('tells each flaw once, the worst first and warnings last, with its change and its line', async () => {
      const { page } = await open(pageOf(store()));
      const flaws = await page.locator('.flaw').allInnerTexts();
      expect(flaws[0]).to.match(
        /fail\s+StatefulSet\/basket[^]*Have it write first[^]*store.yaml:\d+[^]*acknowledged writes are gone/,
      );
      const probes = flaws.filter((flaw) => flaw.includes('Add a readinessProbe'));
      expect(probes).to.have.length(1);
      expect(probes[0]).to.match(/Shown by\s+drain\s+rollout/);
      expect(flaws.at(-1)).to.match(/warning[^]*never wrote to the claim uploads/);
      expect(await page.locator('#not-checked').textContent())
        .to.contain('Needs a client')
        .and.contain('page cache');
    });

    it('gives the margin of a flaw that took too long, also in a run from before flaws were stored', async () => {
      const { page } = await open(pageOf(readResults(sample('workloads-flawed'))));
      expect(await page.locator('.flaw', { hasText: 'did not exit by itself' }).innerText()).to.match(
        /Margin\s+none: delete to exit took all of its 4.0 s/,
      );
      expect(await page.locator('.gaps[open]').innerText()).to.contain('never became ready');
    });

    for (const width of [1280, 390])
      it(`leads from a cell to its flaw and on to the check by keyboard, at ${width} px`, async () => {
        const { page, errors } = await open(pageOf(store()), { viewport: { width, height: 720 } });
        for (
          let presses = 0;
          presses < 40 && (await focused(page)) !== 'StatefulSet/basket, keeps-data: fail';
          presses++
        )
          await page.keyboard.press('Tab');
        await page.keyboard.press('Enter');
        expect(await focused(page)).to.equal('flaw-1');
        for (const key of ['Tab', 'Enter']) await page.keyboard.press(key);
        await page.locator('[id="workload.statefulset-basket.keeps-data"]').waitFor();
        const rightEdges = await page
          .locator('.grid .badge, .flaw dd')
          .evaluateAll((all) => all.map((each) => each.getBoundingClientRect().right));
        expect(Math.max(...rightEdges)).to.be.within(1, width);
        expect([errors, await page.evaluate(() => document.documentElement.scrollWidth)]).to.eql([[], width]);
      });

    it('shows what the manifests and the application say as text', async () => {
      const results = store();
      const markup = '<img src=x onerror=alert(1)>';
      results.workloads[0].title = `"${markup}`;
      for (const flaw of results.checks.flatMap(({ attempts }) => attempts[0].flaws ?? []))
        Object.assign(flaw, { seen: markup, source: { file: markup, line: 1 } });
      const { page, errors } = await open(pageOf(results));
      expect([await page.locator('img').count(), errors]).to.eql([0, []]);
      expect(await page.locator('.flaw').first().innerText()).to.contain(`${markup}:1`);
    });
  });
}
