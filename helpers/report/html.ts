import { plainText } from './terminal-text.js';

/** Markup that podlife wrote. Never construct one from a cluster's or a user's text: use `html`. */
export class Html {
  constructor(readonly markup: string) {}
}

/** `undefined` and `false` leave nothing, so that `${ok && html`…`}` works. */
export type Content = Html | string | number | false | undefined | readonly Content[];

/** Escapes every value that is not `Html` already. Attribute values must be quoted. */
export function html(strings: TemplateStringsArray, ...values: Content[]): Html {
  // The source's indentation would be much of a large page.
  return new Html(strings.map((text, index) => text.replace(/\n\s+/g, '\n') + render(values[index])).join(''));
}

function render(content: Content): string {
  if (content === undefined || content === false) return '';
  if (content instanceof Html) return content.markup;
  if (typeof content === 'object') return content.map(render).join('');
  return plainText(String(content)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** A link where `url` is http or https, and plain text otherwise. */
export function webLink(url: string): Html {
  return /^https?:\/\//i.test(url) ? html`<a href="${url}" rel="noreferrer">${url}</a>` : html`${url}`;
}

export function list(items: Content[]): Html {
  return html`<ul>
    ${items.map((item) => html`<li>${item}</li>`)}
  </ul>`;
}

/** Each keeps its line breaks. */
export function messageList(messages: string[]): Html {
  return html`<ul>
    ${messages.map((message) => html`<li class="message">${message}</li>`)}
  </ul>`;
}

export function table(headings: string[], rows: Content[][]): Html {
  // prettier-ignore
  return html`<div class="scroll"><table>
    <thead><tr>${headings.map((heading) => html`<th scope="col">${heading}</th>`)}</tr></thead>
    <tbody>${rows.map((cells) => html`<tr>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody>
  </table></div>`;
}
