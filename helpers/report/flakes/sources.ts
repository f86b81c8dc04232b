import { existsSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { TestSummary } from '../../flakes/test-summary.js';

interface Source {
  path: string;
  /** The address of its report.html, where it has one. */
  report?: string;
}

const fileOfRun = /^(junit\.xml|results\.json)(\.gz)?$/;

/** The run folders and files that a page names. Each is listed once, and its cells give only its index. */
export class Sources {
  readonly list: Source[] = [];
  private readonly indexes = new Map<string, number>();

  /** Links are relative to `pageFile`, so that they survive moving the page together with its runs. */
  constructor(private readonly pageFile?: string) {}

  indexOf(path: string): number {
    const known = this.indexes.get(path);
    if (known !== undefined) return known;
    const index = this.list.length;
    this.list.push({ path, report: this.reportAt(path) });
    this.indexes.set(path, index);
    return index;
  }

  linkTo(path: string, test: TestSummary): string | undefined {
    const report = this.list[this.indexOf(path)]?.report;
    const anchor = anchorOf(test);
    return report && anchor && report + anchor;
  }

  private reportAt(path: string): string | undefined {
    const report = resolve(join(fileOfRun.test(basename(path)) ? dirname(path) : path, 'report.html'));
    if (!existsSync(report)) return undefined;
    if (this.pageFile === undefined) return pathToFileURL(report).href;
    return relative(dirname(this.pageFile), report).split(sep).map(encodeURIComponent).join('/');
  }
}

/** What opens the test in a run's report. Another tool's test has no place there. */
export function anchorOf({ id, suite, testsuite }: TestSummary): string | undefined {
  // Through a buffer, since half a surrogate pair cannot be encoded.
  return (suite ?? testsuite) ? undefined : `#${encodeURIComponent(Buffer.from(id).toString())}`;
}
