import html
import json
import re
import shutil
import subprocess
from collections import Counter
from xml.etree import ElementTree

import pytest

import sim
from sim.analysis.outcomes import count_requests
from sim.scenario.loading import built_in
from tui.export.drawing import LEFT, RIGHT
from tui.export.page import MOST_CELLS, page
from tui.export.slide import slide

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
AWKWARD = '</script></title><b id="made">&amp; {{ 7*7 }} ]]> <!-- 关机'
LARGE = {"traffic.api.in_flight": 20_000, "jobs.consumers": 100, "children.count": 100}


def texts(svg):
    return ["".join(each.itertext()) for each in ElementTree.fromstring(svg).findall(".//{*}text")]


def data_of(markup):
    return json.loads(re.search(r'<script id="run" type="application/json">(.*?)</script>', markup)[1])


def test_every_scenario_makes_a_slide_on_which_everything_lies_on_the_axis():
    for scenario in built_in():
        bars = ElementTree.fromstring(slide(sim.simulate(scenario))).findall(".//{*}g/{*}rect")
        edges = [edge for bar in bars for edge in (float(bar.get("x")), float(bar.get("x")) + float(bar.get("width")))]
        assert LEFT == min(edges) < max(edges) <= RIGHT + 0.1, scenario.name


def test_a_slide_tells_the_story(gracelab, tmp_path):
    assert gracelab("export", "sigkill", "-o", tmp_path / "a.SVG", "--json").json["format"] == "svg"
    assert {"SIGKILL 30.0 s", "exit 137", "DRAINING", "killed"} <= set(texts((tmp_path / "a.SVG").read_bytes()))


def test_retried_requests_do_not_read_as_further_ones():
    trace = sim.simulate(sim.load("interview"))
    assert "of them retried" in slide(trace, dark=False) and "of them retried" in page(trace, dark=False)


def test_perfetto_has_a_begin_and_an_end_for_each_request(gracelab, tmp_path):
    gracelab("export", "interview", "--set", "traffic.api.in_flight=6000", "-o", tmp_path / "a.json")
    rows = json.loads((tmp_path / "a.json").read_bytes())["traceEvents"]
    ends = {row["id"]: row["ts"] for row in rows if row["ph"] == "e"}
    found = [(row["args"]["request"], row["ts"], ends.pop(row["id"])) for row in rows if row["ph"] == "b"]
    trace = sim.simulate(sim.load("interview", {"traffic.api.in_flight": 6000}))
    assert (found, ends) == ([(each.name, each.sent_at, each.ended_at) for each in trace.requests], {})
    assert [row["dur"] for row in rows if row["name"] == "DRAINING"] == [25_000_000]


def test_users_text_stays_text(gracelab, tmp_path):
    (tmp_path / "a.toml").write_text(f"title = '{AWKWARD}'\nname = '{AWKWARD}'\n", encoding="utf-8")
    for suffix in ("svg", "html", "json"):
        assert gracelab("export", tmp_path / "a.toml", "-o", tmp_path / f"a.{suffix}").status == 0
    assert AWKWARD in texts((tmp_path / "a.svg").read_bytes())
    assert b'<b id="made' not in (tmp_path / "a.html").read_bytes()
    assert json.loads((tmp_path / "a.json").read_bytes())["otherData"]["scenario"] == AWKWARD


def test_characters_that_xml_forbids_do_not_break_a_slide():
    assert "a\ufffd" in texts(slide(sim.simulate(sim.load("interview", {"title": "a\uffff"}))))


def test_a_large_run_makes_small_files_that_still_count_everything():
    trace = sim.simulate(sim.load("interview", LARGE))
    markup, counts = page(trace), count_requests(trace)
    assert len(markup) < 400_000 and len(slide(trace)) < 60_000
    data = data_of(markup)
    assert len(data["requests"]) <= MOST_CELLS + 12
    assert {each["looks"][-1][1] for each in data["requests"]} == {"completed", "cancelled", "retried"}
    assert f"{counts['completed']:,}" in data["frames"][-1]["counts"]


def test_the_grid_and_the_counts_agree_in_every_frame():
    data = data_of(page(sim.simulate(sim.load("sigkill"))))
    for number, frame in enumerate(data["frames"]):
        looks = Counter([look for start, look in each["looks"] if start <= number][-1] for each in data["requests"])
        assert [str(looks["running"] + looks["waiting"]), str(looks["completed"])] == frame["counts"][:2]


@pytest.mark.parametrize(
    ("output", "says"), [("a.png", "must end in .html"), ("no/a.svg", "cannot be written"), ("run.json", "not lost")]
)
def test_a_bad_destination_is_refused_and_nothing_is_lost(gracelab, tmp_path, output, says):
    gracelab("run", "interview", "--save", tmp_path / "run.json")
    result = gracelab("export", tmp_path / "run.json", "-o", tmp_path / output)
    assert result.status == 2 and says in result.err
    assert sim.load_trace(tmp_path / "run.json").requests


# Uses the page as a viewer would, and leaves what it saw in the title. Frames come from a timer, which Chromium's
# virtual time drives.
VIEWER = """<script>
window.requestAnimationFrame = (callback) => setTimeout(callback, 16);
window.cancelAnimationFrame = clearTimeout;
const seen = {};
const press = (key) => document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
const look = (name) => (seen[name] = [
  byId("clock").textContent, byId("in_flight").textContent, document.querySelectorAll("#grid .reset").length,
]);
look("start");
press("PageDown");
seen.story = document.querySelector("#story .now").textContent;
byId("scrub").value = (+byId("scrub").min + +byId("scrub").max) / 2;
byId("scrub").dispatchEvent(new Event("input"));
look("middle");
press(" ");
setTimeout(() => {
  look("played");
  seen.heading = document.querySelector("h1").textContent;
  seen.fetched = performance.getEntriesByType("resource").length;
  document.title = JSON.stringify(seen);
}, 9000);
</script>"""


@pytest.mark.real
@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_the_page_replays_and_scrubs_offline_in_a_browser(tmp_path):
    trace = sim.simulate(sim.load("sigkill", {"title": AWKWARD}))
    (tmp_path / "a.html").write_text(page(trace).replace("</body>", VIEWER), encoding="utf-8")
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    options = ["--headless", "--no-sandbox", f"--user-data-dir={tmp_path}/profile", "--virtual-time-budget=10000"]
    command = [CHROMIUM, *options, *offline, "--dump-dom", (tmp_path / "a.html").as_uri()]
    document = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=90, check=True).stdout
    halfway = sum(each.sent_at <= 15_000_000 < each.ended_at for each in trace.requests)
    assert json.loads(html.unescape(re.search("<title>(.*?)</title>", document)[1])) == {
        "start": ["0.0 s", str(sum(each.sent_at == 0 for each in trace.requests)), 0],
        "story": "0.0 sthe deletion takes the pod out of the endpoints",
        "middle": ["15.0 s", str(halfway), 0],
        "played": ["30.0 s", "0", count_requests(trace)["reset"]],
        "heading": AWKWARD,
        "fetched": 0,
    }
