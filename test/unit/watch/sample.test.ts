// Real watches of drains, and of a kubeadm upgrade. Of their two applications, cart ignores TERM and has one node.
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { readResults } from '../../../helpers/history/results-file.js';
import { formatRunPage } from '../../../helpers/report/run-page.js';
import { judgeWatchAgain } from '../../../helpers/watch/saved-watch.js';
import { useBrowser } from '../../support/browser.js';
import { root, temporaryFolder } from '../../support/cli.js';
import { catalogue } from '../rules/judging.js';

const sample = join(root, 'test/samples/watch');
const judged = (folder = sample) => judgeWatchAgain(folder, readResults(folder), catalogue);

describe('a saved watch', () => {
  const open = useBrowser();

  for (const name of ['watch', 'watch-upgrade'])
    it(`names the flaws of one application in ${name}, and blames nothing else`, async () => {
      const { checks, errors } = await judged(join(root, 'test/samples', name));
      const failed = checks.filter(({ verdict }) => !['pass', 'skipped'].includes(verdict));
      expect(failed.map(({ id }) => id)).to.deep.equal(['watch.stops-on-term', 'watch.stays-served']);
      for (const { message } of failed) expect(message).to.include('shop/cart-').and.not.include('front');
      expect(errors).to.deep.equal([]);
    });

  it('gives no pass to a rule that it could not have found broken', async () => {
    const { checks } = await judged();
    expect(checks.find(({ id }) => id === 'invariant.no-early-kill').verdict).to.equal('skipped');
  });

  for (const [words, damage] of [
    ['line 31 is torn', (lines) => lines.with(30, lines[30].slice(0, 20))],
    ['it is cut short', (lines) => lines.slice(0, 60)],
  ])
    it(`is refused if ${words}`, async () => {
      const folder = temporaryFolder();
      cpSync(sample, folder, { recursive: true });
      const record = join(folder, 'records/watch/cluster.1.1.jsonl');
      writeFileSync(record, damage(readFileSync(record, 'utf8').split('\n')).join('\n'));
      expect(await judged(folder).catch(({ message }) => message)).to.include(words);
    });

  it('has a page with a row for each node that changed, and then each workload, worst first', async () => {
    const { page, errors } = await open(formatRunPage(await judged(), () => undefined));
    const rows = await page.locator('.happened tbody tr').allInnerTexts();
    expect(rows).to.have.length(4);
    expect(rows[0]).to.match(/-worker\s.*cordoned for.*kubelet started/s);
    expect(rows[2].split('\t')).to.deep.equal(['Deployment shop/cart', '2', '–', '2', '12.0 s', '–']);
    expect(errors).to.deep.equal([]);
  });
});
