"""Checks a file that a person is editing, before it is saved."""

from onetask.errors import Problem
from onetask.project.content import Content
from onetask.web.presenter import Presenter


def problems_in(workspace: Presenter, draft: Content) -> list[Problem]:
    """Run the checks of the file's step on a draft, except those that run a command."""
    writer = workspace.status.writer_of(draft.path)
    if writer is None or not writer.unit.is_whole:
        return []
    return list(dict.fromkeys([*writer.unit.bad_ids(draft), *workspace.status.static_problems(writer.unit, draft)]))
