"""A suite, as its file states it: arms, cases, and what is the same for them all."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from onetask.errors import BadInput, Problem, suggest
from onetask.evals import arms
from onetask.evals.bundles import Bundle, Document, plain_path
from onetask.evals.repositories import Repositories
from onetask.evals.standard import ASSERTIONS, FORMAT, OPTIONS, PATHS, TEXT, Standard, read_assertions
from onetask.evals.work import App, Order
from onetask.library import Library
from onetask.project import limits
from onetask.project.layout import BRIEF, SOURCES, Project, starter_folder
from onetask.project.paths import SAFE_NAME_RULE, is_glob, is_safe_name
from onetask.schema import Schema, fields
from onetask.words import dollars
from onetask.workflow.intake import BRIEF_ENDINGS, words_of
from onetask.workflow.keys import NETWORK
from onetask.workflow.load import collecting
from onetask.workflow.spec import VIEWS, Placed

SUITES = "suites"
DEFAULT_REPEATS, DEFAULT_MINUTES = 3, 60
COUNT: Schema = {"type": "integer", "minimum": 1, "maximum": 100}
FILES: Schema = {"type": ["string", "object"], "minLength": 1, "additionalProperties": {"type": "string"}}
_AMOUNT: Schema = {"type": "number", "exclusiveMinimum": 0}
SLICES = TRIGGER, TARGET, REGRESSION, CHALLENGE, LOCKED = ("trigger", "target", "regression", "challenge", "locked")
_CASE = fields(
    brief=TEXT,
    files=FILES,
    options=OPTIONS,
    assertions=ASSERTIONS,
    task=TEXT,
    reads=PATHS,
    delivers=PATHS,
    only=TEXT,
    slice={"enum": list(SLICES)},
)
_FILE = fields(
    "cases",
    format=FORMAT,
    description={"type": "string"},
    **arms.KEYS,
    arms={
        "type": "object",
        "minProperties": 1,
        "additionalProperties": {**fields(**arms.KEYS), "type": ["object", "null"]},
    },
    cases={
        "type": "object",
        "minProperties": 1,
        "additionalProperties": {**_CASE, **TEXT, "type": ["object", "string"]},
    },
    task=TEXT,
    reads=PATHS,
    delivers=PATHS,
    app={**fields("start", build=TEXT, start=TEXT), "type": ["boolean", "object"]},
    network=NETWORK,
    project_files=PATHS,
    repeats=COUNT,
    limits=fields(minutes=_AMOUNT, budget=_AMOUNT),
    judge=fields(model=TEXT, passes=COUNT, view={"enum": list(VIEWS)}),
    assertions=ASSERTIONS,
    shared={},  # a place for YAML anchors
)


@dataclass(frozen=True)
class Limits:
    """For each run, of whatever arm."""

    minutes: float = DEFAULT_MINUTES
    budget: float | None = None

    def __str__(self) -> str:
        return f"{self.minutes:g} minute{'s' * (self.minutes != 1)}" + (
            f" and {dollars(self.budget)}" if self.budget else ""
        )


@dataclass(frozen=True)
class Case:
    name: str
    order: Order
    options: Mapping[str, Any]
    standard: Standard
    only: str | None = None  # the one step that runs, on the case's files as they stand
    slice: str | None = None  # for `agents improve`


@dataclass(frozen=True)
class Suite:
    name: str
    description: str
    arms: Sequence[arms.Arm]
    cases: Sequence[Case]
    repeats: int
    limits: Limits
    judge: Mapping[str, Any]
    seed: str | None = None  # with one, every arm has the same seed on the same repeat of a case


def known_files(project: Project, folder: str = SUITES) -> dict[str, Path]:
    """By name. The project's hide the built-in ones."""
    paths = (path for root in (starter_folder(), project.root) for path in sorted((root / folder).glob("*.y*ml")))
    return {path.stem: path for path in paths}


def find_file(project: Project, given: str, folder: str = SUITES) -> Path:
    known = known_files(project, folder)
    name = given.removeprefix(f"{folder}/").removesuffix(".yaml")
    if found := next((one for one in (Path(given), project.root / given) if one.is_file()), known.get(name)):
        return found
    raise BadInput(f"There is no file {given}, and nothing by that name under {folder}/. {suggest(name, known)}")


def read_suite(library: Library, path: Path, model: str | None) -> Suite:
    """`model` is for the arms that name none of their own."""
    cases = Document.read(path, library.project, {}).placed.value
    if isinstance(cases, dict) and "arms" not in cases and "'label': " in str(cases.get("cases")):
        raise BadInput(f"{path.name} holds labelled cases for a gate. Add --gate NAME.")
    document = Document.read(path, library.project, _FILE)
    whole, problems = document.placed, list[Problem | str]()
    common = read_assertions(library, document, whole)
    order = _order(library, whole, common)
    found_arms, found_cases, repositories = [], [], Repositories(document.folder, library.project.root)
    stated = whole.at("arms") if "arms" in whole.value else Placed(whole.source, ("arms",), {"current": {}})
    for placed in named(stated, "an arm"):
        with collecting(problems):
            found_arms.append(arms.read_arm(library, document, placed, order, model, repositories))
    for placed in named(whole.at("cases"), "a case"):
        with collecting(problems):
            found_cases.append(_case(library, document, placed, order, common))
    if not is_safe_name(path.stem):
        problems.append(Problem(whole.source.name, None, "its name cannot name a folder", SAFE_NAME_RULE))
    if problems:
        raise BadInput(*problems)
    given = whole.value
    repeats, caps = given.get("repeats", DEFAULT_REPEATS), Limits(**given.get("limits", {}))
    return Suite(
        path.stem, given.get("description", ""), found_arms, found_cases, int(repeats), caps, given.get("judge", {})
    )


def named(holder: Placed, what: str) -> list[Placed]:
    seen: set[str] = set()
    for name in holder.value:
        if not is_safe_name(name):
            raise BadInput(holder.problem(f"'{name}' cannot name {what}", SAFE_NAME_RULE, [name]))
        if name.casefold() in seen:
            raise BadInput(holder.problem(f"the name '{name}' is used twice", "Give each its own.", [name]))
        seen.add(name.casefold())
    return [holder.at(name) for name in holder.value]


def _order(library: Library, whole: Placed, common: Standard) -> Order:
    delivers, reads = ([plain_path(one, one.value) for one in whole.each(key)] for key in ("delivers", "reads"))
    app, way = None, whole.value.get("app", common.is_for_apps)
    if way:
        app = App.usual(library)
        delivers = delivers or [app.folder]
        if len(delivers) > 1 or not delivers[0].endswith("/") or is_glob(delivers[0][:-1]):
            raise BadInput(whole.problem("an app is one folder", "Write one such as app/.", ["delivers"]))
        app = replace(app, folder=delivers[0])
        if isinstance(way, dict):
            network = app.network if way.get("build") else False
            app = replace(app, build=[way.get("build", "")], start=[way["start"]], network=network, source=whole.source)
    if not (delivers or all(isinstance(one, dict) and "delivers" in one for one in whole.value["cases"].values())):
        hint = "Name the files that every arm must make, as in `delivers: answer.md`, or add `app: true`."
        raise BadInput(whole.problem("does not say what is to be scored", hint))
    return Order(
        "", delivers, app, whole.value.get("task", ""), reads=list(dict.fromkeys([BRIEF, *(reads or [SOURCES])]))
    )


def _case(library: Library, document: Document, placed: Placed, order: Order, common: Standard) -> Case:
    name = str(placed.where[-1])
    placed = Placed(placed.source, placed.where, {"brief": placed.value}) if isinstance(placed.value, str) else placed
    files = document.bundle(placed.at("files")) if "files" in placed.value else Bundle()
    if brief := placed.value.get("brief", "").strip():
        if len(brief.split()) == 1 and brief.lower().endswith(BRIEF_ENDINGS):
            [file] = Bundle.read(document.locate(placed.at("brief")), brief).values()
            brief = words_of(brief, file.raw).strip()
    elif BRIEF in files:
        brief = words_of(f"{placed.value['files']}/{BRIEF}", files[BRIEF].raw).strip()
    if not brief:
        raise BadInput(
            placed.problem(f"the case '{name}' has no brief", f"Give it `brief`, or a {BRIEF} among its `files`.")
        )
    files.put(BRIEF, f"{brief}\n")
    standard = (common + read_assertions(library, document, placed)).or_derived()
    if standard.is_for_apps and not order.app:
        raise BadInput(placed.problem("its rubric is for an app", "Add `app: true` to the suite."))
    is_small = sum(len(file.text or file.raw) for file in files.values()) <= limits.SOURCE_CHARACTERS
    if "reads" not in document.placed.value and not order.app and is_small:
        order = replace(order, reads=[BRIEF, "**"])
    own = placed.value
    if own.keys() & {"only", "delivers", "task"} and "workflow" not in document.placed.value:
        hint = "Name a `workflow` at the top of the suite, or put `delivers` and `task` there."
        raise BadInput(placed.problem("only a workflow's case has its own `only`, `delivers` or `task`", hint))
    delivers, reads = ([plain_path(one, one.value) for one in placed.each(key)] for key in ("delivers", "reads"))
    order = replace(order, brief=brief, given=files, task=own.get("task", order.task))
    order = replace(order, delivers=delivers or order.delivers, reads=[BRIEF, *reads] if reads else order.reads)
    return Case(name, order, own.get("options", {}), standard, own.get("only"), own.get("slice"))
