/** The lines on which the parts of a user's manifests are written. */
import type { LoadOptions } from 'js-yaml';

export type Path = (string | number)[];

/** Notes the line of each document and each key while js-yaml parses a text. */
export class KeyLines {
  readonly ofDocuments: number[] = [];
  private readonly ofMappings = new WeakMap<object, Map<string, number>>();
  /** For each node that has begun and not ended, the keys found in it so far. */
  private readonly open: (Map<string, number> | undefined)[] = [];

  readonly listener: LoadOptions['listener'] = (event, state) => {
    const { line, input, position } = state;
    const { open } = this;
    if (event === 'open') {
      if (open.length === 0) this.ofDocuments.push(line + 1);
      open.push(undefined);
      return;
    }
    const keys = open.pop();
    const result: unknown = state.result;
    if (keys && isNode(result)) this.ofMappings.set(result, keys);
    const isKey = typeof result === 'string' && input[position] === ':';
    if (isKey && open.length > 0) (open[open.length - 1] ??= new Map<string, number>()).set(result, line + 1);
  };

  /** Of the last part of the path that is written. An item of a list is where its first key is. */
  of(from: unknown, [step, ...rest]: Path): number | undefined {
    if (!isNode(from)) return undefined;
    const keys = this.ofMappings.get(from);
    const [first] = keys?.values() ?? [];
    if (step === undefined) return first;
    const [own, inner] = [keys?.get(String(step)), (from as Record<string, unknown>)[step]];
    if (inner === undefined) return first;
    return rest.length === 0 && own !== undefined ? own : (this.of(inner, rest) ?? own ?? first);
  }
}

function isNode(value: unknown): value is object {
  return typeof value === 'object' && value !== null;
}

/** Gives the template that a `# Source:` comment names above a document's first line. */
export function helmTemplates(text: string): (firstLine: number) => string | undefined {
  const lines = text.includes('# Source: ') ? text.split(/\r\n?|\n/) : [];
  return (firstLine) => {
    for (let index = firstLine - 2; /^(#|\s*$)/.test(lines[index] ?? '---'); index--) {
      const template = /^# Source: (\S+)/.exec(lines[index] ?? '')?.[1];
      if (template) return template;
    }
    return undefined;
  };
}
