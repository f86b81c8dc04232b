/** What the evidence keeps of a node's log. A kubelet and a runtime log the commands and the specs of everyone's pods. */

const uid = /[0-9a-f]{8}(?:[-_][0-9a-f]{4}){3}[-_][0-9a-f]{12}/g;
const containerId = /\b[0-9a-f]{64}\b/g;
const aboutPod = new RegExp(
  String.raw`\bpods?"?[=:]|container|probe|exec|hook|${uid.source}|${containerId.source}`,
  'i',
);
/** After the journal's own words, the further lines of a message are indented. */
const nextEntry = /\n(?!\S+ \S+ \S+: \s| )/;
const quoted = /\b((?:execCommand|command|cmd|args|headers)(?:"?[=:]| ))\[[\s\S]*\]|(&Container)\{[\s\S]*\}/g;

/** The entries about the run's pods, or about no pod, without the commands, headers and specs that they quote. */
export function excerptOf(log: string, run: { namespace: string; podUids: ReadonlySet<string> }): string {
  const namesOwnPod = (entry: string): boolean =>
    entry.includes(run.namespace) ||
    (entry.match(uid) ?? []).some((each) => run.podUids.has(each.replaceAll('_', '-')));
  const entries = log.split(nextEntry).map((text) => ({ text, isOwn: namesOwnPod(text) }));
  const ownIds = new Set(entries.flatMap(({ text, isOwn }) => (isOwn && text.match(containerId)) || []));
  const isHarmless = (entry: string): boolean =>
    !aboutPod.test(entry.replace(/^\S+ \S+ \S+: /, '')) ||
    (entry.match(containerId) ?? []).some((id) => ownIds.has(id));
  return entries
    .filter(({ text, isOwn }) => isOwn || isHarmless(text))
    .map(({ text }) => text.replace(quoted, '$1$2[left out]'))
    .join('\n');
}
