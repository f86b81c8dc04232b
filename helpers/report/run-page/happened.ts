/** What a watch saw happen: nodes by time, and then the workloads that were touched. */
import type { NodeStory, WatchStory, WorkloadStory } from '../../history/watch.js';
import { type Span, formatSeconds } from '../../support/duration.js';
import { type Content, type Html, html, table } from '../html.js';
import { formatElapsed, plural } from '../wording.js';

const width = 1000;

export const happenedStyle = `
.happened td:first-child { overflow-wrap: anywhere; }
.happened .nodes td:nth-child(2) { width: 45%; min-width: 220px; vertical-align: middle; }
.happened svg { display: block; width: 100%; height: 16px; background: color-mix(in srgb, var(--pass) 16%, transparent); }
.happened .cordon { fill: var(--inconclusive); color: var(--inconclusive); }
.happened .outage { fill: var(--fail); color: var(--fail); }
.happened .change { fill: var(--accent); color: var(--accent); }
.happened p span + span { margin-left: 12px; }
.happened strong { color: var(--fail); }
`;

export function happened(story: WatchStory): Html {
  const { from, to, command, pods, nodes, workloads, probes } = story;
  const ofCommand =
    command &&
    html` <code>${command.program}</code> ran for
      ${formatElapsed(command.to - command.from)}${command.failure && `, and ${command.failure}`}.`;
  return html`<section class="card happened" aria-label="What happened">
    <h3>What happened</h3>
    <p>${plural(pods, 'pod')} watched for ${formatElapsed(to - from)}.${ofCommand}</p>
    ${
      nodes.length === 0
        ? html`<p class="muted">No node changed.</p>`
        : html`<div class="nodes">
              ${table(
                ['Node', 'From start to end', 'Events'],
                nodes.map((node) => [node.name, nodeBar(node, story), eventsOf(node, from).join('; ')]),
              )}
            </div>
            <p class="muted">
              <span class="cordon">▀</span> cordoned <span class="outage">▄</span> not Ready
              <span class="change">▏</span> restarted, or a new version
            </p>`
    }
    ${
      workloads.length === 0
        ? html`<p class="muted">No workload was touched.</p>`
        : table(
            ['Workload', 'Pods stopped', 'Restarts', 'Kills', 'Time unserved', 'Drops'],
            workloads.toSorted((a, b) => harmTo(b) - harmTo(a)).map(workloadRow),
          )
    }
    ${probes.map(({ url, served, dropped }) => html`<p><code>${url}</code>: ${served} served, ${dropped} dropped.</p>`)}
  </section>`;
}

function nodeBar({ cordons, outages, changes }: NodeStory, { from, to }: Span): Html {
  const x = (time: number): number => Math.round(((time - from) / Math.max(1, to - from)) * (width - 6));
  const rect = (name: string, span: Span, y: number, height: number): Html =>
    html`<rect
      class="${name}"
      x="${x(span.from)}"
      y="${y}"
      width="${x(span.to) - x(span.from) + 6}"
      height="${height}"
    />`;
  return html`<svg viewBox="0 0 ${width} 16" preserveAspectRatio="none" aria-hidden="true">
    ${cordons.map((span) => rect('cordon', span, 0, 8))} ${outages.map((span) => rect('outage', span, 8, 8))}
    ${changes.map(({ at }) => rect('change', { from: at, to: at }, 0, 16))}
  </svg>`;
}

function eventsOf({ cordons, outages, changes }: NodeStory, start: number): string[] {
  const lasting = (what: string, spans: Span[]): NodeStory['changes'] =>
    spans.map(({ from, to }) => ({ at: from, what: `${what} for ${formatElapsed(to - from)}` }));
  return [...lasting('cordoned', cordons), ...lasting('not Ready', outages), ...changes]
    .sort((a, b) => a.at - b.at)
    .map(({ at, what }) => `at ${formatElapsed(at - start)}, ${what}`);
}

/** How many kinds of harm the workload suffered. */
function harmTo({ restarts, kills, unservedMs, drops }: WorkloadStory): number {
  return [restarts, kills, unservedMs, drops].filter((amount) => amount > 0).length;
}

function workloadRow({ name, stops, restarts, kills, unservedMs, drops }: WorkloadStory): Content[] {
  const harm = (amount: number, text = String(amount)): Content => (amount > 0 ? html`<strong>${text}</strong>` : '–');
  return [name, stops, harm(restarts), harm(kills), harm(unservedMs, formatSeconds(unservedMs)), harm(drops)];
}
