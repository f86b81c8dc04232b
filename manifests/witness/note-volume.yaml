# The kubelet writes the files of a projected volume together, so a note that is stale shows a token that is.
name: projected
projected:
  sources:
    - serviceAccountToken: { path: token, expirationSeconds: 600 }
    - downwardAPI:
        items: [{ path: note, fieldRef: { fieldPath: "metadata.annotations['podlife/note']" } }]
