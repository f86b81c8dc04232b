/** Writes what an attempt did as a shell script with plain YAML, for someone who does not have podlife. */
import { greatest } from 'd3-array';
import { join } from 'shlex';
import type { History } from '../../history/history.js';
import type { Performed } from '../../history/operations.js';
import { modelOf } from '../../model/model.js';
import { momentsOf } from '../../model/moments.js';
import { PodHistory } from '../../model/pod.js';
import { logFolder, ownNamespace, placeholders } from './plain-objects.js';
import { type Bodies, shellOf } from './shell-steps.js';

interface Step {
  at: number;
  /** When the next could begin. */
  doneAt: number;
  shell: string;
}

const longestWatchSeconds = 150;

// The watch has a Go template, because kubectl cannot use a JSONPath with a range for a second event.
const opening = `#!/usr/bin/env bash
# For a kind cluster that can be thrown away. Each container logs its life to a file on the node.
NODE=\${NODE:-kind-worker} IMAGE=\${IMAGE:-busybox:1.36}
on_node() { docker exec -i "$NODE" "$@"; }
fill_in() { sed "s|${placeholders.node}|$NODE|; s|${placeholders.image}|$IMAGE|"; }
k() { kubectl --namespace ${ownNamespace} "$@"; }
# logged PATTERN [COUNT] waits for such lines, for a minute at most.
logged() { on_node timeout 60 sh -c 'until [ "$(grep -cE "$1" "$0")" -ge "$2" ]; do sleep 0.05; done' ${logFolder}/log "$1" "\${2:-1}"; }

kubectl create namespace ${ownNamespace}
until k get serviceaccount default >/dev/null 2>&1; do sleep 0.2; done
on_node sh -c 'mkdir -p ${logFolder} && : >${logFolder}/log'
api=$(mktemp)
states='{{range .initContainerStatuses}} {{.name}}={{.state}}{{end}}{{range .containerStatuses}} {{.name}}={{.state}}{{end}}'
fields='{{.type}} {{.object.metadata.name}} {{with .object.status}}{{.phase}} ip={{or .podIP ""}}'$states'{{end}}{{"\\n"}}'
exec 3< <(exec kubectl get pods -A -l '!k8s-app,!tier' --watch-only --output-watch-events -o go-template="$fields")
watch=$!
while read -r line; do echo "$(date -u +%T) api $line"; done <&3 >"$api" &`;

const closing = `kill "$watch"
# Of each run's heartbeats only the last is shown, which is when a process that was killed died.
on_node cat ${logFolder}/log |
  awk '$3 == "alive" { last[$2] = $0; next } $3 == "start" && last[$2] { print last[$2]; last[$2] = "" }
    !seen[$2 $3]++ || $3 !~ /^note/ { print } END { for (run in last) if (last[run]) print last[run] }' |
  sort -s -k1,1 - "$api"`;

/** `only` keeps to the pods, by their short names, and to what was made for them. */
export function reproducerOf(history: History, bodies: Bodies, only?: string[]): string {
  const isWanted = (name: string): boolean => only?.some((pod) => history.short(name).startsWith(pod)) ?? true;
  const pods = [...new Set(modelOf(history).pods.map(({ name }) => name))].filter(isWanted);
  const steps = history
    .operations()
    .filter((operation) => operation.outcome !== 'refused' && isWanted(subjectOf(operation) ?? only?.[0] ?? ''))
    .flatMap((operation) => stepsOf(history, operation, bodies, isWanted))
    .sort((a, b) => a.at - b.at);
  const lines = steps.flatMap((step, index) => {
    const since = steps[index - 1]?.doneAt;
    return ['', ...(since === undefined ? [] : waitsBetween(history, pods, since, step.at)), step.shell];
  });
  const lastNews = Math.max(
    ...pods.map((name) => new PodHistory(history, name).gone?.at ?? history.now),
    ...history.processes.filter(({ pod }) => isWanted(pod)).map(({ alive }) => alive.at(-1)?.to ?? 0),
  );
  const watchSeconds = Math.min(
    longestWatchSeconds,
    Math.ceil(Math.max(0, lastNews - (steps.at(-1)?.doneAt ?? lastNews)) / 1000) + 5,
  );
  return `${[opening, ...lines, '', `sleep ${watchSeconds}`, closing].join('\n')}\n`;
}

function subjectOf(operation: Performed): string | undefined {
  if (operation.op === 'make-folder') return operation.folder.split('/').at(-2);
  return 'pod' in operation ? operation.pod : 'kind' in operation ? operation.name : undefined;
}

/** A step is timed from the last moment of a pod's life that came before it, or else from the step before. */
function waitsBetween(history: History, pods: string[], since: number, until: number): string[] {
  const moments = pods.flatMap((pod) => momentsOf(history, pod).map((moment) => ({ ...moment, pod })));
  const last = greatest(
    moments.filter(({ at, container }) => container && since < at && at <= until),
    ({ at }) => at,
  );
  const seconds = Math.round((until - (last?.at ?? since)) / 100) / 10;
  const lane = last && `${history.short(last.pod, history.begin.node)}/${last.container ?? ''}`;
  return [
    ...(last ? [join(['logged', ` ${lane ?? ''}(@.*)? ${last.event}$`, ...(last.nth ? [String(last.nth)] : [])])] : []),
    ...(seconds > 0.1 ? [`sleep ${seconds}`] : []),
  ];
}

function stepsOf(history: History, operation: Performed, bodies: Bodies, isWanted: (name: string) => boolean): Step[] {
  const { sentAt, answeredAt = sentAt, undoneAt } = operation;
  const [shell, undo] = shellOf(history, operation, bodies, isWanted);
  return [
    ...(shell === undefined ? [] : [{ at: sentAt, doneAt: answeredAt, shell }]),
    ...(undo === undefined || undoneAt === undefined ? [] : [{ at: undoneAt, doneAt: undoneAt, shell: undo }]),
  ];
}
