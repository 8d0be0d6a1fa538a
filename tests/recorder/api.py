"""Just enough of a client for the Kubernetes API server that cluster.py starts."""

import http.client
import json
import secrets
import ssl
from contextlib import closing

from tests.recorder.sandbox import in_background

HOST, PORT = "127.0.0.1", 6443
TOKEN = secrets.token_hex(16)
_HEADERS = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}

# The server makes up its own certificate, and nobody else is on this network.
_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
_TLS.check_hostname = False
_TLS.verify_mode = ssl.CERT_NONE


class ApiError(Exception):
    """The server answered, but not with success."""


def _connect():
    return http.client.HTTPSConnection(HOST, PORT, context=_TLS)


def call(method, path, body=None):
    with closing(_connect()) as connection:
        connection.request(method, path, None if body is None else json.dumps(body), _HEADERS)
        response = connection.getresponse()
        answer = response.read().decode()
    if not 200 <= response.status < 300:
        raise ApiError(f"{method} {path}: {response.status} {answer}")
    return json.loads(answer) if response.getheader("Content-Type") == "application/json" else answer


def get_if_there(path):
    """None while the server is still starting, or the object does not exist yet."""
    try:
        return call("GET", path)
    except (OSError, ApiError):
        return None


def watch(path, on_change):
    """From now on, call `on_change` with ADDED, MODIFIED or DELETED, and the object."""
    connection = _connect()
    connection.request("GET", f"{path}?watch=1&resourceVersion=0", headers=_HEADERS)
    response = connection.getresponse()

    def read_changes():
        for line in response:
            change = json.loads(line)
            on_change(change["type"], change["object"])

    in_background(read_changes)
