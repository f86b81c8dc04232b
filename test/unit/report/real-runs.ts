/** The page of real runs, as someone on call reads it. It shares the browser of run-page.test.ts. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { before, describe, it } from 'mocha';
import { readResults } from '../../../helpers/history/results-file.js';
import { outlineOf, readOutline } from '../../../helpers/model/outline.js';
import { formatRunPage } from '../../../helpers/report/run-page.js';
import { checks, draftOf, judgeReal } from '../checks/sample.js';
import { copyOf, judge, sample } from '../run/samples.js';

const [laptop, phone] = [
  { width: 1280, height: 720 },
  { width: 390, height: 720 },
];

/** In the page: whether all of each element is on the screen. */
const areOnScreen = (elements) =>
  elements.length > 0 &&
  elements
    .map((element) => element.getBoundingClientRect())
    .every(({ top, bottom, left, right }) => top >= -1 && bottom <= innerHeight && left >= 0 && right <= innerWidth);

/** In the page: the lanes of which anything is drawn in the colour of a failure. */
const redLanes = (root) => {
  const red = getComputedStyle(document.querySelector('.badge.fail, .glance.fail h2')!).color;
  const isRed = (element) => ['fill', 'stroke', 'color'].some((paint) => getComputedStyle(element)[paint] === red);
  return [...root.querySelectorAll('.lane')]
    .filter((lane) => [...lane.querySelectorAll('*')].some(isRed))
    .map((lane) => lane.querySelector('.lane-name').title)
    .sort();
};

/** In the page: the labels that a line of a measure, or another label, runs into, or that have no backing. */
const struckLabels = (timeline) => {
  const shown = (selector) => [...timeline.querySelectorAll(selector)].filter((each) => each.getClientRects().length);
  const labels = shown('.word rect, .caption span');
  const meet = (a, b) => a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 1 && b.top < a.bottom - 1;
  const card = getComputedStyle(timeline.closest('.check')).backgroundColor;
  const isStruck = (label) =>
    ![getComputedStyle(label).fill, getComputedStyle(label).backgroundColor].includes(card) ||
    [...labels, ...shown('.measure line')].some(
      (other) => other !== label && meet(label.getBoundingClientRect(), other.getBoundingClientRect()),
    );
  return labels.filter(isStruck).map((label) => label.parentElement.textContent);
};

export function describeRealRuns(open) {
  describe('against a baseline', () => {
    it('leads with the verdict of the exit code, and what changed', async () => {
      const [folder, before] = [copyOf('format-2'), readResults(sample('format-2'))];
      const lost = before.checks.find(({ verdict }) => verdict === 'known');
      lost.verdict = 'pass';
      before.cluster.kubernetesVersion = 'v1.32.3';
      expect((await judge(folder, { baseline: [before] })).code).to.equal(1);
      const { page, errors } = await open(readFileSync(join(folder, 'report.html'), 'utf8'), { viewport: phone });
      const outcome = page.getByRole('region', { name: 'Outcome' });
      expect(await page.title()).to.match(/^Failed/);
      expect(await outcome.locator('h2').innerText()).to.contain(
        'Failed. 1 check that passed in the baseline no longer does.',
      );
      expect(await outcome.innerText()).to.contain('Kubernetes v1.32.3 → v1.34.3');
      const first = outcome.locator('li').first();
      expect(await first.innerText())
        .to.contain(lost.id)
        .and.contain('pass → known');
      await first.getByRole('link').click();
      expect(await page.locator(`[id="${lost.id}"]`).isVisible()).to.equal(true);
      expect([errors, await page.evaluate('document.documentElement.scrollWidth <= innerWidth')]).to.eql([[], true]);
    });
  });

  describe('of real runs', () => {
    const recent = readResults(sample('format-2'));
    let old;
    before(async () => ({ results: old } = await judge(copyOf('v1.22.4'))));

    /** Only the timelines of the named checks are drawn, which is most of the time that a page takes. */
    const pageOf = (run, ...ids) => {
      const folder = sample(run === old ? 'v1.22.4' : 'format-2');
      const wanted = run.checks.filter(({ id }) => ids.includes(id)).map(({ attempts }) => attempts[0].record);
      return formatRunPage(run, (path) => (wanted.includes(path) ? readOutline(join(folder, path)) : undefined));
    };
    const entry = (page, id) => page.locator(`.check:has(> [id="${id}"])`);
    const atBothWidths = async (page, look) => {
      for (const viewport of [laptop, phone]) {
        await page.setViewportSize(viewport);
        await look();
        expect(await page.evaluate(() => document.documentElement.scrollWidth)).to.equal(viewport.width);
      }
    };

    it('opens on whether the run passed, every failure by name, and what known means', async () => {
      const failures = old.checks.filter(({ verdict }) => verdict === 'fail').map(({ id }) => id);
      const runs = [
        { run: old, says: 'Failed. 7 of 62 checks', named: failures },
        { run: recent, says: 'Passed. No check failed, apart from 6 known issues.', named: [] },
      ];
      for (const { run, says, named } of runs) {
        const { page } = await open(pageOf(run));
        expect(await page.locator('.glance h2').innerText()).to.include(says);
        expect(await page.locator('.glance .fail a').allInnerTexts()).to.eql(named);
        expect(await page.locator('.glance p.muted').innerText()).to.match(/^Known means .* only with --strict/);
        const first = page.locator('.glance :is(h2, li.fail a, p.muted)');
        await atBothWidths(page, async () => expect(await first.evaluateAll(areOnScreen)).to.equal(true));
      }
    });

    it('opens a check from its link, and keeps the filters in the address', async () => {
      const { page, errors } = await open(
        pageOf(old),
        { viewport: phone },
        '?verdict=fail&area=nowhere#reboot.no-leaks',
      );
      const shown = () => page.locator('#filters [role=status]').innerText();
      expect(await page.locator('.check[open]:has(> :target) > summary:focus').evaluateAll(areOnScreen)).to.equal(true);
      expect(page.url()).to.match(/page\.html#reboot\.no-leaks$/);

      await page.getByLabel('Area').selectOption('static');
      await page.getByLabel('Verdict').selectOption('fail');
      await page.reload();
      expect([await shown(), new URL(page.url()).search]).to.eql(['2 of 62 checks', '?area=static&verdict=fail']);
      await page.locator('.glance a', { hasText: 'startup.poststart' }).dispatchEvent('click');
      await entry(page, 'startup.poststart').getByText('#startup.poststart').waitFor();
      await page.goBack();
      await page.waitForFunction(() => document.querySelector('#shown')!.textContent !== '62');
      await page.locator('button[type=reset]').press('Enter');
      expect([await shown(), new URL(page.url()).search]).to.eql(['62 of 62 checks', '']);
      expect(errors).to.eql([]);
    });

    it('draws and words a wait that ran out as one', async () => {
      const { page } = await open(pageOf(old, 'termination.readiness'));
      const wait = entry(page, 'termination.readiness').locator('.measure.broken');
      await atBothWidths(page, async () => {
        expect(await wait.innerText()).to.equal(
          'failing probe to unready: did not happen, and the wait ran out after 43.2 s',
        );
        expect(await wait.locator('.is-ran-out').isVisible()).to.equal(true);
      });
      expect(await wait.locator('line').evaluate((line) => getComputedStyle(line).strokeDasharray)).not.to.equal(
        'none',
      );
      expect(judgeReal('teardown.failed-add').measures.at(-1)).to.include({ ranOut: true, broken: true });
    });

    it('shows when each pod worked again after a rolling reboot, and a node that never came back', async () => {
      const rolling = { ...recent, checks: recent.checks.filter(({ id }) => id === 'reboot.pod-network') };
      const { page } = await open(pageOf(rolling, 'reboot.pod-network'));
      const senders = page.locator('.lane:has(.lane-name[title^=net])');
      await page.locator('article').scrollIntoViewIfNeeded();
      await atBothWidths(page, async () => {
        const about = await senders.locator('.about').allInnerTexts();
        expect(about.length).to.be.at.least(12);
        for (const text of about) expect(text.replaceAll('\n', '')).to.match(/on worker\d?works again at \d+\.\d s$/);
        expect(await senders.locator('.is-recovery:visible').count()).to.equal(about.length);
      });
      expect(await senders.locator('.is-cut-off title').allTextContents()).to.match(/cannot reach the API service/);
      expect(await senders.locator('.is-reaching').count()).to.be.above(await senders.count());
      expect(await page.locator('.return').last().innerText()).to.match(/up at .* pods worked again, the last at/);
      expect(await page.locator('article').textContent()).not.to.include('network: api');

      const draft = draftOf('reboot.pod-network');
      const { id, node, sentAt } = draft.history.operations('reboot').at(-1);
      Object.assign(draft.all({ type: 'answered', id })[0], { outcome: 'unknown', answer: undefined });
      draft.entries = draft.entries.filter((each) => each.node !== node || !(Number(each.life) * 1000 > sentAt));
      const { page: lost } = await open(formatRunPage(rolling, () => outlineOf(draft.history)));
      const lane = lost.locator(`.lane:has(.lane-name[title="node/${node}"])`);
      const [band, plot] = [await lane.locator('.is-outage').boundingBox(), await lane.locator('.plot').boundingBox()];
      expect(band.x + band.width).to.be.closeTo(plot.x + plot.width, 10);
      expect(await lane.locator('.return').textContent()).to.match(
        /not seen to come back\. (\d+) of \1 pods did not work/,
      );
    });

    it('marks in red what each check found broken, and nothing else', async () => {
      const found = {
        'namespace.pvc-kubelet-restart': ['volume/data'],
        'reboot.readiness-steady': ['a', 'b', 'c'],
        'namespace.pods-first': ['volume/config-map'],
        'termination.terminal-phase': ['exit-0', 'exit-7'],
        'static.replace-no-overlap': ['plain (new)', 'plain (old)'],
      };
      const { page } = await open(pageOf(old, ...Object.keys(found), 'teardown.del-retried'));
      for (const [id, lanes] of Object.entries(found))
        expect(await entry(page, id).evaluate(redLanes), id).to.eql(lanes);
      for (const [id, shown] of Object.entries({
        'static.replace-grace': '.is-overlap',
        'teardown.del-retried': '.is-failed',
      })) {
        const timeline = page.locator('article', { hasText: id });
        expect(await timeline.locator(`.lane ${shown}`).count()).to.be.above(0);
        expect(await timeline.evaluate(redLanes), id).to.eql([]);
      }

      const unready = draftOf('reboot.readiness-steady')
        .pod('a')
        .seen.findLast(({ state }) => !state.ready);
      const breach = judgeReal('reboot.readiness-steady').breaches.find(({ lane }) => lane === 'a');
      expect(unready.at).to.be.at.least(breach.from).and.below(breach.to);
    });

    it('copies a command from the keyboard, and fits a failure on a phone', async () => {
      const id = 'static.replace-no-overlap';
      const permissions = ['clipboard-read', 'clipboard-write'];
      const { page, errors } = await open(pageOf(old, id), { viewport: phone, permissions }, `#${id}`);
      for (const key of ['Tab', 'Tab', 'Enter']) await page.keyboard.press(key);
      await page.getByText('Copied', { exact: true }).waitFor();
      expect(await page.evaluate(() => navigator.clipboard.readText())).to.equal(
        old.checks.find((check) => check.id === id).again,
      );
      await entry(page, id)
        .locator('.timeline')
        .evaluate((timeline) => timeline.scrollIntoView());
      const telling = entry(page, id).locator('.lane-name, rect.is-breach, .overlap-label text, .caption span');
      expect(await telling.evaluateAll(areOnScreen)).to.equal(true);
      expect(errors).to.eql([]);
    });

    it('gives promises that stand alone, a link to the fix, and labels that no line strikes through', async () => {
      const leaning = /^(Its?|They|After it)\b|\balso holds?\b|\b(the|its|their) (whole )?period\b/;
      expect(checks.filter(({ guarantee }) => leaning.test(guarantee)).map(({ id }) => id)).to.eql([]);

      const ids = ['termination.readiness', 'termination.prestop-budget', 'static.apiserver-graceful'];
      const { page } = await open(pageOf(old, ...ids));
      expect(await entry(page, ids[0]).getByText('kubernetes/kubernetes#110309').getAttribute('href')).to.equal(
        'https://github.com/kubernetes/kubernetes/issues/110309',
      );
      await atBothWidths(page, async () => {
        for (const id of ids) expect(await entry(page, id).locator('.timeline').evaluate(struckLabels), id).to.eql([]);
      });
    });
  });
}
