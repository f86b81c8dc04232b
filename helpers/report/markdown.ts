import { plainText } from './terminal-text.js';

/** One line of someone else's text, which stays text. */
export function markdownText(line: string): string {
  return line
    .replace(/[\\`*_[\]|~#$]|^[-+]|(?<=^\d+)[.)](?= )/g, '\\$&')
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;');
}

/** In a fence that is longer than any run of backticks in it. */
export function codeBlock(text: string, language = 'text'): string {
  const plain = plainText(text).trimEnd();
  const fence = '`'.repeat(Math.max(2, ...(plain.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return `${fence}${language}\n${plain}\n${fence}`;
}

/** GitHub drops a job summary of more than 1 MiB. */
const mostListed = 100;

/** The items are Markdown already. */
export function markdownList(items: string[]): string {
  const more = items.length > mostListed ? [`and ${items.length - mostListed} more`] : [];
  return [...items.slice(0, mostListed), ...more].map((item) => `- ${item}`).join('\n');
}
