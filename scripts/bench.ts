// `npm run bench [PART…]`: every figure in docs/figures.md. It measures the built package, and wants the machine to itself.
import { availableParallelism, totalmem } from 'node:os';
import { benchFlakes } from './bench/flakes.js';
import { benchHunt } from './bench/hunt.js';
import { benchCommands, benchOverlap, benchRun, benchSize } from './bench/runs.js';
import { benchWatch } from './bench/watch.js';

const parts: Record<string, () => Promise<string[]>> = {
  commands: benchCommands,
  flakes: benchFlakes,
  run: benchRun,
  overlap: benchOverlap,
  size: benchSize,
  hunt: benchHunt,
  watch: benchWatch,
};
const asked = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts);
const unknown = asked.find((name) => !(name in parts));
if (unknown !== undefined) {
  console.error(`There is no part "${unknown}". The parts are: ${Object.keys(parts).join(', ')}.`);
  process.exit(2);
}

console.log(`${availableParallelism()} cores, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`);
for (const [name, part] of Object.entries(parts)) {
  if (asked.includes(name)) console.log(['', name, ...(await part()).map((line) => `  ${line}`)].join('\n'));
}
