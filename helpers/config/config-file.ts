import {
  type Document,
  LineCounter,
  type YAMLError,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  parseAllDocuments,
  visit,
} from 'yaml';
import { messageOf } from '../support/exit.js';
import { expandsTooFar } from '../support/expanded-size.js';
import { readBounded } from '../support/read-bounded.js';
import type { Path } from './json-schema.js';

export const maxConfigBytes = 256 * 1024;

export interface LineMistake {
  line: number;
  message: string;
}

export interface ConfigFile {
  /** Every scalar is text or null. Empty when the YAML is broken. */
  values: unknown;
  /** False when the YAML is too broken to give values. */
  understood: boolean;
  mistakes: LineMistake[];
  /** The line of a key, or else of the nearest thing that holds it. */
  lineOf(path: Path): number;
}

const quoteIt = 'Put a value that starts with *, !, >, @, % or { in quotes.';

export function readConfigFile(file: string): ConfigFile {
  return parseConfigFile(readBounded(file, 'configuration file', maxConfigBytes));
}

export function parseConfigFile(saved: string): ConfigFile {
  // The parser takes neither a lone CR for a line's end, nor the no-break space of pasted text for a space.
  const text = saved.replace(/\r\n?/g, '\n').replaceAll('\u00A0', ' ');
  const lineCounter = new LineCounter();
  const lineAt = (offset = 0): number => lineCounter.linePos(offset).line || 1;
  const all = parseAllDocuments(text, {
    lineCounter,
    schema: 'failsafe',
    customTags: ['null'],
    merge: true,
    uniqueKeys: false,
    prettyErrors: false,
    logLevel: 'error',
  });
  const [document, second] = all.filter(({ contents }) => !isScalar(contents) || contents.value !== null);
  const lineOf = (path: Path): number => lineAt(document && offsetOf(document, path));
  const broken = (mistakes: LineMistake[]): ConfigFile => ({ values: {}, understood: false, mistakes, lineOf });

  const errors = all.flatMap((each) => [...each.errors, ...each.warnings]);
  if (errors.length > 0) {
    const described = errors.map((error) => ({ line: lineAt(error.pos[0]), message: describe(error, text) }));
    return broken(described.filter(({ line }, index) => line !== described[index - 1]?.line));
  }
  if (!document) return { values: {}, understood: true, mistakes: [], lineOf };

  const { repeated, unresolved } = inspect(document, lineAt);
  if (second) repeated.push({ line: lineAt(second.range[0]), message: 'A second document starts here. Use only one.' });
  if (unresolved.length > 0) return broken([...repeated, ...unresolved]);
  try {
    const values: unknown = document.toJS({ maxAliasCount: 1000 });
    if (expandsTooFar(values)) throw new Error('there is an alias of itself, or one that is used too often');
    return { values, understood: true, mistakes: repeated, lineOf };
  } catch (error) {
    return broken([{ line: lineOf([]), message: `Cannot expand the aliases: ${messageOf(error)}.` }]);
  }
}

function describe({ code, message, pos }: YAMLError, text: string): string {
  if (code === 'TAB_AS_INDENT') return 'This line is indented with a tab. YAML allows only spaces.';
  const line = text.slice(text.lastIndexOf('\n', pos[0]) + 1, pos[1] + 1);
  return `Not valid YAML: ${message}.${/[:,[-] *[*!>@%{]/.test(line) ? ` ${quoteIt}` : ''}`;
}

function inspect(
  document: Document,
  lineAt: (offset?: number) => number,
): Record<'repeated' | 'unresolved', LineMistake[]> {
  const repeated: LineMistake[] = [];
  const unresolved: LineMistake[] = [];
  const anchors = new Set<string | undefined>();
  visit(document, (_key, node) => {
    if (!isNode(node)) return;
    if (!isAlias(node)) anchors.add(node.anchor);
    else if (!anchors.has(node.source)) {
      unresolved.push({
        line: lineAt(node.range?.[0]),
        message: `YAML takes *${node.source} for an alias. ${quoteIt}`,
      });
    }
    const firstLines = new Map<unknown, number>();
    for (const { key } of isMap(node) ? node.items : []) {
      if (!isScalar(key)) continue;
      const [line, first] = [lineAt(key.range?.[0]), firstLines.get(key.value)];
      if (first === undefined) firstLines.set(key.value, line);
      else repeated.push({ line, message: `${String(key.value)}: already given on line ${first}. Keep one.` });
    }
  });
  return { repeated, unresolved };
}

function offsetOf(document: Document, path: Path): number | undefined {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0];
  for (const step of path) {
    const pair = isMap(node) ? node.items.findLast(({ key }) => isScalar(key) && key.value === step) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    const marker = pair ? pair.key : node;
    if (!isNode(marker)) break;
    offset = marker.range?.[0];
  }
  return offset;
}
