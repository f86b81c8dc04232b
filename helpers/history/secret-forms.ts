/** The forms in which a program may print a secret that it was given. */

export interface Finder {
  /** Of what it finds. */
  length: number;
  /** Is in every text that it matches, and is quicker to look for. */
  anchor: string;
  pattern: () => string | RegExp;
}

/** A shorter text is in many words by chance, so it counts only as a word of its own. */
const shortestPart = 4;
/** A longer value is a file. Programs print its lines, and those are secrets of their own. */
const longestEscaped = 256;
const entities: Record<string, string | undefined> = { '<': 'lt', '>': 'gt', '&': 'amp', '"': 'quot', "'": 'apos' };

export function findersOf(secret: string): Finder[] {
  const { length } = secret;
  const bytes = Buffer.from(secret);
  const exactly = (text: string): Finder => ({ length: text.length, anchor: text, pattern: () => text });
  if (length > longestEscaped) return [secret, bytes.toString('base64')].map(exactly);
  const anchor = secret.split(/[^A-Za-z\d]+/).reduce((most, run) => (run.length > most.length ? run : most));
  const pattern = (): RegExp => {
    const body = Array.from(secret, formsOf).join('');
    return new RegExp(length < shortestPart ? String.raw`(?<![\w-])${body}(?![\w-])` : body, 'g');
  };
  const hex = bytes.toString('hex');
  const encoded = [bytes.toString('base64'), hex, hex.toUpperCase(), ...withinBase64(bytes)];
  const telling = new Set(encoded.filter((text) => text.length >= 2 * shortestPart));
  return [{ length, anchor, pattern }, ...[...telling].map(exactly)];
}

/** What it leaves in the base64 of a longer text, such as `user:password`, at each of the three places that it can have. */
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
