"""Says why work that could go on is standing still, in the same words in the inbox and on its own page."""

from dataclasses import dataclass
from typing import NamedTuple, Self

from onetask.web import current_runs
from onetask.web.language import _
from onetask.web.presenter import Presenter
from onetask.web.progress import CANCELLED, why_stopped


class Standstill(NamedTuple):
    words: str
    is_fault: bool = False  # The last run was meant to go further, and something stopped it.
    needs_key: bool = False


@dataclass(frozen=True)
class WorkLeft:
    """What a workspace's own files say of the work that a run could do."""

    stages: int
    stages_done: int
    has_begun_stage: bool  # Some of the first open milestone has been made.
    stop_reason: str | None

    @classmethod
    def of(cls, workspace: Presenter) -> Self | None:
        if not workspace.has_work:
            return None
        milestones, stop = list(workspace.snapshot.workflow.milestones), workspace.snapshot.record.stop
        first = next(row.unit.entry.milestone for row in workspace.status.rows.values() if not row.closed)
        has_begun = any(row.done_before for row in workspace.rows if row.unit.entry.milestone == first)
        return cls(len(milestones), milestones.index(first), has_begun, stop.reason if stop else None)

    def standstill(self, name: str) -> Standstill:
        ending = current_runs().ending(name)
        if ending and ending.reason == CANCELLED:
            return Standstill(_("The run was stopped before its end. Nothing is lost, so you can go on."))
        if ending:
            return Standstill(ending.error, is_fault=True, needs_key=ending.needs_key)
        if why := why_stopped(self.stop_reason):
            return Standstill(why, is_fault=True)
        if self.has_begun_stage:
            return Standstill(_("Some work is left for the next run."))
        if self.stages_done:
            numbers = {"done": self.stages_done, "all": self.stages}
            return Standstill(_("Stage %(done)s of %(all)s is done. Look it over, and then go on.", **numbers))
        return Standstill(_("Nothing is written yet."))
