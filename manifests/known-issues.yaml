# Guarantees that upstream is known to break: bugs with no fix, and guarantees newer than the release. A bug with a fixed
# release does not belong here, except for a branch to which upstream is still porting the fix.
# A failure is `known` only if its message matches `symptom`, a regular expression.
# `kubernetes` is matched against the API server's release, and `kubelet` and `runtime` against the scenario's node.
# The bugs that general rules meet are told by their causes, in helpers/rules/known.

- check: termination.shortened-grace
  symptom: '^The first period ran to its end'
  reason: The kubelet does not interrupt a stop that the runtime has begun. Open upstream.
  link: https://github.com/kubernetes/kubernetes/issues/83916

- check: termination.prestop-sleep
  symptom: '^The pod waited out the sleep'
  reason: The kubelet sleeps on after the container has exited. Open upstream.
  link: https://github.com/kubernetes/kubernetes/issues/134338

- check: termination.terminal-phase
  kubelet: '<1.27'
  symptom: '^Pods went without reaching their terminal phase:(\n  \S+ went as Running, not \w+)+$'
  reason: Deleted pods get a terminal phase only since 1.27.
  link: https://github.com/kubernetes/kubernetes/pull/115331

- check: startup.poststart
  symptom: '^Nothing stopped it until the hook had ended'
  reason: The kubelet runs the hook inside the sync that a deletion waits for. Open upstream.
  link: https://github.com/kubernetes/kubernetes/issues/116032

- check: teardown.failed-add
  runtime: 'containerd ^1.6.37 <1.7.0 || >=1.7.23'
  symptom: '^ADD and its clean-up DEL both failed, and the runtime never sent another DEL'
  reason: containerd ignores a failed clean-up DEL of a sandbox whose ADD gave no result. Open upstream.
  link: https://github.com/containerd/containerd/issues/12130

- check: namespace.pods-first
  kubernetes: '<1.33'
  symptom: '^The ConfigMap was deleted [\d.]+ s before the pod'
  reason: Namespaces are deleted in order only since 1.33.
  link: https://github.com/kubernetes/enhancements/tree/master/keps/sig-api-machinery/5080-ordered-namespace-deletion

- check: namespace.conditions
  kubernetes: '>=1.33'
  symptom: 'conditions to name what blocks it\. Last saw: \d+ conditions, none of them true$'
  reason: Ordered deletion writes the conditions before it has counted the pods that remain. Open upstream.
  link: https://github.com/kubernetes/kubernetes/pull/138209

- check: reboot.readiness-steady
  kubelet: '<1.35'
  intermittent: true
  symptom: '^Ready pods turned unready and then ready again'
  reason: A restarted kubelet keeps readiness only since 1.35.
  link: https://github.com/kubernetes/kubernetes/pull/134746

- check: reboot.unready-stays
  kubelet: '<1.35'
  symptom: '^Pods whose probes had never passed turned Ready:(\n  \S+, for a moment)+$'
  reason: A restarted kubelet takes a container with no probe worker yet for ready. It keeps readiness only since 1.35.
  link: https://github.com/kubernetes/kubernetes/issues/135795

- check: reboot.unready-stays
  kubelet: '>=1.35'
  symptom: '^Pods whose probes had never passed turned Ready:\n  startup, and it still is$'
  reason: A restarted kubelet takes a container with no probe worker yet for started, keeps that, and never runs its startup probe again. Open upstream.
  link: https://github.com/kubernetes/kubernetes/issues/142305

- check: termination.exec-readiness
  kubelet: '1.35.x || ~1.36.3'
  symptom: '^Its exec probe was no longer run\. Waited [\d.]+ s for \S+ to turn unready\. Last saw: Running, ready$'
  reason: Probes share the context of the pod's sync, which the delete cancels. The fix of 1.37.0 is still open for 1.35 and 1.36.
  link: https://github.com/kubernetes/kubernetes/issues/140509

- check: startup.probe-after-restart
  kubelet: '>=1.35 <1.38'
  symptom: '^A restarted container did not wait for its startup probe:\n  \S+ was Ready from its first status, for a moment(\n  \S+ was stopped by its liveness probe)?$'
  reason: The kubelet copies `started` from the container's last run. The fix is still open for 1.35, 1.36 and 1.37.
  link: https://github.com/kubernetes/kubernetes/issues/141155

- check: termination.probe-grace
  symptom: "^Under restartPolicy Never it was given the pod's period"
  reason: With no container to keep or start, the kubelet stops the whole pod and forgets why. No report of it was found.
  link: https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/kuberuntime/kuberuntime_manager.go

- check: termination.volumes-refresh
  symptom: '^The file was refreshed before the delete, and froze after it'
  reason: The kubelet no longer sets up the volumes of a pod that is terminating. Open upstream.
  link: https://github.com/kubernetes/kubernetes/issues/116481

- check: status.container-exit
  symptom: '^Its status froze while the other container drained'
  reason: The kubelet writes a terminating pod's status only once all its containers have stopped. Open upstream.
  link: https://github.com/kubernetes/kubernetes/issues/128820

- check: teardown.damaged-cache
  runtime: 'containerd <2'
  symptom: '^Each teardown failed on the emptied file'
  reason: libcni passes over such a file only since 1.2, which no containerd 1.x has taken up.
  link: https://github.com/containerd/containerd/issues/8197

- check: volume.nested-mount
  symptom: '^The kubelet could not remove the emptyDir'
  reason: The kubelet does not unmount what is inside an emptyDir. Open upstream.
  link: https://github.com/kubernetes/kubernetes/issues/129550
