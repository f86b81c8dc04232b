import { join } from 'node:path';
import { readHistory } from '../../helpers/flakes/read.js';
import { type FlakeSummary, summarise } from '../../helpers/flakes/summary.js';
import { exitCode } from '../../helpers/history/exit.js';
import { replaceFile } from '../../helpers/history/results-file.js';
import {
  findingLines,
  findingsOf,
  formatDashboard,
  formatMarkdown,
  leftOutLines,
} from '../../helpers/report/flakes/index.js';
import { firstLine, printable } from '../../helpers/report/terminal-text.js';
import { leadOf, newsOf } from './news.js';
import { listNights, outcomeOf } from './nights.js';

const worstFirst = [exitCode.failed, exitCode.refused, exitCode.undecided];
const outcomeWords: Record<number, string> = {
  [exitCode.ok]: 'green',
  [exitCode.failed]: 'failed',
  [exitCode.refused]: 'a release has no results',
  [exitCode.undecided]: 'undecided',
};

export function worstOf(codes: number[]): number {
  return worstFirst.find((code) => codes.includes(code)) ?? exitCode.ok;
}

/** Writes the dashboard and the summary into the history folder, and gives the night's exit code. */
export function reportNight(history: string, night: string, releases: string[]): number {
  const read = (nights: string[]): ReturnType<typeof readHistory> =>
    readHistory(
      nights.map((name) => join(history, name)),
      'release',
    );
  const earlier = listNights(history).filter((name) => name < night);
  const rates: FlakeSummary = summarise(read([...earlier, night]));
  const regressed = summarise(read([night]), read(earlier)).tests.filter(({ change }) => change === 'regressed');
  const news = releases.map((release) => newsOf(history, night, release));

  const code = worstOf([
    ...news.map(({ run }) => outcomeOf(run)),
    regressed.length > 0 || news.some(({ lastGreen }) => lastGreen?.changes.regressed) ? exitCode.failed : exitCode.ok,
    rates.leftOut.length > 0 ? exitCode.undecided : exitCode.ok,
  ]);
  const lead = leadOf(`Night of ${night}: ${outcomeWords[code]}`, news, regressed);
  const [summaryFile, dashboardFile] = [join(history, 'summary.md'), join(history, 'dashboard.html')];
  replaceFile(summaryFile, formatMarkdown(rates, lead));
  replaceFile(dashboardFile, formatDashboard(rates, lead, dashboardFile));

  const found = findingsOf(rates).map(({ heading, findings }) => ({ heading, items: findingLines(findings) }));
  const sections = [...lead.sections, ...found].flatMap(({ heading, items }) => [
    '',
    heading,
    ...items.map((item) => `  ${firstLine(item)}`),
  ]);
  console.log(printable(['', lead.title, ...sections, '', ...leftOutLines(rates)].join('\n')));
  console.log(`Summary:   ${summaryFile}\nDashboard: ${dashboardFile}`);
  return code;
}
