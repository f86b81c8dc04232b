/** Parses YAML as kubectl does, within limits. js-yaml 4 is as lenient as kubectl, and needs far less memory than `yaml`. */
import { FAILSAFE_SCHEMA, Type, YAMLException, loadAll } from 'js-yaml';
import type { SourceLine } from '../../history/application.js';
import { Refusal } from '../../support/exit.js';
import { expandedSize } from '../../support/expanded-size.js';
import { KeyLines, type Path, helmTemplates } from './lines.js';

export interface Document {
  value: unknown;
  /** `FILE:LINE` */
  where: string;
  /** Where a path leads from a mapping in this document. If it is not all written, the line of the last part that is. */
  locate: (from: unknown, path: Path) => SourceLine;
}

/** kube-prometheus-stack with its CRDs, at 4.7 MB, is among the largest that people bring. */
export const most = { bytes: 16 * 2 ** 20, values: 600_000 };

/** What the files of one application may still take. */
export class Allowance {
  private readonly left = { characters: most.bytes, values: most.values, separators: most.values };

  /** Before the parser, which needs memory for each value. Every value begins a line or follows one of these. */
  takeText(text: string, file: string): void {
    const separator = /\r\n?|[\n,[{]|[-?] /g;
    while (this.left.separators >= 0 && separator.test(text)) this.left.separators--;
    if (this.left.separators < 0)
      throw new Refusal(`With ${file} the manifests are over the limit of ${most.values} lines and values.`);
  }

  takeDocument({ value, where }: Document, textLength: number): void {
    const { values, characters } = expandedSize(value);
    this.left.values -= values;
    this.left.characters -= characters;
    if (this.left.values >= 0 && this.left.characters >= 0) return;
    const limits = `the limit of ${most.bytes / 2 ** 20} MiB or of ${most.values} values`;
    throw new Refusal(
      // Only aliases make it larger than its text.
      values + characters > 2 * textLength
        ? `${where} has an alias that holds itself, or is used too often: it takes the manifests over ${limits}.`
        : `With ${where} the manifests are over ${limits}.`,
    );
  }
}

function scalar(name: string, pattern: RegExp, construct: (text: string) => unknown): Type {
  const resolve = (text: string | null): boolean => pattern.test(text ?? '');
  return new Type(`tag:yaml.org,2002:${name}`, { kind: 'scalar', resolve, construct });
}

function integerOf(text: string): number {
  const size = Number(text.replace(/^[-+]|_/g, '').replace(/^0([0-7]+)$/, '0o$1'));
  return text.startsWith('-') ? -size : size;
}

/** kubectl reads YAML 1.1, so `0400` is octal and `yes` is true, but it leaves dates and `12:30` as text. It ignores other tags. */
const schema = FAILSAFE_SCHEMA.extend({
  implicit: [
    scalar('null', /^(~|null|Null|NULL|)$/, () => null),
    scalar('bool', /^(y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON|n|N|no|No|NO|false|False|FALSE|off|Off|OFF)$/, (text) =>
      /^(y|t|on)/i.test(text),
    ),
    scalar('int', /^[-+]?(0b[01_]+|0o[0-7_]+|0x[\da-fA-F_]+|\d[\d_]*)$/, integerOf),
    scalar('float', /^[-+]?(\.\d+|\d+(\.\d*)?)([eE][-+]?\d{1,2})?$/, Number),
    scalar('merge', /^<<$/, String),
  ],
  explicit: (['scalar', 'sequence', 'mapping'] as const).map((kind) => new Type('', { kind, multi: true })),
});

/** `hint` ends the message of a mistake. No message quotes the text, since that can hold secrets. */
export function parseDocuments(source: string, file: string, hint: string, allowance: Allowance): Document[] {
  allowance.takeText(source, file);
  const lines = new KeyLines();
  const templateAbove = helmTemplates(source);
  const options = { schema, json: true, listener: lines.listener, maxTotalMergeKeys: most.values };
  try {
    return loadAll(source, null, options).map((value, index) => {
      const first = lines.ofDocuments[index] ?? 1;
      const template = templateAbove(first);
      const locate: Document['locate'] = (from, path) => ({ file, line: lines.of(from, path) ?? first, template });
      const document = { value, where: `${file}:${first}`, locate };
      allowance.takeDocument(document, source.length);
      return document;
    });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const problem = error.reason.replace(/ ?["'!:<].*/s, '');
    throw new Refusal(`${file}:${error.mark.line + 1} is not valid YAML or JSON (${problem}).${hint}`);
  }
}
