import { expect } from 'chai';
import fc from 'fast-check';
import { describe, it } from 'mocha';
import { html, webLink } from '../../../helpers/report/html.js';
import { colorsFor, plainText } from '../../../helpers/report/terminal-text.js';

describe('text from a cluster', () => {
  it('loses escapes and control characters, and keeps lines, tabs and letters', () => {
    expect(plainText('\x1b[2J\x1b[31mrød\x1b[0m\x1b]0;title\x07\0\u202e\tb\r\nc\rd')).to.equal('rød\tb\nc\nd');
  });

  it('never keeps a control character', () => {
    const text = fc.string({
      unit: fc.oneof(fc.constantFrom('\x1b', '[', '\x9b'), fc.string({ unit: 'binary-ascii' })),
    });
    const property = fc.property(text, (raw) => !/\p{Cc}/u.test(plainText(raw).replace(/[\t\n]/g, '')));
    fc.assert(property, { seed: 1 });
  });

  it('is escaped once in markup, also inside lists and nested templates', () => {
    const page = html`<b title="${`"'`}">${['<&>', html`<i>${0}</i>`, undefined, false]}</b>`;
    expect(page.markup).to.equal('<b title="&#34;&#39;">&#60;&#38;&#62;<i>0</i></b>');
  });

  it('becomes a link only when it is an http or https URL', () => {
    expect(webLink('https://example.com/1').markup).to.include('href="https://example.com/1"');
    for (const url of ['javascript:void(0)', 'data:text/html,x', '//example.com']) {
      expect(webLink(url).markup).to.equal(url);
    }
  });
});

describe('colour', () => {
  for (const [isTTY, env, expected] of [
    [true, {}, true],
    [false, {}, false],
    [false, { CI: 'true' }, false],
    [true, { NO_COLOR: '1' }, false],
    [true, { TERM: 'dumb' }, false],
    [true, { FORCE_COLOR: '0' }, false],
    [false, { FORCE_COLOR: '1' }, true],
  ] as const) {
    it(`is ${expected ? 'on' : 'off'} for a ${isTTY ? 'terminal' : 'pipe'} with ${JSON.stringify(env)}`, () => {
      expect(colorsFor({ isTTY }, env).isColorSupported).to.equal(expected);
    });
  }
});
