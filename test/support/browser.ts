import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { after, afterEach, before } from 'mocha';
import { type Browser, type BrowserContextOptions, type Page, chromium } from 'playwright-core';
import { installFromDebian } from './debian.js';

export interface OpenedPage {
  page: Page;
  /** Every URL that the page asked for, bar its own. */
  requests: string[];
  /** Script errors and console errors, which include what the page's policy blocked. */
  errors: string[];
}

const offlineFlags = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--host-resolver-rules=MAP * ~NOTFOUND',
];

/**
 * Call inside a `describe`. Gives a function that saves HTML to a file and opens it, with any `?query#fragment` in
 * `address`. Pages close after each test.
 */
export function useBrowser(): (
  markup: string,
  options?: BrowserContextOptions,
  address?: string,
) => Promise<OpenedPage> {
  let browser: Browser | undefined;
  const folders: string[] = [];
  before(async function () {
    this.timeout(15 * 60_000); // It may have to install Chromium.
    browser = await launchBrowser();
  });
  afterEach(async () => {
    for (const context of browser?.contexts() ?? []) await context.close();
    for (const folder of folders.splice(0)) rmSync(folder, { recursive: true });
  });
  after(() => browser?.close());

  return async (markup, options, address = '') => {
    const folder = mkdtempSync(join(tmpdir(), 'podlife-page-'));
    folders.push(folder);
    const url = pathToFileURL(join(folder, 'page.html'));
    writeFileSync(url, markup);
    const page = await browser!.newPage(options);
    const opened: OpenedPage = { page, requests: [], errors: [] };
    page.on('request', (request) => request.url().split(/[?#]/)[0] !== url.href && opened.requests.push(request.url()));
    page.on('pageerror', (error) => opened.errors.push(error.message));
    page.on('console', (message) => message.type() === 'error' && opened.errors.push(message.text()));
    // tsx wraps named functions in this, also inside those that a test hands to the page.
    await page.addInitScript('globalThis.__name = (named) => named');
    await page.goto(url.href + address);
    // A row with `content-visibility: auto` has no innerText until a frame has shown it.
    if (options?.javaScriptEnabled !== false)
      await page.evaluate('new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))');
    return opened;
  };
}

export async function launchBrowser(): Promise<Browser> {
  const executablePath = findChromium() ?? (await installChromium());
  return chromium.launch({ executablePath, args: offlineFlags });
}

function findChromium(): string | undefined {
  const chosen = process.env.PODLIFE_CHROMIUM;
  if (chosen && !existsSync(chosen)) throw new Error(`PODLIFE_CHROMIUM names ${chosen}, which does not exist.`);
  if (chosen) return chosen;
  const folders = (process.env.PATH ?? '').split(delimiter);
  return ['chromium', 'google-chrome', 'chromium-browser']
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find((file) => existsSync(file));
}

async function installChromium(): Promise<string> {
  await installFromDebian(
    'chromium',
    'The browser tests need Chromium or Chrome. Install it (on Debian: sudo apt-get install chromium), ' +
      'or set PODLIFE_CHROMIUM to the path of its program.',
  );
  return '/usr/bin/chromium';
}
