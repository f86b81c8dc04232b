import { split } from 'shlex';
import { type Path, isMapping, shapesAt } from './json-schema.js';

/**
 * Gives text the type that its key wants. Flags are all text, and the file is read as text too, so `1.30` never becomes
 * 1.3 and a label of `no` never becomes false. What does not fit is left for the schema to report.
 */
export function asTyped(value: unknown, path: Path = []): unknown {
  const shapes = shapesAt(path);
  if (shapes.length === 0) return value;
  if (Array.isArray(value)) return value.map((item, index) => asTyped(item, [...path, index]));
  if (isMapping(value)) {
    const given = Object.entries(value).filter(([key, item]) => !isLeftEmpty(item, [...path, key]));
    return Object.fromEntries(given.map(([key, item]) => [key, asTyped(item, [...path, key])]));
  }
  if (typeof value !== 'string') return value;

  const wants = (...types: string[]): boolean => shapes.some(({ type }) => types.includes(String(type)));
  const word = value.trim();
  if (wants('boolean') && /^(true|yes|on)$/i.test(word)) return true;
  if (wants('boolean') && /^(false|no|off)$/i.test(word)) return false;
  if (wants('integer', 'number') && /^[+-]?\d+(\.\d+)?$/.test(word)) return Number(word);
  if (wants('array')) return itemsOf(word, path);
  return value;
}

/** A key with no value takes its default, unless it is no key at all. */
function isLeftEmpty(value: unknown, path: Path): boolean {
  return value === null && shapesAt(path).length > 0;
}

function itemsOf(text: string, [key, subkey]: Path): unknown {
  if (key === 'allowDisruption' || key === 'allowEgress') return text.split(',').map((item) => item.trim());
  if (key !== 'command' && subkey !== 'options') return [text];
  try {
    return split(text);
  } catch {
    return text;
  }
}
