/** The draft of a bug report, with the headings of Kubernetes' own form. podlife sends it nowhere. */
import type { History } from '../../history/history.js';
import type { ClusterFacts } from '../../history/results.js';
import { redact } from '../../support/redact.js';
import { codeBlock, markdownText } from '../markdown.js';
import { firstLine } from '../terminal-text.js';
import { plainNames } from './plain-objects.js';

export interface DraftContent {
  guarantee: string;
  source?: string;
  consequence?: string;
  message: string;
  script: string;
  history: Pick<History, 'begin'>;
  cluster: ClusterFacts;
  /** More that a maintainer should know, such as how often it recurred. */
  remarks?: string[];
}

export function formatDraft({
  guarantee,
  source,
  consequence,
  script,
  history,
  cluster,
  remarks = [],
  ...content
}: DraftContent): string {
  const node = cluster.nodes.find(({ name }) => name === history.begin.node);
  const message = plainNames(history, content.message);
  const versions = {
    'API server': cluster.kubernetesVersion,
    Kubelet: node?.kubeletVersion,
    Runtime: node?.runtime ?? cluster.runtime,
    'Network plugins': cluster.networkPlugins?.join(', '),
    'Operating system': node?.osImage,
    Kernel: node?.kernel,
  };
  const paragraphs = [
    `# ${markdownText(firstLine(message))}`,
    '## What happened?',
    codeBlock(message),
    consequence && markdownText(consequence),
    '## What did you expect to happen?',
    markdownText(guarantee),
    source && `Source: ${/^https?:\/\/[^\s<>]+$/.test(source) ? `<${source}>` : markdownText(source)}`,
    '## How can we reproduce it?',
    'These steps were written from a record of what was done. Run them once before you send this.',
    codeBlock(script, 'sh'),
    ...(remarks.length > 0 ? ['## Anything else we need to know?', ...remarks.map(markdownText)] : []),
    '## Versions',
    Object.entries(versions)
      .flatMap(([what, version]) => (version ? `- ${what}: ${markdownText(firstLine(version))}` : []))
      .join('\n'),
  ];
  return redact(`${paragraphs.filter(Boolean).join('\n\n')}\n`);
}
