import { sum } from 'd3-array';

export interface Size {
  values: number;
  characters: number;
}

/**
 * How large parsed YAML is once each alias stands for all that it names. It takes no longer than the text is long, and
 * what holds itself is of infinite size.
 */
export function expandedSize(value: unknown, sizes = new Map<object, Size>()): Size {
  if (typeof value !== 'object' || value === null)
    return { values: 1, characters: typeof value === 'string' ? value.length : 0 };
  const known = sizes.get(value);
  if (known) return known;
  sizes.set(value, { values: Infinity, characters: Infinity });
  const size = { values: 1, characters: Array.isArray(value) ? 0 : sum(Object.keys(value), ({ length }) => length) };
  for (const item of Object.values(value)) {
    const { values, characters } = expandedSize(item, sizes);
    size.values += values;
    size.characters += characters;
  }
  sizes.set(value, size);
  return size;
}

/** For a file of settings. No real one comes near. */
export function expandsTooFar(value: unknown): boolean {
  const { values, characters } = expandedSize(value);
  return values > 1_000_000 || characters > 32 * 2 ** 20;
}
