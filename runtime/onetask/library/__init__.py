"""Finds and loads the files under `prompts/`: a project's own first, and then the built-in ones."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from onetask.errors import BadInput, Problem, suggest
from onetask.library import discovery, templates
from onetask.library.discovery import Skills
from onetask.library.prompt import Header, Prompt, PromptBody, read_header, read_keys
from onetask.project import Project, starter_folder
from onetask.project.files import digest_file, read_text
from onetask.project.paths import normalize_path, walk_files
from onetask.project.source import Source
from onetask.project.trust import Permission
from onetask.schema import Schema, check_schema, find_violations

Blame = Callable[[str, str], Problem | str]  # makes a message and a hint into an error at the place that named a file
MESSAGES = "runtime/messages.yaml"
GENERAL = "general-purpose"  # the one built-in prompt that is meant as a subagent
# The digests of earlier built-in files that were unsafe. An unedited copy of one gives way to today's.
_WITHDRAWN = {"workflows/build.yaml": "ee2ca5d929f43e06"}  # it gave its agents the whole network


def _unplaced(message: str, hint: str) -> str:
    return f"{message[0].upper()}{message[1:]}. {hint}".strip()


class Library:
    def __init__(self, project: Project, folder: Path | None = None) -> None:
        """`folder` is where an agent is to work outside any workflow. Other tools' files are found there too."""
        self.project = project
        self.folders = list(
            dict.fromkeys([*(discovery.up_to_repository(folder.resolve()) if folder else ()), project.root])
        )
        self.unreadable: list[Problem] = []  # what is wrong in other tools' agent files, once `subagents` has read them
        self.own, self.built_in = project.root / "prompts", starter_folder() / "prompts"
        self.read_outside: set[Permission] = set()  # for files elsewhere, to which a link or `extends` has led
        self._prompts: dict[Path, Prompt] = {}
        self._tables: dict[str, dict[str, Any]] = {}

    def files(self) -> list[str]:
        return sorted({*walk_files(self.own), *walk_files(self.built_in)})

    def prompt_names(self) -> list[str]:
        names = (name for name in self.files() if name.endswith(".md") and not name.startswith("skills/"))
        return [name[:-3] for name in names if Path(name).name != "README.md"]

    @cached_property
    def skills(self) -> Skills:
        """The home's are a person's own, so they go only to an agent that names them."""
        found, near = Skills(), (folder / shelf for folder in self.folders for shelf in discovery.SKILL_FOLDERS)
        found.shelve(self.project, (self.own / "skills", *near, self.built_in / "skills"), is_offered=True)
        found.shelve(self.project, (Path.home() / shelf for shelf in discovery.SKILL_FOLDERS), is_offered=False)
        return found

    @cached_property
    def subagents(self) -> dict[str, Prompt]:
        """What Task can start. They are read once, so an agent cannot write one and then start it."""
        found = self._shelved(self.folders)
        for name in self.prompt_names():
            is_own = (self.own / f"{name}.md").is_file()
            if not name.startswith(("gates/", "runtime/")) and (is_own or (name == GENERAL and name not in found)):
                with suppress(BadInput):  # `agents check` reports it
                    found[name] = self.prompt(name)
        return {
            name: agent
            for name, agent in sorted(found.items())
            if None not in agent.inputs.values() and agent.get("disable-model-invocation") is not True
        }

    def shadowed(self, name: str) -> Problem | None:
        """A warning, if another tool's agent has the name of one under `prompts/`."""
        paths = (path for path in discovery.agent_files(self.folders) if discovery.agent_name(path) == name)
        if (path := next(paths, None)) and self._locate(f"{name}.md"):
            return Problem(self.project.name_of(path), None, f"'{name}' means prompts/{name}.md", "Give this path.")
        return None

    def workflow_names(self) -> list[str]:
        return [Path(name).stem for name in self.files() if name.startswith("workflows/") and _is_yaml(name)]

    def source(self, name: str, blame: Blame = _unplaced) -> Source:
        if not (path := self._locate(name.removeprefix("prompts/"))):
            alike = [known for known in self.files() if Path(known).parent == Path(name).parent]
            raise BadInput(blame(f"there is no '{name}' under prompts/", suggest(name, alike or self.files())))
        return self._read(path)

    def workflow_source(self, name: str) -> Source:
        if not (path := self._locate(f"workflows/{name}.yaml") or self._locate(f"workflows/{name}.yml")):
            raise BadInput(
                f"There is no workflow '{name}' in prompts/workflows/. {suggest(name, self.workflow_names())}"
            )
        return self._read(path)

    def prompt(self, name: str, blame: Blame = _unplaced, folders: Iterable[Path] = ()) -> Prompt:
        """By its name under `prompts/`, by a path from one of `folders` or the project, or by another tool's name."""
        return self._load(self._find(name, blame, folders), ())

    def table(self, name: str, entry: Schema) -> dict[str, Any]:
        """A built-in YAML map with the project's entries laid over it, so that an old copy misses no new entry."""
        if name not in self._tables:
            merged = dict(self._read(self.built_in / name).load())
            if (self.own / name).is_file():
                source = self._read(self.own / name)
                own = source.load() or {}
                if found := find_violations(own, {"type": "object", "additionalProperties": entry}):
                    raise BadInput(*(source.problem(fault.where, fault.message, fault.hint) for fault in found))
                for key, value in own.items():  # an entry that names no other id only amends the built-in one
                    amends = isinstance(value, dict) and "id" not in value
                    merged[key] = {**merged.get(key, {}), **value} if amends else value
            self._tables[name] = merged
        return self._tables[name]

    def message(self, name: str, /, **values: Any) -> str:
        """Words that the runtime itself says to a model."""
        try:
            return templates.render(self.table(MESSAGES, {"type": "string"})[name], values).strip("\n").rstrip()
        except templates.TemplateError as mistake:
            raise BadInput(self.source(MESSAGES).problem([name], mistake.message, mistake.hint)) from mistake

    def vet_messages(self) -> None:
        """A project's own wording may use only the names that the built-in wording does."""
        built_in = self._read(self.built_in / MESSAGES).load()
        for name, text in self.table(MESSAGES, {"type": "string"}).items():
            try:
                if name not in built_in:
                    raise templates.TemplateError(f"there is no message '{name}'", suggest(name, built_in))
                if text != built_in[name]:
                    templates.validate(text, templates.variables_in(built_in[name]))
            except templates.TemplateError as mistake:
                raise BadInput(self.source(MESSAGES).problem([name], mistake.message, mistake.hint)) from mistake

    def is_built_in(self, source: Source) -> bool:
        """Whether this file is a built-in one, or an unedited copy of it."""
        original = starter_folder() / source.name
        return (
            bool(normalize_path(source.name)) and _is_file(original) and read_text(original, source.name) == source.text
        )

    def note_if_outside(self, named_by: Path, path: Path) -> None:
        """A project's file may lead to any file of the user's, which would then be sent to a model."""
        homes = (*self.folders, starter_folder())
        if any(map(named_by.is_relative_to, self.folders)) and not any(map(path.resolve().is_relative_to, homes)):
            action = "have a file outside the project read as a prompt"
            self.read_outside.add(Permission(self.project.name_of(named_by), action, (str(path.resolve()),)))

    def _locate(self, name: str) -> Path | None:
        places = (self.own / name, self.built_in / name) if normalize_path(name) else ()
        is_withdrawn = name in _WITHDRAWN and digest_file(self.own / name) == _WITHDRAWN[name]
        return next(filter(_is_file, places[1:] if is_withdrawn else places), None)

    def _read(self, path: Path) -> Source:
        built_in = path.is_relative_to(self.built_in)
        self.note_if_outside(Path(os.path.normpath(path)), path)
        name = f"prompts/{path.relative_to(self.built_in).as_posix()}" if built_in else self.project.name_of(path)
        return Source(name, discovery.read_instructions(path, name))

    def _find(self, name: str, blame: Blame, folders: Iterable[Path]) -> Path:
        by_name = self._locate(f"{name.removeprefix('prompts/').removesuffix('.md')}.md")
        by_path = next(filter(_is_file, (folder / name for folder in (*folders, self.project.root))), None)
        if path := (by_path or by_name) if name.endswith(".md") else by_name:
            return path
        files = discovery.agent_files([*self.folders, Path.home()])
        by_file = (path for path in files if discovery.agent_name(path) == name)
        if path := next(by_file, None) or next((path for path in files if self._stated_name(path) == name), None):
            return path
        if by_path:  # last, since a script may well have an agent's name
            return by_path
        hint = suggest(name, [*map(discovery.agent_name, files), *self.prompt_names()])
        raise BadInput(blame(f"there is no prompt '{name}', under prompts/ or .claude/agents/, or as a file", hint))

    def _stated_name(self, path: Path) -> object:
        with suppress(BadInput):
            head = self._read(path).split()[0]
            return head and read_keys(head).values.get("name")
        return None

    def _shelved(self, folders: Iterable[Path]) -> dict[str, Prompt]:
        found: dict[str, Prompt] = {}
        for path in discovery.agent_files(folders):
            try:
                agent = self._load(path, ())
                found.setdefault(agent.name, agent)
            except BadInput as error:
                self.unreadable += [one for one in error.causes if isinstance(one, Problem)]
        return found

    def _load(self, path: Path, heirs: tuple[Path, ...]) -> Prompt:
        if path in self._prompts:
            return self._prompts[path]
        source = self._read(path)
        head, body = source.split()
        own = read_header(head) if head else Header()
        parent = self._parent(own, path, heirs)
        header = _inherit(parent.header, own) if parent else own
        part = PromptBody(body, "inputs" in header.values)
        if part.is_template:
            with part.blamed():
                templates.validate(body.text, header.values["inputs"])
        name = str(own.values.get("name") or discovery.agent_name(path))
        parts = (*(parent.parts if parent else ()), part)
        self._prompts[path] = Prompt(name, source.name, header, parts, self._output(header))
        return self._prompts[path]

    def _parent(self, own: Header, path: Path, heirs: tuple[Path, ...]) -> Prompt | None:
        if "extends" not in own.values:
            return None

        def blame(message: str, hint: str) -> Problem:
            return own.sources["extends"].problem(["extends"], message, hint)

        parent = self._find(own.values["extends"], blame, [path.parent])
        self.note_if_outside(Path(os.path.normpath(path)), parent)
        if parent.resolve() in (one.resolve() for one in (*heirs, path)):
            raise BadInput(blame(f"extending '{own.values['extends']}' leads back to this prompt", "Remove one link."))
        return self._load(parent, (*heirs, path))

    def _output(self, header: Header) -> Schema | None:
        if "output" not in header.values:
            return None
        schema, source, where = header.values["output"], header.sources["output"], ["output"]
        if isinstance(schema, str):
            source, where = self.source(schema, lambda *words: header.sources["output"].problem(["output"], *words)), []
            schema = source.load()
        if found := check_schema(schema):
            raise BadInput(*(source.problem([*where, *fault.where], fault.message, fault.hint) for fault in found))
        return dict(schema)


def _inherit(parent: Header, own: Header) -> Header:
    values = {**parent.values, **own.values}
    if "inputs" in values:  # the parent's body still needs the parent's inputs
        values["inputs"] = {**parent.values.get("inputs", {}), **own.values.get("inputs", {})}
    return Header(values, {**parent.sources, **own.sources}, [*parent.warnings, *own.warnings])


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # a task typed where the name belongs may be too long for a path
        return False


def _is_yaml(name: str) -> bool:
    return name.endswith((".yaml", ".yml"))
