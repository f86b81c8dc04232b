import { cannotServe, defaultKubernetesVersion } from '../../cluster/versions.js';
import type { Alteration, Proofs } from '../../config/proofs.js';
import type { Settings } from '../../config/schema.js';
import { Refusal } from '../../support/exit.js';

/** One run of some checks. */
export interface Trial {
  /** Of its run folder. */
  name: string;
  /** The faults and releases whose proofs it holds. */
  serves: string[];
  /** Absent where `--image` fixes it. */
  release?: string;
  alterations: Alteration[];
  budgets: Proofs['faults'][number]['budgets'];
  ids: string[];
}

/** That a check fails in one trial, with this symptom, and passes in another. */
export interface Claim {
  id: string;
  proof: 'fault' | 'release';
  /** The fault's name, or the release. */
  under: string;
  symptom: RegExp;
  /** The checks that must be in the same run. */
  companions: string[];
  /** The only runtime on which it fails, as in a known issue. */
  runtime?: string;
  failsIn: Trial;
  /** Absent where only a made-up history passes. */
  passesIn?: Trial;
  remedy?: string;
}

export interface ProofPlan {
  /** In the order in which to run them. */
  trials: Trial[];
  claims: Claim[];
  /** On releases that `--image` or `--runtime` rules out. */
  notRun: (Pick<Claim, 'id' | 'proof' | 'under'> & { message: string })[];
  /** The checks that no fault or release is known to break. */
  byRecord: string[];
}

type ProofChoices = Pick<Settings, 'image' | 'kubernetesVersion' | 'runtime'> & { named: string[] };

export function refuseContext(context: unknown): void {
  if (context !== undefined)
    throw new Refusal(
      'prove breaks only clusters that podlife made, since a fault strikes every pod. Drop --context, or "context" from the configuration file.',
    );
}

/** The trials that prove these checks. Naming faults leaves out every other proof, and runs each fault alone. */
export function planProofs(proofs: Proofs, ids: string[], choices: ProofChoices): ProofPlan {
  const { named, image, kubernetesVersion } = choices;
  const selected = (catches: string[]): string[] => ids.filter((id) => catches.includes(id));
  refuseUnusableFaults(proofs, ids, named);
  const faults = proofs.faults.filter(
    ({ name, catches }) => selected(catches).length > 0 && (named.length === 0 || named.includes(name)),
  );
  const releases = named.length > 0 ? [] : proofs.releases.filter(({ catches }) => selected(catches).length > 0);
  if (image !== undefined && faults.length === 0 && releases.length > 0)
    throw new Refusal('The selected checks are proved on other releases, and --image fixes the release. Drop --image.');

  const ownRelease =
    image === undefined ? (kubernetesVersion ?? defaultKubernetesVersion).replace(/^v/, '') : undefined;
  const trials = new Map<string, Trial>();
  const trial = (name: string, release: string | undefined, needed: string[]): Trial => {
    const found = trials.get(name) ?? { name, serves: [], release, alterations: [], budgets: {}, ids: [] };
    found.ids = [...new Set([...found.ids, ...needed])];
    trials.set(name, found);
    return found;
  };
  const unaltered = (release: string | undefined, needed: string[]): Trial =>
    trial(release === undefined || release === ownRelease ? 'control' : release, release, needed);

  const claims: Claim[] = [];
  const claimsOf = (
    source: Proofs['releases' | 'faults'][number],
  ): Pick<Claim, 'id' | 'symptom' | 'companions' | 'runtime'>[] =>
    Object.entries(source.symptoms)
      .filter(([id]) => ids.includes(id))
      .map(([id, symptom]) => ({ id, symptom, companions: source.with[id] ?? [], runtime: source.onRuntime[id] }));

  for (const fault of faults) {
    const { name, sharesRun } = fault;
    const shares = named.length === 0 && faults.some((other) => other !== fault && other.sharesRun === sharesRun);
    const runName = shares ? (sharesRun ?? name) : name;
    for (const claim of claimsOf(fault)) {
      const needed = [claim.id, ...claim.companions];
      const passesIn = unaltered(ownRelease, needed);
      claims.push({ ...claim, proof: 'fault', under: name, passesIn, failsIn: trial(runName, ownRelease, needed) });
    }
    const run = trial(runName, ownRelease, []);
    run.serves.push(name);
    run.alterations.push(fault);
    for (const key of ['start', 'removal', 'recovery'] as const) {
      const seconds = fault.budgets[key];
      if (seconds !== undefined) run.budgets[key] = Math.max(seconds, run.budgets[key] ?? 0);
    }
  }

  for (const release of releases.filter(({ version }) => !ruledOut(version, choices))) {
    const { version } = release;
    unaltered(version, []).serves.push(version);
    for (const claim of claimsOf(release)) {
      const needed = [claim.id, ...claim.companions];
      const failing = { ...claim, proof: 'release' as const, under: version, failsIn: unaltered(version, needed) };
      const remedy = proofs.remedies.find(({ mends }) => mends.includes(claim.id));
      if (remedy) {
        const passesIn = trial('remedies', defaultKubernetesVersion, needed);
        if (!passesIn.alterations.includes(remedy)) passesIn.alterations.push(remedy);
        claims.push({ ...failing, passesIn, remedy: remedy.name });
      } else if (proofs.passOnMadeUpHistory.includes(claim.id)) {
        claims.push(failing);
      } else {
        const fixedOn = proofs.passOnRelease[claim.id] ?? defaultKubernetesVersion;
        claims.push({ ...failing, passesIn: unaltered(fixedOn, needed) });
      }
    }
  }

  const notRun = releases.flatMap(({ version, catches }) => {
    const message = ruledOut(version, choices);
    return message ? selected(catches).map((id) => ({ id, proof: 'release' as const, under: version, message })) : [];
  });
  const planned = new Set([...claims, ...notRun].map(({ id }) => id));
  const byRecord = named.length > 0 ? [] : ids.filter((id) => !planned.has(id));
  return { trials: inRunningOrder([...trials.values()]), claims, notRun, byRecord };
}

function ruledOut(release: string, { image, runtime }: ProofChoices): string | undefined {
  if (image !== undefined) return 'Release proofs are not run with --image.';
  return runtime && cannotServe(runtime, release);
}

function refuseUnusableFaults({ faults }: Proofs, ids: string[], named: string[]): void {
  for (const name of named) {
    const fault = faults.find((each) => each.name === name);
    if (!fault)
      throw new Refusal(`--fault "${name}" names no fault. They are: ${faults.map((each) => each.name).join(', ')}.`);
    if (!fault.catches.some((id) => ids.includes(id)))
      throw new Refusal(`--fault "${name}" catches no selected check. It catches: ${fault.catches.join(', ')}.`);
  }
}

/** A release at a time, so that its trials share a cluster, and on each the unaltered one first. */
function inRunningOrder(trials: Trial[]): Trial[] {
  const releases = trials.map(({ release }) => release);
  return trials.toSorted(
    (a, b) =>
      releases.indexOf(a.release) - releases.indexOf(b.release) ||
      Math.sign(a.alterations.length) - Math.sign(b.alterations.length),
  );
}
