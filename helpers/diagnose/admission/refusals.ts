// What makes the API refuse a request. It is learnt by reading: even a dry run needs the right to write.
import { type Kinds, describeObject } from '../../kube/objects.js';
import { type Change, type Link, firstOfEach } from '../explanation.js';
import type { Inquiry } from '../inquiry.js';
import { conditionOf } from '../objects.js';
import { quotedConversion, unavailableConversion } from './conversion.js';
import type { Gate, Refusing } from './gate.js';
import { policyGates } from './policies.js';
import { webhookGates } from './webhooks.js';

/** A refusal as an error of the API server words it. */
type QuotedRefusal = { message: string } & (
  | { cause: 'webhook' | 'admission-policy'; name: string; binding?: string; unreachable: boolean }
  | { cause: 'conversion-webhook'; name: string; apiVersion: string }
);
type QuotedGateRefusal = Extract<QuotedRefusal, { unreachable: boolean }>;

export interface Blockers {
  refusing: Link[];
  /** The gates that review the change too, and whose answer cannot be known by reading. */
  undecided: Gate[];
  /** The namespace that could be exempted from them. */
  namespace?: string;
}

const gatesOf = { webhook: webhookGates, 'admission-policy': policyGates };

/** A link for each refuser that `text` quotes. `what` was refused, as in "the deletion of its content". */
export async function quotedRefusals(
  inquiry: Inquiry,
  text: string,
  what: string,
  namespaceName?: string,
): Promise<Link[]> {
  const quotes = parseQuotes(text).slice(0, 5);
  if (quotes.length === 0) return [];
  const namespace = await namespaceNamed(inquiry, namespaceName);
  const examine = async (quote: QuotedRefusal): Promise<Link> => {
    if (quote.cause === 'conversion-webhook')
      return (
        (await quotedConversion(inquiry, { apiVersion: quote.apiVersion, kind: quote.name }, quote.message)) ??
        pastRefusal(quote, what)
      );
    const gates = await gatesOf[quote.cause](inquiry);
    if (!gates) return refusalByUnreadableGate(quote, what);
    const gate = gates.find((each) => isQuoted(each, quote) && each.covers(namespace));
    return (gate && (await refusalBy(gate, what, namespaceName, quote))) ?? pastRefusal(quote, what);
  };
  return Promise.all(quotes.map(examine));
}

/** `what` names the change in the links, as in "the deletion of Pod shop/web". */
export async function blockersOf(inquiry: Inquiry, change: Change, what = describeChange(change)): Promise<Blockers> {
  const { object } = change;
  const namespaceName = object.kind === 'Namespace' ? object.metadata.name : object.metadata.namespace;
  const [namespace, resource, webhooks, policies, conversion] = await Promise.all([
    namespaceNamed(inquiry, namespaceName),
    inquiry.resourceOf(object),
    webhookGates(inquiry),
    policyGates(inquiry),
    unavailableConversion(inquiry, object),
  ]);
  const quotes = parseQuotes(namespace ? contentFailure(namespace) : '').filter(
    (quote) => quote.cause !== 'conversion-webhook',
  );
  const request = resource && { ...change, plural: resource.name, namespace };
  const gates = [...(webhooks ?? []), ...(policies ?? [])].filter((gate) => request && gate.reviews(request));
  const verdicts = await Promise.all(
    gates.map((gate) =>
      refusalBy(
        gate,
        what,
        namespaceName,
        quotes.find((quote) => isQuoted(gate, quote)),
      ),
    ),
  );
  const bypassed = await Promise.all(gates.map((gate) => gate.isBypassed()));
  // A quoted gate that could not be read has unknown rules, so it is taken to refuse this change too.
  const unreadable = quotes.filter(({ cause }) => !(cause === 'webhook' ? webhooks : policies));
  return {
    refusing: [
      conversion,
      ...verdicts,
      ...unreadable.map((quote) => refusalByUnreadableGate(quote, 'requests in this namespace')),
    ].flatMap((link) => link ?? []),
    undecided: gates.filter((_, index) => !verdicts[index] && !bypassed[index]),
    namespace: namespaceName,
  };
}

function describeChange({ operation, object, subresource }: Change): string {
  const words = { CREATE: 'the creation of', UPDATE: 'a change to', DELETE: 'the deletion of' };
  return `${words[operation]} ${describeObject(object)}${subresource ? ` (${subresource})` : ''}`;
}

async function namespaceNamed(inquiry: Inquiry, name?: string): Promise<Kinds['Namespace'] | undefined> {
  return name ? ((await inquiry.get('Namespace', name)) ?? undefined) : undefined;
}

function isQuoted(gate: Gate, { cause, name, binding = gate.binding, unreachable }: QuotedGateRefusal): boolean {
  return gate.cause === cause && gate.name === name && gate.binding === binding && !(unreachable && gate.failsOpen);
}

export async function refusalBy(
  gate: Gate,
  what: string,
  namespace?: string,
  quote?: QuotedGateRefusal,
): Promise<Link | undefined> {
  const refusal: Refusing | undefined =
    (await gate.refusesAll(namespace)) ??
    (quote && {
      why: `${quote.unreachable ? 'it fails closed, and its last call failed' : 'it last answered'}: ${quote.message}`,
      step: gate.overrule({ unreachable: quote.unreachable, namespace }),
    });
  if (!refusal) return undefined;
  const { why, step, culprit = gate.title } = refusal;
  return { says: `The ${gate.title} refuses ${what}: ${why}`, cause: gate.cause, culprit, next: step };
}

function titleOf({ cause, name }: QuotedRefusal): string {
  const kinds = {
    webhook: 'webhook',
    'admission-policy': 'ValidatingAdmissionPolicy',
    'conversion-webhook': 'conversion webhook of',
  };
  return `${kinds[cause]} ${name}`;
}

function refusalByUnreadableGate(quote: QuotedGateRefusal, what: string): Link {
  const kinds =
    quote.cause === 'webhook'
      ? 'validatingwebhookconfigurations,mutatingwebhookconfigurations'
      : 'validatingadmissionpolicybindings';
  return {
    says: `The ${titleOf(quote)} refused ${what}: ${quote.message}`,
    cause: quote.cause,
    culprit: quote.name,
    next: {
      advice: `Have someone with the right to read it find ${quote.name}, and repair or remove it:`,
      kubectl: ['get', kinds, '-o', 'yaml'],
    },
  };
}

function pastRefusal(quote: QuotedRefusal, what: string): Link {
  return {
    says: `The ${titleOf(quote)} refused ${what} at the last try, but is no longer in the way.`,
    cause: 'retry',
    culprit: titleOf(quote),
    next: { advice: 'Wait for the next try, and ask again.' },
  };
}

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
function parseQuotes(text: string): QuotedRefusal[] {
  const matches = [...text.matchAll(openings)];
  const quotes = matches.map(({ 0: opening, index, groups = {} }, position): QuotedRefusal => {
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
  return firstOfEach(quotes, ({ cause, name }) => `${cause} ${name}`);
}

/** What the namespace controller last failed at. */
export function contentFailure(namespace: Kinds['Namespace']): string {
  return conditionOf(namespace, 'NamespaceDeletionContentFailure')?.message ?? '';
}
