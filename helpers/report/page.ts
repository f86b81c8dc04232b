import { createHash } from 'node:crypto';
import { type Verdict, verdicts } from '../history/results.js';
import { Html, html } from './html.js';
import { glyphs } from './terminal-text.js';

export interface Page {
  title: string;
  /** Goes inside `<main>`. The policy blocks `style` and `on…` attributes: use classes, SVG attributes and `script`. */
  body: Html;
  /** Both are podlife's own constant text, and are not escaped. */
  style?: string;
  script?: string;
}

/** One file that opens offline. Its policy allows its own style and script, and loads nothing. */
export function formatPage({ title, body, style = '', script = '' }: Page): string {
  const css = baseStyle + style;
  const policy = `default-src 'none'; style-src ${hashOf(css)}; script-src ${hashOf(script)}; base-uri 'none'; form-action 'none'`;
  const page = html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content="${policy}" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>${title}</title>
        ${new Html(`<style>${css}</style>`)}
      </head>
      <body>
        <main>${body}</main>
        ${new Html(`<script>${script}</script>`)}
      </body>
    </html>`;
  return `${page.markup}\n`;
}

/** A verdict as glyph, word and colour, so that it never rests on colour alone. */
export function badge(verdict: Verdict, word: string = verdict): Html {
  return html`<span class="badge ${verdict}"><span aria-hidden="true">${glyphs[verdict]}</span> ${word}</span>`;
}

function hashOf(text: string): string {
  return `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
}

/** A class named for a verdict sets `--tone` to that verdict's colour. */
const baseStyle = `
:root {
  color-scheme: light dark;
  --page: #f7f8fa; --card: #fff; --text: #1c232c; --muted: #586372; --line: #dce1e7; --accent: #1c5fc0;
  --fail: #bb2030; --flaky: #9330a0; --inconclusive: #855a00; --known: #0b6a80; --skipped: #586372; --pass: #1a7140;
  --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, 'DejaVu Sans Mono', monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #11151a; --card: #191f26; --text: #e2e7ed; --muted: #9aa6b4; --line: #303944; --accent: #7db1fb;
    --fail: #ff8a8f; --flaky: #dd9cec; --inconclusive: #e5b855; --known: #66c6dc; --skipped: #9aa6b4; --pass: #68cd92;
  }
}
${verdicts.map((verdict) => `.${verdict} { --tone: var(--${verdict}); }`).join('\n')}
* { box-sizing: border-box; }
[hidden] { display: none !important; }
body { margin: 0; background: var(--page); color: var(--text); font: 15px/1.5 system-ui, sans-serif; }
main { max-width: 1180px; margin: 0 auto; padding: 28px 20px 64px; }
h1 { font-size: 24px; margin: 0 0 4px; }
h2 { font-size: 18px; margin: 32px 0 10px; }
h3 { font-size: 15px; margin: 0; }
p { margin: 6px 0; }
a { color: var(--accent); }
code, pre { font: 13px/1.5 var(--mono); overflow-wrap: anywhere; }
pre { white-space: pre-wrap; margin: 6px 0; }
table { border-collapse: collapse; width: 100%; font-size: 13.5px; font-variant-numeric: tabular-nums; }
th, td { text-align: left; vertical-align: top; padding: 5px 14px 5px 0; border-bottom: 1px solid var(--line); }
thead th { color: var(--muted); font-weight: 600; }
summary { cursor: pointer; }
select, input, button { font: inherit; color: inherit; accent-color: var(--accent); }
select { background: var(--card); border: 1px solid var(--line); border-radius: 6px; padding: 3px 6px; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }
.card { background: var(--card); border: 1px solid var(--line); border-radius: 8px; padding: 14px 16px; margin: 10px 0; }
.muted { color: var(--muted); }
.scroll { overflow-x: auto; }
.badge {
  display: inline-block; padding: 1px 9px; border-radius: 11px; font-size: 13px; font-weight: 600; white-space: nowrap;
  color: var(--tone); background: color-mix(in srgb, var(--tone) 11%, transparent);
}
`;
