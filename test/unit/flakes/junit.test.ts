import { truncateSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { expect } from 'chai';
import fc from 'fast-check';
import { describe, it } from 'mocha';
import { parseJunit } from '../../../helpers/flakes/junit.js';
import { mostBytes } from '../../../helpers/flakes/read.js';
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
    ['at line 3', 'a.xml', suite('<testcase name="a & b;"/>')],
    ['has no name', 'a.xml', suite('<testcase/>')],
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
