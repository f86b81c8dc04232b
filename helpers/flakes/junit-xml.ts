import { SaxesParser } from 'saxes';
import { messageOf } from '../support/exit.js';

export type Attributes = Partial<Record<string, string>>;

/** A child of `<testcase>` that tells how it went, such as `<failure>`. */
export interface XmlResult {
  element: string;
  attributes: Attributes;
  text: string;
}

export interface XmlCase {
  line: number;
  /** Why it cannot be read, though the rest of the file can. */
  damage?: string;
  attributes: Attributes;
  results: XmlResult[];
  properties: [name: string, value: string][];
}

export interface XmlSuite {
  /** Its name, after those of the `<testsuite>`s around it. */
  names: string[];
  attributes: Attributes;
  properties: Map<string, string>;
  cases: XmlCase[];
}

const resultElements = ['failure', 'error', 'skipped', 'flakyFailure', 'flakyError', 'rerunFailure', 'rerunError'];
const mostText = 2000;
const mostDepth = 100;

/** Gives the suites, nested ones flattened. Logs are passed over, and no declared entity is ever expanded. */
export function parseSuites(text: string): XmlSuite[] {
  if (!/^\s*</.test(text)) throw new Error(text.trim() ? 'it is not XML' : 'it is empty');
  const parser = new SaxesParser();
  const suites: XmlSuite[] = [];
  const openSuites: XmlSuite[] = [];
  const path: string[] = [];
  const openCases: XmlCase[] = [];
  let tagFault: string | undefined;
  let result: XmlResult | undefined;
  let ending = false;
  const hasZeros = text.includes('\0');

  parser.on('error', (error) => {
    const [, line, column, fault] = /^(\d+):(\d+): (.*?)\.?$/.exec(messageOf(error)) ?? [];
    if (ending) throw new Error(`it is truncated: it ends before </${path.at(-1) ?? 'testsuite'}>`);
    // Writers copy colour codes from a test's output into its message. Zeros mean that part of the file is gone.
    if (fault === 'malformed character entity' || (fault === 'disallowed character' && !hasZeros)) return;
    const cause = `it is not well-formed XML: ${fault ?? messageOf(error)} at line ${line}, column ${column}`;
    if (!fault?.startsWith('duplicate attribute')) throw new Error(cause);
    tagFault = cause;
  });
  parser.on('doctype', (doctype) => {
    if (doctype.includes('<!ENTITY')) throw new Error('it declares XML entities, which podlife does not expand');
  });
  parser.on('opentag', ({ name, attributes }: { name: string; attributes: Attributes }) => {
    const isSuite = name === 'testsuite' || name === 'testsuites';
    if (path.length === 0 && !isSuite) throw new Error(`it is not JUnit: its root is <${name}>, not <testsuite>`);
    if (path.length === mostDepth) throw new Error(`its elements nest more than ${mostDepth} deep`);
    const suite = openSuites.at(-1);
    if (name === 'testcase') openCases.push({ line: parser.line, attributes, results: [], properties: [] });
    const testCase = openCases.at(-1);
    if (tagFault !== undefined) {
      if (!testCase) throw new Error(tagFault);
      testCase.damage = tagFault;
      tagFault = undefined;
    }
    if (isSuite) {
      // <testsuites> is named for the run or the tool, if at all, which does not tell one test from another.
      const ownName = name === 'testsuite' ? attributes.name?.trim() : undefined;
      const opened: XmlSuite = {
        names: [...(suite?.names ?? []), ...(ownName ? [ownName] : [])],
        attributes: { timestamp: suite?.attributes.timestamp, ...attributes },
        properties: new Map(suite?.properties),
        cases: [],
      };
      suites.push(opened);
      openSuites.push(opened);
    } else if (name === 'testcase' && testCase) {
      suite?.cases.push(testCase);
    } else if (name === 'property' && attributes.name !== undefined) {
      if (testCase) testCase.properties.push([attributes.name, attributes.value ?? '']);
      else suite?.properties.set(attributes.name, attributes.value ?? '');
    } else if (path.at(-1) === 'testcase' && resultElements.includes(name)) {
      result = { element: name, attributes, text: '' };
      testCase?.results.push(result);
    }
    path.push(name);
  });
  parser.on('closetag', ({ name }) => {
    path.pop();
    if (name === 'testsuite' || name === 'testsuites') openSuites.pop();
    else if (name === 'testcase') openCases.pop();
    else if (name === result?.element) result = undefined;
  });
  const keepText = (more: string): void => {
    if (result && !path.at(-1)?.startsWith('system-'))
      result.text = (result.text + more).trimStart().slice(0, mostText);
  };
  parser.on('text', keepText);
  parser.on('cdata', keepText);

  // Templates and here-documents leave a blank line above the declaration.
  parser.write(escapeBareAmpersands(text.replace(/^(\s+)(<\?xml[^>]*>)/, '$2$1')));
  ending = true;
  parser.close();
  return suites;
}

/** The parser would take all up to the next semicolon for an entity's name, other cases included. */
function escapeBareAmpersands(text: string): string {
  const cdataOrBare = /<!\[CDATA\[[^]*?(?:\]\]>|$)|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)/g;
  return text.replace(cdataOrBare, (match) => (match === '&' ? '&amp;' : match));
}
