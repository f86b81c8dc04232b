inject() { on_unit "$kubelet_unit" ExecStartPre forget_volumes; }

# From these files a new kubelet learns whose driver to ask about the volumes of pods that have gone.
forget_volumes() { rm -f "$kubelet_root"/pods/*/volumes/kubernetes.io~csi/*/vol_data.json; }
