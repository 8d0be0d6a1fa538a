"""Starting an interview, with its stages in their order."""

from sim.course.interview.interview import Interview
from sim.course.progress import ProgressFile
from tui.course.interview.asking import Asking, Opening
from tui.course.interview.designing import Designing, Proving
from tui.course.interview.report import Report
from tui.course.interview.stage import InterviewContext, Stage
from tui.course.interview.talking import FollowingUp, Speaking

_STAGES = (Opening, Asking, Designing, Proving, FollowingUp, Speaking, Report)


def open_interview(interview: Interview, store: ProgressFile) -> Stage:
    return Opening(InterviewContext(interview, store, {stage.STAGE: stage for stage in _STAGES}))
