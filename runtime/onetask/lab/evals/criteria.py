"""What work is held to: assertions, which code decides, and requirements, which a judge scores."""

import asyncio
import posixpath
import re
import subprocess
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import regex

from onetask.agent import Session
from onetask.checks import CHECK_SCHEMA, COMPARED_KEYS, FILE_KEYS, Check, file_problems, settings_violations
from onetask.checks.command import command_problems
from onetask.errors import BadInput, Problem, suggest
from onetask.lab.evals.bundles import FLAG, FORMAT, PATHS, TEXT, Bundle, Document, map_of, require_valid, workspace_path
from onetask.lab.evals.work import Work, scratch_folder
from onetask.library import Library
from onetask.project.content import Content, NoSuchField
from onetask.project.files import digest, digest_file
from onetask.project.paths import filter_by_glob
from onetask.sandbox import Area, Network, Writable
from onetask.schema import Schema, object_schema
from onetask.tools.scope import Scope
from onetask.workflow.expand import Expansion, Unit
from onetask.workflow.load import load_workflow
from onetask.workflow.spec import Located, Step, Workflow

FROM_BRIEF = "from-brief"
OPTIONS: Schema = {"type": "object", "additionalProperties": {"type": ["string", "number", "boolean"]}}
ASSERTIONS: Schema = {"type": "array", "items": {"type": "object"}}
_WEIGHT: Schema = {"type": "number", "exclusiveMinimum": 0, "maximum": 1e6}
_REQUIREMENT = object_schema("description", description=TEXT, weight=_WEIGHT, anchors=map_of(TEXT))
_REQUIREMENTS = map_of({**_REQUIREMENT, **TEXT, "type": ["object", "string"]}, 1)
_RUBRIC = object_schema(format=FORMAT, description=TEXT, app=FLAG, requirements=_REQUIREMENTS, assertions=ASSERTIONS)
_COMMON = {"name": TEXT, "weight": _WEIGHT, "gate": FLAG}
_ON_FILES = {kind: schema for kind, schema in CHECK_SCHEMA["properties"].items() if kind != "run"}
_WITH = {**PATHS, "type": ["string", "array", "object"], "additionalProperties": TEXT}
_KINDS = {
    "rubric": object_schema(rubric={**_REQUIREMENTS, "type": ["string", "object"]}, weight=_WEIGHT),
    "run": object_schema(run=TEXT, **{"with": _WITH}, **_COMMON),
    "workflow": object_schema(workflow=TEXT, milestone=TEXT, only=TEXT, options=OPTIONS, **_COMMON),
    "file": object_schema(file=TEXT, **_ON_FILES, **_COMMON),
}


@dataclass(frozen=True)
class Requirement:
    """Something that a judge scores the work on."""

    name: str
    description: str
    weight: float  # on the same scale as the weights of assertions
    anchors: dict[str, str] = field(default_factory=dict)

    @property
    def for_judge(self) -> dict[str, object]:
        """The part of it that a judge is told."""
        return {"name": self.name, "description": self.description, "anchors": self.anchors}


@dataclass(frozen=True)
class Command:
    """A shell command that must succeed in a copy of the work."""

    line: str
    files: Bundle  # laid over the work, which never saw them
    scripts: Mapping[str, str | None]  # the digests of the project's files that it names

    @property
    def digest(self) -> str:
        return digest([self.line, self.files.digests(), dict(self.scripts)])


@dataclass(frozen=True)
class FileChecks:
    """Checks that every file that matches a pattern must pass."""

    pattern: str
    checks: list[Check]

    @property
    def digest(self) -> str:
        return digest([self.pattern, [(check.kind, check.settings) for check in self.checks]])


@dataclass(frozen=True)
class WorkflowChecks:
    """The schemas and checks of one of the project's workflows, whichever workflow made the work."""

    workflow: Workflow
    milestones: Sequence[str]
    options: Mapping[str, Any]
    only: str | None = None  # a step, or one of its items

    @property
    def digest(self) -> str:
        steps = [one for one in self.workflow.entries if isinstance(one, Step) and one.milestone in self.milestones]
        rules = [(one.placed.value, one.schema and one.schema.value) for one in steps]
        return digest([rules, dict(self.options), *filter(None, [self.only])])


Test = Command | FileChecks | WorkflowChecks


@dataclass(frozen=True)
class Assertion:
    """A test that code decides. One with no weight is part of the gate: work that fails it scores 0."""

    name: str
    test: Test
    weight: float = 0


@dataclass(frozen=True, eq=False)
class Criteria:
    """All that one piece of work is scored on. Criteria from several sources are combined with `+`."""

    assertions: tuple[Assertion, ...] = ()
    requirements: tuple[Requirement, ...] = ()
    derived_weight: float = 0  # of requirements that are yet to be derived from the brief
    is_for_apps: bool = False
    is_derived: bool = False  # some of its requirements were derived from the brief

    def __add__(self, other: Self) -> Self:
        for name in {one.name for one in self.requirements} & {one.name for one in other.requirements}:
            raise BadInput(f"Two rubrics of one piece of work both have the requirement '{name}'. Rename one.")
        return type(self)(
            (*self.assertions, *other.assertions),
            (*self.requirements, *other.requirements),
            self.derived_weight + other.derived_weight,
            self.is_for_apps or other.is_for_apps,
            self.is_derived or other.is_derived,
        )

    def or_from_brief(self) -> Self:
        """Returns these criteria, with requirements to be derived from the brief if nothing else gives a score."""
        is_scored = self.needs_a_judge or any(one.weight for one in self.assertions)
        return self if is_scored else replace(self, derived_weight=1)

    @property
    def needs_a_judge(self) -> bool:
        return bool(self.requirements or self.derived_weight)

    @property
    def commands(self) -> list[Command]:
        return [one.test for one in self.assertions if isinstance(one.test, Command)]

    @property
    def version(self) -> str:
        tests = [(one.test.digest, one.weight) for one in self.assertions]
        return digest([tests, [(one.for_judge, one.weight) for one in self.requirements]])


def rubric_names(library: Library) -> dict[str, Path]:
    """Returns the file of each rubric under prompts/rubrics/, by name."""
    files = (one for one in library.files() if one.startswith("rubrics/") and one.endswith((".yaml", ".yml")))
    return {Path(one).stem: own if (own := library.own / one).is_file() else library.built_in / one for one in files}


def find_rubric(library: Library, name: str, file: Path | None, blame: Callable[[str], Problem | str]) -> Path:
    """Returns `file` if it exists, and else the rubric of that name. `blame` adds a place to an error's message."""
    known = rubric_names(library)
    if found := file if file and file.is_file() else known.get(name.removesuffix(".yaml")):
        return found
    hint = suggest(name, [*known, FROM_BRIEF])
    raise BadInput(blame(f"there is no rubric '{name}', under prompts/rubrics/ or as a file. {hint}"))


def read_rubric(library: Library, path: Path, weight: float = 1) -> Criteria:
    document = Document.read(path, library.project, _RUBRIC)
    whole = document.placed
    if not (whole.value.get("requirements") or whole.value.get("assertions")):
        raise BadInput(whole.problem("asks for nothing", "Add requirements: {clear: A newcomer can follow it.}"))
    for nested in (one for one in whole.each("assertions") if "rubric" in one.value):
        raise BadInput(nested.problem("a rubric cannot hold another", "List it under `requirements`."))
    own = _read_requirements(whole.value.get("requirements", {}), weight)
    return replace(own, is_for_apps=whole.value.get("app", False)) + read_assertions(library, document, whole)


def read_assertions(library: Library, document: Document, holder: Located) -> Criteria:
    return sum((read_assertion(library, document, one) for one in holder.each("assertions")), Criteria())


def _read_requirements(given: Mapping[str, Any], weight: float) -> Criteria:
    """Shares `weight` among the requirements, in proportion to their own weights."""
    stated = {name: one if isinstance(one, dict) else {"description": one} for name, one in given.items()}
    whole = sum(one.get("weight", 1) for one in stated.values())
    found = (
        Requirement(name, one["description"], weight * one.get("weight", 1) / whole, one.get("anchors", {}))
        for name, one in stated.items()
    )
    return Criteria(requirements=tuple(found))


def read_assertion(library: Library, document: Document, placed: Located) -> Criteria:
    given = placed.value
    if (kind := next((kind for kind in _KINDS if kind in given), None)) is None:
        hint = f"Give it one of: {', '.join(_KINDS)}."
        raise BadInput(placed.problem("this assertion does not say what it tests", hint))
    require_valid(placed, _KINDS[kind])
    if given.get("gate") and "weight" in given:
        raise BadInput(placed.problem("an assertion of the gate has no weight", "Remove `gate` or `weight`."))
    weight = 0 if given.get("gate") else given.get("weight", 1)
    if kind == "rubric":
        return _read_named_rubric(library, document, placed.at(kind), weight)
    test: Test
    if kind == "run":
        name, test = given[kind].strip().split("\n")[0], _read_command(document, placed)
    elif kind == "workflow":
        name, test = f"the checks of {given[kind]}", _read_workflow_checks(library, placed)
    else:
        pattern = workspace_path(placed, given[kind])
        test = FileChecks(pattern, [_read_check(placed, one) for one in given if one in _ON_FILES])
        name = f"{test.pattern}: {', '.join(check.kind for check in test.checks) or 'exists'}"
    return Criteria((Assertion(given.get("name", name), test, weight),))


def _read_command(document: Document, placed: Located) -> Command:
    line, files = placed.value["run"], Bundle()
    if isinstance(laid := placed.value.get("with"), dict):
        for path in laid:
            files |= Bundle.read(document.locate(one := placed.at("with", path)), workspace_path(one, path).rstrip("/"))
    else:
        for place in map(document.locate, placed.each("with")):
            files |= Bundle.read(place, place.resolve().name)
    return Command(line, files, {path: digest_file(document.project.root / path) for path in scripts_in(line)})


def scripts_in(command: str) -> list[str]:
    """Returns the project's files that a command names by a path from a workspace."""
    return re.findall(r"(?<![\w./])\.\./\.\./([\w./-]{1,200})", command)


def require_programs(all_criteria: Iterable[Criteria]) -> None:
    """Raises BadInput if a command begins with a program that is not installed. Others are missed only when it runs."""
    lines = {command.line for criteria in all_criteria for command in criteria.commands}
    for word in {found[1] for line in lines if (found := re.match(r"\s*(\w[\w.+-]*)(\s|$)(?!\s*\()", line))}:
        if subprocess.run(["/bin/sh", "-c", 'command -v "$0"', word], capture_output=True, check=False).returncode:
            raise BadInput(f"An assertion runs `{word}`, which is not on PATH. Install it, or mend the command.")


def _read_named_rubric(library: Library, document: Document, named: Located, weight: float) -> Criteria:
    if isinstance(named.value, dict):
        return _read_requirements(named.value, weight)
    if named.value == FROM_BRIEF:
        return Criteria(derived_weight=weight)
    file = find_rubric(library, named.value, document.find(named.value, named), named.problem)
    return read_rubric(library, file, weight)


def _read_workflow_checks(library: Library, placed: Located) -> WorkflowChecks:
    try:
        workflow = load_workflow(library, placed.value["workflow"], options := placed.value.get("options", {}))
        steps = [one.name for one in workflow.entries if isinstance(one, Step)]
        if (only := placed.value.get("only")) and only.partition("/")[0] not in steps:
            raise BadInput(f"the workflow has no step '{only}'. {suggest(only, steps)}")
        return WorkflowChecks(workflow, workflow.up_to(placed.value.get("milestone")), options, only)
    except BadInput as error:
        raise BadInput(*(placed.problem(one) if isinstance(one, str) else one for one in error.causes)) from error


def _read_check(placed: Located, kind: str) -> Check:
    settings = placed.value[kind]
    for fault in settings_violations(kind, settings):
        raise BadInput(placed.problem(fault.message, fault.hint, fault.where))
    for key in (key for key in COMPARED_KEYS if isinstance(settings, dict) and isinstance(settings.get(key), str)):
        if not settings[key].startswith("#"):
            hint = "Write '#field' for a field of the same file, or a list or a number."
            raise BadInput(placed.problem(f"'{settings[key][:80]}' selects nothing", hint, [kind, key]))
    cited = placed.at(kind).each("pattern") if kind == "quote" else []
    for pattern in placed.each(kind) if kind == "forbid" else cited:
        try:
            regex.compile(str(pattern.value))
        except regex.error as error:
            hint = "Put a backslash before a literal ( [ * + or ?."
            raise BadInput(pattern.problem(f"'{pattern.value}' is no regular expression: {error}", hint)) from error
    if files_key := FILE_KEYS.get(kind):
        settings = {**settings, files_key: [one.value for one in placed.at(kind).each(files_key)]}
    return Check(kind, settings)


async def run_assertion(session: Session, work: Work, test: Test) -> tuple[float, list[str]]:
    """Returns the work's score on one assertion, from 0 to 1, and what is wrong."""
    if isinstance(test, WorkflowChecks):
        return await _check_workflow(session, work, test)
    if isinstance(test, Command):
        found = await _run_commands(session, work, [Check("run", [test.line])], test.files, network=False)
    else:
        files = work.with_original_sources
        checks = [_expand_sources(check, files) for check in test.checks]
        paths = filter_by_glob(test.pattern, work.files.names())
        found = [one for path in paths for one in _check_file(files, work.files[path], None, checks)]
        found += [] if paths else [_missing(test.pattern)]
    return float(not found), list(map(str, found))


async def _check_workflow(session: Session, work: Work, test: WorkflowChecks) -> tuple[float, list[str]]:
    """Scores the share of steps whose files are there and pass. A list that was never written counts as one step."""
    files, outcomes = work.with_original_sources, []
    for unit in Expansion(test.workflow, test.options, files).units():
        is_counted = isinstance(unit.entry, Step) and unit.entry.milestone in test.milestones
        if is_counted and not (unit.is_list and unit.is_whole) and (not test.only or unit.is_among([test.only])):
            outcomes.append(await _check_step(session, work, unit, test.workflow))
    passed = sum(not found for found in outcomes) / len(outcomes) if outcomes else 1.0
    if test.only and not outcomes:
        return 0.0, [f"There is no {test.only} among these files."]
    return passed, list(dict.fromkeys(str(one) for found in outcomes for one in found))


async def _check_step(session: Session, work: Work, unit: Unit, workflow: Workflow) -> list[Problem | str]:
    if not unit.is_whole:
        return unit.problems or [_missing(str(unit.lacks))]
    files, found = work.with_original_sources, list[Problem | str]()
    for place in (place for place in unit.writes if place != unit.notes):
        paths = filter_by_glob(place, files.names()) if place.endswith("/") else [place] * (place in files)
        found += [] if any(files[path].raw.strip() for path in paths) else [_missing(place)]
        for path in paths:
            is_code = path != place and workflow.holds_code(path)
            found += _check_file(files, files[path], unit.schema, unit.checks, is_code)
    if not found and any(check.kind == "run" for check in unit.checks):
        found += await _run_commands(session, work, unit.checks, Bundle(), unit.entry.network)
    return found


def _missing(place: str) -> Problem:
    return Problem(place, None, "is missing or empty")


def _expand_sources(check: Check, files: Bundle) -> Check:
    if not (key := FILE_KEYS.get(check.kind)):
        return check
    places = (one for place in check.settings[key] for one in filter_by_glob(place, files.names()) or [place])
    return replace(check, settings={**check.settings, key: list(places)})


def _check_file(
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


async def _run_commands(
    session: Session, work: Work, checks: Sequence[Check], hidden: Bundle, network: Network
) -> list[Problem]:
    """Runs the checks' commands in a copy of the work, with the `hidden` files laid over it."""
    with scratch_folder(session.project) as root:
        apart = [path for path in work.paths if not any(_clashes(path, other) for other in hidden)]
        await asyncio.to_thread(work.copy_to, root, apart)
        hidden.lay_out(root)
        scope = Scope(root, for_command=lambda launch: nullcontext(Writable([root])))
        area = Area(root, session.project.root, network=session.consent.allow_network or network)
        places = ["the work", *work.task.delivers]  # the first is what a failure is put down to
        asked = f"{work.task.brief}\n{work.task.instructions}"
        return await command_problems(checks, places, scope, area, session.consent, session.warn, asked)
