"""A glyph and a colour for everything that a lane can hold."""

from sim.analysis.lanes import PeriodKind
from tui.kit.marks import AMBER, BLUE, GREEN, GREY, MARKS, PURPLE, RED, Mark

PERIODS: dict[PeriodKind, Mark] = {
    "hook": Mark("═", PURPLE),
    "grace": Mark("─", AMBER),
    "running": Mark("─", GREEN),
    "quiescing": Mark("═", GREEN),
    "draining": Mark("━", BLUE),
    "finalizing": Mark("═", PURPLE),
    "stuck": Mark("╳", RED),
    "stopping": Mark("═", AMBER),
    "zombie": Mark("┄", AMBER),
    "working": Mark("━", BLUE),
    "acking": Mark("═", PURPLE),
    "leased": Mark("┄", AMBER),
    "elsewhere": Mark("─", GREY),
}
# Where two fall on one cell, the earlier in this table shows.
POINTS: dict[str, Mark] = {
    "sigkill": Mark("✕", RED),
    **{name: MARKS[name] for name in ("lost", "duplicated", "killed", "reset", "failed", "zombie")},
    "dropped": Mark("▽", RED),
    "fault": Mark("!", RED),
    "exit": Mark("■", GREY),
    **{name: MARKS[name] for name in ("cancelled", "rejected", "refused", "redelivered", "completed", "reaped")},
    "signal": Mark("▼", AMBER),
    "effect": Mark("◆", PURPLE),
    "retried": MARKS["retried"],
}
LIMITS = {"deadline": Mark("╎", AMBER), "sigkill": Mark("│", RED)}
GAUGES = {"routing": PURPLE, "in-flight": BLUE}
