/** What podlife leaves out when it writes a whole object: all that no verdict needs and that may hold a secret. */
import { isSecretName, redactingReplacer } from './redact.js';

const leftOut = '[left out]';
const valueKeys = [
  'value',
  'data',
  'stringData',
  'binaryData',
  'httpHeaders',
  'volumeAttributes',
  'mountOptions',
  'options',
];

/** A replacer for an object whose commands are podlife's own. */
export function hideValues(key: string, value: unknown): unknown {
  if (key === 'managedFields') return undefined;
  if (valueKeys.includes(key) || (typeof value === 'string' && isSecretName(key))) return leftOut;
  if (key !== 'annotations' || typeof value !== 'object' || value === null) return redactingReplacer(key, value);
  const annotations = Object.entries(value as Record<string, unknown>);
  return Object.fromEntries(annotations.map(([name, text]) => [name, name.startsWith('podlife/') ? text : leftOut]));
}

/** A replacer for anyone's object. */
export function hideValuesAndCommands(key: string, value: unknown): unknown {
  return key === 'command' || key === 'args' ? [leftOut] : hideValues(key, value);
}
