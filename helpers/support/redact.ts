/** Takes credentials out of text: by their shape, and by their value where podlife has seen that in a manifest. */
import { KnownSecrets } from './secret-forms.js';

const mark = '[redacted]';

const secretWords = new RegExp(
  [
    'passw|passphrase|secret|token|credential|authorization|cookie|masterauth|key_data',
    '(?<!by|com|proxy_)pass$|(^|_)(pass_|(pwd|auth|salt)$)',
    '(api|access|account|app|encryption|etcd|licen[cs]e|master|private|signing)_?key',
  ].join('|'),
);
/** These say where a secret is kept, or how. */
const aboutSecret =
  /_(names?|namespace|path|file|dir|ref|url|endpoint|seconds|mode|type|enabled|backend|stdin)$|_ttl(_|$)/;

/** Of a variable, a flag, a header or a key, in any spelling: `DB_PASS`, `--requirepass`, `apiKey`. */
export function isSecretName(name: string): boolean {
  const words = name
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replace(/[\W_]+/g, '_')
    .toLowerCase();
  return secretWords.test(words) && !aboutSecret.test(words);
}

/** In each, what follows the first group is the credential. */
const shapes = [
  /()-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)/g,
  /()(?<![\w-])eyJ[\w-]{8,2048}\.[\w-]{8,8192}\.[\w-]{0,2048}/g,
  /\b(Bearer |bearer (?!token\b)|[Aa]uthorization\W{1,5}[A-Za-z-]{4,20} )[\w.~+/=-]{8,8192}/g,
  /\b((?:Set-)?Cookie: )[^\n"']{1,8192}/g,
  // As these tools and languages take one.
  /(\bcurl\b[^\n|;]{0,200} (?:-u|--user) ?["']?[^\s:]{1,64}:)[^\s"']{1,256}/g,
  /(\b(?:mysql|mariadb)[\w-]{0,8} (?:[^\n|;]{0,200} )?-p|\b(?:redis|valkey)-cli (?:[^\n|;]{0,200} )?-a )["']?[^\s"']{1,256}/g,
  /(\b(?:PASSWORD|IDENTIFIED BY) ')[^'\n]{1,256}(?=')/gi,
  // A URL's password, which may hold an @ and is no port; the same in an encoded URL; a token in place of its user.
  /(:\/\/[^\s/:@]{0,128}:)(?!\d+\/)[^\s"']{1,256}(?=@)/g,
  /(%3A%2F%2F[\w.-]{0,128}%3A)[^\s"'&]{1,512}(?=%40)/gi,
  /(:\/\/)[\w-]{20,256}(?=@)/g,
  /(\b\w{1,64}:)[^\s"'@]{1,256}(?=@(?:tcp|unix)\()/g,
  /([?&](?:key|sig|signature|code)=)[^\s"'&]+/gi,
  // The kubelet and the runtimes quote the command of a probe or a hook, and the whole spec of a container.
  /\b(command )\\*["'`][\s\S]{0,8000}?["'`](?= timed out| exited with)/g,
  /\b(lifecycle hook )\([\s\S]{0,8000}?\)(?= for Container)/g,
  /(&Container)\{[\s\S]*?(?:\}(?= start failed)|$)/g,
];

const key = String.raw`(?<![\w.-])(?<name>[\w.-]{1,64})`;
const value = String.raw`(?<value>"(?:[^"\\\n]|\\.){1,4096}"|\\"[^"\n]{1,4096}?\\"|'[^'\n]{1,4096}'|[^\s"'&,;<\\]{1,512})`;
/** `name=value`, `"name": "value"`, `<name>value`, `--name value` and `name: value`. They look ahead, since a value can hold another. */
const assignments = [
  String.raw`${key}(?:=| = )`,
  String.raw`${key}\\?["']\s{0,8}:\s{0,8}(?=\\?["']|\d{4})`,
  String.raw`<${key}>`,
  String.raw`(?<![\w-])--?(?<name>[a-z][\w.-]{0,63})(?: {1,8}|["'], ?)(?!-)`,
  String.raw`${key}(?<prose>:) {1,8}`,
].map((lead) => new RegExp(`${lead}(?=${value})`, 'g'));
const saysNothing = /^(true|false|yes|no|on|off|null|none|nil|\d|\[redacted\].*)$/i;

export interface Assignment {
  name: string;
  /** Without its quotes. */
  value: string;
  index: number;
  /** It has the form of a sentence too, as in "failed to fetch token: pods not found". */
  mayBeProse: boolean;
}

export function assignmentsIn(text: string): Assignment[] {
  const matches = assignments.flatMap((pattern) => [...text.matchAll(pattern)]);
  const found = matches.map(({ 0: lead, index, groups: { name = '', value: quoted = '', prose } = {} }) => {
    const quotes = /^\\?["']/.exec(quoted)?.[0].length ?? 0;
    const mayBeProse =
      prose !== undefined && !/^[A-Z\d_]{5,}$/.test(name) && !/passw|(api|secret|access).?key/i.test(name);
    return {
      name,
      value: quoted.slice(quotes, quoted.length - quotes),
      index: index + lead.length + quotes,
      mayBeProse,
    };
  });
  return found.filter((each) => !saysNothing.test(each.value)).sort((a, b) => a.index - b.index);
}

/** The credentials that `redact` knows by their form alone, such as the password in a URL. */
export function credentialsIn(text: string): string[] {
  return shapes.flatMap((shape) => [...text.matchAll(shape)].map(([whole, lead = '']) => whole.slice(lead.length)));
}

/** Every secret's name matches this. It spares most lines of a node's log the slower search for assignments. */
const hint = /pass|pwd|secret|token|credential|auth|cookie|salt|key/i;

/** For text that came from a cluster, a node or a command. */
export function redact(text: string): string {
  const shaped = shapes.reduce((clean, shape) => clean.replace(shape, `$1${mark}`), text);
  return shaped.replace(/.+/g, (line) => (hint.test(line) ? redactAssignments(line) : line));
}

function redactAssignments(line: string): string {
  let [clean, end] = ['', 0];
  for (const { name, value: secret, index, mayBeProse } of assignmentsIn(line)) {
    if (index < end || mayBeProse || !isSecretName(name)) continue;
    clean += line.slice(end, index) + mark;
    end = index + secret.length;
  }
  return clean + line.slice(end);
}

/** A flag and its value are two words. */
function redactWords(words: string[]): string[] {
  const isValue = (flag = ''): boolean => /^--?[\w.-]+$/.test(flag) && isSecretName(flag);
  return words.map((word, index) => (isValue(words[index - 1]) && !word.startsWith('-') ? mark : redact(word)));
}

const known = new KnownSecrets();

/** From now on `withoutSecrets` takes these values out, as they are and in the usual encodings. */
export function keepSecret(values: string[], { asTheyAre = false } = {}): void {
  for (const each of values) if (each !== '' && !saysNothing.test(each)) known.add(each, asTheyAre);
}

/** `redact`, for prose. A secret can be a word such as `postgres`, so names and structure must not go through this. */
export function withoutSecrets(text: string): string {
  return redact(known.replaceIn(text, mark));
}

/** The keys of a record, or of an object, that hold what a cluster or a container said. */
const proseKeys = ['message', 'text', 'summary', 'failure', 'error'];

export function redactingReplacer(name: string, item: unknown): unknown {
  if ((name === 'command' || name === 'undo') && Array.isArray(item) && item.every((word) => typeof word === 'string'))
    return redactWords(item);
  if (typeof item !== 'string') return item;
  // A probe's path can have a token in its query. The query of a witness's hook holds only seconds, and is kept.
  if (name === 'path') return redact(item.replace(/\?(?!prestop=).*/s, `?${mark}`));
  return proseKeys.includes(name) ? withoutSecrets(item) : redact(item);
}
