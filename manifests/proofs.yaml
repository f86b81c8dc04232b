# What each check fails under, and with which symptom: a regular expression that the failure's message must match.
# `podlife prove` runs these. A check that is not named here is proved on an altered record by the unit tests.
# A fault or a remedy is manifests/faults/NAME.sh, a controller in helpers/operations/faults, or both.
# CONTRIBUTING.md explains each key.
faults:
  - name: early-kill
    does: The runtime sends KILL 3 s after TERM, whatever the grace period.
    needs: [runc]
    sharesRun: kills-and-routes
    catches:
      termination.grace-period: 'was killed early, [\d.]+ s after TERM'
      namespace.pvc-pod: 'running was killed early, [\d.]+ s after TERM'
      startup.init-container: 'was killed [\d.]+ s after TERM, before it could exit by itself'
      invariant.no-early-kill: 'killed early'
  - name: lost-route
    does: After a reboot or a runtime restart, the pods that were running have an interface and no default route.
    incident: Crash loops after a rolling reboot (openshift/openshift-ansible#11470)
    needs: [runc, host-local, systemd, jq]
    sharesRun: kills-and-routes
    budgets: { recovery: 40 }
    catches:
      reboot.pod-network: 'has no default route'
      reboot.pods-healthy: '(DaemonSet|static pod) \S+-(daemon|static)\b.* has 0 of 1 ready'
      reboot.runtime-restart: 'has no default route'

  - name: static-early-kill
    does: The runtime kills a static pod 10 s after TERM, whatever the grace period.
    incident: Static pod killed early (Red Hat bug 1882750)
    needs: [runc]
    sharesRun: outages-and-controllers
    catches:
      static.remove-grace: 'was killed early, [\d.]+ s after TERM'
      static.replace-grace: '\(old\) was killed early, [\d.]+ s after TERM'
      static.replace-while-starting: '\(old\) was killed early, [\d.]+ s after TERM'
  - name: static-needs-api
    does: The runtime starts no static pod for as long as its node cannot reach the API.
    needs: [runc, kubelet-kubeconfig]
    sharesRun: outages-and-controllers
    catches:
      static.api-down: 'to start while its node could not reach the API'
  - name: routeless-retry
    does: A pod that once found the network plugin unready gets no default route when it tries again.
    needs: [host-local, jq]
    sharesRun: outages-and-controllers
    budgets: { recovery: 40 }
    catches:
      reboot.late-network: 'has no default route'
  - name: ignored-budget
    does: The disruption controller allows as many evictions as there are healthy pods, whatever the budget says.
    needs: [controller-roles]
    sharesRun: outages-and-controllers
    catches:
      termination.eviction: 'The last healthy pod was evicted, against its budget'
  - name: dropped-namespaces
    does: The namespace controller has room for four deletions at once, and never finishes those that come on top.
    needs: [controller-roles]
    sharesRun: outages-and-controllers
    budgets: { removal: 30 }
    catches:
      namespace.bulk: 'Waited [\d.]+ s for Namespace \S+ to go'

  # These two make things late, which the load of a shared run would excuse.
  - name: serial-periods
    does: The runtime kills a pod's containers one after another, each a whole grace period after the last.
    needs: [runc]
    catches:
      termination.shared-period: 'lived too long: it died [\d.]+ s after the first TERM'
  - name: late-signals
    does: The runtime delivers TERM and KILL 20 s late, so a pod deleted as it starts lives on.
    incident: Deleted while starting (openshift/origin#22755)
    needs: [runc]
    catches:
      startup.delete-race: 'lived too long: it died [\d.]+ s after the delete or start'
      startup.namespace-race: 'lived too long: it died [\d.]+ s after the delete or start'
      termination.prompt-exit: 'got TERM [\d.]+ s after the delete'
  - name: stop-all-at-once
    does: At a pod's first hook or TERM, the runtime cuts its network and sends TERM to all its containers.
    needs: [runc]
    catches:
      termination.prestop-order: "got TERM [\\d.]+ s before the hook's end"
      termination.sidecar-order: "got TERM [\\d.]+ s before the (app|later sidecar)'s exit"
      termination.connection-drain: 'A request in flight at TERM was never answered'
      teardown.after-exit: 'The draining pod lost its network'

  - name: static-name-reserved
    does: The runtime never frees a static pod's name, so no later version of it can start.
    needs: [runc]
    sharesRun: second-times
    budgets: { start: 30 }
    catches:
      static.converges: 'Waited [\d.]+ s for (edited|restored) .*to start'
  - name: fragile-containers
    does: Containers are killed when the kubelet stops, and when their mirror pod is deleted.
    needs: [runc, systemd]
    sharesRun: second-times
    catches:
      reboot.kubelet-restart: 'Containers were stopped'
      static.mirror-delete: 'The process was stopped after its mirror pod was deleted'
  - name: second-del
    does: The network plugin fails a second DEL. If that names a netns, it also frees the address again, whoever holds it.
    incident: Double teardown (openshift/origin#11808)
    needs: [host-local]
    sharesRun: second-times
    budgets: { removal: 25 }
    catches:
      teardown.repeat-del: 'A repeated DEL .* failed:[^]*no address is allocated'
      teardown.repeat-stop: 'StopPodSandbox failed:\s+call [23]:.*no address is allocated'
      teardown.neighbour-unharmed: "The late DEL removed part of the new holder's network:\\s+lease"

  - name: leaked-address
    does: The network plugin answers DEL with success, and keeps the address.
    needs: [host-local]
    sharesRun: reboots
    budgets: { removal: 25 }
    catches:
      teardown.no-leaks: 'to release the network of dead pods[^]*lease '
      teardown.single-effective: 'to be undone.* [1-9]\d* holding an address'
      teardown.finished-pod: 'to be undone.* [1-9]\d* holding an address'
      teardown.del-retried: 'to be undone.* [1-9]\d* holding an address'
      reboot.no-leaks: 'to match its pods[^]*lease '
      invariant.teardown-effective: 'Networks were not torn down:'
  - name: lost-volume
    does: Persistent volumes come back empty after a reboot.
    needs: [runc, jq]
    sharesRun: reboots
    catches:
      reboot.volume-data: 'Data synced to the volume was lost'
      reboot.abrupt-stop: 'Data synced to the volume was lost'
      reboot.deleted-while-down: 'Data synced to the volume was lost'
  - name: skipped-init
    does: The runtime reports an init container that has run before as done, and does not run it.
    needs: [runc, jq]
    sharesRun: reboots
    catches:
      reboot.init-rerun: 'The app started without its init container'
  - name: unordered-shutdown
    does: At a shutdown, critical pods get their TERM together with the first ordinary pod.
    needs: [runc, logind]
    sharesRun: reboots
    catches:
      reboot.graceful-shutdown: "critical got TERM [\\d.]+ s before the ordinary pod's exit"
  - name: restart-cuts-period
    does: A kubelet that starts kills the containers that are draining, and no others.
    needs: [runc, systemd]
    sharesRun: reboots
    catches:
      termination.kubelet-restart: 'was killed early, [\d.]+ s after TERM'

  - name: forgotten-leases
    does: The network plugin forgets its leases, so it gives every pod the same address, and fails the first DEL of each.
    needs: [host-local]
    catches:
      invariant.unique-ip: 'Live pods shared an address'
      invariant.no-teardown-errors: 'Teardown errors were reported:[^]*no lease is known'
  - name: wrong-status
    does: A controller reports every deleted pod as Succeeded, and then as Running again.
    catches:
      startup.exit-status: 'Pods that can only fail were reported as succeeded'
      invariant.phase-order: 'Pods left a terminal phase:[^]*from Succeeded to Running'
      invariant.true-status: 'The API misreported containers:'
  - name: wrong-finalizers
    does: A controller holds every pod with a finalizer that it never removes, and strips the finalizers of deleted claims.
    budgets: { removal: 15 }
    catches:
      namespace.pvc-protection: 'The claim went while its pod was still running'
      invariant.nothing-left: 'everything that the run made to go[^]*Pod '
  - name: stuck-unmount
    does: Unmounting a pod's volume fails, as busy or, if its backend is dead, as not connected.
    incident: Namespace stuck Terminating (openshift/origin#18225)
    needs: [systemd]
    sharesRun: unmounts
    budgets: { removal: 20 }
    catches:
      volume.stale-mount: 'Waited [\d.]+ s for Namespace \S+ to go[^]*not connected'
      namespace.stale-mount: 'Waited [\d.]+ s for Namespace \S+ to go[^]*not connected'
      namespace.volume-released: 'to remove the mounts and directories of dead pods[^]*mount /'
      invariant.pod-goes: 'Deleted pods did not go:'
  - name: forgotten-stage
    does: The kubelet's note that a CSI volume is staged is lost, so it never asks for the unstage.
    needs: [runc, jq]
    sharesRun: unmounts
    budgets: { removal: 20 }
    catches:
      volume.single-effective: 'to be undone\. Last saw: it is still staged'

  - name: early-unpublish
    does: A container's CSI volumes are unpublished as it gets TERM.
    needs: [runc, jq]
    sharesRun: too-soon
    catches:
      volume.after-exit: 'The unpublish of \S+ came [\d.]+ s before second exited'
  - name: early-unstage
    does: A CSI volume is unstaged when any container that uses it exits.
    needs: [runc, jq]
    sharesRun: too-soon
    catches:
      volume.shared-stage: 'The unstage of \S+ came [\d.]+ s before second exited'
  - name: bare-folder
    does: After a reboot, a container starts with its CSI volume unpublished.
    needs: [runc, jq]
    sharesRun: too-soon
    catches:
      volume.reboot: 'started while \S+ was not published'
  - name: driver-takes-mounts
    does: A CSI driver that restarts unmounts the volumes of running pods.
    needs: [runc, jq]
    sharesRun: too-soon
    catches:
      volume.driver-restart: 'A running pod lost mounts'
  - name: abrupt-deadline
    does: A pod's containers are killed at its deadline, with no hook and no grace period.
    needs: [runc]
    sharesRun: too-soon
    catches:
      termination.deadline: 'Its preStop hook did not run at the deadline|was killed without getting TERM'
  - name: eager-scheduler
    does: A pod that preempts another is bound at once, without waiting for that one to go.
    sharesRun: too-soon
    catches:
      termination.preemption: 'preemptor started [\d.]+ s before victim exited'
  - name: eager-failover
    does: A controller force-deletes the terminating pods of any node that is not Ready.
    sharesRun: too-soon
    catches:
      reboot.at-most-one: 'started on \S+ while it still ran on'

  - name: forgotten-slow-stage
    does: The kubelet's note of a stage is lost once that has taken 3 s, so it is never undone.
    needs: [systemd]
    sharesRun: never-finished
    budgets: { removal: 25 }
    catches:
      volume.delete-while-mounting: 'stage of volume/slow-stage to be undone\. Last saw: it is still staged'
  - name: no-reconstruction
    does: A kubelet that starts cannot tell which driver the CSI volumes on its disk belong to.
    needs: [systemd]
    sharesRun: never-finished
    budgets: { removal: 25 }
    catches:
      volume.kubelet-restart: 'to be undone\. Last saw: it is still published and staged'
  - name: impatient-collector
    does: A controller force-deletes each terminating pod as soon as its containers have ended.
    sharesRun: never-finished
    catches:
      volume.unpublish-retried: 'went from the API [\d.]+ s before its volume was unpublished'
  - name: ignored-taint
    does: The pod garbage collector cannot delete pods, so the out-of-service taint frees none.
    needs: [controller-roles]
    sharesRun: never-finished
    budgets: { recovery: 40 }
    catches:
      reboot.out-of-service: 'Waited [\d.]+ s for \S+ to be replaced on another node'

  - name: muted-probes
    does: Once a container has had TERM, the runtime fails to run any command in it.
    needs: [runc]
    sharesRun: probes
    catches:
      termination.exec-readiness: 'Its exec probe was no longer run'
  - name: assumed-probes
    does: In a container that has been restarted, the runtime reports each command as successful, and does not run it.
    needs: [runc, jq]
    sharesRun: probes
    catches:
      startup.probe-after-restart: 'did not wait for its startup probe:\s+\S+ turned Ready'
  - name: frozen-sandboxes
    does: After a kubelet restart, the runtime starts no container in the pods that were running.
    needs: [runc, systemd]
    sharesRun: probes
    catches:
      reboot.crash-beside-sidecar: 'Waited [\d.]+ s for \S+ to start again'

releases:
  - version: 1.22.4
    catches:
      termination.prestop-budget: 'It was given a second period after the hook'
      termination.force-delete: 'It was given its whole period'
      termination.readiness: 'to turn unready\. Last saw: Running, ready'
      termination.terminal-phase: 'Pods went without reaching their terminal phase:[^]*went as Running'
      startup.missing-volume: 'Waited [\d.]+ s for Pod \S+ to go'
      static.replace-no-overlap: '\(new\) started [\d.]+ s before .*\(old\) exited'
      static.apiserver-graceful: '\(new\) started [\d.]+ s before .*\(old\) exited'
      namespace.pods-first: 'The ConfigMap was deleted [\d.]+ s before the pod'
      namespace.pvc-kubelet-restart: "The restarted kubelet unmounted a running pod's volume"
      invariant.one-life: 'Containers had two lives at once:'
    with:
      invariant.one-life: [static.replace-no-overlap]
  - version: 1.30.3
    catches:
      startup.sidecar-init: 'The kubelet waited out the period'
      termination.hard-eviction: 'It was given its whole period'
      termination.deletion-timestamp: 'put deletionTimestamp [\d.]+ s in the past'
      status.pod-ip: 'Pods lost their address in a status update'
  - version: 1.34.3
    catches:
      termination.shortened-grace: 'The first period ran to its end'
      termination.prestop-sleep: 'The pod waited out the sleep'
      startup.poststart: 'Nothing stopped it until the hook had ended'
      teardown.failed-add: 'the runtime never sent another DEL'
      namespace.conditions: 'conditions to name what blocks it\. Last saw: \d+ conditions, none of them true'
      reboot.readiness-steady: 'Ready pods turned unready and then ready again'
      reboot.unready-stays: 'Pods whose probes had never passed turned Ready'
      termination.probe-grace: "Under restartPolicy Never it was given the pod's period"
      termination.volumes-refresh: 'was refreshed before the delete, and froze after it'
      status.container-exit: 'Its status froze while the other container drained'
      teardown.damaged-cache: 'Each teardown failed on the emptied file'
      volume.nested-mount: 'The kubelet could not remove the emptyDir'
    onRuntime:
      teardown.damaged-cache: containerd <2

# The passing cases of the checks that the default release breaks.
remedies:
  - name: kill-on-shorter-period
    does: When a second delete shortens a pod's grace period, its containers are killed at the end of the shorter one.
    needs: [runc]
    mends: [termination.shortened-grace]
  - name: end-idle-sleep
    does: A deleted pod with a preStop sleep is removed once the node shows that none of its containers runs.
    needs: [runc]
    mends: [termination.prestop-sleep]
  - name: cancel-poststart
    does: Deleting a pod ends its running postStart hook, so the kubelet goes on to stop it.
    needs: [runc]
    mends: [startup.poststart]
  - name: retry-del
    does: The node sends DEL again, until it works, for a sandbox that has an address and no netns.
    needs: [host-local, jq]
    mends: [teardown.failed-add]
  - name: kill-at-probe-period
    does: A container whose probe has a grace period of its own is killed that long after TERM.
    needs: [runc]
    mends: [termination.probe-grace]
  - name: refresh-draining
    does: A controller writes a draining pod's annotations into its projected volumes.
    mends: [termination.volumes-refresh]
  - name: report-exits
    does: A controller reports a draining pod's container as terminated once the node shows that it has exited.
    needs: [runc]
    mends: [status.container-exit]
  - name: drop-empty-results
    does: The node removes CNI result files that are empty.
    needs: [systemd]
    mends: [teardown.damaged-cache]
  - name: unmount-nested
    does: Whatever is mounted inside a deleted pod's emptyDir is detached.
    mends: [volume.nested-mount]

passOnRelease:
  namespace.conditions: 1.30.3

# Only the kubelet can keep a pod's readiness. Refusing its reports would hide the flap, and not mend it.
passOnMadeUpHistory: [reboot.readiness-steady, reboot.unready-stays]
