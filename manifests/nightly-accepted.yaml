# Bugs that upstream has fixed, in stacks that the nightly job still pins. Only the nightly job accepts them, and only on
# a stack that lacks the fix. Its summary names an entry once the night's stacks have moved past the fix.
# An entry is a `signature`, of a hunt's finding or of a breach in a run's `invariant.*` checks, or else a `check` with a
# `symptom`: a regular expression that each failure must match.
- signature: init-order.after-unstarted-app
  reason: It is fixed in the kubelet of 1.37.0, and the job also runs and hunts on earlier releases.
- signature: network-released.add-cut-short
  reason: It is fixed in containerd 1.7.31 and 2.2.2, and the node images of 1.34.3 have earlier ones.
- signature: node-agrees.resized-while-not-running
  reason: It is fixed in the kubelet of 1.37.0, and the job also hunts on earlier releases.
- signature: traffic-follows.flow-to-last-endpoint
  reason: It is fixed in the kube-proxy of 1.37.0, and the job also hunts on earlier releases.
- check: reboot.crash-beside-sidecar
  symptom: '^Waited [\d.]+ s for \S+ to start again'
  reason: It is fixed in 1.35.4, and the workflow pins 1.35.0.
