// Takes the place of podlife in the nightly job's tests. Its first argument says what each release and the hunt do.
import { mkdirSync, writeFileSync } from 'node:fs';
import { exitCodeOfHunt, writeFindings } from '../../../helpers/search/findings.js';
import { hunted } from './hunted.js';
import { check, results, saveRun } from './support.js';

const [plan, ...args] = process.argv.slice(2);
const flag = (name: string) => args[args.indexOf(name) + 1];
const [release, out] = [flag('--kubernetes-version'), flag('--out')];
const attempts: string = JSON.parse(plan)[release];

/** `found` is "STATUS SIGNATURE", or empty. */
function hunt(found: string) {
  if (found === 'no cluster') process.exit(2);
  const findings = hunted(found ? [found] : [], release);
  mkdirSync(out);
  writeFindings(out, findings);
  writeFileSync(`${out}/args.json`, JSON.stringify(args));
  process.exit(exitCodeOfHunt(findings));
}

function finish(letters: string, code: number) {
  const more = { runId: out, startedAt: new Date().toISOString(), interrupted: code === 130 };
  saveRun(out, results(0, [check('static.a', letters)], more, `v${release}`));
  writeFileSync(`${out}/args.json`, JSON.stringify(args));
  process.exit(code);
}

if (args[0] === 'hunt') hunt(JSON.parse(plan).hunt);
else if (attempts === 'no cluster') process.exit(2);
else if (attempts === 'interrupt') {
  process.on('SIGINT', () => finish('I', 130));
  setTimeout(() => process.exit(99), 30_000);
  // The test sees this file, and interrupts the nightly job in its own process.
  writeFileSync(JSON.parse(plan).waiting, '');
} else finish(attempts, attempts.includes('F') ? 1 : 0);
