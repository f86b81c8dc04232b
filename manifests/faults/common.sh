# Comes before the script of every fault and remedy. The two are kept on the node as $home/fault, which runs the
# function that its first argument names: `inject` once, and `undo` once. $kubelet_root, $kubelet_unit,
# $kubelet_kubeconfig, $runtime_unit, $cni_bin, $cni_config and $leases are set above, from what the node's daemons say.
home=${BASH_SOURCE[0]%/*}

# The folder stays, since calls that are under way still need the programs in it.
undo() {
  : >"$home/undone"
  [ ! -e "$home/undo" ] || tac "$home/undo" | bash -e
  repair
}

# A fault whose harm would outlast it defines this again.
repair() { :; }

at_undo() { echo "${*@Q}" >>"$home/undo"; } # COMMAND...

# wrap PROGRAM FUNCTION puts the function in the program's place. It finds the program at $real.
wrap() {
  local path
  path=$(PATH=$cni_bin:$PATH command -v "$1") || { echo "This node has no $1." >&2 && exit 1; }
  cp -pL "$path" "$home/$1"
  at_undo mv -f "$path.new" "$path"
  at_undo cp -p "$home/$1" "$path.new"
  printf '#!/bin/bash\nset -- %q "$@"\nreal=%q\n. %q\n' "$2" "$home/$1" "$home/fault" >"$path.new"
  chmod 755 "$path.new"
  mv -f "$path.new" "$path"
}

on_unit() { # UNIT SETTING FUNCTION
  local file=/etc/systemd/system/$1.d/${home##*/}.conf
  at_undo systemctl daemon-reload
  at_undo rm -f "$file"
  mkdir -p "${file%/*}"
  printf '[Service]\n%s=-%s %s\n' "$2" "$home/fault" "$3" >"$file"
  systemctl daemon-reload
}

# For a network plugin. Sets $pod, and is false for kube-system, which must stay up.
read_cni_call() {
  [[ $CNI_ARGS != *K8S_POD_NAMESPACE=kube-system* && $CNI_ARGS =~ K8S_POD_NAME=([^\;]*) ]] && pod=${BASH_REMATCH[1]}
}

allocate_without_routes() {
  set -o pipefail
  "$real" | jq 'del(.routes)'
}

# Sets $pod, $sandbox, $container, $id and $pid. False for a sandbox's own container, and for kube-system, which must stay up.
read_container() { # BUNDLE
  local key='"io\.kubernetes\.cri\.' config
  IFS= read -r -d '' config 2>/dev/null <"$1/config.json"
  [[ $config =~ ${key}container-type\":\"container\" && ! $config =~ ${key}sandbox-namespace\":\"kube-system\" ]] || return
  [[ $config =~ ${key}sandbox-name\":\"([^\"]*) ]] && pod=${BASH_REMATCH[1]}
  [[ $config =~ ${key}sandbox-id\":\"([^\"]*) ]] && sandbox=${BASH_REMATCH[1]}
  [[ $config =~ ${key}container-name\":\"([^\"]*) ]] && container=${BASH_REMATCH[1]}
  id=${1##*/} pid=
  [ ! -e "$1/init.pid" ] || pid=$(<"$1/init.pid")
}

# Whether a process is in the container that read_container last read. A file of ids outlasts the processes.
is_in_container() { [[ $1 -gt 1 ]] && grep -qsF -- "$id" "/proc/$1/cgroup"; } # PID

# Reads runc's arguments into $verb, $bundle and, for a kill, $signal. Then as read_container.
read_runc_call() {
  signal=${*: -1}
  while [[ $1 == -* ]]; do
    case $1 in
      --log) bundle=${2%/*} && shift ;;
      --root | --log-format) shift ;;
    esac
    shift
  done
  verb=$1
  read_container "$bundle"
}

# The kubelet names a static pod after its node.
is_static() { [[ $pod == *-"$HOSTNAME" ]]; }

is_named() { [ "$pod" = "$1" ]; }

# Signals every container for which a command, which sees what read_container sets, is true.
signal_containers() { # SIGNAL COMMAND...
  local each pod sandbox container id pid
  for each in /run/containerd/*.task/k8s.io/*; do
    read_container "$each" && "${@:2}" && is_in_container "$pid" && kill "-$1" "$pid" 2>/dev/null
  done
  return 0
}

# The caller of a wrapped program waits for its output to close, so this lets go of it.
later() { # SECONDS COMMAND...
  (sleep "$1" && "${@:2}") </dev/null &>/dev/null &
}

# True only the first time that it is given this name. It remembers over a reboot.
is_first() { mkdir "$home/seen-$1" 2>/dev/null; }

was_seen() { [ -d "$home/seen-$1" ]; }

running_in() { # POD prints its containers that still run
  local each
  for each in /run/containerd/*.task/k8s.io/*; do
    if read_container "$each" && is_named "$1" && kill -0 "$pid" 2>/dev/null; then echo "$container"; fi
  done
}

kill_pod_in() { later "$1" signal_containers KILL is_named "$2"; } # SECONDS POD

# Runs the function twice a second from now on, also after a reboot.
keep_doing() { # FUNCTION
  local unit=fault-${home##*/}.service
  at_undo rm -f "/etc/systemd/system/$unit"
  at_undo systemctl --quiet disable --now "$unit"
  printf '[Service]\nExecStart=%s repeat %s\n[Install]\nWantedBy=multi-user.target\n' "$home/fault" "$1" >"/etc/systemd/system/$unit"
  systemctl --quiet enable --now "$unit"
}

repeat() { while sleep 0.5; do "$1"; done; }

# After read_runc_call: where each CSI volume of the container is published.
csi_volumes() { jq -r '.mounts[].source | select(test("~csi/[^/]+/mount$"))' "$bundle/config.json"; }

# Sets $driver, $handle and $staged_at, from what the kubelet keeps beside a published volume.
read_csi_volume() { # PUBLISHED_AT
  read -r driver handle < <(jq -r '"\(.driverName) \(.volumeHandle)"' "${1%/mount}/vol_data.json")
  staged_at=$kubelet_root/plugins/kubernetes.io/csi/$driver/$(printf %s "$handle" | sha256sum | cut -c 1-64)/globalmount
}

# After read_csi_volume: makes the kubelet's call, which is a gRPC message of two strings.
call_csi() { # NodeUnpublishVolume|NodeUnstageVolume PATH
  local message
  message=$(protobuf_string 1 "$handle")$(protobuf_string 2 "$2")
  printf "\\0\\0\\0$(printf '\\x%02x' $((${#message} / 4 >> 8)) $((${#message} / 4 & 255)))$message" |
    curl --silent --max-time 5 --http2-prior-knowledge --unix-socket "$kubelet_root/plugins_registry/$driver-reg.sock" \
      --header 'content-type: application/grpc' --header 'te: trailers' --data-binary @- --output /dev/null \
      "http://localhost/csi.v1.Node/$1"
}

# Prints each byte as \xNN. The length is a varint of two bytes, which is valid for a short string too.
protobuf_string() { # FIELD TEXT
  printf '\\x%02x' $(($1 << 3 | 2)) $((${#2} & 127 | 128)) $((${#2} >> 7)) $(printf %s "$2" | od -An -v -tu1)
}
