import { type Html, html } from '../html.js';
import { type Lane, type Timeline, isNode } from './model.js';
import { describeRecovery } from './recovery.js';

/** Names differ at their ends, so this much of one is never cut. */
const keptEnd = 12;

/** With its node, where the timeline has several, and when it worked again. */
export function laneName({ name, label, nodes, recovery }: Lane, { lanes, from }: Timeline): Html {
  const everyNode = [
    ...new Set(lanes.flatMap((lane) => (isNode(lane) ? lane.name.slice('node/'.length) : lane.nodes))),
  ];
  const places = everyNode.length > 1 ? nodes : [];
  return html`<div class="about">
    <span class="lane-name" title="${name}">${cuttable(label)}</span>
    ${places.map((node, index) => html`<span class="node" title="${node}">${cuttable(`${index > 0 ? 'then' : 'on'} ${shortName(node, everyNode)}`)}</span>`)}
    ${recovery && html`<span class="recovery ${recovery.at === undefined && 'missing'}">${describeRecovery(recovery, from)}</span>`}
  </div>`;
}

function cuttable(text: string): Html {
  return html`<span class="head">${text.slice(0, -keptEnd)}</span><span>${text.slice(-keptEnd)}</span>`;
}

/** Without the words that begin every node's name, such as the cluster's. */
function shortName(node: string, everyNode: string[]): string {
  const wordStarts = [...node.matchAll(/-(?=[a-z])/g)].map(({ index }) => index + 1);
  return node.slice(wordStarts.findLast((start) => everyNode.every((other) => other.startsWith(node.slice(0, start)))));
}
