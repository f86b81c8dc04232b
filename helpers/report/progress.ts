import { createInterface } from 'node:readline';
import { createLogUpdate } from 'log-update';
import type { CheckResult } from '../history/results.js';
import { formatSeconds } from '../support/duration.js';
import type { Progress } from '../support/progress.js';
import { colorsFor, defuseCiCommands, firstLine, glyphs, paint, plainText, printable } from './terminal-text.js';
import { notCheckedLines } from './wording.js';

export interface RunProgress extends Progress {
  /** The scenarios now running, and how many of all have ended. */
  running(labels: string[], done: number, total: number): void;
  checked(check: CheckResult): void;
  /** Takes the live lines away. Later lines are plain. */
  stop(): void;
}

type Output = NodeJS.WritableStream & { isTTY?: boolean; columns?: number };
type Input = NodeJS.ReadableStream & { isTTY?: boolean };

const redrawMs = 250;
const mostLabelsShown = 8;

/** Live on a terminal; plain lines in CI or a pipe. */
export function createProgress(
  stream: Output = process.stdout,
  input: Input = process.stdin,
  env = process.env,
): RunProgress {
  const colors = colorsFor(stream, env);
  const steps = new Set<{ label: string; began: number }>();
  let scenarios = { labels: [] as string[], done: 0, total: 0 };
  /** Set while a question is open, so that nothing is written over it. */
  let heldLines: string[] | undefined;
  // Hiding the cursor would install signal handlers, and those belong to the run.
  let live = canRedraw(stream, env) ? createLogUpdate(stream, { showCursor: true }) : undefined;
  const timer = live && setInterval(redraw, redrawMs).unref();

  function redraw(): void {
    if (!live || heldLines) return;
    const lines = [...steps].map(
      ({ label, began }) => `${firstLine(label)}… ${colors.dim(`${Math.floor((performance.now() - began) / 1000)} s`)}`,
    );
    const { labels, done, total } = scenarios;
    if (labels.length > 0) lines.push(colors.bold(`${done}/${total} scenarios done. Running:`));
    lines.push(...labels.slice(0, mostLabelsShown).map((label) => colors.dim(`  ${firstLine(label)}`)));
    if (labels.length > mostLabelsShown) lines.push(colors.dim(`  and ${labels.length - mostLabelsShown} more`));
    if (lines.length > 0) live(defuseCiCommands(lines.join('\n')));
    else live.clear();
  }

  function print(line: string): void {
    if (heldLines) {
      heldLines.push(line);
      return;
    }
    live?.clear();
    stream.write(`${defuseCiCommands(line)}\n`);
    redraw();
  }

  return {
    say: (line) => print(plainText(line)),

    async step(label, work) {
      const step = { label, began: performance.now() };
      steps.add(step);
      if (live) redraw();
      else print(`${firstLine(label)}…`);
      let outcome = 'stopped after';
      try {
        const result = await work();
        outcome = 'done in';
        return result;
      } finally {
        steps.delete(step);
        print(`${firstLine(label)}: ${colors.dim(`${outcome} ${formatSeconds(performance.now() - step.began)}`)}`);
      }
    },

    async confirm(facts, question) {
      print(plainText(facts));
      if (!input.isTTY || !stream.isTTY) return true;
      const held: string[] = [];
      heldLines = held;
      live?.clear();
      const answer = await ask(`${printable(question)} [y/N] `, input, stream);
      heldLines = undefined;
      held.forEach(print);
      return /^y(es)?$/i.test(answer.trim());
    },

    running(labels, done, total) {
      const started = labels.filter((label) => !scenarios.labels.includes(label));
      scenarios = { labels: [...labels], done, total };
      if (live) redraw();
      else for (const label of started) print(`[${done}/${total} done] started: ${firstLine(label)}`);
    },

    checked(check) {
      const { verdict, id, durationMs, message } = check;
      const word = paint(colors, verdict, `${glyphs[verdict]} ${verdict.padEnd('inconclusive'.length)}`);
      const time = colors.dim(`(${formatSeconds(durationMs)})`);
      const gaps = notCheckedLines(check).map((line) => colors.yellow(firstLine(line)));
      print([word, firstLine(id), time, firstLine(message), ...gaps].filter(Boolean).join(' '));
    },

    stop() {
      clearInterval(timer);
      live?.clear();
      live = undefined;
    },
  };
}

function canRedraw(stream: Output, env: NodeJS.ProcessEnv): boolean {
  const inCi = !['', '0', 'false'].includes(env.CI ?? '');
  // A terminal that nobody gave a size, as under `script` or `docker run -t`, has 0 columns.
  return stream.isTTY === true && stream.columns !== 0 && env.TERM !== 'dumb' && !inCi;
}

/** Ctrl-C and Ctrl-D close the prompt, which gives an empty answer. */
function ask(prompt: string, input: Input, output: Output): Promise<string> {
  return new Promise((resolve) => {
    const terminal = createInterface({ input, output });
    let answer: string | undefined;
    terminal.on('close', () => {
      if (answer === undefined) output.write('\n');
      resolve(answer ?? '');
    });
    terminal.question(prompt, (typed) => {
      answer = typed;
      terminal.close();
    });
  });
}
