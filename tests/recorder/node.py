"""The node: a real kubelet, containerd and runc, with an image that is built on the spot.

A user namespace may not manage cgroups, load AppArmor profiles or mount every kind of file system. The settings below
turn those features off. None of them is a setting for how a container is stopped.
"""

import hashlib
import io
import json
import os
import subprocess
import tarfile
from pathlib import Path

from tests.recorder import api
from tests.recorder.cluster import NODE_ADDRESS, NODE_NAME
from tests.recorder.sandbox import STATE, start_server, wait_until

IMAGE = "local.invalid/app:1"
NODE = f"/api/v1/nodes/{NODE_NAME}"
RUNTIME_SOCKET = Path("/run/containerd/containerd.sock")

CONTAINERD_CONFIG = f"""\
version = 2

[plugins."io.containerd.internal.v1.opt"]
path = "{STATE}/opt"

[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "{IMAGE}"
disable_cgroup = true
disable_apparmor = true
disable_hugetlb_controller = true
restrict_oom_score_adj = true
cni = {{ conf_dir = "{STATE}/cni", bin_dir = "{STATE}/cni" }}

[plugins."io.containerd.grpc.v1.cri".containerd]
snapshotter = "native"

[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
runtime_type = "io.containerd.runc.v2"
options = {{ BinaryName = "{Path(__file__).parent}/runc-one-uid" }}
"""

KUBELET_CONFIG = {
    "apiVersion": "kubelet.config.k8s.io/v1beta1",
    "kind": "KubeletConfiguration",
    "address": "127.0.0.1",
    "containerRuntimeEndpoint": f"unix://{RUNTIME_SOCKET}",
    "volumePluginDir": f"{STATE}/volume-plugins",
    "resolvConf": "",
    # What a user namespace does not allow
    "featureGates": {"KubeletInUserNamespace": True},
    "cgroupsPerQOS": False,
    "enforceNodeAllocatable": [],
    "makeIPTablesUtilChains": False,
    "localStorageCapacityIsolation": False,
    # The machine's swap, full disk or low memory must not stop the kubelet, evict a pod or remove the image.
    "failSwapOn": False,
    "evictionHard": {"memory.available": "1Mi"},
    "imageGCHighThresholdPercent": 100,
}


def start_node():
    """Returns the name and version of the container runtime."""
    _start_containerd()
    _import_image()
    Path("kubelet.json").write_text(json.dumps(KUBELET_CONFIG))
    start_server("kubelet", "--config=kubelet.json", "--kubeconfig=kubeconfig", f"--node-ip={NODE_ADDRESS}", "-v=3")
    wait_until(_node_is_ready, "the node to be Ready")
    return api.call("GET", NODE)["status"]["nodeInfo"]["containerRuntimeVersion"]


def _start_containerd():
    # A node is not Ready until a pod network is configured. No pod uses it, since all of them have hostNetwork.
    Path("cni").mkdir()
    Path("cni/lo.conf").write_text(json.dumps({"cniVersion": "0.3.1", "name": "lo", "type": "loopback"}))
    Path("containerd.toml").write_text(CONTAINERD_CONFIG)
    start_server("containerd", "--config=containerd.toml")
    wait_until(RUNTIME_SOCKET.exists, "containerd")


def _node_is_ready():
    node = api.get_if_there(NODE)
    return node and any(each["type"] == "Ready" and each["status"] == "True" for each in node["status"]["conditions"])


def _import_image():
    """An image is a tar file of tar files. This one has one layer, which holds the program from app.c."""
    layer = _tar({"app": Path(os.environ["APP"]).read_bytes()})
    config = {
        "architecture": "amd64",
        "os": "linux",
        "config": {"Entrypoint": ["/app", "pause"]},
        "rootfs": {"type": "layers", "diff_ids": [f"sha256:{hashlib.sha256(layer).hexdigest()}"]},
    }
    manifest = [{"Config": "config.json", "RepoTags": [IMAGE], "Layers": ["layer.tar"]}]
    files = {
        "layer.tar": layer,
        "config.json": json.dumps(config).encode(),
        "manifest.json": json.dumps(manifest).encode(),
    }
    Path("image.tar").write_bytes(_tar(files))
    command = ["ctr", "--namespace=k8s.io", "images", "import", "--snapshotter=native", "image.tar"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def _tar(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode = len(content), 0o755
            archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()
