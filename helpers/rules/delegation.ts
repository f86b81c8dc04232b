/** What cannot be known where the configured network plugin only delegates. */
import type { History } from '../history/history.js';
import { delegatingPlugins } from '../platforms/index.js';
import { skipUnless } from '../support/premise.js';

function delegatorIn(histories: History[]): string | undefined {
  const paths = histories.flatMap((history) => history.done('record-cni')).flatMap(({ answer }) => answer.plugins);
  // A run that may not change files records no call, but still reads the nodes' configuration.
  const configured = histories
    .flatMap((history) => history.snapshots('teardown-errors'))
    .flatMap(({ shows }) => shows.plugins ?? []);
  return delegatingPlugins.find((name) => configured.includes(name) || paths.some((path) => path.endsWith(`/${name}`)));
}

/** Skips a check whose guarantee is about what the plugin that does the work makes of a call. */
export function needsRealPlugin(history: History): void {
  const name = delegatorIn([history]);
  skipUnless(
    name === undefined,
    `Needs a network plugin that the runtime calls directly. ${name ?? ''} only delegates, and can answer a DEL with success whatever the plugin behind it would do.`,
  );
}

/** For `notChecked`: a sentence if the recorded plugin only delegates, and otherwise none. */
export function hiddenByDelegation(...histories: History[]): string[] {
  const name = delegatorIn(histories);
  return name ? [`That a DEL succeeded in the plugin behind ${name}, which podlife cannot see.`] : [];
}
