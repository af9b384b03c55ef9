"""Checks a file that a person is editing, before it is saved."""

from dataclasses import replace

from onetask.api import Status
from onetask.errors import Problem
from onetask.project.content import Content
from onetask.web.presenter import Presenter


def problems_in(workspace: Presenter, draft: Content) -> list[Problem]:
    """Return what is wrong with a draft: by its step's checks, or else for the steps that read it.

    A check that runs a command is left out.
    """
    writer = workspace.status.writer_of(draft.path)
    if writer is None:
        return _for_its_readers(workspace, draft)
    if not writer.unit.is_whole:
        return []
    return list(dict.fromkeys([*writer.unit.bad_ids(draft), *workspace.status.static_problems(writer.unit, draft)]))


def _for_its_readers(workspace: Presenter, draft: Content) -> list[Problem]:
    """Return what would go wrong in the steps, if a file that no step writes, such as the brief, were this."""
    supposed = workspace.status
    if draft != workspace.snapshot.files.get(draft.path):
        other = Presenter.open(workspace.name).status  # The page's own status must go on seeing the stored file.
        other.snapshot.files.suppose(draft)
        supposed = other.again()
    known = [one for one in _mistakes(workspace.status) if one.file != draft.path]
    found = [one for one in _mistakes(supposed) if one not in known] or _newly_failed(workspace.status, supposed)
    return list(dict.fromkeys(replace(one, hint="") if "prompts/" in one.hint else one for one in found))


def _newly_failed(now: Status, supposed: Status) -> list[Problem]:
    """Return the checks that finished files would come to fail, since their schemas would be filled in otherwise."""
    found: list[Problem] = []
    for key, row in supposed.rows.items():
        was = now.rows[key].unit if key in now.rows else row.unit
        if was.is_whole and row.unit.is_whole and was.schema != row.unit.schema:
            for content in now.snapshot.outputs(was):
                known = now.static_problems(was, content)
                found += [one for one in supposed.static_problems(row.unit, content) if one not in known]
    return found


def _mistakes(status: Status) -> list[Problem]:
    return [one for row in status.rows.values() for one in row.unit.problems if isinstance(one, Problem)]
