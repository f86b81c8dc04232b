# rebuild-image NAME VERSION gives this node the image of a newer release: its own, with the program from /var/next.
set -euo pipefail
name=$1 work=$(mktemp -d -p /var)
cp -a "$(dirname /kind/layers/*/usr/local/bin/"$name")/../../.." "$work/root"
cp "/var/next/$name" "$work/root/usr/local/bin/"
cd "$work"
tar -C root -cf layer.tar .
jq -n --arg arch "$(dpkg --print-architecture)" --arg layer "sha256:$(sha256sum layer.tar | cut -d' ' -f1)" \
  '{os: "linux", architecture: $arch, rootfs: {type: "layers", diff_ids: [$layer]}, config: {Env: ["PATH=/usr/local/bin:/bin"]}}' >config.json
jq -n --arg tag "registry.k8s.io/$name:v$2" '[{Config: "config.json", RepoTags: [$tag], Layers: ["layer.tar"]}]' >manifest.json
tar -c layer.tar config.json manifest.json | ctr -n k8s.io images import - >/dev/null
rm -r "$work"
