"""Finds out which failed requests a real nginx and a real HAProxy send to another backend.

A trial is one set-up of a proxy, one kind of failure and one kind of request. Each trial has a port and two backends
of its own: the first fails, and the second is healthy. Both proxies start with the first, and a proxy that has marked
it as down cannot spoil another trial.

HAProxy can send a request again only if it had all of it when it began to pass it on. A client that writes the head
and then the body, as http.client does, leaves that to chance. So here a body goes either in the same write as the
head, or clearly later.
"""

import http.client
import itertools
import socket
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

from tests.recorder.backends import FAILURES, Backend
from tests.recorder.sandbox import STATE, save, start_server, wait_until

NGINX = {
    "nginx-default": "",
    "nginx-http_503": "proxy_next_upstream error timeout http_503;",
    "nginx-http_503-non_idempotent": "proxy_next_upstream error timeout http_503 non_idempotent;",
}
HAPROXY = {
    "haproxy-default": "",
    "haproxy-redispatch": "option redispatch",
    "haproxy-retry-all": "option redispatch\n retry-on all-retryable-errors",
}
# The method, and when the body is sent.
REQUESTS = [("GET", "none"), ("POST", "with-head"), ("PUT", "with-head"), ("POST", "late"), ("PUT", "late")]
LATE_BY = 0.1  # seconds; less than the backends' PAUSE, so that a failure always comes after the whole request
FIRST_PORT = 8000

# "root" is the sandbox's only user. The folders for temporary files are named because the built-in ones do not exist.
NGINX_FILE = """\
daemon off;
master_process off;
user root;
pid {state}/nginx.pid;
events {{}}
http {{
  access_log off;
  client_body_temp_path {state}/tmp;
  proxy_temp_path {state}/tmp;
  fastcgi_temp_path {state}/tmp;
  uwsgi_temp_path {state}/tmp;
  scgi_temp_path {state}/tmp;
{sections}
}}
"""
# HAProxy closes idle connections when it holds many for its `maxconn`, and the keep-alive trials need theirs.
HAPROXY_HEAD = """\
global
  nbthread 1
  maxconn 2000
defaults
  mode http
  timeout connect 5s
  timeout client 20s
  timeout server 20s
"""


class Trial(NamedTuple):
    config: str
    method: str
    body: str
    port: int
    failing: Backend
    healthy: Backend


def main():
    trials = start_backends()
    start_nginx([trial for trial in trials if trial.config in NGINX])
    start_haproxy([trial for trial in trials if trial.config in HAPROXY])
    wait_until(lambda: all(is_listening(trial.port) for trial in trials), "the proxies")
    rows = [run_trial(trial) for trial in trials]
    versions = [version_of("nginx"), version_of("haproxy")]
    save("retries", {"versions": versions, "configs": NGINX | HAPROXY, "rows": rows})


def start_backends():
    ports = itertools.count(FIRST_PORT)
    return [
        Trial(config, method, body, next(ports), Backend(next(ports), failure), Backend(next(ports), "healthy"))
        for config, failure, (method, body) in itertools.product(NGINX | HAPROXY, FAILURES, REQUESTS)
    ]


def start_nginx(trials):
    Path("nginx.conf").write_text(NGINX_FILE.format(state=STATE, sections="".join(map(nginx_section, trials))))
    start_server("nginx", "-e", "stderr", "-c", f"{STATE}/nginx.conf")


def nginx_section(trial):
    # nginx 1.22 keeps connections to its backends open only when it is told to.
    pooled = trial.failing.behaviour == "stale-keep-alive"
    pool = "keepalive 4;" if pooled else ""
    keep_open = 'proxy_http_version 1.1; proxy_set_header Connection "";' if pooled else ""
    return f"""
  upstream trial{trial.port} {{
    server 127.0.0.1:{trial.failing.port};
    server 127.0.0.1:{trial.healthy.port};
    {pool}
  }}
  server {{
    listen 127.0.0.1:{trial.port};
    location / {{ proxy_pass http://trial{trial.port}; {keep_open} {NGINX[trial.config]} }}
  }}
"""


def start_haproxy(trials):
    Path("haproxy.cfg").write_text(HAPROXY_HEAD + "".join(map(haproxy_section, trials)))
    start_server("haproxy", "-db", "-f", "haproxy.cfg")


def haproxy_section(trial):
    return f"""
listen trial{trial.port}
  bind 127.0.0.1:{trial.port}
  balance roundrobin
  {HAPROXY[trial.config]}
  server failing 127.0.0.1:{trial.failing.port}
  server healthy 127.0.0.1:{trial.healthy.port}
"""


def is_listening(port):
    """No request is sent, so the proxy does not turn to a backend."""
    with socket.socket() as connection:
        return connection.connect_ex(("127.0.0.1", port)) == 0


def run_trial(trial):
    with socket.create_connection(("127.0.0.1", trial.port), timeout=20) as client:
        if trial.failing.behaviour == "stale-keep-alive":
            open_a_connection_to_each_backend(trial, client)
        began = time.monotonic()
        status = ask(client, trial.method, trial.body)
    row = {
        "config": trial.config,
        "failure": trial.failing.behaviour,
        "method": trial.method,
        "body": trial.body,
        "status": status,
        "seconds": round(time.monotonic() - began, 2),
        "seen_by_failing": trial.failing.requests_seen,
        "seen_by_healthy": trial.healthy.requests_seen,
    }
    print(*row.values())
    return row


def open_a_connection_to_each_backend(trial, client):
    """After these two requests it is the failing backend's turn again, on a connection that is already open."""
    ask(client, "GET", "none")
    ask(client, "GET", "none")
    trial.failing.requests_seen = trial.healthy.requests_seen = 0


def ask(client, method, body):
    """The status that the client gets, or "cut" if it gets no whole answer."""
    try:
        send_request(client, method, body)
        with http.client.HTTPResponse(client) as response:
            response.begin()
            response.read()
    except (OSError, http.client.HTTPException):
        return "cut"
    return response.status


def send_request(client, method, body):
    content = b"" if body == "none" else b"x"
    head = f"{method} / HTTP/1.1\r\nHost: trial\r\nContent-Length: {len(content)}\r\n\r\n".encode()
    if body == "late":
        client.sendall(head)
        time.sleep(LATE_BY)
        client.sendall(content)
    else:
        client.sendall(head + content)


def version_of(program):
    return subprocess.getoutput(f"{program} -v").splitlines()[0]


if __name__ == "__main__":
    main()
