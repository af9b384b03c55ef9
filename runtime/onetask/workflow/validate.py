"""Finds the mistakes in a workflow or a whole project before any call is paid for."""

from __future__ import annotations

import itertools
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from onetask.agent import Session
from onetask.checks import file_problems
from onetask.engine.prepare import warn_of_shadows
from onetask.errors import BadInput, Problem, nearest, suggest
from onetask.events import Warned
from onetask.library import Library, copies
from onetask.library.prompt import Prompt
from onetask.project import BRIEF, SOURCES
from onetask.project.content import Content, NoSuchField, serialize
from onetask.project.paths import glob_matches, globs_overlap, walk_files
from onetask.schema import check_schema, example_data
from onetask.store.files import Files
from onetask.store.verdicts import Rubric
from onetask.tools.skills import skills_of
from onetask.workflow.expand import Expansion, MissingFile, Unit
from onetask.workflow.load import collecting, load_workflow
from onetask.workflow.spec import Workflow

# A complaint that quotes example data, or that depends on the values and not the shape, may not hold for real data.
_ABOUT_AN_EXAMPLE = re.compile(
    r"\bx\d+\b|has no member|used twice|no file to judge|so nothing can"
    r"|template fails: (?!there is no '|No \w+ named|ids|')"
)


class _Unknown(Content):
    """A file that will exist, but whose data cannot be foreseen."""

    @property
    def data(self) -> Any:
        raise MissingFile(self.path)


class _Stage:
    def __init__(self, given: Files | None, written: Sequence[str]) -> None:
        self.made: dict[str, Content] = {}
        self._given, self._written = given, written
        self._names = [name for name in (given.names() if given else ()) if not self._is_written(name)]

    def names(self) -> Sequence[str]:
        return self._names

    def get(self, path: str) -> Content:
        real = self._given.get(path) if self._given and not self._is_written(path) else None
        return self.made.get(path) or real or _Unknown(path, b"")

    def _is_written(self, path: str) -> bool:
        return path != BRIEF and any(glob_matches(pattern, path) for pattern in self._written)


def validate_workflow(
    workflow: Workflow, options: Mapping[str, Any], given: Files | None, present: Sequence[str] = ()
) -> None:
    """`given` is the workspace of a run. Without one, a path is a mistake only if it is not among the files that are
    `present` in any workspace, and looks like a slip.
    """
    written = [pattern for entry in workflow.entries for pattern in entry.write_patterns]
    stage, numbers = _Stage(given, written), itertools.count()
    problems: list[Problem | str] = [*_unwritten(workflow, written, given, given.names() if given else present)]
    problems += _missing_program(workflow, written, given) if given else ()
    for unit in Expansion(workflow, options, stage).units():
        problems += [_at_its_cause(unit, problem, stage) for problem in unit.problems]
        if not unit.is_whole or unit.is_list:
            continue
        with collecting(problems):
            unit.entry.agent.system(unit.inputs, unit.task)
        if unit.schema:
            with collecting(problems):
                path = unit.writes[0]
                stage.made[path] = Content(path, serialize(path, example_data(unit.schema, numbers)).encode())
                _try_checks(unit, stage.made[path])
    certain = [one for one in problems if isinstance(one, Problem) and not _is_doubtful(one, stage)]
    if certain:
        raise BadInput(*{(one.file, one.line): one for one in certain}.values())


def _is_doubtful(problem: Problem, stage: _Stage) -> bool:
    return problem.file not in stage.names() and bool(_ABOUT_AN_EXAMPLE.search(f"{problem.message} {problem.hint}"))


def _at_its_cause(unit: Unit, problem: Problem | str, stage: _Stage) -> Problem | str:
    """An example's fault is the fault of the line that asked for a list there."""
    if not (isinstance(problem, Problem) and problem.file in stage.made):
        return problem
    return unit.entry.placed.problem(f"by its schema: {problem.message}", problem.hint, ["each"])


def _try_checks(unit: Unit, content: Content) -> None:
    places = [one.at(kind) for one in unit.entry.placed.each("checks") for kind in one.value]
    for placed, check in zip(places, unit.checks, strict=True):
        try:
            file_problems(content, None, [check], lambda path: True, lambda path: None, strict=True)
        except NoSuchField as error:
            raise BadInput(placed.problem(f"by its schema, the file {error}", error.hint)) from error


def _unwritten(
    workflow: Workflow, written: Sequence[str], given: Files | None, present: Sequence[str]
) -> Iterator[Problem]:
    known = {BRIEF: BRIEF} | {e.pattern(o): o.value for e in workflow.entries for o in e.placed.each("writes")}
    for shown, pattern in ((one, entry.pattern(one)) for entry in workflow.entries for one in entry.shown):
        if pattern in (BRIEF, SOURCES) or any(globs_overlap(pattern, one) for one in written):
            continue
        if (given and given.get(pattern)) or any(glob_matches(pattern, name) for name in present):
            continue
        beside = {posixpath.join(posixpath.dirname(name), posixpath.basename(pattern)) for name in present}
        beside = {one for one in beside if any(glob_matches(one, name) for name in present)}
        near = known | {
            name: name for name in (beside if "*" in pattern else present) if not globs_overlap(pattern, name)
        }
        close = nearest(pattern, near, 0.85)
        is_optional = bool({"reads", "criteria"} & {*shown.where}) and "*" in shown.value
        if close or (given and not is_optional):
            hint = f"Did you mean '{near[close]}'?" if close else "Put the file in the workspace, or mend the path."
            yield shown.problem(f"no step writes '{shown.value}', and the workspace has no such file", hint)


def _missing_program(workflow: Workflow, written: Sequence[str], given: Files) -> Iterator[Problem]:
    """Only the first command can be known to lack its program: any command may build one for the next."""
    commands = [one for entry in workflow.entries for one in entry.placed.each("checks") if "run" in one.value]
    program = re.match(r"\s*\./(\w[\w.-]*)(\s|$)", commands[0].value["run"]) if commands else None
    if program and program[1] not in given.names() and not any(glob_matches(one, program[1]) for one in written):
        hint = "A command starts in the workspace; put it there."
        yield commands[0].problem(f"the workspace has no program ./{program[1]}", hint)


def validate_project(session: Session) -> tuple[list[Problem | str], list[Problem]]:
    """The mistakes, and the warnings."""
    library = session.library
    problems: list[Problem | str] = []
    warnings: list[Problem] = []
    session.sink = lambda event: warnings.append(event.problem) if isinstance(event, Warned) else None
    for name in library.prompt_names():
        with collecting(problems):
            _vet_agent(session, library.prompt(name))
    for skill in library.skills.by_name.values():
        warnings += skill.flaws if skill.is_offered else ()
    for agent in library.subagents.values():
        with suppress(BadInput):  # other tools' files get only warnings
            _vet_agent(session, agent)
    warnings += [*library.skills.unreadable, *library.unreadable]
    for name in library.files():
        if name.startswith("schemas/") and name.endswith((".yaml", ".yml", ".json")):
            with collecting(problems):
                source = library.source(name)
                if found := check_schema(source.load(), templated=True):
                    raise BadInput(*(source.problem(fault.where, fault.message, fault.hint) for fault in found))
    present = [
        path
        for name in session.project.workspace_names()
        for path in walk_files(session.project.workspace(name).folder)
    ]
    for name in library.workflow_names():
        with collecting(problems):
            workflow = load_workflow(library, name)
            for entry in workflow.entries:  # some are kept outside prompts/
                _vet_agent(session, entry.agent)
            warn_of_shadows(session, workflow)
            validate_workflow(
                workflow, {name: "x0" for name, default in workflow.options.items() if default is None}, None, present
            )
    with suppress(BadInput):  # a workflow that cannot be read has been reported
        warnings += _stray_steps(library)
    with collecting(problems):
        library.vet_messages()
    with collecting(problems):
        warnings += copies.outdated_copies(library)
    return list(dict.fromkeys(problems)), list(dict.fromkeys(warnings))


def _stray_steps(library: Library) -> Iterator[Problem]:
    if skills := [one for one in library.skills.by_name.values() if one.is_offered and one.steps]:
        known = [
            f"{name}/{one.name}" for name in library.workflow_names() for one in load_workflow(library, name).entries
        ]
        for skill, step in ((one, name) for one in skills for name in one.steps if name not in known):
            file = library.project.name_of(skill.folder / "SKILL.md")
            yield Problem(file, 1, f"it names the step '{step}', which no workflow has", suggest(step, known))


def _vet_agent(session: Session, agent: Prompt) -> None:
    grant = session.grant_of(agent)
    session.model_for(agent, None)
    skills_of(agent, grant, session.library, session.warn)
    try:
        session.kit.servers_of(agent, grant)
    except BadInput as error:  # a variable may be set only where the agent runs
        for problem in (cause for cause in error.causes if isinstance(cause, Problem)):
            session.warn(problem)
    if "criteria" in agent.header.values:
        Rubric.of(agent)
