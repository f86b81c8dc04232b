/** Tells a history again as it would be recorded of someone else's pods, which have no witness. */
import { livesOf } from '../../../helpers/model/lives.js';
import { entriesOf, historyOf } from '../../support/history.js';

const floor = (time) => Math.floor(time / 1000) * 1000;
/** KILL came between its last line and its exit. */
const raced = ({ term, lastSeen }) => Math.abs(lastSeen - term - 10_000) < 200;
const reportedAfterMs = 400;

export const unwitnessed = (source) => (entries) => {
  const lives = livesOf(historyOf(entries))
    .filter(({ version }) => version === undefined)
    .map((life, index) => ({ ...life, id: `containerd://${index}`, code: raced(life) ? 137 : (life.exitCode ?? 137) }));
  const shownAt = (life, time) => {
    const end = life.death + reportedAfterMs <= time && { finishedAt: floor(life.death), exitCode: life.code };
    return { id: life.id, is: end ? 'terminated' : 'running', startedAt: floor(life.start), ...end };
  };
  const containersAt = (pod, time) => {
    const begun = lives.filter((life) => life.pod === pod && life.start + reportedAfterMs <= time);
    return [...new Set(begun.map(({ container }) => container))].map((name) => {
      const own = begun.filter(({ container }) => container === name).map((life) => shownAt(life, time));
      return {
        name,
        restarts: own.length - 1,
        ...own.at(-1),
        previous: own.at(-2)?.finishedAt ? own.at(-2) : undefined,
      };
    });
  };
  const states = entries.filter(({ type, kind }) => type === 'object' && kind === 'Pod');
  const changes = lives.flatMap(({ pod, start, death }) =>
    [start, death].flatMap((time) => {
      const at = time + reportedAfterMs;
      const latest = states.findLast((state) => state.name === pod && state.at <= at);
      return latest && !latest.gone && at < 100_000 ? { ...latest, at } : [];
    }),
  );
  const withContainers = (seen) => {
    const containers = seen.state.containers.length > 0 ? seen.state.containers : containersAt(seen.name, seen.at);
    return { ...seen, state: { ...seen.state, containers } };
  };
  const looks = lives
    .filter(({ death }) => death !== undefined)
    .flatMap(({ id, start, death, code }) => {
      const look = (at, of, shows) => ({ type: 'snapshot', began: at, at, of, subject: id, shows });
      return [
        code === 137 && look(start + 500, 'processes', [{ name: 'app', onTerm: 'ignores' }]),
        source === 'runtime' &&
          look(death + 500, 'container-run', { startedAt: start, finishedAt: death, exitCode: code }),
      ];
    });
  const others = entries
    .filter((entry) => !states.includes(entry) && !['report', 'alive', 'probe'].includes(entry.type))
    .map((entry) =>
      entry.operation?.asked ? { ...entry, operation: { ...entry.operation, asked: undefined } } : entry,
    );
  const staticLives = entries.filter(({ who }) => who?.includes('@'));
  return entriesOf(others, staticLives, [...states, ...changes].map(withContainers), looks);
};
