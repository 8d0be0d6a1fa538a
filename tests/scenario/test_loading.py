import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sim
from sim.scenario.durations import read_duration, write_duration
from sim.scenario.schema import Scenario
from sim.scenario.settings import differences, parse_value, settings
from sim.scenario.writing import inline, to_toml
from tests.strategies import scenarios


@pytest.fixture
def load(tmp_path):
    def load_text(content, name="mine.toml"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return sim.load(tmp_path / name)

    return load_text


def test_a_file_as_people_save_it_reads_like_a_clean_one(load):
    clean = load('[pod]\ngrace = "30s"\npre_stop = "1m30s"\nstop_signal = "SIGTERM"\n[service]\nhandler = "self-pipe"')
    typed = '\ufeff[Pod]\r\nGrace = "30 S"\r\npreStop = 90\r\nstop-signal = "term"\r\n[service]\r\nhandler="Self_Pipe"'
    assert load(typed) == clean


def test_tables_merge_into_the_base_and_everything_else_replaces(load):
    load("[traffic.api]\nrate = 5\nduration = { min = 1, max = 2 }\n[traffic.old]\n[[signals]]\n[[signals]]", "a.toml")
    scenario = load('base = "a.toml"\n[traffic]\nold = false\napi.duration = { mean = 3 }\n[[signals]]\nat = 9')
    assert list(scenario.traffic) == ["api"]
    assert settings(scenario)["traffic.api.duration"].written == {"mean": "3s"}
    assert scenario.traffic["api"].rate == 5
    assert [extra.at for extra in scenario.signals] == [9e6]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("[pod]\ngrase = 3", ["pod.grase", "'grace'"]),
        ("[servce]", ["servce", "'service'"]),
        ('bse = "interview"', ["'base'"]),
        ('base = "intervew"', ["base", "'interview'"]),
        ('[service]\nhandler = "selfpip"', ["service.handler", "'self-pipe'"]),
        ('[pod]\nstop_signal = "SIGTREM"', ["pod.stop_signal", "'SIGTERM'"]),
        ("[pod]\ngrace = -1", ["pod.grace", "-1"]),
        ("[pod]\ngrace = 1.5", ["pod.grace", "whole seconds"]),
        ('[pod]\ngrace = "never"', ["pod.grace", "never"]),
        ('[pod]\npre_stop = "1,5s"', ["pod.pre_stop", "1,5s"]),
        ("[pod]\ngrace = 3\nGRACE = 4", ["twice"]),
        ("[traffic.a]\nrate = nan", ["traffic.a.rate", "nan"]),
        ("[traffic.a]\nduration = inf", ["traffic.a.duration"]),
        ("[traffic.a]\nin_flight = true", ["traffic.a.in_flight"]),
        ("[traffic.a]\nduration = { median = 2, p99 = 1 }", ["traffic.a.duration", "below the median"]),
        ('base = "mine.toml"', ["loop"]),
        ("[pod\n", ["TOML", "line 1"]),
        ("[pod]\ngrace = 30s", ["line 2", "need quotes"]),
        ("[pod]\nentrypoint = script", ["line 2", "need quotes"]),
        ("[pod]\ngrace = “30s”", ["line 2", "left double quotation mark"]),
        ("[pod]\ngrace =\u00a030", ["line 2", "no-break space"]),
        ("```toml\n[pod]\n```", ["Markdown"]),
        ("format = 2\n[new]", ["newer gracelab"]),
        ("x = " + "[" * 5000, ["TOML"]),
        (b"\x81\xff\x81", ["UTF-8"]),
        ("[routing]\npropagation = 5\n[traffic.a]\nrate = 500000", ["2,000,000"]),
        ("[jobs]\nconsumers = 1\nduration = 0\nack_takes = 0", ["jobs", "100,000"]),
        ("[children]\ncount = 1001", ["children.count", "1,000"]),
        ("[[signals]]\n" * 1001, ["signals", "1,000"]),
        ("#" * 10_000_001, ["10 MB"]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_names_the_file_the_key_and_the_nearest_name(load, content, words):
    with pytest.raises(sim.InputError) as error:
        load(content)
    assert all(word in str(error.value) for word in ["mine.toml", *words]), error.value


def test_bases_have_a_depth_limit(load):
    load("", "0.toml")
    with pytest.raises(sim.InputError, match="more than 32 bases"):
        for depth in range(1, 40):
            load(f'base = "{depth - 1}.toml"', f"{depth}.toml")


def test_samples_are_limited_in_all_so_that_a_saved_scenario_opens_again(monkeypatch):
    monkeypatch.setattr("sim.scenario.limits.MAX_SAMPLES", 3)
    one_file = sim.load("interview", {"jobs.duration": {"samples": [1, 2]}})
    with pytest.raises(sim.InputError, match="4 in all"):
        sim.change(one_file, {"traffic.api.duration": {"samples": [1, 2]}})


def test_one_figure_of_a_distribution_or_a_list_can_be_set():
    scenario = sim.load("cleanup-twice", {"traffic.api.duration.p99": "9s", "signals.1.at": 4})
    assert (scenario.traffic["api"].duration.p99, scenario.signals[0].at) == (9e6, 4e6)


def test_a_key_without_its_table_is_pointed_to_it():
    with pytest.raises(sim.InputError, match=r"'pod\.grace'"):
        sim.load("interview", {"grace": 3})


@given(st.integers(0, 86_400 * 10**6))
def test_a_written_duration_reads_back_exactly(time):
    assert read_duration(write_duration(time)) == time


@given(
    st.sampled_from(sorted(settings(sim.load("interview")))), st.text("0123456789.,-+e smhnevr{}[]=\"'\n", max_size=12)
)
def test_any_typed_value_is_read_or_refused_and_never_crashes(key, typed):
    try:
        scenario = sim.change(Scenario(), {key: parse_value(typed)})
    except sim.InputError as error:
        assert error.places
    else:
        assert sim.change(scenario, {key: parse_value(inline(settings(scenario)[key].written))}) == scenario


@given(scenarios())
def test_a_saved_scenario_and_a_list_of_differences_both_give_it_back(scenario):
    assert sim.change(Scenario(), tomllib.loads(to_toml(scenario))) == scenario
    assert sim.change(Scenario(), differences(Scenario(), scenario)) == scenario


def test_a_slip_in_a_class_name_makes_no_new_class():
    with pytest.raises(sim.InputError, match="did you mean 'api'"):
        sim.load("interview", {"traffic.apii.rate": 5})
    assert list(sim.load("interview", {"traffic.api2.rate": 5, "traffic.apis": {}}).traffic) == ["api", "api2", "apis"]


def test_a_class_name_can_hold_dots(load):
    scenario = sim.change(load('[traffic."GET /v1.2"]'), {"traffic.GET /v1.2.in_flight": 2})
    assert sim.summarize(sim.simulate(scenario))["requests"]["completed"] == 2


def test_a_child_that_hangs_does_nothing_where_there_are_no_children(load):
    assert sim.summarize(sim.simulate(load("[[faults]]\nat = 0")))["exit_code"] == 0
