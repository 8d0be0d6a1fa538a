"""The control plane: etcd, the API server and the EndpointSlice controller. Pods name their node, so no scheduler."""

import json
import subprocess
from pathlib import Path

from tests.recorder import api
from tests.recorder.sandbox import start_server, wait_until

NODE_NAME = "node1"  # run.sh sets this host name
NODE_ADDRESS = "10.99.0.1"  # and gives loopback this address


def start_control_plane():
    """Returns the version of Kubernetes."""
    _write_credentials()
    start_server("etcd", "--data-dir=etcd", "--unsafe-no-fsync", "--log-level=error")
    start_server(
        "kube-apiserver",
        "--etcd-servers=http://127.0.0.1:2379",
        "--cert-dir=certs",
        f"--bind-address={api.HOST}",
        f"--advertise-address={NODE_ADDRESS}",
        "--service-cluster-ip-range=10.96.0.0/16",
        "--token-auth-file=tokens.csv",
        # The pods need no service account, but the server does not start without a key for them.
        "--disable-admission-plugins=ServiceAccount",
        "--service-account-key-file=service-accounts.key",
        "--service-account-signing-key-file=service-accounts.key",
        f"--service-account-issuer=https://{NODE_NAME}",
    )
    wait_until(lambda: api.get_if_there("/readyz"), "the API server")
    start_server(
        "kube-controller-manager",
        "--kubeconfig=kubeconfig",
        "--leader-elect=false",
        "--secure-port=0",
        "--controllers=endpointslice",
    )
    return api.call("GET", "/version")["gitVersion"]


def _write_credentials():
    """The recorder, the controller and the kubelet share one token, which is new in every run."""
    subprocess.run(["openssl", "genrsa", "-out", "service-accounts.key", "2048"], check=True, capture_output=True)
    Path("tokens.csv").write_text(f"{api.TOKEN},admin,1,system:masters\n")
    server = {"server": f"https://{api.HOST}:{api.PORT}", "insecure-skip-tls-verify": True}
    kubeconfig = {
        "apiVersion": "v1",
        "kind": "Config",
        "users": [{"name": "admin", "user": {"token": api.TOKEN}}],
        "clusters": [{"name": "sandbox", "cluster": server}],
        "contexts": [{"name": "sandbox", "context": {"cluster": "sandbox", "user": "admin"}}],
        "current-context": "sandbox",
    }
    Path("kubeconfig").write_text(json.dumps(kubeconfig))
