/** The forms in which a program may print a secret that it was given. */

interface Finder {
  /** The length of the secret, or of the encoding, that it finds. */
  length: number;
  /** A substring of every match, which is quicker to look for than the pattern. */
  anchor: string;
  /** Absent where the anchor is all that it finds. */
  pattern?: () => RegExp;
}

/** A shorter text is in many words by chance, so it counts only as a word of its own. */
const shortestPart = 4;
/** A longer value is a file. */
const longestEscaped = 256;
/** The forms of a secret take some 3 KB. Past this many, which no real manifests have, the rest are looked for as they are. */
const mostEncoded = 50_000;
/** Manifests can hold many thousands of secret lines, so they are looked up by this many characters of their anchors. */
const keyLength = 6;
/** From here on one pass over a text is quicker than a search for each key. */
const manyKeys = 500;
const entities: Record<string, string | undefined> = { '<': 'lt', '>': 'gt', '&': 'amp', '"': 'quot', "'": 'apos' };

export class KnownSecrets {
  private readonly secrets = new Set<string>();
  private readonly byKey = new Map<string, Finder[]>();
  private readonly withShortAnchor: Finder[] = [];

  /** `asItIs` is for a line of a long file, which is not worth its many encodings. */
  add(secret: string, asItIs = false): void {
    if (this.secrets.has(secret)) return;
    this.secrets.add(secret);
    for (const finder of asItIs || this.secrets.size > mostEncoded ? [exactly(secret)] : findersOf(secret)) {
      const key = finder.anchor.slice(0, keyLength);
      if (key.length < keyLength) this.withShortAnchor.push(finder);
      else if (this.byKey.has(key)) this.byKey.get(key)?.push(finder);
      else this.byKey.set(key, [finder]);
    }
  }

  replaceIn(text: string, mark: string): string {
    const found = new Set(this.withShortAnchor.filter(({ anchor }) => text.includes(anchor)));
    const lookAt = (at: number, finders: Finder[] = []): void => {
      for (const finder of finders) if (text.startsWith(finder.anchor, at)) found.add(finder);
    };
    if (this.byKey.size > manyKeys)
      for (let at = 0; at < text.length; at++) lookAt(at, this.byKey.get(text.slice(at, at + keyLength)));
    else
      for (const [key, finders] of this.byKey)
        for (let at = text.indexOf(key); at >= 0; at = text.indexOf(key, at + 1)) lookAt(at, finders);
    // One secret may hold another.
    const longestFirst = [...found].sort((a, b) => b.length - a.length);
    return longestFirst.reduce((clean, { anchor, pattern }) => clean.replaceAll(pattern?.() ?? anchor, mark), text);
  }
}

function exactly(text: string): Finder {
  return { length: text.length, anchor: text };
}

function findersOf(secret: string): Finder[] {
  const { length } = secret;
  if (length > longestEscaped) return [secret, Buffer.from(secret).toString('base64')].map(exactly);
  const anchor = secret.split(/[^A-Za-z\d]+/).reduce((most, run) => (run.length > most.length ? run : most));
  let compiled: RegExp | undefined;
  const compile = (): RegExp => {
    const body = Array.from(secret, formsOf).join('');
    return new RegExp(length < shortestPart ? String.raw`(?<![\w-])${body}(?![\w-])` : body, 'g');
  };
  const bytes = Buffer.from(secret);
  const hex = bytes.toString('hex');
  const encoded = [bytes.toString('base64'), hex, hex.toUpperCase(), ...withinBase64(bytes)];
  const telling = new Set(encoded.filter((text) => text.length >= 2 * shortestPart));
  return [{ length, anchor, pattern: () => (compiled ??= compile()) }, ...[...telling].map(exactly)];
}

/** How the secret looks inside the base64 of a longer text, such as `user:password`, at each of the three alignments. */
function withinBase64(bytes: Buffer): string[] {
  return [0, 1, 2].flatMap((before) => {
    const padded = Buffer.concat([Buffer.alloc(before), bytes]);
    const [from, to] = [Math.ceil((before * 4) / 3), Math.floor((padded.length * 4) / 3)];
    return [padded.toString('base64').slice(from, to), padded.toString('base64url').slice(from, to)];
  });
}

/** Encoders differ in which characters they escape, so each may be as it is, or as in JSON, a URL or HTML. */
function formsOf(character: string): string {
  if (/[A-Za-z\d]/.test(character)) return character;
  const hex = (number: number, digits: number): string =>
    number
      .toString(16)
      .padStart(digits, '0')
      .replace(/[a-f]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);
  const units = character.split('').map((unit) => unit.charCodeAt(0));
  const [bytes, point] = [[...Buffer.from(character)], character.codePointAt(0) ?? 0];
  const forms = [
    units.map((unit) => String.raw`\\{1,4}u${hex(unit, 4)}`).join(''),
    bytes.map((byte) => String.raw`(?:%(?:25)?|\\{1,4}x)${hex(byte, 2)}`).join(''),
    `&#0*${point};|&#[xX]0*${hex(point, 1)};`,
    entities[character] && `&${entities[character]};`,
    character === ' ' && String.raw`\+`,
    point < 0x20 && String.raw`\\{1,4}[nrt]`,
    String.raw`\\{0,3}${units.map((unit) => `\\u${unit.toString(16).padStart(4, '0')}`).join('')}`,
  ];
  return `(?:${forms.filter(Boolean).join('|')})`;
}
