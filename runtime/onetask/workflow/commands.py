"""A step's `run` checks. They may run what the writer wrote, so they may change only what the writer may."""

from __future__ import annotations

from dataclasses import replace

from onetask.checks.command import command_problems
from onetask.errors import Problem
from onetask.project.content import Content
from onetask.project.files import write_atomic
from onetask.sandbox import Area
from onetask.tools import Refused, Scope
from onetask.workflow.in_place import InPlace
from onetask.workflow.rows import Lint
from onetask.workflow.spec import Step
from onetask.workflow.state import State
from onetask.workflow.survey_step import StepSurvey, absent
from onetask.workflow.unit import Unit


async def run_commands(state: State, unit: Unit, job: Lint) -> tuple[list[Problem], Lint]:
    """Their failures, and the job as it stands after what they changed: else a formatter would run for ever."""
    assert isinstance(unit.entry, Step)
    session, project = state.session, state.workspace.project

    def is_off_limits(content: Content) -> bool:
        return state.is_approved(content) or (content.path in unit.writes and bool(state.protection(content)))

    def before_write(path: str, raw: bytes) -> None:
        state.hear_decisions()
        if (old := state.files.latest(path)) and is_off_limits(old):
            raise Refused("tool_edited_meanwhile", path=path)
        books.claim_before_saving(path, old, raw)

    def is_written(path: str) -> bool:
        """The files of a clone are the runtime's too, but no agent has claimed them."""
        return any(line["kind"] == "claimed" and line["path"] == path for line in state.record.lines)

    books = InPlace(state, unit.writes, {"who": unit.key, "by_check": True}, is_off_limits)
    scope = Scope(state.files.root, before_write=before_write, for_command=books.for_command)
    area = Area(scope.root, project.root, network=session.consent.allow_network or unit.entry.network)
    asked = "\n".join([unit.task, *(one.text for one in unit.reads)])
    failures = await command_problems(
        unit.checks, unit.writes, scope, area, session.consent, session.warn, asked, is_written
    )
    state.files.refresh()
    after, before = StepSurvey(state, unit, unit.entry), {(one.path, one.digest) for one in job.contents}
    if absent(unit, after.digests):  # its writer would start afresh, and never hear of the failure
        take_back(state, unit, job)
        return failures, job
    is_theirs = all(one in before or state.record.is_own(*one) for one in after.digests.items())
    return failures, replace(job, of=after.checked_of, contents=after.contents) if is_theirs else job


def take_back(state: State, unit: Unit, job: Lint) -> None:
    """Undo what the checks did to the files of that job."""
    before, now = {one.path: one for one in job.contents}, {one.path: one for one in state.outputs(unit)}
    for path in before.keys() | now.keys():
        if path in now and (now[path] == before.get(path) or not state.record.is_own(path, now[path].digest)):
            continue
        if path in before:
            write_atomic(state.files.root / path, before[path].raw)
        else:
            (state.files.root / path).unlink()
    state.files.refresh()
