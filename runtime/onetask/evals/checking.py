"""The first stage of a score, which calls no model: commands and checks."""

from __future__ import annotations

import asyncio
import posixpath
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace

from onetask.checks import Check, file_problems
from onetask.checks.command import command_problems
from onetask.errors import Problem
from onetask.evals.bundles import Bundle
from onetask.evals.standard import Command, FileChecks, WorkflowChecks
from onetask.evals.work import Work, scratch
from onetask.project.content import Content, NoSuchField
from onetask.project.paths import among
from onetask.sandbox import Area, Writable
from onetask.sandbox.area import Network
from onetask.schema import Schema
from onetask.task import Session
from onetask.tools import Scope
from onetask.workflow.plan import Plan
from onetask.workflow.spec import Step
from onetask.workflow.unit import Unit


async def try_it(session: Session, work: Work, test: Command | FileChecks | WorkflowChecks) -> tuple[float, list[str]]:
    """From 0 to 1, and what is wrong."""
    if isinstance(test, WorkflowChecks):
        return await _steps(session, work, test)
    if isinstance(test, Command):
        found = await _run(session, work, [Check("run", [test.line])], test.files, network=False)
    else:
        files = _as_given(work)
        checks = [_with_sources(check, files) for check in test.checks]
        paths = among(test.pattern, work.files.names())
        found = [one for path in paths for one in _problems(files, work.files[path], None, checks)]
        found += [] if paths else [_missing(test.pattern)]
    return float(not found), list(map(str, found))


async def _steps(session: Session, work: Work, test: WorkflowChecks) -> tuple[float, list[str]]:
    """The share of steps whose files are there and pass. A list that was never written counts as one step."""
    files, outcomes = _as_given(work), []
    for unit in Plan(test.workflow, test.options, files).units():
        is_counted = isinstance(unit.entry, Step) and unit.entry.milestone in test.milestones
        if is_counted and not (unit.is_list and unit.is_whole) and (not test.only or unit.is_among([test.only])):
            outcomes.append(await _step(session, work, files, unit, test))
    passed = sum(not found for found in outcomes) / len(outcomes) if outcomes else 1.0
    if test.only and not outcomes:
        return 0.0, [f"There is no {test.only} among these files."]
    return passed, list(dict.fromkeys(str(one) for found in outcomes for one in found))


async def _step(session: Session, work: Work, files: Bundle, unit: Unit, test: WorkflowChecks) -> list[Problem | str]:
    if not unit.is_whole:
        return unit.problems or [_missing(str(unit.lacks))]
    found: list[Problem | str] = []
    for place in (place for place in unit.writes if place != unit.notes):
        paths = among(place, files.names()) if place.endswith("/") else [place] * (place in files)
        found += [] if any(files[path].raw.strip() for path in paths) else [_missing(place)]
        for path in paths:
            is_code = path != place and test.workflow.holds_code(path)
            found += _problems(files, files[path], unit.schema, unit.checks, is_code)
    if not found and any(check.kind == "run" for check in unit.checks):
        found += await _run(session, work, unit.checks, Bundle(), unit.entry.network)
    return found


def _as_given(work: Work) -> Bundle:
    """What checks compare with is taken from the task, since a run could have changed its own copy."""
    return Bundle({**work.files, **{one.path: one for one in work.order.references if one.path not in work.delivered}})


def _missing(place: str) -> Problem:
    return Problem(place, None, "is missing or empty")


def _with_sources(check: Check, files: Bundle) -> Check:
    if check.kind != "quote":
        return check
    places = (one for place in check.settings["in"] for one in among(place, files.names()) or [place])
    return replace(check, settings={**check.settings, "in": list(places)})


def _problems(
    files: Bundle, content: Content, schema: Schema | None, checks: Sequence[Check], is_code: bool = False
) -> list[Problem]:
    def exists(path: str) -> bool:
        return path in files or path == "." or any(name.startswith(posixpath.join(path, "")) for name in files)

    if content.text is None and checks:
        return [Problem(content.path, None, "is not a text file")]
    try:
        return file_problems(content, schema, checks, exists, files.get, schema is None, is_code)
    except NoSuchField as error:
        return [Problem(content.path, None, str(error))]


def _clashes(path: str, other: str) -> bool:
    return f"{path}/".startswith(f"{other}/") or other.startswith(f"{path}/")


async def _run(
    session: Session, work: Work, checks: Sequence[Check], hidden: Bundle, network: Network
) -> list[Problem]:
    """In a copy, all of which it may change."""
    with scratch(session.project) as root:
        apart = [path for path in work.paths if not any(_clashes(path, other) for other in hidden)]
        await asyncio.to_thread(work.copy_to, root, apart)
        hidden.lay_out(root)
        scope = Scope(root, for_command=lambda launch: nullcontext(Writable([root])))
        area = Area(root, session.project.root, network=session.consent.allow_network or network)
        places = ["the work", *work.order.delivers]  # the first is what a failure is put down to
        asked = f"{work.order.brief}\n{work.order.task}"
        return await command_problems(checks, places, scope, area, session.consent, session.warn, asked)
