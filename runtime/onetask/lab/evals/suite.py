"""Reads a suite: its arms, its cases, and what is the same for them all."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from onetask.apps.git import Origin
from onetask.engine.intake import BRIEF_ENDINGS, text_of
from onetask.engine.snapshot import Snapshot
from onetask.errors import BadInput, Problem, suggest
from onetask.lab.evals.bundles import Bundle, Document, plain_path
from onetask.lab.evals.criteria import ASSERTIONS, FLAG, FORMAT, OPTIONS, PATHS, TEXT, Criteria, read_assertions
from onetask.lab.evals.work import App, Task
from onetask.library import Library, discovery
from onetask.project import BRIEF, SOURCES, Project, limits, starter_folder
from onetask.project.paths import SAFE_NAME_RULE, is_glob, is_safe_name
from onetask.project.source import dump_yaml
from onetask.schema import Schema, object_schema
from onetask.words import dollars
from onetask.workflow.load import collecting
from onetask.workflow.spec import NETWORK, VIEWS, Located


@dataclass(frozen=True)
class Base:
    """The commit that a run is cloned from, and the repository that has it."""

    origin: Origin
    commit: str


@dataclass
class Repositories:
    """All arms of a suite share one, so a commit that is made while they run reaches none of them."""

    suite_folder: Path
    project_folder: Path
    _bases: dict[Path, Base] = field(default_factory=dict)

    def locate(self, given: str) -> Path:
        """Return the folder that an option names, from the suite's folder or else from the project."""
        path = Path(given).expanduser()
        return beside if (beside := self.suite_folder / path).is_dir() else self.project_folder / path

    def base_of(self, state: Snapshot) -> Base | None:
        """Return what a run in this state would be cloned from. A repository's last commit is looked up only once."""
        if not ((kept := state.workflow.repository) and kept.clone):
            return None
        # An option's value has been made relative to the run's own project. The workflow's own is from the user's.
        is_given = bool(kept.clone_option and state.settings.options.get(kept.clone_option))
        folder = ((state.workspace.project.root if is_given else self.project_folder) / kept.clone).resolve()
        if any(name.startswith(kept.folder) for name in state.files.names()):
            raise BadInput(f"{kept.folder} is to be cloned from {folder}, but the case has `files` there. Remove them.")
        if folder not in self._bases:
            origin = Origin(folder, f"the repository {folder}")
            self._bases[folder] = Base(origin, origin.head())
        return self._bases[folder]


_TEXTS: Schema = {"type": "object", "additionalProperties": TEXT}
KEYS: dict[str, Schema] = {  # at the top of a suite, they hold for each arm that does not say otherwise
    "workflow": TEXT,
    "milestone": TEXT,
    "agent": TEXT,
    "options": OPTIONS,
    "model": TEXT,
    "prompts": {**_TEXTS, "type": ["string", "object"]},
    "append": _TEXTS,
    "skills": {"type": "array", "items": TEXT},
    "inherit": FLAG,
    "repair": FLAG,
}
ALONE = "alone"  # the workflow of one step in which an arm's `agent` runs
SKILLS = "skills/"  # under prompts/, and in the workspace of an arm that inherits them
_AGENTS = "agents"  # in a run's project
_UNUSED = ("views/", "rubrics/", "score/", "study/", SKILLS)  # so no arm is shown how it will be scored


@dataclass(frozen=True)
class Arm:
    name: str
    placed: Located
    files: Bundle
    workflow: str
    milestone: str | None
    options: Mapping[str, Any]
    model: str | None
    repairs: bool
    inherits: bool
    names_skills: bool
    project_files: Mapping[str, str]  # their digests
    amended: Collection[str]  # by its `prompts` and `append`
    repositories: Repositories


def read_arm(
    library: Library, document: Document, own: Located, order: Task, model: str | None, repositories: Repositories
) -> Arm:
    whole, stated = document.placed, own.value or {}
    ways = {"workflow", "agent", "milestone"} if stated.keys() & {"workflow", "agent"} else set()
    ways -= {"milestone"} if stated.get("workflow", "") == whole.value.get("workflow") else set()
    given = {key: whole.at(key) for key in KEYS if key in whole.value and key not in ways}
    given |= {key: own.at(key) for key in stated}
    said = {key: one.value for key, one in given.items()}
    if ("workflow" in said) == ("agent" in said) or {"agent", "milestone"} <= said.keys():
        hint = "Give it either `agent`, or `workflow` with any `milestone`; here or at the top of the suite."
        raise BadInput(own.problem(f"the arm '{own.where[-1]}' does not say just one thing to run", hint))
    brought = _project_files(document)
    files = Bundle({**_own_files(library), **brought, **_skills(library, document, given.get("skills"))})
    before = dict(files)
    for holder in (one for one in (whole, own) if one.value):
        _amend(files, library, document, holder)
    amended = [path for path, file in files.items() if before.get(path) != file]
    if "agent" in said:
        _add_workflow(files, document, given["agent"], order, said)
    return Arm(
        str(own.where[-1]),
        own,
        files,
        said.get("workflow", ALONE),
        said.get("milestone"),
        {**whole.value.get("options", {}), **stated.get("options", {})},
        stated.get("model") or model or said.get("model"),
        said.get("repair", True),
        said.get("inherit", False),
        bool(said.get("skills")),
        brought.digests(),
        amended,
        repositories,
    )


def _own_files(library: Library) -> Bundle:
    files, root = Bundle(), library.project.root
    for name in (name for name in library.files() if not name.startswith(_UNUSED) and (library.own / name).is_file()):
        files |= _copied(library, library.own / name, f"prompts/{name}")
    for path in discovery.agent_files([root]):
        files |= _copied(library, path, library.project.name_of(path))
    return files


def _copied(library: Library, place: Path, name: str) -> Bundle:
    """Read a prompt or a skill. A run sees only the copy, so a link out of the project is noted here, for consent."""
    files = Bundle.read(place, name)
    for path in (place / one.removeprefix(name).lstrip("/") for one in files):
        library.note_if_outside(path, path)
    return files


def _project_files(document: Document) -> Bundle:
    files = Bundle()
    for one in document.placed.each("project_files"):
        if not (place := document.project.root / (path := plain_path(one, one.value).rstrip("/"))).exists():
            raise BadInput(one.problem(f"the project has no '{one.value}'", "Give a path from the project's folder."))
        files |= Bundle.read(document.confined(place, one), path)
    return files


def _skills(library: Library, document: Document, listed: Located | None) -> Bundle:
    known = library.skills.by_name
    folders = {name: skill.folder for name, skill in known.items() if skill.is_offered and listed is None}
    for one in (listed.at(index) for index in range(len(listed.value))) if listed else ():
        if place := document.find(f"{one.value.removesuffix('/SKILL.md')}/SKILL.md", one):
            folders[place.parent.resolve().name] = document.confined(place.parent, one)
        elif one.value in known:
            folders[one.value] = known[one.value].folder
        else:
            hint = f"Give a skill's name, or the path of a folder that has a SKILL.md. {suggest(one.value, known)}"
            raise BadInput(one.problem(f"there is no skill '{one.value}'", hint))
    return Bundle.of(
        file for one in folders.values() for file in _copied(library, one, f"prompts/{SKILLS}{one.name}").values()
    )


def _amend(files: Bundle, library: Library, document: Document, holder: Located) -> None:
    if isinstance(laid := holder.value.get("prompts", {}), str):
        if not (folder := document.locate(holder.at("prompts"))).is_dir():
            hint = f"Name a folder that is laid out as prompts/ is, or write: prompts: {{NAME: {laid}}}"
            raise BadInput(holder.problem(f"'{laid}' is not a folder", hint, ["prompts"]))
        files |= Bundle.read(folder, "prompts")
    for name in laid if isinstance(laid, dict) else ():
        files |= Bundle.read(document.locate(one := holder.at("prompts", name)), _under_prompts(one, name))
    for name, more in holder.value.get("append", {}).items():
        path = _under_prompts(one := holder.at("append", name), name)
        text = files[path].text if path in files else library.source(path, one.problem).text
        files.put(path, f"{(text or '').rstrip()}\n\n{more.strip()}\n")


def _under_prompts(placed: Located, name: str) -> str:
    path = plain_path(placed, name.removeprefix("prompts/"), is_file=True)
    return f"prompts/{path}{'' if path.endswith(('.md', '.yaml', '.yml', '.json')) else '.md'}"


def _add_workflow(files: Bundle, document: Document, agent: Located, order: Task, said: Mapping[str, Any]) -> None:
    """So an agent runs in the one loop that there is. The task is an option's value, which is never a template."""
    name, whole = agent.value, document.placed
    if name.endswith(".md") and (path := document.find(name, agent)) and not _is_a_prompt(path, document):
        for beside in (path, *path.parent.glob("*.md")):  # which it may extend
            files |= Bundle.read(document.confined(beside, agent), f"{_AGENTS}/{beside.name}")
        name = f"{_AGENTS}/{path.name}"
    for one in (one for one in whole.each("delivers") if is_glob(one.value.rstrip("/"))):
        raise BadInput(
            one.problem("an `agent` must be told just what to write", "Name files, or a folder with its '/'.")
        )
    writes = [*order.delivers, *([SKILLS] if said.get("inherit") else [])]
    step = {"step": "work", "agent": name, "task": "{{ task }}", "writes": writes}
    step |= {"network": whole.value.get("network", False)}
    kept = {"repository": {"folder": order.app.folder, "ignore": list(order.app.ignore)}} if order.app else {}
    data = {"options": {"task": order.task}, **kept, "milestones": {"work": [step]}}
    files.put(f"prompts/workflows/{ALONE}.yaml", dump_yaml(data))


def _is_a_prompt(path: Path, document: Document) -> bool:
    """One that the arm's own `prompts` and `append` may change."""
    return path.resolve().is_relative_to(document.project.root / "prompts")


SUITES = "suites"
DEFAULT_REPEATS, DEFAULT_MINUTES = 3, 60
COUNT: Schema = {"type": "integer", "minimum": 1, "maximum": 100}
FILES: Schema = {"type": ["string", "object"], "minLength": 1, "additionalProperties": {"type": "string"}}
_AMOUNT: Schema = {"type": "number", "exclusiveMinimum": 0}
SLICES = TRIGGER, TARGET, REGRESSION, CHALLENGE, LOCKED = ("trigger", "target", "regression", "challenge", "locked")
_CASE = object_schema(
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
_FILE = object_schema(
    "cases",
    format=FORMAT,
    description={"type": "string"},
    **KEYS,
    arms={
        "type": "object",
        "minProperties": 1,
        "additionalProperties": {**object_schema(**KEYS), "type": ["object", "null"]},
    },
    cases={
        "type": "object",
        "minProperties": 1,
        "additionalProperties": {**_CASE, **TEXT, "type": ["object", "string"]},
    },
    task=TEXT,
    reads=PATHS,
    delivers=PATHS,
    app={**object_schema("start", build=TEXT, start=TEXT), "type": ["boolean", "object"]},
    network=NETWORK,
    project_files=PATHS,
    repeats=COUNT,
    limits=object_schema(minutes=_AMOUNT, budget=_AMOUNT),
    judge=object_schema(model=TEXT, passes=COUNT, view={"enum": list(VIEWS)}),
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
    order: Task
    options: Mapping[str, Any]
    standard: Criteria
    only: str | None = None  # the one step that runs, on the case's files as they stand
    slice: str | None = None  # for `agents improve`


@dataclass(frozen=True)
class Suite:
    name: str
    description: str
    arms: Sequence[Arm]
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
    stated = whole.at("arms") if "arms" in whole.value else Located(whole.source, ("arms",), {"current": {}})
    for placed in named(stated, "an arm"):
        with collecting(problems):
            found_arms.append(read_arm(library, document, placed, order, model, repositories))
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


def named(holder: Located, what: str) -> list[Located]:
    seen: set[str] = set()
    for name in holder.value:
        if not is_safe_name(name):
            raise BadInput(holder.problem(f"'{name}' cannot name {what}", SAFE_NAME_RULE, [name]))
        if name.casefold() in seen:
            raise BadInput(holder.problem(f"the name '{name}' is used twice", "Give each its own.", [name]))
        seen.add(name.casefold())
    return [holder.at(name) for name in holder.value]


def _order(library: Library, whole: Located, common: Criteria) -> Task:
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
    return Task(
        "", delivers, app, whole.value.get("task", ""), reads=list(dict.fromkeys([BRIEF, *(reads or [SOURCES])]))
    )


def _case(library: Library, document: Document, placed: Located, order: Task, common: Criteria) -> Case:
    name = str(placed.where[-1])
    placed = Located(placed.source, placed.where, {"brief": placed.value}) if isinstance(placed.value, str) else placed
    files = document.bundle(placed.at("files")) if "files" in placed.value else Bundle()
    if brief := placed.value.get("brief", "").strip():
        if len(brief.split()) == 1 and brief.lower().endswith(BRIEF_ENDINGS):
            [file] = Bundle.read(document.locate(placed.at("brief")), brief).values()
            brief = text_of(brief, file.raw).strip()
    elif BRIEF in files:
        brief = text_of(f"{placed.value['files']}/{BRIEF}", files[BRIEF].raw).strip()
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
