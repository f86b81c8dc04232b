import { truncateSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { expect } from 'chai';
import fc from 'fast-check';
import { describe, it } from 'mocha';
import { parseJunit } from '../../../helpers/flakes/junit.js';
import { mostBytes } from '../../../helpers/flakes/read.js';
import { leftOutLines } from '../../../helpers/report/flakes/index.js';
import { formatJUnit } from '../../../helpers/report/junit.js';
import { check, results, save, summaryOf, useFolder } from './support.js';

const suite = (cases: string) =>
  `<?xml version="1.0" encoding="UTF-8"?>\n<testsuite tests="99" failures="42">\n${cases}\n</testsuite>\n`;

describe('reading JUnit', () => {
  const at = useFolder();
  const read = (content: string | Uint8Array, name = 'a.xml') => summaryOf([save(at(name), content)]);
  const counts = (xml: string) =>
    Object.fromEntries(read(xml).tests.map(({ id, failures, runs }) => [id, `${failures}/${runs}`]));

  it('reads Ginkgo v2, without its hooks and skipped specs', () => {
    const { tests, notes } = read(`<testsuites><testsuite name="e2e" timestamp="2026-01-06T13:08:19">
      <testcase name="[SynchronizedBeforeSuite]" status="passed"/>
      <testcase name="[DeferCleanup (Suite)]" status="passed"/>
      <testcase name="[ReportAfterSuite] report" status="failed"><failure message="disk full"/></testcase>
      <testcase name="[It] passes" status="passed" time="2.5e-01"/>
      <testcase name="[It] waits" status="pending"><skipped message="pending"/></testcase>
      <testcase name="[It] panics" status="panicked"><error message="nil map" type="panicked">stack</error></testcase>
      <testcase name="[It] was stopped" status="interrupted"><error message="interrupted"/></testcase>
    </testsuite></testsuites>`);
    expect(tests.map(({ id, state }) => `${id}: ${state}`)).to.eql([
      'panics: broken',
      'was stopped: untested',
      'passes: steady',
    ]);
    expect(tests[0].causes[0].cause).to.equal('nil map');
    expect(tests[0].since?.startedAt).to.equal('2026-01-06T13:08:19.000Z');
    expect(tests[2].duration?.medianMs).to.equal(250);
    expect(notes.join()).to.contain('[ReportAfterSuite] report failed');
  });

  it('reads Ginkgo v1, under the same names as v2', () => {
    const v1 = suite(`<testcase name="BeforeSuite" classname="e2e"><failure type="Failure">no nodes</failure></testcase>
      <testcase name="stops" classname="e2e"><failure type="Failure">/go/a.go:12&#xA;timed out&#xA;/go/a.go:40</failure></testcase>
      <testcase name="waits" classname="e2e"><skipped></skipped></testcase>`);
    save(at('v1.xml'), v1);
    save(at('v2.xml'), suite('<testcase name="[It] stops" classname="e2e" status="passed"/>'));
    const { tests } = summaryOf([at()]);
    expect(tests).to.have.length(1);
    expect(tests[0]).to.include({ id: 'stops', runs: 2, failures: 1 });
    expect(tests[0].causes[0].cause).to.equal('timed out /go/a.go:<line>');
  });

  it('counts a failed and a passed case of one name as two attempts', () => {
    expect(
      counts(suite('<testcase name="a"><failure message="">flake: slow</failure></testcase><testcase name="a"/>')),
    ).to.eql({ a: '1/2' });
  });

  it('counts each retry, and several failures of one attempt once', () => {
    const xml =
      suite(`<testcase name="flaky"><flakyFailure message="x"/><flakyError><stackTrace>y</stackTrace></flakyError></testcase>
      <testcase name="rerun"><failure/><rerunFailure/><rerunError/></testcase>
      <testcase name="soft"><failure/><failure/><system-out><![CDATA[<testcase name="no"/>]]></system-out></testcase>`);
    expect(counts(xml)).to.eql({ flaky: '2/3', rerun: '3/3', soft: '1/1' });
  });

  it('keeps namesakes in two classes apart, in nested suites too', () => {
    const xml = suite(
      '<testsuite><testcase classname="A" name="works"/></testsuite><testcase classname="B" name="works"><error/></testcase>',
    );
    expect(counts(xml)).to.eql({ 'A: works': '0/1', 'B: works': '1/1' });
  });

  const passes = '<testcase name="works"/>';
  const fails = '<testcase name="works"><failure/></testcase>';
  const within = (attributes: string, ...inner: string[]) => `<testsuite ${attributes}>${inner.join('')}</testsuite>`;
  const classed = (xml: string, name: string) => xml.replaceAll('<testcase ', `<testcase classname="${name}" `);
  const namesakes: [string, string, Record<string, string>][] = [
    ['no class', within('name="A"', passes) + within('name="B"', fails), { 'A › works': '0/1', 'B › works': '1/1' }],
    [
      'one class',
      classed(within('name="A"', passes) + within('name="B"', fails), 'C'),
      { 'A › works': '0/1', 'B › works': '1/1' },
    ],
    [
      'two classes',
      within('name="A"', classed(passes, 'C')) + within('name="B"', classed(fails, 'D')),
      { 'C: works': '0/1', 'D: works': '1/1' },
    ],
    [
      'other parents',
      within('name="A"', within('name="in"', passes), passes) + within('name="B"', within('name="in"', fails)),
      { 'A › in › works': '0/1', 'A › works': '0/1', 'B › in › works': '1/1' },
    ],
    [
      'one name and two files',
      within('name="A" file="a.js"', passes) + within('name="A" file="b.js"', fails),
      { 'A › a.js › works': '0/1', 'A › b.js › works': '1/1' },
    ],
    ['no names', within('', passes) + within('', fails), { works: '0/1', 'suite 2 › works': '1/1' }],
  ];
  for (const [what, suites, expected] of namesakes) {
    it(`keeps namesakes apart in suites with ${what}, and adds each up over runs`, () => {
      expect(counts(`<testsuites name="monday">${suites}</testsuites>`)).to.eql(expected);
      save(at('b.xml'), `<testsuites name="tuesday">${suites}</testsuites>`);
      const { tests } = summaryOf([at()]);
      expect(tests.map(({ id, runs }) => `${id} ${runs}`)).to.have.members(
        Object.keys(expected).map((id) => `${id} 2`),
      );
    });
  }

  it('keeps namesakes apart where each suite has a file of its own', () => {
    save(at('a.xml'), within('name="A"', passes));
    save(at('b.xml'), within('name="B"', fails));
    expect(summaryOf([at()]).tests.map(({ id, testsuite }) => [id, testsuite])).to.eql([
      ['B › works', 'B'],
      ['A › works', 'A'],
    ]);
  });

  it('adds up, under its plain name, a case whose suite ran again, moved or was checked out elsewhere', () => {
    save(
      at('a.xml'),
      `<testsuites>${within('name="A" package="/1"', passes)}${within('name="A" package="/1"', fails)}</testsuites>`,
    );
    save(
      at('b.xml'),
      `<testsuites>${within('name="B"', '<testcase name="other"/>')}${within('name="A" package="/2"', passes)}</testsuites>`,
    );
    expect(summaryOf([at()]).tests.map(({ id, runs }) => [id, runs])).to.eql([
      ['works', 3],
      ['other', 1],
    ]);
  });

  for (const [odd, part, reason] of [
    ['<testcase classname="" name=""/>', 'the case at line 4', 'it has no name'],
    ['<testcase classname=" " name=" "><failure/></testcase>', 'the case at line 4', 'it has no name'],
    ['<testcase/>', 'the case at line 4', 'it has no name'],
    ['<testcase name="b" time="1" time="2"/>', 'the case "b" at line 4', 'duplicate attribute: time'],
    ['<testcase name="b"><failure type="" type=""/></testcase>', 'the case "b" at line 4', 'duplicate attribute: type'],
  ]) {
    it(`leaves out only ${odd}, and names it`, () => {
      const summary = read(suite(`<testcase name="a"/>\n${odd}\n<testcase name="c"/>`));
      expect(summary.tests.map(({ id, state }) => `${id} ${state}`)).to.eql(['a steady', 'c steady']);
      expect(summary.leftOut).to.have.length(1);
      expect(leftOutLines(summary)[0])
        .to.contain(`Left out ${part} of ${at('a.xml')}: `)
        .and.contain(reason);
    });
  }

  it('leaves out only the check whose attempt is damaged, and still knows its shard', () => {
    const shard = { index: 1, total: 2, group: 'g' };
    const xml = formatJUnit(results(0, [check('a.torn', 'PF'), check('a.whole', 'PF')], { shard }));
    for (const damaged of [xml.replace('value="{', 'value="'), xml.replace('&quot;fail&quot;', '7')]) {
      const { tests, leftOut } = read(damaged);
      expect(tests.map(({ id, runs }) => [id, runs])).to.eql([['a.whole', 2]]);
      expect(leftOut.map(({ part, reason }) => `${part}: ${reason}`).join()).to.match(/^the case "a.torn".*damaged$/);
      expect(parseJunit(damaged, '', 0).runs[0].shard).to.eql(parseJunit(xml, '', 0).runs[0].shard);
    }
  });

  it('names ten odd cases, counts the rest, and takes a file of nothing else for no run', () => {
    const { runCount, leftOut } = read(suite('<testcase/>'.repeat(25)));
    expect([runCount, leftOut.length, leftOut.at(-1)?.part]).to.eql([0, 11, '15 more of the cases']);
  });

  it('reads cases with colour codes, bare ampersands, HTML entities or a case inside', () => {
    const { tests, leftOut } = read(
      suite(`<testcase name="a & b"><failure message="\x1b[31mred &#27;[0m"/></testcase>
      <testcase name="c"><failure>x&nbsp;&amp; <![CDATA[y && z]]></failure></testcase>
      <testcase name="outer"><testcase name="inner"/><failure/></testcase>`),
    );
    expect(tests.map(({ id, failures }) => `${id} ${failures}`)).to.eql(['a & b 1', 'c 1', 'outer 1', 'inner 0']);
    expect(tests[1].causes[0].example).to.equal('x&nbsp;& y && z');
    expect(leftOut).to.eql([]);
  });

  it('takes a file saved on Windows, or packed, for a copy of the same run', () => {
    const xml = suite('<testcase name="größe ✓"/>');
    const utf16 = Buffer.from(`\uFEFF${xml.replace('UTF-8', 'UTF-16').replaceAll('\n', '\r\n')}`, 'utf16le');
    const copies = {
      'a.xml': xml,
      'b.XML': utf16,
      'c.xml': Buffer.from(utf16).swap16(),
      'd.xml': `\uFEFF\n${xml}`,
      'e.xml.gz': gzipSync(xml),
    };
    for (const [name, content] of Object.entries(copies))
      expect(read(content, name).tests[0].id, name).to.equal('größe ✓');
    expect(summaryOf([at()])).to.deep.include({ runCount: 1, leftOut: [] });
  });

  const unreadable: [string, string, string | Uint8Array][] = [
    ['it is truncated', 'a.xml', '<testsuite><testcase name="a"/><testca'],
    ['it is empty', 'a.xml', ''],
    ['it is not XML', 'a.xml', 'PASS: 3'],
    ['its root is <project>', 'a.xml', '<project/>'],
    ['at line 3', 'a.xml', suite('<testcase name=a/>')],
    ['disallowed character', 'a.xml', suite('<testcase name="a">\0\0\0</testcase>')],
    ['duplicate attribute', 'a.xml', '<testsuite name="a" name="b"><testcase name="a"/></testsuite>'],
    ['it holds no <testcase>', 'a.xml', suite('')],
    ['nest more than', 'a.xml', '<testsuite>'.repeat(200)],
    ['declares XML entities', 'a.xml', '<!DOCTYPE t [<!ENTITY a "b">]><testsuite><testcase name="&a;"/></testsuite>'],
    ['gzip cannot unpack', 'a.xml.gz', gzipSync(suite('')).subarray(0, 30)],
    ['truncated or not JSON', 'results.json', '{"formatVersion": 1, "che'],
    ['podlife did not write it', 'results.json', '{"stats": {}}'],
  ];
  for (const [reason, name, content] of unreadable) {
    it(`leaves a file out, saying "${reason}", and reads the rest`, () => {
      save(at('good.xml'), suite('<testcase name="good"/>'));
      const path = save(at(name), content);
      const { tests, leftOut } = summaryOf([at()]);
      expect(tests.map(({ id }) => id)).to.eql(['good']);
      expect(leftOut.map((file) => file.path)).to.eql([path]);
      expect(leftOut[0].reason).to.contain(reason);
    });
  }

  it('refuses a file beyond the limit', () => {
    truncateSync(save(at('huge.xml'), ''), mostBytes + 1);
    expect(summaryOf([at()]).leftOut[0].reason).to.contain('limit of 256 MiB');
  });

  it('never takes part of a file for the whole', () => {
    const xml = suite('<testcase name="a"/><testcase name="b"><failure message="x">y</failure></testcase>').trimEnd();
    for (let end = 0; end < xml.length; end++)
      expect(() => parseJunit(xml.slice(0, end), '', 0)).to.throw(/truncated|empty/);
  });

  it("reads back every attempt from podlife's own junit.xml", () => {
    const property = fc.property(fc.stringMatching(/^[PFIKS]{1,8}$/), fc.string(), (letters, message) => {
      const written = check('static.a', letters, { message });
      const { runs } = parseJunit(formatJUnit(results(0, [written, check('reboot.b', 'P')])), '', 0);
      expect(runs).to.have.length(1);
      expect(runs[0].cases[0].attempts).to.eql(
        written.attempts.map(({ verdict }) => ({ verdict, message, durationMs: 1000 })),
      );
    });
    fc.assert(property, { seed: 4 });
  });
});
