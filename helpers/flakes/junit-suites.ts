import { group } from 'd3-array';
import type { XmlCase, XmlSuite } from './junit-xml.js';

export const suiteSeparator = ' › ';

/**
 * Names the suite of each case in a file, alike in every run. Paths and positions change from run to run, so they are
 * added only where a case has a namesake in another suite of the same name.
 */
export function nameSuites(suites: XmlSuite[]): Map<XmlCase, string> {
  const placed = suites.flatMap((suite) => suite.cases.map((xml) => ({ xml, suite })));
  const alike = group(placed, ({ xml: { attributes }, suite }) =>
    [...suite.names, attributes.classname, attributes.name].join('\0'),
  );
  const names = new Map<XmlCase, string>();
  for (const namesakes of alike.values()) {
    const marks = tellApart([...new Set(namesakes.map(({ suite }) => suite))]);
    for (const { xml, suite } of namesakes) {
      names.set(xml, [...suite.names, marks.get(suite)].filter(Boolean).join(suiteSeparator));
    }
  }
  return names;
}

/** Suites of one name and source stay one: that is how merged reports hold a suite that ran again. */
function tellApart(suites: XmlSuite[]): Map<XmlSuite, string | undefined> {
  const sourceOf = ({ attributes }: XmlSuite): string | undefined =>
    attributes.file ?? attributes.filepath ?? attributes.package;
  if (new Set(suites.map(sourceOf)).size > 1) return new Map(suites.map((suite) => [suite, sourceOf(suite)]));
  const nameless = suites.filter(({ attributes }) => !attributes.name?.trim());
  return new Map(nameless.slice(1).map((suite, index) => [suite, `suite ${index + 2}`]));
}
