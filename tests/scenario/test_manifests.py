import json
from contextlib import suppress

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from sim.errors import InputError
from sim.scenario.manifests.draft import draft_scenario
from sim.scenario.schema import Scenario
from sim.scenario.settings import change


def spec(**container):
    return {"terminationGracePeriodSeconds": 45, "containers": [{"name": "web", **container}]}


def pod(spec, name="shop"):
    return {"kind": "Pod", "metadata": {"name": name}, "spec": spec}


def read(*files, container=None):
    """The value and the origin of each key. Each draft must also be a valid scenario."""
    texts = [file if isinstance(file, str) else yaml.safe_dump(file) for file in files]
    draft = draft_scenario([("file", text) for text in texts], container)
    assert change(Scenario(), draft.changes).title == draft.title
    return {entry.key: (entry.value, entry.origin) for entry in draft.entries}


TEMPLATE = {"template": {"spec": spec()}}


@pytest.mark.parametrize(
    "file",
    [
        pod(spec()),
        {"kind": "Deployment", "spec": TEMPLATE},
        {"kind": "CronJob", "spec": {"jobTemplate": {"spec": TEMPLATE}}},
        {"kind": "PodTemplate", **TEMPLATE},
        {"kind": "List", "items": [{"kind": "Service"}, {"kind": "PodList", "items": [{"spec": spec()}]}]},
        json.dumps([pod(spec())], indent="\t"),
        "---\n# empty\n---\nkind: ConfigMap\ndata: {a: '{{ .Values.a }}', b: 2024-13-45}\n---\n" + json.dumps(spec()),
        "x: &x {terminationGracePeriodSeconds: 45}\r\nspec:\r\n  <<: *x\r\n  containers:\r\n  - lifecycle:\r\n",
    ],
)
def test_the_pod_is_found_in_whatever_holds_it(file):
    assert read(file)["pod.grace"] == ("45s", "read")


@pytest.mark.parametrize(
    ("hook", "time", "origin"),
    [
        ({"sleep": {"seconds": 7}}, "7s", "read"),
        (["sleep", 7], "7s", "read"),
        (["/usr/bin/env", "sleep", "0.5m", "2s"], "32s", "read"),
        (["/bin/sh", "-c", "sleep 7"], "7s", "read"),
        (["bash", "-o", "pipefail", "-ec", "echo 'a;b' >&2 && exec /bin/sleep 7;"], "7s", "read"),
        (["sh", "-c", "# wait\ntouch /tmp/x\nsleep 3\nsleep 4 # more\n"], "7s", "read"),
        (["sh", "-c", 'sleep "${WAIT}"'], "7s", "read"),
        (["sleep", "infinity"], "never", "read"),
        (["sh", "-c", "sleep $OTHER"], "45s", "guessed"),
        (["sh", "-c", "sleep 7; nginx -s quit"], "45s", "guessed"),
        (["sh", "-c", "sleep 60; nginx -s quit"], "60s", "guessed"),
        (["sh", "-c", "sleep 7 &"], "45s", "guessed"),
        (["sh", "-c", "echo $(drain); sleep 7"], "45s", "guessed"),
        (["sh", "-c", "while busy; do sleep 1; done"], "45s", "guessed"),
        (["/wait-shutdown"], "45s", "guessed"),
        ({"httpGet": {"port": 80}}, "45s", "guessed"),
        ({"sleep": {"seconds": 60}}, "60s", "guessed"),
        (["sleep 7"], "0s", "guessed"),
        (["sh", "-c", "sleep", "7"], "0s", "guessed"),
        ({"tcpSocket": {"port": 80}}, "0s", "guessed"),
    ],
)
def test_a_hook_is_timed_only_where_its_text_settles_it(hook, time, origin):
    lifecycle = {"preStop": {"exec": {"command": hook}} if isinstance(hook, list) else hook}
    file = pod(spec(lifecycle=lifecycle, env=[{"name": "WAIT", "value": "7"}]))
    assert read(file)["pod.pre_stop"] == (time, origin)


@pytest.mark.parametrize(
    ("command", "entrypoint", "origin"),
    [
        (["envoy", "-c", "envoy.json"], "exec", "read"),
        (["sh", "-c", "migrate && exec app"], "script-exec", "read"),
        (["sh", "-c", "app"], "shell-dash", "guessed"),
        (["bash", "-c", "cd /srv && X=1 app"], "shell-bash", "read"),
        (["bash", "-c", "app 2>&1"], "script", "read"),
        (["bash", "-c", "app | tee log"], "script", "read"),
        (["bash", "-c", "app; cleanup"], "script", "guessed"),
        (["bash", "-c", "trap 'kill $!' TERM; app & wait"], "trap-wait", "guessed"),
        (["sh", "-c", "trap 'kill $!' TERM; app & wait; wait"], "trap-wait-twice", "guessed"),
        (["sh", "-c", "exec npm start"], "launcher", "guessed"),
        (["/start.sh"], "script", "guessed"),
        (["/sbin/tini", "--", "gosu", "www", "app"], "init", "read"),
        (["tini", "-s", "/start.sh"], "init-script", "guessed"),
        (["tini"] * 900, "init-script", "guessed"),
        ([], "exec", "guessed"),
    ],
)
def test_the_entry_point_follows_from_the_command(command, entrypoint, origin):
    assert read(pod(spec(command=command)))["pod.entrypoint"] == (entrypoint, origin)


@pytest.mark.parametrize(
    ("lines", "entrypoint"),
    [
        ('CMD ["app"]', "exec"),
        ("cmd app", "shell-dash"),
        ("CMD ['app']", "shell-dash"),
        ('SHELL ["/bin/bash", "-c"]\nCMD app', "shell-bash"),
        ('ENTRYPOINT exec app\nCMD ["x"]', "script-exec"),
        ('CMD app\nENTRYPOINT ["tini", \\\n\n# why\n "--"]', "init-script"),
        ('CMD app\nFROM one\nENTRYPOINT ["tini", "--"]', "init"),
        ('ENTRYPOINT ["npm"]\nFROM --platform=x ONE\nCMD ["start"]', "launcher"),
        ('ENTRYPOINT ["npm"]\nFROM scratch\nCMD ["app"]', "exec"),
        ("CMD app\nRUN python <<'EOF'\nfrom os import path\nEOF\nRUN echo 'a <<b c'", "shell-dash"),
        ('CMD app\nHEALTHCHECK \\\n CMD ["curl"]', "shell-dash"),
    ],
)
def test_the_last_stage_of_a_dockerfile_gives_the_entry_point(lines, entrypoint):
    assert read(f"# syntax=x\nFROM debian AS one\n{lines}")["pod.entrypoint"][0] == entrypoint


def test_a_pod_overrides_its_image_as_the_runtime_does():
    image = 'FROM x\nARG S=3\nSTOPSIGNAL $S\nENTRYPOINT ["tini", "--"]\nCMD app'
    assert read(pod(spec()), image)["pod.entrypoint"][0] == "init-script"
    assert read(pod(spec(args=["app"])), image)["pod.entrypoint"][0] == "init"
    overridden = read(image, pod(spec(command=["app"])))
    assert (overridden["pod.entrypoint"], overridden["pod.stop_signal"]) == (("exec", "read"), ("SIGQUIT", "read"))
    assert overridden["service.graceful_signal"] == ("SIGQUIT", "guessed")
    assert read(image, pod(spec(lifecycle={"stopSignal": "SIGUSR1"})))["pod.stop_signal"] == ("SIGUSR1", "read")
    assert read("FROM x\nSTOPSIGNAL SIGRTMIN+3")["pod.stop_signal"] == ("SIGTERM", "guessed")


def test_a_sleep_needs_an_image_that_has_one():
    lifecycle = {"preStop": {"exec": {"command": ["sleep", "5"]}}}
    assert read(pod(spec(image="distroless/static", lifecycle=lifecycle)))["pod.pre_stop"] == ("0s", "guessed")


def test_the_probe_and_the_pid_namespace_are_read():
    found = read(pod(spec(readinessProbe={"periodSeconds": 4}) | {"shareProcessNamespace": True}))
    keys = ("routing.probe_period", "routing.probe_threshold", "pod.share_pid_namespace")
    assert [found[key] for key in keys] == [("4s", "read"), (3, "read"), (True, "read")]


def test_only_an_init_container_that_restarts_is_a_native_sidecar():
    proxy = {"name": "proxy", "lifecycle": {"preStop": {"sleep": {"seconds": 3}}}}
    assert "sidecar.kind" not in read(pod(spec() | {"initContainers": [proxy]}))
    native = read(pod(spec() | {"initContainers": [proxy | {"restartPolicy": "Always"}]}))
    assert (native["sidecar.kind"], native["sidecar.pre_stop"]) == (("native", "read"), ("3s", "read"))
    ordinary = read(pod({"containers": [{"name": "web"}, {"name": "logs"}, proxy]}), container="web")
    assert (ordinary["sidecar.kind"], ordinary["sidecar.pre_stop"]) == (("ordinary", "guessed"), ("3s", "read"))


def test_containers_with_one_name_are_told_apart_by_their_workload():
    files = pod(spec()), pod({"containers": [{"name": "web"}]}, name="blog")
    with pytest.raises(InputError, match="--container: shop/web, blog/web"):
        read(*files, container="web")
    assert [read(*files, container=name)["pod.grace"][0] for name in ("shop/web", "blog")] == ["45s", "30s"]
    with pytest.raises(InputError, match="did you mean 'blog/web'"):
        read(*files, container="blog/wep")


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        ("metadata:\n  name: {{ .Release.Name }}\n", "helm template"),
        ("{{- if .Values.enabled }}\nkind: Pod\n{{- end }}\n", "helm template"),
        (pod(spec(image="{{ .Values.image }}")), "helm template"),
        (pod(spec() | {"terminationGracePeriodSeconds": "{{ .Values.grace }}"}), "helm template"),
        (pod(spec() | {"terminationGracePeriodSeconds": "30s"}), "terminationGracePeriodSeconds"),
        (pod(spec() | {"terminationGracePeriodSecond": 5}), "did you mean 'terminationGracePeriodSeconds'"),
        (pod(spec(terminationGracePeriodSeconds=5)), "wrong level"),
        (pod(spec(lifecycle={"prestop": {}})), "prestop"),
        (pod(spec(lifecycle={"preStop": {}})), "exactly one"),
        (yaml.safe_dump(pod(spec())) * 2, "is given twice"),
        ("a: !!python/object/apply:os.getcwd []", "YAML tag"),
        ("spec:\n\tcontainers: []", "not tabs"),
        ("a: \x1b[0m", "control characters"),
        ("kind: Service", "no pod was found"),
        ("FROM x\nRUN <<EOF\n", "never ends"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused_with_its_cause(file, cause):
    with pytest.raises(InputError, match=cause):
        read(file)


def texts(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=14).map("".join)


SCRIPTS = texts("sleep ", "5", ".", "d", "exec ", "tini ", "sh ", "-c ", "env ", "trap ", "wait", *" ;&|>'\"\\\n#$=")
JUNK = st.recursive(
    st.sampled_from([None, True, 5, -1, 10**30, "", "Always", "5"]) | SCRIPTS,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["preStop", "exec", "command", "sleep", "seconds", "name"]), inner, max_size=2
        )
    ),
    max_leaves=5,
)


@given(SCRIPTS)
def test_any_script_gives_a_scenario_and_never_a_silent_zero(script):
    command = ["sh", "-c", script]
    found = read(pod(spec(command=command, lifecycle={"preStop": {"exec": {"command": command}}})))
    assert found["pod.pre_stop"] != ("0s", "read")


@given(
    st.one_of(
        st.dictionaries(st.sampled_from(["lifecycle", "command", "env", "name"]), JUNK).map(lambda x: pod(spec(**x))),
        JUNK.map(lambda junk: pod({"containers": junk})),
        texts("containers: ", "<<: ", "- ", "&a ", "*a ", "? ", "!!binary ", "!!map ", "---\n", *'[]{},\n x"'),
        texts("\nFROM ", "\nCMD ", "\nENV ", "\nARG ", "\nSHELL ", "\nSTOPSIGNAL ", "<<A", *'A[]"$= \\\n').map(
            "FROM x".__add__
        ),
    )
)
def test_any_file_gives_a_scenario_or_an_input_error(file):
    with suppress(InputError):
        assert "pod.grace" in read(file)
