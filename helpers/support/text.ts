import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

/** Decodes a file as an editor saved it: UTF-8, or UTF-16 with a byte-order mark. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes);
}

/** The kernel's mount tables write a space, a tab, a newline or a backslash in a path as an octal escape. */
export function unescapeMountPath(path: string): string {
  return path.replace(/\\([0-7]{3})/g, (_, octal: string) => String.fromCharCode(parseInt(octal, 8)));
}
