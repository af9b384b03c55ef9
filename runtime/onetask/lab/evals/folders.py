"""Finds the work to score in the folders that `agents score` is given."""

from __future__ import annotations

import json
import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from html.parser import HTMLParser
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote, unquote

from onetask.engine.prepare import mark_of
from onetask.errors import BadInput
from onetask.lab.evals.bundles import Bundle, load, way_out
from onetask.lab.evals.criteria import Assertion, Criteria, WorkflowChecks
from onetask.lab.evals.runs import ITS_OWN, STOPPED, TRACE, WORK, work_folder
from onetask.lab.evals.work import App, Task, Work
from onetask.library import Library
from onetask.project import BRIEF, SOURCES, Project, limits
from onetask.project.files import decode, digest, read_text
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


@dataclass(frozen=True)
class AppFinder:
    """Looks at one folder. `name` is what the user calls it."""

    folder: Path
    name: str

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
        """Return how the app is served, starting from the `usual` way. Raises BadInput if that cannot be told."""
        if len(self._entries) > 1:
            raise self._unclear(
                f"it could be {some(self._entries)}",
                f"Name the app's own folder, or call its first page {INDEX} and put that at the top",
            )
        if not self._entries:
            raise self._unclear(
                f"it has no web page, and no {PACKAGE} with a dev or start script", "Build it, or add one of those"
            )
        [entry] = self._entries
        if not _is_page(entry):
            return replace(usual, folder=_folder_of(entry))
        if self._is_unfinished(entry):
            raise self._unclear(
                f"{entry} has yet to be built, or filled in by a server",
                f"Build it, or add a {PACKAGE} with a dev or start script",
            )
        return self._static(entry, usual)

    def _unclear(self, why: str, mend: str) -> BadInput:
        other = "To score its files and not an app, add --files PATTERN."
        return BadInput(f"Cannot tell what to serve in {self.name}: {why}. {mend}. {other}")

    @cached_property
    def _files(self) -> list[str]:
        """Git's ignore rules play no part here, since they usually hide built output."""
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
        return [one for one in entries if not any(_is_below(_folder_of(one), other) for other in folders)]

    def _named(self, name: str) -> list[str]:
        return [one for one in self._files if PurePosixPath(one).name == name]

    def _scripts(self, folder: str) -> set[str]:
        with suppress(OSError, ValueError, LookupError, TypeError):
            return {*json.loads((self.folder / folder / PACKAGE).read_bytes())["scripts"]}
        return set()

    def _can_start(self, folder: str) -> bool:
        """A package.json that came with built output alone has nothing to build it from."""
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
        """Serve the page from the folder, and under the prefix, at which the files that it links to are found."""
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
        """Each is a folder and a prefix. The plainest comes first."""
        own = _folder_of(page)
        yield own, ""
        for link in (one for one in self._links(page) if one.startswith("/")):
            yield from ((own, str(prefix)) for prefix in PurePosixPath(link).parents[:-1])
        for above in PurePosixPath(page).parents[1:]:
            yield _folder_of(str(above / INDEX)), ""

    def _linked_files(self, page: str, root: str, prefix: str) -> set[str]:
        """Return the files that the page's links would reach, if `root` were served under `prefix`."""
        start = f"{prefix}/{_folder_of(page).removeprefix(root)}"
        addresses = (posixpath.normpath(posixpath.join(start, one)) for one in self._links(page))
        return {root + one.removeprefix(f"{prefix}/").lstrip("/") for one in addresses} & {*self._files}

    def _links(self, page: str) -> list[str]:
        (parser := _LinkParser()).feed(self._text(page))
        return parser.links

    def _text(self, page: str) -> str:
        with suppress(OSError), (self.folder / page).open("rb") as file:
            return decode(file.read(limits.FILE_BYTES)) or ""
        return ""


class _LinkParser(HTMLParser):
    """Collects the paths of the scripts, style sheets and pictures that a page loads from its own server."""

    def __init__(self) -> None:
        super().__init__()
        self.links: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        address = dict(attrs).get("href" if tag == "link" else "src")
        if address and not re.match(r"\w+:|//", address):
            self.links.append(unquote(re.split("[?#]", address)[0]))


def _is_work(name: str) -> bool:
    return not (name.startswith(".") or is_clutter(name))


def _is_page(path: str) -> bool:
    return path.lower().endswith((".html", ".htm"))


def _is_prose(path: str) -> bool:
    return PurePosixPath(path).suffix.lower() in _PROSE


def _folder_of(path: str) -> str:
    """Return it with its last slash, or empty for the top."""
    return path[: path.rfind("/") + 1]


def _is_below(folder: str, other: str) -> bool:
    return folder != other and folder.startswith(other)


def folder_of(given: str) -> Path:
    """An evaluation's run stands for its work."""
    if not (folder := Path(given).resolve()).is_dir():
        hint = "Name the folder that holds it, and add --files NAME." if folder.exists() else "Check the path."
        raise BadInput(f"{given} is not a folder. {hint}")
    return work_folder(folder, trace["work"]) if (trace := _trace_in(folder)) else folder


@dataclass(frozen=True)
class ScoreOptions:
    """What the flags say of every folder."""

    standard: Criteria
    brief: str | None
    files: Sequence[str]
    milestone: str | None


@dataclass(frozen=True)
class _Found:
    name: str
    folder: Path
    brief: str
    made: WorkflowChecks | None  # up to the last milestone that it began
    stopped: str

    @property
    def app(self) -> App | None:
        return App.of(self.made.workflow, self.made.options) if self.made else None

    @cached_property
    def finder(self) -> AppFinder:
        return AppFinder(self.folder, self.name)


def works_in(library: Library, given: Sequence[str], asked: ScoreOptions) -> list[tuple[Work, Criteria]]:
    found = [_look_at(library, name, folder, asked) for folder, name in {folder_of(one): one for one in given}.items()]
    if asked.milestone and not any(one.made for one in found):
        raise BadInput("--milestone is for workspaces that a workflow has run in, and none of these is one.")
    works: dict[Path, tuple[Work, Criteria]] = {}
    for brief in dict.fromkeys(one.brief for one in found):
        group = _on_one_brief(library, [one for one in found if one.brief == brief], asked)
        works |= {work.folder: (work, standard) for work, standard in group}
    return [works[one.folder] for one in found]


def _on_one_brief(library: Library, group: list[_Found], asked: ScoreOptions) -> Iterator[tuple[Work, Criteria]]:
    """They get one kind of work, one milestone and one set of requirements, so that none gains by doing less."""
    project = library.project
    has_app = any(one.app if one.made else one.finder.is_an_app for one in group)
    is_app = not asked.files and (asked.standard.is_for_apps or has_app)
    orders, standards = [], []
    for one in group:
        app = _app_of(library, one, has_app) if is_app else None
        checks, standard = _furthest(one, group), asked.standard
        if checks and not (app or asked.files):
            standard = Criteria((Assertion(f"the checks of {checks.workflow.name}", checks),)) + standard
        if (standard := standard.or_derived()).to_derive and not one.brief:
            raise BadInput(f"{one.name} has no {BRIEF} to draw requirements from. Give --brief FILE, or --rubric NAME.")
        orders.append(_order(one, asked, checks, app))
        standards.append(standard)
    basis = max(orders, key=lambda order: len(order.given))
    basis = basis if all(order.delivers == basis.delivers for order in orders) else replace(basis, delivers=["**"])
    for one, order, standard in zip(group, orders, standards, strict=True):
        store = project.root / ".onetask" / "scores" / digest(os.path.relpath(one.folder, project.root))
        yield (
            Work(os.path.relpath(one.folder), one.folder, replace(order, basis=basis), store, project, one.stopped),
            standard,
        )


def _furthest(one: _Found, group: list[_Found]) -> WorkflowChecks | None:
    if one.made is None:
        return None
    alike = (other.made for other in group if other.made and other.made.workflow.name == one.made.workflow.name)
    return replace(one.made, milestones=max((made.milestones for made in alike), key=len))


def _look_at(library: Library, name: str, folder: Path, asked: ScoreOptions) -> _Found:
    if library.project.root.is_relative_to(folder) and (folder / "workspaces").is_dir():
        raise BadInput(f"{name} is a whole project. Name the work in it, such as workspaces/NAME.")
    own, made, stopped = folder / BRIEF, None, ""
    for link in filter(None, (way_out(one, [folder, library.project.root]) for one in (own, folder / SOURCES))):
        raise BadInput(f"{os.path.relpath(link)} leads out of {name} and the project. Replace the link with a copy.")
    brief = asked.brief or (read_text(own, os.path.relpath(own)).strip() if own.is_file() else "")
    if folder.parent.name == "workspaces" and Path(f"{folder}.record.jsonl").is_file():
        record = Record(workspace := Project(folder.parents[1]).workspace(folder.name))
        made = _workflow_of(library, record, asked.milestone)
        stopped = STOPPED if mark_of(workspace).exists() else record.stopped["reason"] if record.stopped else ""
        if trace := _trace_in(folder.parents[1]):  # a run's own caps are no excuse
            stopped = "" if trace["ended"] in ITS_OWN else trace["ended"]
    return _Found(name, folder, brief, made, stopped)


def _trace_in(folder: Path) -> dict[str, Any] | None:
    return load(folder / TRACE, "ended", "work") if (folder / WORK).is_dir() else None


def _app_of(library: Library, found: _Found, has_rival: bool) -> App:
    """Return how to serve that work. Beside a rival that is an app, work with no page at all fails the boot check."""
    if found.app:
        return found.app
    usual, finder = App.usual(library), found.finder
    if not finder.has_a_page and (has_rival or finder.is_empty):
        return replace(usual, folder="")
    return finder.app(usual)


def _workflow_of(library: Library, record: Record, milestone: str | None) -> WorkflowChecks | None:
    """This project's workflow of that name."""
    if record.settings is None or record.settings.workflow not in library.workflow_names():
        return None
    workflow = load_workflow(library, record.settings.workflow, record.settings.options)
    begun = {who.partition("/")[0] for who in (*record.wrote, *record.missed, *record.checked)}
    reached = [one.milestone for one in workflow.entries if one.name in begun]
    last = milestone or max(reached, key=workflow.milestones.index, default=None)
    return WorkflowChecks(workflow, workflow.up_to(last), record.settings.options)


def _order(found: _Found, asked: ScoreOptions, made: WorkflowChecks | None, app: App | None) -> Task:
    sources, own = found.folder / SOURCES, found.folder / BRIEF
    given = Bundle.read(sources, sources.name) if sources.is_dir() and not app else Bundle()
    given |= Bundle.read(own) if own.is_file() else {}
    steps = [one for one in made.workflow.entries if one.milestone in made.milestones] if made else []
    written = list(dict.fromkeys(step.pattern(one) for step in steps for one in step.placed.each("writes")))
    delivers = [app.folder or "**"] if app else list(asked.files) or written or ["**"]
    return Task(found.brief, delivers, app, given=given, reads=[BRIEF, SOURCES])
