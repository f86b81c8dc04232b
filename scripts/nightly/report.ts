import { join } from 'node:path';
import { readHistory } from '../../helpers/flakes/read.js';
import { type FlakeSummary, summarise } from '../../helpers/flakes/summary.js';
import type { TestSummary } from '../../helpers/flakes/test-summary.js';
import { replaceFile } from '../../helpers/history/results-file.js';
import {
  headlineLines,
  headlinesOf,
  formatDashboard,
  formatMarkdown,
  leftOutLines,
} from '../../helpers/report/flakes/index.js';
import { firstLine, printable } from '../../helpers/report/terminal-text.js';
import { exitCode } from '../../helpers/support/exit.js';
import { loadCatalogue } from '../../suites/catalogue.js';
import { type Accepted, staleEntries } from './accepted.js';
import { leadOf } from './lead.js';
import { newsOf } from './news.js';
import { listNights, readHunts } from './nights.js';
import { judgeHunt, worstOf } from './outcomes.js';

const outcomeWords: Record<number, string> = {
  [exitCode.ok]: 'green',
  [exitCode.failed]: 'failed',
  [exitCode.refused]: 'a release or a hunt has no results',
  [exitCode.undecided]: 'undecided',
};

/** Writes the dashboard and the summary into the history folder, and gives the night's exit code. */
export async function reportNight(
  history: string,
  night: string,
  releases: string[],
  accepted: Accepted,
): Promise<number> {
  const read = (nights: string[]): ReturnType<typeof readHistory> =>
    readHistory(
      nights.map((name) => join(history, name)),
      'release',
    );
  const earlier = listNights(history).filter((name) => name < night);
  const rates: FlakeSummary = summarise(read([...earlier, night]));
  const news = releases.map((release) => newsOf(history, night, release, accepted));
  const isAccepted = ({ id, group }: TestSummary): boolean =>
    news.some(
      ({ run }) => run.results?.cluster.kubernetesVersion === group && run.accepted.some((check) => check.id === id),
    );
  const regressed = summarise(read([night]), read(earlier)).tests.filter(
    (test) => test.change === 'regressed' && !isAccepted(test),
  );
  const hunts = readHunts(history, night).map((hunt) => judgeHunt(hunt, accepted));
  const results = news.flatMap(({ run }) => run.results ?? []);
  const findings = hunts.flatMap((hunt) => hunt.findings ?? []);
  // The stack that left no results may be the one that needs an entry.
  const isComplete = results.length === news.length && findings.length === hunts.length;
  const stale = isComplete ? staleEntries(accepted, await loadCatalogue(), results, findings) : [];

  const code = worstOf([
    ...news.map(({ run }) => run.outcome),
    ...hunts.map(({ outcome }) => outcome),
    regressed.length > 0 || news.some(({ lastGreen }) => lastGreen?.changes.regressed) ? exitCode.failed : exitCode.ok,
    rates.leftOut.length > 0 ? exitCode.undecided : exitCode.ok,
  ]);
  const lead = leadOf(`Night of ${night}: ${outcomeWords[code]}`, {
    releases: news,
    hunts,
    regressed,
    stale,
    leftOut: leftOutLines(rates),
    isGreen: code === exitCode.ok,
  });
  const [summaryFile, dashboardFile] = [join(history, 'summary.md'), join(history, 'dashboard.html')];
  replaceFile(summaryFile, formatMarkdown(rates, lead));
  replaceFile(dashboardFile, formatDashboard(rates, lead, dashboardFile));

  const found = headlinesOf(rates).map(({ heading, headlines }) => ({ heading, items: headlineLines(headlines) }));
  const sections = [...lead.sections, ...found].flatMap(({ heading, items }) => [
    '',
    heading,
    ...items.map((item) => `  ${firstLine(item)}`),
  ]);
  console.log(printable(['', lead.title, ...sections, ''].join('\n')));
  console.log(`Summary:   ${summaryFile}\nDashboard: ${dashboardFile}`);
  return code;
}
