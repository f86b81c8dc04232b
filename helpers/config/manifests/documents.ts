/** Parses YAML as kubectl does, within limits. It takes js-yaml, since `yaml` needs some 50 times a file's size in memory. */
import {
  CORE_SCHEMA,
  EVENT_ID,
  type Event,
  NOT_RESOLVED,
  type ScalarTagDefinition,
  YAMLException,
  binaryTag,
  boolYaml11Tag,
  constructFromEvents,
  defineScalarTag,
  intYaml11Tag,
  mergeTag,
  parseEvents,
} from 'js-yaml';
import { Refusal } from '../../history/exit.js';
import { expandedSize } from '../../history/expanded-size.js';

export interface Document {
  value: unknown;
  /** `FILE:LINE` */
  where: string;
}

/** kube-prometheus-stack with its CRDs has under a third of the first, and a fifth of the second. */
export const most = { bytes: 16 * 2 ** 20, values: 600_000 };

/** What the files of one application may still take. */
export class Allowance {
  private readonly left = { characters: most.bytes, values: most.values, separators: most.values };

  /** Before the parser, which needs memory for each value. Every value begins a line or follows one of these. */
  takeText(text: string, file: string): void {
    const separator = /[\n,[{]|[-?] /g;
    while (this.left.separators >= 0 && separator.test(text)) this.left.separators--;
    if (this.left.separators < 0)
      throw new Refusal(`With ${file} the manifests are over the limit of ${most.values} lines and values.`);
  }

  takeDocument({ value, where }: Document, hasAlias: boolean): void {
    const { values, characters } = expandedSize(value);
    this.left.values -= values;
    this.left.characters -= characters;
    if (this.left.values >= 0 && this.left.characters >= 0) return;
    const limits = `the limit of ${most.bytes / 2 ** 20} MiB or of ${most.values} values`;
    throw new Refusal(
      hasAlias
        ? `${where} has an alias that holds itself, or is used too often: it takes the manifests over ${limits}.`
        : `With ${where} the manifests are over ${limits}.`,
    );
  }
}

const asText = (tag: string): ScalarTagDefinition =>
  defineScalarTag(tag, { resolve: (text) => text, identify: () => false });

/** kubectl reads YAML 1.1, so `0400` is octal and `yes` is true, but it leaves dates and `12:30` as text. */
const schema = CORE_SCHEMA.withTags(
  mergeTag,
  boolYaml11Tag,
  {
    ...intYaml11Tag,
    resolve: (text, ...rest) =>
      text.includes(':') ? NOT_RESOLVED : intYaml11Tag.resolve(text.replace(/^0o/, '0'), ...rest),
  },
  asText(binaryTag.tagName),
  asText('tag:yaml.org,2002:timestamp'),
);

/** `hint` ends the message of a mistake. No message quotes the text, since that can hold secrets. */
export function parseDocuments(saved: string, file: string, hint: string, allowance: Allowance): Document[] {
  const source = saved.replace(/\r\n?/g, '\n');
  allowance.takeText(source, file);
  const [events, values] = parse(source, file, hint);
  const starts = events.flatMap(({ type }, index) => (type === EVENT_ID.DOCUMENT ? index : []));
  let [line, counted] = [1, 0];
  return values.map((value, index) => {
    const own = events.slice(starts[index], starts[index + 1]);
    const first = own[1];
    const offset = first && 'start' in first ? first.start : first && 'valueStart' in first ? first.valueStart : 0;
    for (; counted < offset; counted++) if (source[counted] === '\n') line++;
    const document = { value, where: `${file}:${line}` };
    allowance.takeDocument(
      document,
      own.some(({ type }) => type === EVENT_ID.ALIAS),
    );
    return document;
  });
}

function parse(source: string, file: string, hint: string): [Event[], unknown[]] {
  try {
    const events = parseEvents(source, {});
    return [events, constructFromEvents(events, { source, schema, json: true, maxTotalMergeKeys: most.values })];
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const problem = error.reason.replace(/ ?(["'!:]|<).*/s, '');
    throw new Refusal(`${file}:${(error.mark?.line ?? 0) + 1} is not valid YAML or JSON (${problem}).${hint}`);
  }
}
