/** Finds the secrets in a user's object, so that they can be taken out of what its containers and the cluster say. */
import { isUtf8 } from 'node:buffer';
import { unescape } from 'node:querystring';
import type { KubeObject } from '../../kube/objects.js';
import { assignmentsIn, credentialsIn, isSecretName, keepSecret } from '../../support/redact.js';
import { isMapping } from '../json-schema.js';
import { ofKind } from './shapes.js';

/** These hold names, which the reports need. */
const naming = [
  'name',
  'namespace',
  'labels',
  'image',
  'selector',
  'uid',
  'managedFields',
  'ownerReferences',
  'status',
];
/** A whole value that the kubelet or a shell replaces. */
const variable = /^\$(\(\w+\)|\{\w+\})$/;
/** In a script or a file, these stand for a secret, or say where one is. */
const reference = /^(\$[{(A-Z_]|\{\{|%|-|\/[a-z\d_./-]*$)/;
/** A line of a file of settings: `pass: word`, `requirepass word`. */
const setting =
  /^[ \t-]{0,80}(?<name>[\w.-]{1,64}):?[ \t]{1,80}["']?(?<value>[^\s"']{1,256})["';]{0,2}[ \t\r]{0,80}$/gm;
/** A shorter value of a Secret is more often a setting than a secret. */
const shortestValue = 4;
/** The same limit for a field inside such a value. */
const shortestField = 8;
/** No ConfigMap or Secret holds more. */
const longestText = 2 ** 20;
/** A longer text is a file or a script. */
const pageLength = 4096;
const mostFields = 200;

export function keepSecretsOf(object: KubeObject): void {
  // A definition has a schema and prose, and much of both.
  if (object.kind === 'CustomResourceDefinition') return;
  const { data = {}, stringData = {} } = ofKind([object], 'Secret')[0] ?? {};
  keepSecret(
    Object.values(data).filter(({ length }) => length >= shortestField),
    { asTheyAre: true },
  );
  for (const [key, encoded] of Object.entries(data)) {
    const bytes = Buffer.from(encoded, 'base64');
    if (isUtf8(bytes)) keepValueOfSecret(key, bytes.toString());
  }
  for (const [key, value] of Object.entries(stringData)) keepValueOfSecret(key, value);
  visit('', object);
}

function keepValueOfSecret(key: string, whole: string): void {
  const value = whole.slice(0, longestText);
  const parts = [value, ...value.split('\n')].map((part) => part.trim());
  keepSecret(
    parts.filter(({ length }) => length >= shortestValue),
    { asTheyAre: value.length > pageLength },
  );
  const fields = assignmentsIn(value.slice(0, 16 * pageLength)).map((field) => field.value);
  keepSecret(fields.filter(({ length }) => length >= shortestField).slice(0, mostFields));
  visit(key, value);
}

function visit(key: string, value: unknown): void {
  if (naming.includes(key)) return;
  if (typeof value === 'string') keepSecret(secretsIn(key, value.slice(0, longestText)));
  else if (Array.isArray(value)) {
    // A command reads as a line, in which a flag names the word after it.
    if (value.every((item) => typeof item === 'string')) visit('', value.map(asWord).join(' '));
    for (const item of value) visit('', item);
  } else if (isMapping(value))
    for (const [name, item] of Object.entries(value))
      visit(name === 'value' && typeof value.name === 'string' ? value.name : name, item);
}

function asWord(word: string): string {
  return /[\s&,;<\\]/.test(word) && !/['\n]/.test(word) ? `'${word}'` : word;
}

function secretsIn(name: string, text: string): string[] {
  const whole = [{ name, value: text.trim() }].filter(({ value }) => !variable.test(value));
  // In `echo "password: not set"` the word after the colon is no secret.
  const assigned = assignmentsIn(text).filter(({ index }) => !/\w: +$/.test(text.slice(Math.max(0, index - 9), index)));
  const settings = [...text.matchAll(setting)].map(({ groups: { name: key = '', value = '' } = {} }) => ({
    name: key,
    value,
  }));
  const inside = [...assigned, ...settings].filter(({ value }) => !reference.test(value));
  const credentials = credentialsIn(text).flatMap((each) =>
    [each, unescape(each)].map((form) => form.replace(/^["']/, '')),
  );
  const words = text.length > pageLength ? [] : text.split(/[\s"'`=,;()[\]{}]+/).map((word) => word.replace(/^-p/, ''));
  return [
    ...[...whole, ...inside].filter(isSecret).map(({ value }) => value),
    ...credentials.filter((each) => !reference.test(each)),
    ...words.filter(looksGenerated),
  ].slice(0, mostFields);
}

/** The less a name says, the longer its value must be: `TOKEN_LIFE=30` and `SECRET_STORE=file` are settings. */
function isSecret({ name, value: { length } }: { name: string; value: string }): boolean {
  if (!isSecretName(name)) return false;
  if (/(pass(word|wd|phrase)?|pwd)$/i.test(name)) return true;
  return length >= (/(token|secret|key|auth)$/i.test(name) ? shortestValue : shortestField);
}

/** Names in Kubernetes are in lower case, and have dashes if they are long. */
function looksGenerated(word: string): boolean {
  const hasMixedCase = /^[^.:/]{8,256}$/.test(word) && /[a-z]/.test(word) && /[A-Z]/.test(word);
  return /\d/.test(word) && (hasMixedCase || /^[a-z\d]{24,256}$/i.test(word));
}
