"""Finds the work to score in the folders that `agents score` is given."""

import json
import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote, unquote

from lxml import etree

from onetask.api import Workspace
from onetask.errors import BadInput, relative_path
from onetask.lab.evals.bundles import Bundle, find_escape
from onetask.lab.evals.criteria import Assertion, Criteria, WorkflowChecks
from onetask.lab.evals.runs import FINAL_ENDINGS, STOPPED, TRACE, WORK, work_folder
from onetask.lab.evals.work import App, TaskSpec, Work
from onetask.library import Library
from onetask.project import BRIEF, SOURCES, Project, limits
from onetask.project.files import decode, digest, load_json, read_text
from onetask.project.paths import is_clutter, is_environment
from onetask.store.record import Record
from onetask.words import some
from onetask.workflow.load import load_workflow

INDEX, PACKAGE = "index.html", "package.json"
_OUTPUTS = {"dist", "build", "out", "_site"}  # where build tools write
_PUBLISHED = {*_OUTPUTS, "public", "www"}
_TEMPLATES = {"templates", "views"}  # a server fills these pages in
_UNCOMPILED = (".ts", ".tsx", ".jsx", ".vue", ".svelte")
_OF_THE_WEB = re.compile(
    r"(?i)\.(html?|css|[cm]?js|[jt]sx?|vue|svelte|json|map|wasm|webmanifest|svg|png|jpe?g|gif|webp|avif|ico"
    r"|mp[34]|ogg|wav|webm|woff2?|[ot]tf|glb|gltf|glsl)$"
)
_INCIDENTAL = re.compile(r"(?i)(^|/)(brief|readme|licen[cs]e|changelog|package|package-lock|yarn|pnpm-lock)(\.\w+)?$")
_PROSE = (".md", ".markdown", ".txt", ".rst", "")
_NOTES_CHARACTERS = 2000  # longer prose may be the work itself


class AppFinder:
    """Finds the web app in one folder, and how to serve it. `name` is what the user calls the folder."""

    def __init__(self, folder: Path, name: str) -> None:
        self.folder, self.name = folder, name

    @property
    def is_an_app(self) -> bool:
        """True if the folder is plainly an app, so that it is scored as one though no rubric says so.

        A page that only comes with other work, such as a report's chart or a library's manual, does not make it one.
        """
        return any(map(self._is_the_work, self._entries))

    @property
    def has_a_page(self) -> bool:
        """True if anything in the folder might be, or make, a web page."""
        return any(_is_page(one) or PurePosixPath(one).name == PACKAGE for one in self._files)

    @property
    def is_empty(self) -> bool:
        return all(map(_INCIDENTAL.search, self._files))

    def app(self, usual: App) -> App:
        """Returns how the app is served, starting from the `usual` way. Raises BadInput if that cannot be told."""
        if len(self._entries) > 1:
            mend = f"Name the app's own folder, or call its first page {INDEX} and put that at the top"
            raise self._unclear(f"it could be {some(self._entries)}", mend)
        if not self._entries:
            why = f"it has no web page, and no {PACKAGE} with a dev or start script"
            raise self._unclear(why, "Build it, or add one of those")
        [entry] = self._entries
        if not _is_page(entry):
            return replace(usual, folder=_folder_of(entry))
        if self._is_unfinished(entry):
            mend = f"Build it, or add a {PACKAGE} with a dev or start script"
            raise self._unclear(f"{entry} has yet to be built, or filled in by a server", mend)
        return self._static(entry, usual)

    def _unclear(self, why: str, mend: str) -> BadInput:
        other = "To score its files and not an app, add --files PATTERN."
        return BadInput(f"Cannot tell what to serve in {self.name}: {why}. {mend}. {other}")

    @cached_property
    def _files(self) -> list[str]:
        """The folder's files. Git's ignore rules play no part here, since they usually hide built output."""
        found: list[str] = []
        for folder, folders, names in os.walk(self.folder):
            folders[:] = [one for one in folders if _is_work(one) and not is_environment(Path(folder, one))]
            found += [Path(folder, one).relative_to(self.folder).as_posix() for one in names if _is_work(one)]
        return sorted(one for one in found if not one.startswith(SOURCES))

    @cached_property
    def _entries(self) -> list[str]:
        """The likeliest ways in. Each is a page, or a package.json that can start the app."""
        packages = [one for one in self._named(PACKAGE) if self._can_start(_folder_of(one))]
        started = tuple(map(_folder_of, packages))
        pages = [one for one in self._named(INDEX) if not one.startswith(started)]
        if not (packages or pages):
            pages = list(filter(_is_page, self._files))
        finished = [one for one in pages if not self._is_unfinished(one)]
        entries = [*packages, *finished] or pages
        for usual in (PACKAGE, INDEX, f"app/{PACKAGE}", f"app/{INDEX}"):
            if usual in entries:
                return [usual]
        entries = [one for one in entries if _OUTPUTS & {*PurePosixPath(one).parts}] or entries
        folders = set(map(_folder_of, entries))
        outermost = {one for one in folders if not any(map(one.startswith, folders - {one}))}
        return [one for one in entries if _folder_of(one) in outermost]

    def _named(self, name: str) -> list[str]:
        return [one for one in self._files if PurePosixPath(one).name == name]

    def _scripts(self, folder: str) -> set[str]:
        with suppress(OSError, ValueError, LookupError, TypeError):
            return {*json.loads((self.folder / folder / PACKAGE).read_bytes())["scripts"]}
        return set()

    def _can_start(self, folder: str) -> bool:
        """True if the package.json there has a script that starts the app, and more than built output beside it."""
        own = [one.removeprefix(folder) for one in self._files if one.startswith(folder)]
        tops = {one.partition("/")[0] for one in own if not _INCIDENTAL.search(one)}
        is_output_only = tops <= _OUTPUTS and any(map(_is_page, own))
        return bool({"dev", "start"} & self._scripts(folder)) and not is_output_only

    def _is_unfinished(self, page: str) -> bool:
        """True if a browser cannot use the page as it is, since a build or a server must work on it first."""
        above = PurePosixPath(page).parents
        if _OUTPUTS & {*above[0].parts}:
            return False
        if any(one.endswith(_UNCOMPILED) for one in self._links(page)) and "babel" not in self._text(page):
            return True
        if page in (INDEX, f"app/{INDEX}"):
            return False
        return bool(_TEMPLATES & {*above[0].parts}) or any("build" in self._scripts(str(one)) for one in above[1:])

    def _is_the_work(self, entry: str) -> bool:
        """True if the folder holds nothing but this app, what it loads, and notes on it."""
        folder, name = _folder_of(entry), PurePosixPath(entry).name
        is_published = PurePosixPath(folder).name in _PUBLISHED
        if name not in (INDEX, PACKAGE):
            if "<script" not in (text := self._text(entry)).lower():
                return False
            beside = (one for one in self._files if one.startswith(folder) and not _is_prose(one))
            own = {one for one in beside if is_published or f'"{one.removeprefix(folder)}"' in text}
        elif folder in ("", "app/") or is_published:
            return True
        else:
            own = {one for one in self._files if one.startswith(folder)}
        others = (one for one in self._files if one not in own)
        return all(_OF_THE_WEB.search(one) or _INCIDENTAL.search(one) or self._is_notes(one) for one in others)

    def _is_notes(self, path: str) -> bool:
        """True for prose that the brief does not ask for, if it is short or is named in capitals as a README is."""
        stem = PurePosixPath(path).stem
        if not _is_prose(path):
            return False
        if stem.lower() in ("notes", "design"):  # a brief for an app may use these words in passing
            return True
        is_asked_for = re.search(rf"(?i)\b{re.escape(stem)}\b", self._text(BRIEF))
        return not is_asked_for and (stem.isupper() or len(self._text(path)) < _NOTES_CHARACTERS)

    def _static(self, page: str, usual: App) -> App:
        """Serves the page from the folder, and under the prefix, at which the files that it links to are found."""
        own = _folder_of(page)
        root, prefix = max(self._ways_to_serve(page), key=lambda way: len(self._linked_files(page, *way)))
        if page in (INDEX, f"app/{INDEX}") and root == own and not prefix:
            app = replace(usual, folder=own)
            if (self.folder / own / PACKAGE).exists():  # its build makes what git ignores
                return app
        else:
            script = Path(__file__).with_name("static_server.py").read_text(encoding="utf-8")
            first = f"{prefix}/{(own if page == own + INDEX else page).removeprefix(root)}"
            start = ["exec python3 -c ", script, ' "$PORT" ', quote(first), " ", quote(prefix), ""]
            app = replace(usual, folder=root, build=[""], start=start, network=False)
        needed = {_folder_of(one) for one in (page, *self._linked_files(page, root, prefix))}
        tops = {root + one.removeprefix(root).partition("/")[0] + "/" for one in needed if one != root}
        return replace(app, never_ignored=sorted(tops))

    def _ways_to_serve(self, page: str) -> Iterator[tuple[str, str]]:
        """Yields each folder and prefix that the page might be served from, the plainest first."""
        own = _folder_of(page)
        yield own, ""
        for link in (one for one in self._links(page) if one.startswith("/")):
            yield from ((own, str(prefix)) for prefix in PurePosixPath(link).parents[:-1])
        for above in PurePosixPath(page).parents[1:]:
            yield _folder_of(str(above / INDEX)), ""

    def _linked_files(self, page: str, root: str, prefix: str) -> set[str]:
        """Returns the files that the page's links would reach, if `root` were served under `prefix`."""
        start = f"{prefix}/{_folder_of(page).removeprefix(root)}"
        addresses = (posixpath.normpath(posixpath.join(start, one)) for one in self._links(page))
        return {root + one.removeprefix(f"{prefix}/").lstrip("/") for one in addresses} & {*self._files}

    def _links(self, page: str) -> list[str]:
        """Returns the paths of the scripts, style sheets and pictures that a page loads from its own server."""
        root = etree.HTML(self._text(page).encode(), etree.HTMLParser(encoding="utf-8"))
        addresses = [] if root is None else root.xpath("//link/@href | //*[not(self::link)]/@src")
        return [unquote(re.split("[?#]", one)[0]) for one in addresses if one and not re.match(r"\w+:|//", one)]

    def _text(self, page: str) -> str:
        with suppress(OSError), (self.folder / page).open("rb") as file:
            return decode(file.read(limits.FILE_BYTES)) or ""
        return ""


def _is_work(name: str) -> bool:
    return not (name.startswith(".") or is_clutter(name))


def _is_page(path: str) -> bool:
    return path.lower().endswith((".html", ".htm"))


def _is_prose(path: str) -> bool:
    return PurePosixPath(path).suffix.lower() in _PROSE


def _folder_of(path: str) -> str:
    """Returns the path's folder with its last slash, or an empty string for the top."""
    return path[: path.rfind("/") + 1]


def folder_of(given: str) -> Path:
    """Returns the folder that holds the work. For a run of an evaluation, that is the run's workspace."""
    if not (folder := Path(given).resolve()).is_dir():
        hint = "Name the folder that holds it, and add --files NAME." if folder.exists() else "Check the path."
        raise BadInput(f"{given} is not a folder. {hint}")
    return work_folder(folder, trace["work"]) if (trace := _trace_in(folder)) else folder


@dataclass(frozen=True)
class ScoreOptions:
    """What the flags of `agents score` say of every folder."""

    criteria: Criteria
    brief: str | None
    files: Sequence[str]
    milestone: str | None


class _Folder:
    """What a folder shows of the task that was done in it."""

    def __init__(self, library: Library, name: str, folder: Path, options: ScoreOptions) -> None:
        root, brief = library.project.root, folder / BRIEF
        if root.is_relative_to(folder) and (folder / "workspaces").is_dir():
            raise BadInput(f"{name} is a whole project. Name the work in it, such as workspaces/NAME.")
        if link := find_escape(brief, [folder, root]) or find_escape(folder / SOURCES, [folder, root]):
            hint = "Replace the link with a copy."
            raise BadInput(f"{relative_path(link)} leads out of {name} and the project. {hint}")
        self.name, self.folder, self.finder = name, folder, AppFinder(folder, name)
        self.brief = options.brief or (read_text(brief, relative_path(brief)).strip() if brief.is_file() else "")
        self.made, self.stopped = None, ""  # `made` is its workflow's checks, up to the last milestone that it began
        if folder.parent.name == "workspaces" and Path(f"{folder}.record.jsonl").is_file():
            workspace = Workspace(folder.name, Project(folder.parents[1]))
            record = Record(workspace.paths)
            self.made = _workflow_of(library, record, options.milestone)
            self.stopped = STOPPED if workspace.was_interrupted else (record.stop and record.stop.reason) or ""
            if trace := _trace_in(folder.parents[1]):  # a run's own caps are no excuse
                self.stopped = "" if trace["ended"] in FINAL_ENDINGS else trace["ended"]
        self.own_app = App.of(self.made.workflow, self.made.options) if self.made else None

    def app(self, library: Library, has_rival: bool) -> App:
        """Returns how to serve it. Beside a rival that is an app, work with no page at all fails the boot check."""
        if self.own_app:
            return self.own_app
        if not self.finder.has_a_page and (has_rival or self.finder.is_empty):
            return replace(App.usual(library), folder="")
        return self.finder.app(App.usual(library))

    def task(self, files: Sequence[str], made: WorkflowChecks | None, app: App | None) -> TaskSpec:
        sources, own = self.folder / SOURCES, self.folder / BRIEF
        given = Bundle.read(sources, sources.name) if sources.is_dir() and not app else Bundle()
        given |= Bundle.read(own) if own.is_file() else {}
        steps = [one for one in made.workflow.entries if one.milestone in made.milestones] if made else []
        written = list(dict.fromkeys(step.pattern(one) for step in steps for one in step.placed.each("writes")))
        delivers = [app.folder or "**"] if app else list(files) or written or ["**"]
        return TaskSpec(self.brief, delivers, app, given=given, reads=[BRIEF, SOURCES])


def find_work(library: Library, given: Sequence[str], options: ScoreOptions) -> list[tuple[Work, Criteria]]:
    """Returns the work in each folder, with the criteria that it is held to."""
    names = {folder_of(one): one for one in given}
    found = [_Folder(library, name, folder, options) for folder, name in names.items()]
    if options.milestone and not any(one.made for one in found):
        raise BadInput("--milestone is for workspaces that a workflow has run in, and none of these is one.")
    works: dict[Path, tuple[Work, Criteria]] = {}
    for brief in dict.fromkeys(one.brief for one in found):
        group = _work_on_one_brief(library, [one for one in found if one.brief == brief], options)
        works |= {work.folder: (work, criteria) for work, criteria in group}
    return [works[one.folder] for one in found]


def _work_on_one_brief(
    library: Library, group: list[_Folder], options: ScoreOptions
) -> Iterator[tuple[Work, Criteria]]:
    """Gives the folders one kind of work, one milestone and one set of requirements, so none gains by doing less."""
    project = library.project
    has_app = any(one.own_app if one.made else one.finder.is_an_app for one in group)
    is_app = not options.files and (options.criteria.is_for_apps or has_app)
    tasks, all_criteria = [], []
    for one in group:
        app = one.app(library, has_app) if is_app else None
        checks, criteria = _furthest_checks(one, group), options.criteria
        if checks and not (app or options.files):
            criteria = Criteria((Assertion(f"the checks of {checks.workflow.name}", checks),)) + criteria
        if (criteria := criteria.or_from_brief()).derived_weight and not one.brief:
            raise BadInput(f"{one.name} has no {BRIEF} to draw requirements from. Give --brief FILE, or --rubric NAME.")
        tasks.append(one.task(options.files, checks, app))
        all_criteria.append(criteria)
    basis = max(tasks, key=lambda task: len(task.given))
    basis = basis if all(task.delivers == basis.delivers for task in tasks) else replace(basis, delivers=["**"])
    for one, task, criteria in zip(group, tasks, all_criteria, strict=True):
        store = project.root / ".onetask" / "scores" / digest(relative_path(one.folder, project.root))
        work = Work(relative_path(one.folder), one.folder, replace(task, basis=basis), store, project, one.stopped)
        yield work, criteria


def _furthest_checks(one: _Folder, group: list[_Folder]) -> WorkflowChecks | None:
    """Returns the checks of its workflow, up to the furthest milestone that any folder in the group began."""
    if one.made is None:
        return None
    alike = (other.made for other in group if other.made and other.made.workflow.name == one.made.workflow.name)
    return replace(one.made, milestones=max((made.milestones for made in alike), key=len))


def _trace_in(folder: Path) -> dict[str, Any] | None:
    return load_json(folder / TRACE, "ended", "work") if (folder / WORK).is_dir() else None


def _workflow_of(library: Library, record: Record, milestone: str | None) -> WorkflowChecks | None:
    """Returns the checks of the workflow that the record names, as this project defines it."""
    if record.settings is None or record.settings.workflow not in library.workflow_names():
        return None
    workflow = load_workflow(library, record.settings.workflow, record.settings.options)
    begun = {who.partition("/")[0] for who in (*record.wrote, *record.missed, *record.checked)}
    reached = [one.milestone for one in workflow.entries if one.name in begun]
    last = milestone or max(reached, key=workflow.milestones.index, default=None)
    return WorkflowChecks(workflow, workflow.up_to(last), record.settings.options)
