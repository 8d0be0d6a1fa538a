#!/bin/bash
# Records what a real kubelet and real proxies do. It is run by hand: see docs/contributor/testing.md.
#
# The recorders start a cluster's servers, which expect to own the machine. So each recorder runs as an unprivileged
# user, in new user, network, mount, PID, cgroup, UTS and IPC namespaces, with loopback as its only network.
# When the first process there ends, the kernel ends all the others. Never start a recorder in any other way.
set -euo pipefail

HERE=$(cd "$(dirname "$0")" && pwd)
PROJECT=$(cd "$HERE/../.." && pwd)
WORK=$PROJECT/.recorder     # downloads, state and fresh recordings; git ignores it
RUN_UID=${RUN_UID:-61234}   # who runs the recorders if root starts this script; it needs no account
K8S=${K8S:-1.34}

# Kubernetes and etcd come from conda-forge, with one folder for each version.
KUBERNETES=$WORK/kubernetes-$K8S
fetch_kubernetes() {
  [ -x "$KUBERNETES/bin/kubelet" ] && return
  MAMBA_ROOT_PREFIX=$WORK/mamba micromamba create --quiet --yes --prefix "$KUBERNETES" \
    --override-channels --channel conda-forge "kubernetes-server=$K8S" "kubernetes-node=$K8S" etcd
}

# Debian's packages are unpacked, not installed. The last three are libraries that HAProxy needs.
DEBIAN=$WORK/debian
fetch_debian_packages() {
  [ -x "$DEBIAN/usr/bin/containerd" ] && return
  mkdir -p "$WORK/debs"
  (cd "$WORK/debs" && apt-get download -qq containerd runc nginx haproxy \
    liblua5.3-0 libopentracing1 libopentracing-c-wrapper0)
  for package in "$WORK"/debs/*.deb; do dpkg --extract "$package" "$DEBIAN"; done
}

# The program is linked statically, because its image holds nothing else.
APP=$WORK/app
build_app() {
  gcc -O2 -Wall -static -o "$APP" "$HERE/app.c"
}

# This runs inside the namespaces. The kubelet refuses a node address in 127/8, so loopback gets a second one.
# The mounts give the servers private copies of the folders that they write to.
ENTER='
  ip link set lo up; ip addr add 10.99.0.1/32 dev lo; hostname node1
  mount --bind "$STATE/run" /run; mount --bind "$STATE/varlib" /var/lib; mount --bind "$STATE/varlog" /var/log
  mount --make-rshared /
  cd "$STATE"; exec timeout 900 "$@"'

record() {  # record kubelet|proxy [CASE...]
  local part=$1 state=$WORK/state/$1 out=$WORK/recordings/$1 drop_root=()
  shift
  # Recordings of an earlier run must not pass for fresh ones.
  rm -rf "$state" "$out"
  mkdir -p "$state"/{run,tmp,varlib,varlog} "$out"
  if [ "$(id -u)" = 0 ]; then
    chown -R "$RUN_UID:$RUN_UID" "$state" "$out"
    drop_root=(setpriv --reuid="$RUN_UID" --regid="$RUN_UID" --clear-groups --no-new-privs)
  fi
  "${drop_root[@]}" env -i HOME="$state" TMPDIR="$state/tmp" STATE="$state" OUT="$out" APP="$APP" \
    PYTHONDONTWRITEBYTECODE=1 PYTHONPATH="$PROJECT" \
    PATH="$KUBERNETES/bin:$DEBIAN/usr/bin:$DEBIAN/usr/sbin:/usr/sbin:/usr/bin:/sbin:/bin" \
    LD_LIBRARY_PATH="$DEBIAN/usr/lib/x86_64-linux-gnu" \
    unshare --user --map-root-user --net --mount --pid --fork --kill-child --mount-proc --cgroup --uts --ipc \
    sh -ec "$ENTER" sh /usr/bin/python3 -u -m "tests.recorder.$part" "$@"
}

record_kubelet() {
  fetch_kubernetes
  fetch_debian_packages
  build_app
  record kubelet "$@"
}

record_proxy() {
  fetch_debian_packages
  record proxy
}

case ${1:-} in
  kubelet) record_kubelet "${@:2}" ;;
  proxy) record_proxy ;;
  all) record_kubelet; record_proxy ;;
  *) echo "usage: $0 all | proxy | kubelet [CASE...]" >&2; exit 2 ;;
esac
