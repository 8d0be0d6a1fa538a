"""The stages of an interview, in their order."""

from sim.course.interview.sitting import Sitting
from sim.course.progress import ProgressFile
from tui.course.interview.asking import Asking, Opening
from tui.course.interview.designing import Designing, Proving
from tui.course.interview.report import Report
from tui.course.interview.stage import Room, Stage
from tui.course.interview.talking import FollowingUp, Speaking

_STAGES = (Opening, Asking, Designing, Proving, FollowingUp, Speaking, Report)


def open_interview(sitting: Sitting, store: ProgressFile) -> Stage:
    return Opening(Room(sitting, store, {stage.STAGE: stage for stage in _STAGES}))
