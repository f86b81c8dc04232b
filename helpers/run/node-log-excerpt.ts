/** What the evidence keeps of a node's log. A kubelet and a runtime log the commands and the specs of everyone's pods. */
import { redact } from '../history/redact.js';

const uid = /[0-9a-f]{8}(?:[-_][0-9a-f]{4}){3}[-_][0-9a-f]{12}/g;
const containerId = /\b[0-9a-f]{64}\b/g;
const aboutPod = new RegExp(
  String.raw`\bpods?"?[=:]|container|probe|exec|hook|${uid.source}|${containerId.source}`,
  'i',
);
/** After the journal's own words, the further lines of a message are indented. */
const nextEntry = /\n(?!\S+ \S+ \S+: \s| )/;
const quoted = /\b((?:execCommand|command|cmd|args|headers)(?:"?[=:]| ))\[[\s\S]*\]/gi;

/** The entries about the run's pods, or about no pod, without the commands and headers that they quote. */
export function excerptOf(log: string, run: { namespace: string; podUids: ReadonlySet<string> }): string {
  const entries = log.split(nextEntry);
  const namesOwnPod = (entry: string): boolean =>
    entry.includes(run.namespace) ||
    (entry.match(uid) ?? []).some((each) => run.podUids.has(each.replaceAll('_', '-')));
  const ownIds = new Set(entries.filter(namesOwnPod).flatMap((entry) => entry.match(containerId) ?? []));
  const isKept = (entry: string): boolean =>
    !aboutPod.test(entry.replace(/^\S+ \S+ \S+: /, '')) ||
    namesOwnPod(entry) ||
    (entry.match(containerId) ?? []).some((id) => ownIds.has(id));
  return entries
    .filter(isKept)
    .map((entry) => redact(entry).replace(quoted, '$1[left out]'))
    .join('\n');
}
