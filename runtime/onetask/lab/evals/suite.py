"""Reads a suite: its arms, its cases, and what is the same for them all."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from onetask.api import Snapshot
from onetask.apps.git import Origin
from onetask.errors import BadInput, Problem, suggest
from onetask.lab.evals.bundles import FLAG, FORMAT, PATHS, TEXT, Bundle, Document, list_of, map_of, workspace_path
from onetask.lab.evals.criteria import ASSERTIONS, OPTIONS, Criteria, read_assertions
from onetask.lab.evals.work import App, TaskSpec
from onetask.library import Library, discovery
from onetask.project import BRIEF, SOURCES, Project, limits, starter_folder
from onetask.project.paths import SAFE_NAME_RULE, is_glob, is_safe_name, with_slashes
from onetask.project.source import Source, dump_yaml
from onetask.schema import Schema, object_schema
from onetask.store.intake import BRIEF_ENDINGS, text_of
from onetask.words import dollars
from onetask.workflow.load import collecting
from onetask.workflow.spec import NETWORK, VIEWS, Located

_ARM_KEYS: dict[str, Schema] = {  # at the top of a suite, they hold for each arm that does not say otherwise
    "workflow": TEXT,
    "milestone": TEXT,
    "agent": TEXT,
    "options": OPTIONS,
    "model": TEXT,
    "prompts": {**map_of(TEXT), "type": ["string", "object"]},
    "append": map_of(TEXT),
    "skills": list_of(TEXT),
    "inherit": FLAG,
    "repair": FLAG,
}
ALONE = "alone"  # the workflow of one step in which an arm's `agent` runs
SKILLS = "skills/"  # under prompts/, and in the workspace of an arm that inherits them
_AGENTS = "agents"  # in a run's project
_UNUSED = ("views/", "rubrics/", "score/", "study/", SKILLS)  # so no arm is shown how it will be scored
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
_SUITE = object_schema(
    "cases",
    format=FORMAT,
    description={"type": "string"},
    **_ARM_KEYS,
    arms=map_of({**object_schema(**_ARM_KEYS), "type": ["object", "null"]}, 1),
    cases=map_of({**_CASE, **TEXT, "type": ["object", "string"]}, 1),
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


class Base(NamedTuple):
    """The commit that a run is cloned from, and the repository that has it."""

    origin: Origin
    commit: str


@dataclass
class Repositories:
    """The user's repositories that a suite's runs are cloned from. They are only ever read.

    All arms of a suite share one of these, so a commit that is made while they run reaches none of them.
    """

    suite_folder: Path
    project_folder: Path
    _bases: dict[Path, Base] = field(default_factory=dict)

    def locate(self, given: str) -> Path:
        """Returns the folder that an option names, from the suite's folder or else from the project."""
        path = Path(given).expanduser()
        return beside if (beside := self.suite_folder / path).is_dir() else self.project_folder / path

    def base_of(self, state: Snapshot) -> Base | None:
        """Returns what a run in this state would be cloned from. A repository's last commit is looked up only once."""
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


@dataclass(frozen=True)
class Arm:
    """One way of doing the work, with the files of the project in which each of its runs is made."""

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
    project_files: Mapping[str, str]  # the digest of each
    amended: Collection[str]  # the files that its `prompts` and `append` change
    repositories: Repositories


def read_arm(
    library: Library, document: Document, own: Located, task: TaskSpec, model: str | None, repositories: Repositories
) -> Arm:
    """Reads one arm. A key that it does not state is taken from the top of the suite."""
    whole, stated = document.placed, own.value or {}
    ways = {"workflow", "agent", "milestone"} if stated.keys() & {"workflow", "agent"} else set()
    ways -= {"milestone"} if stated.get("workflow", "") == whole.value.get("workflow") else set()
    given = {key: whole.at(key) for key in _ARM_KEYS if key in whole.value and key not in ways}
    given |= {key: own.at(key) for key in stated}
    values = {key: one.value for key, one in given.items()}
    if ("workflow" in values) == ("agent" in values) or {"agent", "milestone"} <= values.keys():
        hint = "Give it either `agent`, or `workflow` with any `milestone`; here or at the top of the suite."
        raise BadInput(own.problem(f"the arm '{own.where[-1]}' does not say just one thing to run", hint))
    brought = _project_files(document)
    files = Bundle({**_project_prompts(library), **brought, **_read_skills(library, document, given.get("skills"))})
    before = dict(files)
    for holder in (one for one in (whole, own) if one.value):
        _apply_edits(files, library, document, holder)
    amended = [path for path, file in files.items() if before.get(path) != file]
    if "agent" in values:
        _add_workflow(files, document, given["agent"], task, values)
    return Arm(
        name=str(own.where[-1]),
        placed=own,
        files=files,
        workflow=values.get("workflow", ALONE),
        milestone=values.get("milestone"),
        options={**whole.value.get("options", {}), **stated.get("options", {})},
        model=stated.get("model") or model or values.get("model"),
        repairs=values.get("repair", True),
        inherits=values.get("inherit", False),
        names_skills=bool(values.get("skills")),
        project_files=brought.digests(),
        amended=amended,
        repositories=repositories,
    )


def _project_prompts(library: Library) -> Bundle:
    files, root = Bundle(), library.project.root
    for name in (name for name in library.files() if not name.startswith(_UNUSED) and (library.own / name).is_file()):
        files |= _read_prompt(library, library.own / name, f"prompts/{name}")
    for path in discovery.agent_files([root]):
        files |= _read_prompt(library, path, library.project.name_of(path))
    return files


def _read_prompt(library: Library, place: Path, name: str) -> Bundle:
    """Reads a prompt or a skill. A run sees only the copy, so a link out of the project is noted here, for consent."""
    files = Bundle.read(place, name)
    for path in (place / one.removeprefix(name).lstrip("/") for one in files):
        library.note_if_outside(path, path)
    return files


def _project_files(document: Document) -> Bundle:
    files = Bundle()
    for one in document.placed.each("project_files"):
        if not (place := document.project.root / (path := workspace_path(one, one.value).rstrip("/"))).exists():
            raise BadInput(one.problem(f"the project has no '{one.value}'", "Give a path from the project's folder."))
        files |= Bundle.read(document.confined(place, one), path)
    return files


def _read_skills(library: Library, document: Document, listed: Located | None) -> Bundle:
    """Reads the skills that an arm lists, or all that the project offers if it lists none."""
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
    skills = (_read_prompt(library, one, f"prompts/{SKILLS}{one.name}") for one in folders.values())
    return Bundle.of(file for skill in skills for file in skill.values())


def _apply_edits(files: Bundle, library: Library, document: Document, holder: Located) -> None:
    """Applies the `prompts` and `append` of an arm, or of the whole suite, to the arm's files."""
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
    path = workspace_path(placed, name.removeprefix("prompts/"), is_file=True)
    return f"prompts/{path}{'' if path.endswith(('.md', '.yaml', '.yml', '.json')) else '.md'}"


def _add_workflow(files: Bundle, document: Document, agent: Located, task: TaskSpec, values: Mapping[str, Any]) -> None:
    """Adds a workflow of one step for an arm's `agent`. The task is an option's value, so it is never a template."""
    name, whole = agent.value, document.placed
    path = document.find(name, agent) if name.endswith(".md") else None
    if path and not path.resolve().is_relative_to(document.project.root / "prompts"):  # those are there already
        for beside in (path, *path.parent.glob("*.md")):  # which it may extend
            files |= Bundle.read(document.confined(beside, agent), f"{_AGENTS}/{beside.name}")
        name = f"{_AGENTS}/{path.name}"
    for one in (one for one in whole.each("delivers") if is_glob(one.value.rstrip("/"))):
        hint = "Name files, or a folder with its '/'."
        raise BadInput(one.problem("an `agent` must be told just what to write", hint))
    writes = [*task.delivers, *([SKILLS] if values.get("inherit") else [])]
    step = {"step": "work", "agent": name, "task": "{{ task }}", "writes": writes}
    step |= {"network": whole.value.get("network", False)}
    kept = {"repository": {"folder": task.app.folder, "ignore": list(task.app.ignore)}} if task.app else {}
    data = {"options": {"task": task.instructions}, **kept, "milestones": {"work": [step]}}
    files.put(f"prompts/workflows/{ALONE}.yaml", dump_yaml(data))


@dataclass(frozen=True)
class Limits:
    """The caps on each run, which are the same for every arm."""

    minutes: float = DEFAULT_MINUTES
    budget: float | None = None

    def __str__(self) -> str:
        minutes = f"{self.minutes:g} {'minute' if self.minutes == 1 else 'minutes'}"
        return f"{minutes} and {dollars(self.budget)}" if self.budget else minutes


@dataclass(frozen=True)
class Case:
    name: str
    task: TaskSpec
    options: Mapping[str, Any]
    criteria: Criteria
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

    @property
    def source(self) -> Source:
        return self.arms[0].placed.source


def known_files(project: Project, folder: str = SUITES) -> dict[str, Path]:
    """Returns the YAML files in that folder, by name. The project's hide the built-in ones."""
    paths = (path for root in (starter_folder(), project.root) for path in sorted((root / folder).glob("*.y*ml")))
    return {path.stem: path for path in paths}


def find_file(project: Project, given: str, folder: str = SUITES) -> Path:
    """Returns the file that a user means by a path, or by a name under that folder."""
    known = known_files(project, folder)
    name = with_slashes(given).removeprefix(f"{folder}/").removesuffix(".yaml")
    if found := next((one for one in (Path(given), project.root / given) if one.is_file()), known.get(name)):
        return found
    raise BadInput(f"There is no file {given}, and nothing by that name under {folder}/. {suggest(name, known)}")


def is_built_in(library: Library, source: Source) -> bool:
    """True if a suite or a workflow is one that onetask ships, and so needs no consent."""
    return Path(source.name).is_relative_to(starter_folder() / SUITES) or library.is_built_in(source)


def read_suite(library: Library, path: Path, model: str | None) -> Suite:
    """Reads a suite, and reports all of its mistakes together. `model` is for the arms that name none."""
    cases = Document.read(path, library.project, {}).placed.value
    if isinstance(cases, dict) and "arms" not in cases and "'label': " in str(cases.get("cases")):
        raise BadInput(f"{path.name} holds labelled cases for a gate. Add --gate NAME.")
    document = Document.read(path, library.project, _SUITE)
    whole, problems = document.placed, list[Problem | str]()
    common = read_assertions(library, document, whole)
    task = _read_task(library, whole, common)
    found_arms, found_cases, repositories = [], [], Repositories(document.folder, library.project.root)
    stated = whole.at("arms") if "arms" in whole.value else Located(whole.source, ("arms",), {"current": {}})
    for placed in named_entries(stated, "an arm"):
        with collecting(problems):
            found_arms.append(read_arm(library, document, placed, task, model, repositories))
    for placed in named_entries(whole.at("cases"), "a case"):
        with collecting(problems):
            found_cases.append(_read_case(library, document, placed, task, common))
    if not is_safe_name(path.stem):
        problems.append(Problem(whole.source.name, None, "its name cannot name a folder", SAFE_NAME_RULE))
    if problems:
        raise BadInput(*problems)
    given = whole.value
    repeats, caps = int(given.get("repeats", DEFAULT_REPEATS)), Limits(**given.get("limits", {}))
    description, judge = given.get("description", ""), given.get("judge", {})
    return Suite(path.stem, description, found_arms, found_cases, repeats, caps, judge)


def named_entries(holder: Located, what: str) -> list[Located]:
    """Returns the entries of a map whose keys will name folders."""
    seen: set[str] = set()
    for name in holder.value:
        if not is_safe_name(name):
            raise BadInput(holder.problem(f"'{name}' cannot name {what}", SAFE_NAME_RULE, [name]))
        if name.casefold() in seen:
            raise BadInput(holder.problem(f"the name '{name}' is used twice", "Give each its own.", [name]))
        seen.add(name.casefold())
    return [holder.at(name) for name in holder.value]


def _read_task(library: Library, whole: Located, common: Criteria) -> TaskSpec:
    """Reads the part of the task that every case shares."""
    delivers, reads = ([workspace_path(one, one.value) for one in whole.each(key)] for key in ("delivers", "reads"))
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
    reads = list(dict.fromkeys([BRIEF, *(reads or [SOURCES])]))
    return TaskSpec("", delivers, app, whole.value.get("task", ""), reads=reads)


def _read_case(library: Library, document: Document, placed: Located, task: TaskSpec, common: Criteria) -> Case:
    name = str(placed.where[-1])
    placed = Located(placed.source, placed.where, {"brief": placed.value}) if isinstance(placed.value, str) else placed
    files = document.bundle(placed)
    if brief := placed.value.get("brief", "").strip():
        if len(brief.split()) == 1 and brief.lower().endswith(BRIEF_ENDINGS):
            [file] = Bundle.read(document.locate(placed.at("brief")), brief).values()
            brief = text_of(brief, file.raw).strip()
    elif BRIEF in files:
        brief = text_of(f"{placed.value['files']}/{BRIEF}", files[BRIEF].raw).strip()
    if not brief:
        hint = f"Give it `brief`, or a {BRIEF} among its `files`."
        raise BadInput(placed.problem(f"the case '{name}' has no brief", hint))
    files.put(BRIEF, f"{brief}\n")
    criteria = (common + read_assertions(library, document, placed)).or_from_brief()
    if criteria.is_for_apps and not task.app:
        raise BadInput(placed.problem("its rubric is for an app", "Add `app: true` to the suite."))
    is_small = sum(len(file.text or file.raw) for file in files.values()) <= limits.SOURCE_CHARACTERS
    if "reads" not in document.placed.value and not task.app and is_small:
        task = replace(task, reads=[BRIEF, "**"])
    own = placed.value
    if own.keys() & {"only", "delivers", "task"} and "workflow" not in document.placed.value:
        hint = "Name a `workflow` at the top of the suite, or put `delivers` and `task` there."
        raise BadInput(placed.problem("only a workflow's case has its own `only`, `delivers` or `task`", hint))
    delivers, reads = ([workspace_path(one, one.value) for one in placed.each(key)] for key in ("delivers", "reads"))
    task = replace(task, brief=brief, given=files, instructions=own.get("task", task.instructions))
    task = replace(task, delivers=delivers or task.delivers, reads=[BRIEF, *reads] if reads else task.reads)
    return Case(name, task, own.get("options", {}), criteria, own.get("only"), own.get("slice"))
