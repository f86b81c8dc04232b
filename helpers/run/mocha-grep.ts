import type Mocha from 'mocha';

let filter = { _grep: /(?:)/, _invert: false as boolean | undefined };

/** Loaded by `.mocharc.yml`. The runner is the only place where mocha keeps what `--grep`, `--fgrep` and `--invert` come to. */
export function mochaGlobalSetup(this: Mocha.Runner): void {
  filter = this as unknown as typeof filter;
}

export function mochaSelects(title: string): boolean {
  return title.search(filter._grep) >= 0 !== Boolean(filter._invert);
}
