# What each check fails under. `podlife prove` runs these, and a check that is not named here is proved on an altered
# record by the unit tests. A fault is manifests/faults/NAME.sh, a controller in helpers/operations/faults/controllers.ts, or both.
faults:
  - name: early-kill
    does: The runtime sends KILL 3 s after TERM, whatever the period.
    catches:
      - termination.grace-period
      - termination.shared-period
      - termination.eviction
      - termination.kubelet-restart
      - termination.connection-drain
      - namespace.pvc-pod
      - startup.init-container
      - reboot.graceful-shutdown
  - name: static-early-kill
    does: The runtime kills a static pod 10 s after TERM, whatever the period.
    incident: Static pod killed early (Red Hat bug 1882750)
    catches: [static.remove-grace, static.replace-grace, static.replace-while-starting]
  - name: late-signals
    does: The runtime delivers TERM and KILL 20 s late, so a pod deleted as it starts lives on.
    incident: Deleted while starting (openshift/origin#22755)
    catches: [startup.delete-race, startup.namespace-race, termination.prompt-exit]
  - name: stop-all-at-once
    does: At a pod's first hook or TERM, the runtime cuts its network and sends TERM to all its containers.
    catches: [termination.prestop-order, termination.sidecar-order, teardown.after-exit]
  - name: static-name-reserved
    does: The runtime never frees a static pod's name, so no later version of it can start.
    catches: [static.converges, static.api-down]
  - name: fragile-containers
    does: Containers are killed when the kubelet stops, and when their mirror pod is deleted.
    catches: [reboot.kubelet-restart, static.mirror-delete]
  - name: second-del
    does: The network plugin fails a second DEL. If that names a netns, it also frees the address again, whoever holds it.
    incident: Double teardown (openshift/origin#11808)
    catches: [teardown.repeat-del, teardown.repeat-stop, teardown.neighbour-unharmed]
  - name: leaked-address
    does: The network plugin answers DEL with success, and keeps the address.
    catches:
      - teardown.no-leaks
      - teardown.single-effective
      - teardown.finished-pod
      - teardown.del-retried
      - reboot.no-leaks
  - name: forgotten-leases
    does: The network plugin forgets its leases, so it gives every pod the same address, and fails the first DEL of each.
    catches: [invariant.unique-ip, invariant.no-teardown-errors]
  - name: lost-route
    does: After a reboot or a runtime restart, the pods that were running have an interface and no default route.
    incident: Crash loops after a rolling reboot (openshift/openshift-ansible#11470)
    catches: [reboot.pod-network, reboot.pods-healthy, reboot.late-network, reboot.runtime-restart]
  - name: lost-volume
    does: Persistent volumes come back empty after a reboot.
    catches: [reboot.volume-data, reboot.abrupt-stop, reboot.deleted-while-down]
  - name: stuck-unmount
    does: Unmounting a pod's volume fails, as busy or, if its backend is dead, as not connected.
    incident: Namespace stuck Terminating (openshift/origin#18225)
    catches: [namespace.stale-mount, namespace.volume-released]
  - name: wrong-finalizers
    does: A controller holds every pod with a finalizer that it never removes, and strips the finalizers of deleted claims.
    catches: [namespace.bulk, namespace.pvc-protection, invariant.nothing-left]
  - name: wrong-status
    does: A controller reports every deleted pod as Succeeded, and then as Running again.
    catches: [startup.exit-status, invariant.phase-order]

releases:
  - version: 1.22.4
    catches:
      - termination.prestop-budget
      - termination.force-delete
      - termination.readiness
      - termination.terminal-phase
      - startup.missing-volume
      - static.replace-no-overlap
      - static.apiserver-graceful
      - namespace.pods-first
      - namespace.pvc-kubelet-restart
  - version: 1.30.3
    catches: [startup.sidecar-init]
  - version: 1.34.3
    catches:
      - termination.shortened-grace
      - termination.prestop-sleep
      - startup.poststart
      - teardown.failed-add
      - namespace.conditions
      - reboot.readiness-steady
