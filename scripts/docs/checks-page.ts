import { readProofs } from '../../helpers/config/proofs.js';
import { knownBugs } from '../../helpers/rules/known/index.js';
import type { KnownBug } from '../../helpers/rules/known/known-bug.js';
import { tolerances } from '../../helpers/rules/tolerances.js';
import { type CheckDescription, describeChecks } from '../../helpers/scenario/describe.js';
import { shippedKnownIssues } from '../../helpers/scenario/known-issues.js';
import { formatSeconds } from '../../helpers/support/duration.js';
import { loadCatalogue } from '../../suites/catalogue.js';

const code = (text: string): string => `\`${text}\``;

function upstreamOf({ upstream }: KnownBug): string {
  if ('check' in upstream) return `As ${code(upstream.check)}`;
  if ('reason' in upstream) return `${upstream.reason} [Link](${upstream.link ?? ''})`;
  return `[Fixed](${upstream.fixed.link}) in ${upstream.runtime ?? 'Kubernetes'} ${upstream.fixed.in.join(', ')}`;
}

function table(heads: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [line(heads), line(heads.map(() => '---')), ...rows.map(line)].join('\n');
}

function row({
  id,
  guarantee,
  basis = 'own',
  source,
  fixed,
  needs,
  disrupts,
  proof = 'record',
  provedBy,
  passesOn = 'cluster',
}: CheckDescription): string[] {
  const failsUnder = provedBy.length > 0 ? `${proof}: ${provedBy.join(', ')}` : proof;
  return [
    code(id),
    `${guarantee}${fixed ? ` [Fixed](${fixed.link}) in ${fixed.in.join(', ')}.` : ''}`,
    source ? `[${basis}](${source})` : basis,
    [...needs, ...disrupts.map((kind) => `**${kind}**`)].join(', '),
    passesOn === 'cluster' ? failsUnder : `${failsUnder}; passes only with a ${passesOn}`,
  ];
}

/** The text of `docs/checks.md`. */
export async function checksPage(): Promise<string> {
  const scenarios = await loadCatalogue();
  const checks = describeChecks(
    scenarios.map((scenario) => ({ scenario, checks: scenario.checks })),
    () => true,
  );
  const proved = (proof: string): number => checks.filter((check) => check.proof === proof).length;
  const areas = [...new Set(scenarios.map(({ area }) => area))].map(
    (area) =>
      `## ${area}\n\n${table(['Id', 'Guarantee', 'Basis', 'Needs', 'Proof'], checks.filter(({ id }) => id.startsWith(`${area}.`)).map(row))}`,
  );
  const knownIssues = shippedKnownIssues().map(({ check, kubernetes, kubelet, runtime, reason, link = '' }) => [
    code(check),
    code(runtime ?? (kubelet && `kubelet ${kubelet}`) ?? kubernetes ?? 'any'),
    `[${reason}](${link})`,
  ]);
  const proofs = readProofs();
  const faults = proofs.faults.map(({ name, does, incident = '' }) => [code(name), does, incident]);
  const remedies = proofs.remedies.map(({ name, does, mends }) => [code(name), does, mends.map(code).join(', ')]);

  return `# The checks

<!-- Generated from the code by "npm run docs". -->

There are ${checks.length}. **Basis** links the source: P is promised, or implied, by the Kubernetes docs, a KEP, or the CNI, CRI or CSI
specification, and I is what upstream intends, shown by a fix or an accepted bug. **Needs** in bold are the kinds of
[\`--allow-disruption\`](your-cluster.md#disruption), and imply node access. **Proof** is how the check is
[known to be able to fail](prove.md): ${proved('fault')} under a fault, ${proved('release')} on a real release, ${proved('record')} only on an altered record.
[Which release breaks what](releases.md) is measured.

${areas.join('\n\n')}

## Tolerances

${table(
  ['Name', 'Allowance', 'Reason'],
  Object.entries(tolerances).map(([name, { ms, reason }]) => [code(name), formatSeconds(ms), reason]),
)}

Grace periods, containers and hooks are taken from a pod's spec as the API stored it. Where admission has rewritten away what a check
needs, the check is skipped and names the rewrite. Where Kubernetes promises no deadline, a wait gets one of the
[budgets](configuration.md), which you can set.

Times of life and death come from the witness, on its node's clock. A time is \`inconclusive\`, and the scenario is tried
again, in these cases:

- **A stall.** A heartbeat came half a second or more late during the measured time, by enough to change the answer.
- **An overload.** The node had more than four runnable processes a core for at least as long as a process was late by. In a wait,
  such time counts for half, so the wait goes on for up to twice its limit: what comes in that extra time is \`inconclusive\`,
  and what never comes is a \`fail\`. What comes later still is \`inconclusive\` only if the overload lasted for 150 s and nine
  tenths of the wait. An overload excuses only lateness, and not a miss that bears the signature of a known bug.
- **An outage.** The API did not answer while something was late. A wait goes on for twice the outage more, in the same way.
- **An absent node.** The scenario's node did not answer for 20 s or more, and not by the scenario's doing. No failure then counts.
- **A [blind spot](../CONTRIBUTING.md#blind-spots)** that could change the answer.

## Known issues

A failure is \`known\` only on these releases or runtimes, and only with the symptom that
[\`manifests/known-issues.yaml\`](../manifests/known-issues.yaml) gives. Any other symptom is a \`fail\`, and so is a bug that
has a fixed release, unless upstream is still porting the fix to that branch. An entry whose check passes is reported in the summary, unless it is about a race.

${table(['Check', 'Affects', 'Reason'], knownIssues)}

### Bugs that the invariants know

An invariant, in a run or in [a hunt](hunt.md), tells these by their causes: [\`helpers/rules/known\`](../helpers/rules/known) has what each
must show. It leaves to a scenario's own check the known issue that this check is about.

${table(
  ['Signature', 'Upstream'],
  knownBugs.map((bug) => [code(bug.signature), upstreamOf(bug)]),
)}

## Faults

${table(['Fault', 'What it does', 'Incident'], faults)}

## Remedies

${table(['Remedy', 'What it does', 'Lets pass'], remedies)}

## Not promised, and not asserted

- One DEL, a live netns at DEL, or DEL before the pod object goes.
- A tight deadline for an object to disappear. The process is judged strictly and the object generously.
- That a hook runs only once, an order among ordinary containers, or a second TERM after a kubelet restart.
- That a pod stays until its volume is unstaged, or that a kubelet which dies between an unpublish and its unstage asks for that.
- That containers survive a runtime restart, that a pod keeps its address over a reboot, or that a rebooting node is
  ever seen NotReady.
- \`fsync\`. A killed container node keeps its page cache, so on kind \`reboot.abrupt-stop\` cannot lose unsynced data, and
  lists that as not checked.
`;
}
