"""The keys of the replay, as the footer and the help name them."""

from sim.trace.requests import ENDS

KEY_MOMENT = "left_square_bracket right_square_bracket"

HINTS = (
    ("space", "hint.play"),
    ("left right", "hint.step"),
    (KEY_MOMENT, "hint.key-moment"),
    ("enter", "hint.why"),
    ("w", "hint.what-if"),
    ("o", "hint.open"),
    ("t", "hint.term"),
    ("k", "hint.kill"),
    ("z x", "hint.zoom"),
    ("minus plus", "hint.speed"),
    ("q", "hint.quit"),
    ("question_mark", "hint.help"),
)
# A probe's trace comes from the user's own server, which the replay cannot run again.
PROBE_HINTS = tuple(hint for hint in HINTS if hint[0] not in ("w", "t", "k"))
FORM_HINTS = (
    ("up down", "hint.select"),
    ("left right", "hint.change"),
    ("enter", "hint.type"),
    ("slash", "hint.find"),
    ("u", "hint.undo"),
    ("c", "hint.compare"),
    ("s", "hint.save"),
    ("p", "hint.pin"),
    ("space", "hint.play"),
    ("escape", "hint.close"),
)
PRESENT_HINTS = (("pagedown", "hint.next"), ("pageup", "hint.back"), ("d", "key.theme"), ("q", "hint.quit"))
HELP = (
    ("space", "key.play"),
    ("left right", "key.step"),
    (KEY_MOMENT, "key.key-moment"),
    ("home end", "key.ends"),
    ("minus plus", "key.speed"),
    ("z x", "key.zoom"),
    ("tab", "key.tab"),
    ("up down", "key.select"),
    ("n", "key.next-failure"),
    ("enter", "key.why"),
    ("o", "key.open"),
    ("w", "key.what-if"),
    ("t", "key.term"),
    ("k", "key.kill"),
    ("h", "key.hang"),
    ("f", "key.telemetry"),
    ("u", "key.undo"),
    ("s", "key.save"),
    ("p", "key.pin"),
    ("c", "key.compare"),
    ("d", "key.theme"),
    ("q", "key.quit"),
)
LEGEND = ("unsent", "waiting", "running", *ENDS, "retried")
