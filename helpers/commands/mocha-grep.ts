import type Mocha from 'mocha';

/** mocha loads this module with `require` and the suite with `import`, which makes two copies. They share only globals. */
const shared = globalThis as { podlifeRunner?: unknown };

/** Loaded by `.mocharc.yml`. The runner is the only place where mocha keeps what `--grep`, `--fgrep` and `--invert` come to. */
export function mochaGlobalSetup(this: Mocha.Runner): void {
  shared.podlifeRunner = this;
}

export function mochaSelects(title: string): boolean {
  const { _grep: pattern, _invert: invert = false } = (shared.podlifeRunner ?? {}) as {
    _grep?: RegExp;
    _invert?: boolean;
  };
  if (!pattern) throw new Error("Cannot tell which tests mocha has selected. Run it with podlife's .mocharc.yml.");
  const matches = title.search(pattern) >= 0;
  return matches !== invert;
}
