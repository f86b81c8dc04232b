// Finds the API server's refusals in the text of whoever was refused: a condition, an event or a log.
import type { Kinds } from '../../kube/objects.js';

export type Quote = { message: string } & (
  | { cause: 'webhook' | 'admission-policy'; name: string; binding?: string; unreachable: boolean }
  | { cause: 'conversion-webhook'; name: string; apiVersion: string }
);

const openings = new RegExp(
  [
    /failed calling webhook "(?<unreachable>[^"]+)": /,
    /admission webhook "(?<denying>[^"]+)" denied the request:? /,
    /ValidatingAdmissionPolicy '(?<policy>[^']+)' (?:with binding '(?<binding>[^']+)' )?denied request: /,
    /conversion webhook for (?<apiVersion>[\w.-]+\/\w+), Kind=(?<kind>\w+) (?:failed: )?/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);
/** Errors are joined by commas, and each has words of its own before its opening. */
const startOfNext =
  /, (?:Internal error occurred: |\S+ "[^"]*" is (?:forbidden|invalid): |storage is \(re\)initializing.*|failed to list .*)?$/;

/** Each refuser once. */
export function parseQuotes(text: string): Quote[] {
  const matches = [...text.matchAll(openings)];
  const quotes = matches.map(({ 0: opening, index, groups = {} }, position): Quote => {
    const { unreachable, denying, policy, binding, apiVersion, kind = '' } = groups;
    const message = text.slice(index + opening.length, matches[position + 1]?.index).replace(startOfNext, '');
    if (apiVersion) return { cause: 'conversion-webhook', name: kind, apiVersion, message };
    const name = policy ?? denying ?? unreachable ?? '';
    return {
      cause: policy ? 'admission-policy' : 'webhook',
      name,
      binding,
      unreachable: Boolean(unreachable),
      message,
    };
  });
  return quotes.filter(
    ({ cause, name }, index) => quotes.findIndex((other) => other.cause === cause && other.name === name) === index,
  );
}

/** What the namespace controller last failed at. */
export function contentFailure({ status }: Kinds['Namespace']): string {
  const failure = status?.conditions?.find(({ type }) => type === 'NamespaceDeletionContentFailure');
  return failure?.status === 'True' ? (failure.message ?? '') : '';
}
