import { SaxesParser } from 'saxes';
import { messageOf } from '../history/exit.js';

export type Attributes = Partial<Record<string, string>>;

/** A child of `<testcase>` that tells how it went, such as `<failure>`. */
export interface XmlResult {
  element: string;
  attributes: Attributes;
  text: string;
}

export interface XmlCase {
  attributes: Attributes;
  results: XmlResult[];
  properties: [name: string, value: string][];
}

export interface XmlSuite {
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
  let testCase: XmlCase | undefined;
  let result: XmlResult | undefined;
  let ending = false;

  parser.on('error', (error) => {
    const [, line, column, fault] = /^(\d+):(\d+): (.*?)\.?$/.exec(messageOf(error)) ?? [];
    if (ending) throw new Error(`it is truncated: it ends before </${path.at(-1) ?? 'testsuite'}>`);
    throw new Error(`it is not well-formed XML: ${fault ?? messageOf(error)} at line ${line}, column ${column}`);
  });
  parser.on('doctype', (doctype) => {
    if (doctype.includes('<!ENTITY')) throw new Error('it declares XML entities, which podlife does not expand');
  });
  parser.on('opentag', ({ name, attributes }: { name: string; attributes: Attributes }) => {
    const isSuite = name === 'testsuite' || name === 'testsuites';
    if (path.length === 0 && !isSuite) throw new Error(`it is not JUnit: its root is <${name}>, not <testsuite>`);
    if (path.length === mostDepth) throw new Error(`its elements nest more than ${mostDepth} deep`);
    const suite = openSuites.at(-1);
    if (isSuite) {
      const opened: XmlSuite = {
        attributes: { timestamp: suite?.attributes.timestamp, ...attributes },
        properties: new Map(suite?.properties),
        cases: [],
      };
      suites.push(opened);
      openSuites.push(opened);
    } else if (name === 'testcase') {
      if (!attributes.name?.trim()) throw new Error(`the <testcase> at line ${parser.line} has no name`);
      testCase = { attributes, results: [], properties: [] };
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
    else if (name === 'testcase') testCase = undefined;
    else if (name === result?.element) result = undefined;
  });
  const keepText = (more: string): void => {
    if (result && !path.at(-1)?.startsWith('system-'))
      result.text = (result.text + more).trimStart().slice(0, mostText);
  };
  parser.on('text', keepText);
  parser.on('cdata', keepText);

  // Templates and here-documents leave a blank line above the declaration.
  parser.write(text.replace(/^(\s+)(<\?xml[^>]*>)/, '$2$1'));
  ending = true;
  parser.close();
  return suites;
}
