"""Finds the mistakes in a workflow or a whole project before any call is paid for.

Many mistakes show only when a template meets the data of an earlier step. So a workflow is expanded here over example
files, which are made from the steps' schemas.
"""

import itertools
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from onetask.agent import Session
from onetask.checks import ON_PRINT, file_problems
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
from onetask.words import count
from onetask.workflow.expand import Expansion, MissingFile, Unit
from onetask.workflow.load import collecting, load_workflow
from onetask.workflow.spec import Gate, Workflow

# A complaint that quotes example data, or that depends on the values and not the shape, may not hold for real data.
_ABOUT_AN_EXAMPLE = re.compile(
    r"\bx\d+\b|has no member|used twice|no file to judge|so nothing can"
    r"|template fails: (?!there is no '|No \w+ named|ids|')"
)


def validate_workflow(
    workflow: Workflow, options: Mapping[str, Any], given: Files | None, present: Sequence[str] = ()
) -> None:
    """Raise BadInput with the mistakes that a run would meet in the workspace whose files are `given`.

    With no workspace, a path is a mistake only if it looks like a slip, and is not `present` in any workspace.
    """
    files, numbers = _ExampleFiles(workflow, given), itertools.count()
    problems: list[Problem | str] = [*_missing_files(workflow, given, given.names() if given else present)]
    problems += _missing_program(workflow, given) if given else ()
    for unit in Expansion(workflow, options, files).units():
        problems += [files.blame(unit, problem) for problem in unit.problems]
        if not unit.is_whole or unit.is_list:
            continue
        with collecting(problems):
            unit.entry.agent.system(unit.inputs, unit.task)
        if unit.schema:
            with collecting(problems):
                path = unit.writes[0]
                files.examples[path] = Content(path, serialize(path, example_data(unit.schema, numbers)).encode())
                _try_checks(unit, files.examples[path])
    if certain := [problem for problem in problems if isinstance(problem, Problem) and not files.is_doubtful(problem)]:
        raise BadInput(*{(problem.file, problem.line): problem for problem in certain}.values())


class _UnknownFile(Content):
    """A file that will exist, but whose data cannot be foreseen."""

    @property
    def data(self) -> Any:
        raise MissingFile(self.path)


class _ExampleFiles:
    """A workspace's own files, with examples in place of those that steps write."""

    def __init__(self, workflow: Workflow, given: Files | None) -> None:
        self.examples: dict[str, Content] = {}
        self._given, self._written = given, workflow.write_patterns
        self._names = [name for name in (given.names() if given else ()) if not self._is_written(name)]

    def names(self) -> Sequence[str]:
        return self._names

    def get(self, path: str) -> Content:
        real = self._given.get(path) if self._given and not self._is_written(path) else None
        return self.examples.get(path) or real or _UnknownFile(path, b"")

    def blame(self, unit: Unit, problem: Problem | str) -> Problem | str:
        """Move a problem in an example file to the line of the workflow that asked for a list there."""
        if not (isinstance(problem, Problem) and problem.file in self.examples):
            return problem
        return unit.entry.placed.problem(f"by its schema: {problem.message}", problem.hint, ["each"])

    def is_doubtful(self, problem: Problem) -> bool:
        return problem.file not in self._names and bool(_ABOUT_AN_EXAMPLE.search(f"{problem.message} {problem.hint}"))

    def _is_written(self, path: str) -> bool:
        return path != BRIEF and any(glob_matches(pattern, path) for pattern in self._written)


def _try_checks(unit: Unit, content: Content) -> None:
    """Raise BadInput if a check selects a field that the step's schema does not have."""
    places = [one.at(kind) for one in unit.entry.placed.each("checks") for kind in one.value]
    for placed, check in zip(places, unit.checks, strict=True):
        if check.kind in ON_PRINT:  # These need no field, and would start the typesetter for nothing.
            continue
        try:
            file_problems(content, None, [check], lambda path: True, lambda path: None, strict=True)
        except NoSuchField as error:
            raise BadInput(placed.problem(f"by its schema, the file {error}", error.hint)) from error


def _missing_files(workflow: Workflow, given: Files | None, present: Sequence[str]) -> Iterator[Problem]:
    """Yield a problem for each file that an entry needs, but that no step writes and no workspace has."""
    known = {BRIEF: BRIEF}
    known |= {entry.pattern(one): one.value for entry in workflow.entries for one in entry.placed.each("writes")}
    for shown, pattern in ((one, entry.pattern(one)) for entry in workflow.entries for one in entry.shown):
        if pattern in (BRIEF, SOURCES) or any(globs_overlap(pattern, one) for one in workflow.write_patterns):
            continue
        if (given and given.get(pattern)) or any(glob_matches(pattern, name) for name in present):
            continue
        beside = {posixpath.join(posixpath.dirname(name), posixpath.basename(pattern)) for name in present}
        beside = {one for one in beside if any(glob_matches(one, name) for name in present)}
        candidates = beside if "*" in pattern else present
        near = known | {name: name for name in candidates if not globs_overlap(pattern, name)}
        close = nearest(pattern, near, 0.85)
        is_optional = bool({"reads", "criteria"} & {*shown.where}) and "*" in shown.value
        if close or (given and not is_optional):
            hint = f"Did you mean '{near[close]}'?" if close else "Put the file in the workspace, or mend the path."
            yield shown.problem(f"no step writes '{shown.value}', and the workspace has no such file", hint)


def _missing_program(workflow: Workflow, given: Files) -> Iterator[Problem]:
    """Yield a problem if the first `run` check lacks its program. Any command may build one for the next."""
    commands = [one for entry in workflow.entries for one in entry.placed.each("checks") if "run" in one.value]
    found = re.match(r"\s*\./(\w[\w.-]*)(\s|$)", commands[0].value["run"]) if commands else None
    if found and not (found[1] in given.names() or any(glob_matches(one, found[1]) for one in workflow.write_patterns)):
        hint = "A command starts in the workspace; put it there."
        yield commands[0].problem(f"the workspace has no program ./{found[1]}", hint)


def validate_project(session: Session) -> tuple[list[Problem | str], list[Problem]]:
    """Return the mistakes in a project's prompts, schemas and workflows, and the warnings. None hides another."""
    from onetask.workflow.expected import mistakes_in_expect  # on first use: a run does without it

    library, project = session.library, session.project
    problems: list[Problem | str] = []
    warnings: list[Problem] = []
    session.sink = lambda event: warnings.append(event.problem) if isinstance(event, Warned) else None
    for name in library.prompt_names():
        with collecting(problems):
            _validate_agent(session, library.prompt(name))
    warnings += [flaw for skill in library.skills.by_name.values() if skill.is_offered for flaw in skill.flaws]
    for agent in library.subagents.values():
        with suppress(BadInput):  # Other tools' files get only warnings.
            _validate_agent(session, agent)
    warnings += [*library.skills.unreadable, *library.unreadable]
    for name in library.files():
        if name.startswith("schemas/") and name.endswith((".yaml", ".yml", ".json")):
            with collecting(problems):
                source = library.source(name)
                found = check_schema(source.load(), templated=True)
                problems += [source.problem(fault.where, fault.message, fault.hint) for fault in found]
    present = [path for name in project.workspace_names() for path in walk_files(project.workspace(name).folder)]
    for name in library.workflow_names():
        with collecting(problems):
            workflow = load_workflow(library, name)
            for entry in workflow.entries:  # Some agents are kept outside prompts/.
                _validate_agent(session, entry.agent)
            warn_of_workflow(session, workflow)
            required = {option: "x0" for option, default in workflow.options.items() if default is None}
            problems += mistakes_in_expect(workflow, required)
            validate_workflow(workflow, required, None, present)
    with suppress(BadInput):  # A workflow that cannot be read has been reported.
        warnings += _unknown_steps_in_skills(library)
    with collecting(problems):
        library.vet_messages()
    with collecting(problems):
        warnings += copies.outdated_copies(library)
    return list(dict.fromkeys(problems)), list(dict.fromkeys(warnings))


def warn_of_workflow(session: Session, workflow: Workflow) -> None:
    """Warn of each agent whose name another file has too, and of each gate that iterates only for its `reports`."""
    for name in dict.fromkeys(entry.get("agent") for entry in workflow.entries):
        if name and (shadowed := session.library.shadowed(name)):
            session.warn(shadowed)
    for gate in (entry for entry in workflow.entries if isinstance(entry, Gate) and entry.get("iterate") is None):
        if gate.iterates and not (gate.must_iterate or "plateau" in gate.flags):
            message = "a gate with 'reports' and no 'iterate' iterates, so each turn of the writer uses up a round"
            hint = "Add 'iterate: true' to keep that, which redoes nothing, or 'iterate: false' for ordinary rounds."
            session.warn(gate.placed.problem(message, hint, ["reports"]))


def _unknown_steps_in_skills(library: Library) -> Iterator[Problem]:
    if skills := [skill for skill in library.skills.by_name.values() if skill.is_offered and skill.steps]:
        workflows = (load_workflow(library, name) for name in library.workflow_names())
        known = [f"{workflow.name}/{entry.name}" for workflow in workflows for entry in workflow.entries]
        for skill, step in ((one, name) for one in skills for name in one.steps if name not in known):
            file = library.project.name_of(skill.folder / "SKILL.md")
            yield Problem(file, 1, f"it names the step '{step}', which no workflow has", suggest(step, known))


def _validate_agent(session: Session, agent: Prompt) -> None:
    grant = session.grant_of(agent)
    session.model_for(agent, None)
    skills_of(agent, grant, session.library, session.warn)
    try:
        session.kit.servers_of(agent, grant)
    except BadInput as error:  # A variable may be set only where the agent runs.
        for problem in (cause for cause in error.causes if isinstance(cause, Problem)):
            session.warn(problem)
    if "criteria" in agent.header.values:
        Rubric.of(agent)


def warn_of_economy(session: Session) -> None:
    """Warns if Message Batches were sent and not yet read, since a run would pay for those calls again."""
    if session.project.root.joinpath(".onetask", "economy").is_dir():
        from onetask.models.batches import unread_batches

        if unread := unread_batches(session.project.root):
            sent = f"Only `agents batch --economy` picks up the {count(unread, 'set')} of calls that it has sent"
            message = f"{sent}, so this may pay for some again"
            session.warn(Problem(".onetask/economy/", None, message, "To give them up, delete that folder."))
