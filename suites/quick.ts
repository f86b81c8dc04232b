/** What `--quick` runs: for each incident that `manifests/proofs.yaml` names, one short check that catches it. */
export const quickChecks = [
  'reboot.runtime-restart',
  'static.remove-grace',
  'startup.delete-race',
  'teardown.repeat-del',
  'namespace.stale-mount',
  'invariant.*',
];
