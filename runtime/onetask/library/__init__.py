"""Finds and loads the files under `prompts/`: a project's own first, and then the built-in ones."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from onetask.errors import BadInput, Problem, suggest
from onetask.library import discovery, templates
from onetask.library.discovery import Skills
from onetask.library.prompt import Header, Prompt, PromptBody, read_header, read_keys
from onetask.project import Project, starter_folder
from onetask.project.files import digest_file, read_text, require_known_format
from onetask.project.paths import normalize_path, walk_files
from onetask.project.source import Source
from onetask.project.trust import Permission
from onetask.schema import Schema, check_schema, find_violations

Blame = Callable[[str, str], Problem | str]  # turns a message and a hint into an error at the place that named a file
ORIGINS = "prompts/.origins.yaml"
MESSAGES = "runtime/messages.yaml"
_GENERAL_AGENT = "general-purpose"  # the one built-in prompt that is meant as a subagent
# The digests of earlier built-in files that were unsafe. A project's unedited copy of one is passed over.
_WITHDRAWN = {"workflows/build.yaml": "ee2ca5d929f43e06"}  # it gave its agents the whole network
_parse_built_in = lru_cache(maxsize=8)(Source.load)  # every Library in a process has the same built-in tables


def _without_place(message: str, hint: str) -> str:
    return f"{message[0].upper()}{message[1:]}. {hint}".strip()


class Library:
    """The agents, workflows, skills and messages that a project can use. A file of its own replaces a built-in one."""

    def __init__(self, project: Project, folder: Path | None = None) -> None:
        """`folder` is where an agent is to work outside any workflow. Other tools' files are looked for there too."""
        self.project = project
        near = discovery.up_to_repository(folder.resolve()) if folder else []
        self.folders: list[Path] = list(dict.fromkeys([*near, project.root]))
        self.unreadable: list[Problem] = []  # what is wrong in other tools' agent files, once `subagents` has read them
        self.own, self.built_in = project.root / "prompts", starter_folder() / "prompts"
        self.read_outside: set[Permission] = set()  # the consent needed for the outside files that were read
        self.paths_tried: set[Path] = set()  # where a prompt's name was tried as a path, found or not
        self._prompts: dict[Path, Prompt] = {}
        self._tables: dict[str, dict[str, Any]] = {}

    def files(self) -> list[str]:
        """Returns the name of every file under `prompts/`, the project's own or built in."""
        return sorted({*walk_files(self.own), *walk_files(self.built_in)})

    def prompt_names(self) -> list[str]:
        names = (name for name in self.files() if name.endswith(".md") and not name.startswith("skills/"))
        return [name[:-3] for name in names if Path(name).name != "README.md"]

    @cached_property
    def skills(self) -> Skills:
        """Every skill. Those in the user's home are personal, so they go only to an agent that names them."""
        found, near = Skills(), (folder / place for folder in self.folders for place in discovery.SKILL_FOLDERS)
        found.add_from(self.project, (self.own / "skills", *near, self.built_in / "skills"), is_offered=True)
        found.add_from(self.project, (Path.home() / place for place in discovery.SKILL_FOLDERS), is_offered=False)
        return found

    @cached_property
    def subagents(self) -> dict[str, Prompt]:
        """The agents that the Task tool can start. They are read once, so an agent cannot write one and start it."""
        found: dict[str, Prompt] = {}
        for path in discovery.agent_files(self.folders):
            try:
                agent = self._load(path, ())
                found.setdefault(agent.name, agent)
            except BadInput as error:
                self.unreadable += [one for one in error.causes if isinstance(one, Problem)]
        for name in (name for name in self.prompt_names() if not name.startswith(("gates/", "runtime/"))):
            if (self.own / f"{name}.md").is_file() or (name == _GENERAL_AGENT and name not in found):
                with suppress(BadInput):  # `agents check` reports it
                    found[name] = self.prompt(name)
        return {
            name: agent
            for name, agent in sorted(found.items())
            if None not in agent.inputs.values() and agent.get("disable-model-invocation") is not True
        }

    def shadowed(self, name: str) -> Problem | None:
        """Returns a warning if another tool's agent has the same name as one under `prompts/`."""
        paths = (path for path in discovery.agent_files(self.folders) if discovery.agent_name(path) == name)
        if (path := next(paths, None)) and self._path_under_prompts(f"{name}.md"):
            return Problem(self.project.name_of(path), None, f"'{name}' means prompts/{name}.md", "Give this path.")
        return None

    def workflow_names(self) -> list[str]:
        names = (name for name in self.files() if name.startswith("workflows/"))
        return [Path(name).stem for name in names if name.endswith((".yaml", ".yml"))]

    def source(self, name: str, blame: Blame = _without_place) -> Source:
        """Returns the text of a file under `prompts/`."""
        if not (path := self._path_under_prompts(name.removeprefix("prompts/"))):
            alike = [known for known in self.files() if Path(known).parent == Path(name).parent]
            raise BadInput(blame(f"there is no '{name}' under prompts/", suggest(name, alike or self.files())))
        return self._read(path)

    def workflow_source(self, name: str) -> Source:
        path = self._path_under_prompts(f"workflows/{name}.yaml") or self._path_under_prompts(f"workflows/{name}.yml")
        if not path:
            hint = suggest(name, self.workflow_names())
            raise BadInput(f"There is no workflow '{name}' in prompts/workflows/. {hint}")
        return self._read(path)

    def prompt(self, name: str, blame: Blame = _without_place, folders: Iterable[Path] = ()) -> Prompt:
        """Loads an agent by its name under `prompts/`, by its path, or by the name that another tool gives it.

        A path may start from one of `folders`, or from the project.
        """
        return self._load(self._find_prompt(name, blame, folders), ())

    def table(self, name: str, entry: Schema) -> dict[str, Any]:
        """Returns a built-in YAML map with the project's entries laid over it. `entry` is the schema of each one.

        A project's old copy of the file therefore lacks none of the newer entries.
        """
        if name not in self._tables:
            merged = dict(_parse_built_in(self._read(self.built_in / name)))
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
        """Renders one of the messages that the runtime itself sends to a model."""
        try:
            return templates.render(self.table(MESSAGES, {"type": "string"})[name], values).strip("\n").rstrip()
        except templates.TemplateError as error:
            raise BadInput(self.source(MESSAGES).problem([name], error.message, error.hint)) from error

    def vet_messages(self) -> None:
        """Raises unless the project's own messages exist, and use only the variables that the built-in ones do."""
        built_in = _parse_built_in(self._read(self.built_in / MESSAGES))
        for name, text in self.table(MESSAGES, {"type": "string"}).items():
            try:
                if name not in built_in:
                    raise templates.TemplateError(f"there is no message '{name}'", suggest(name, built_in))
                if text != built_in[name]:
                    templates.validate(text, templates.variables_in(built_in[name]))
            except templates.TemplateError as error:
                raise BadInput(self.source(MESSAGES).problem([name], error.message, error.hint)) from error

    def is_built_in(self, source: Source) -> bool:
        """True if this file is a built-in one, or an unedited copy of it."""
        original = starter_folder() / source.name
        exists = bool(normalize_path(source.name)) and os.path.isfile(original)  # noqa: PTH113
        return exists and read_text(original, source.name) == source.text

    def origins(self) -> dict[str, str]:
        """Returns the digest that each built-in file had when `agents init` copied it, by the copy's name."""
        path = self.project.root / ORIGINS
        stored = Source(ORIGINS, read_text(path, ORIGINS)).load() if path.is_file() else {"copies": {}}
        if isinstance(stored, dict):
            require_known_format(stored.get("format"), ORIGINS)
        if not isinstance(stored, dict) or not isinstance(stored.get("copies"), dict):
            raise BadInput(Problem(ORIGINS, 1, "has no map of copies", "Restore it from git, or delete it."))
        return {name: str(value) for name, value in stored["copies"].items()}

    @cached_property
    def _unedited_views(self) -> set[str]:
        """The copied views, unless one of them is edited. No model reads them, so the latest serve in their place."""
        copied = {name: one for name, one in self.origins().items() if name.startswith("prompts/views/")}
        is_edited = any(digest_file(self.project.root / name) not in (None, one) for name, one in copied.items())
        return set() if is_edited else {name.removeprefix("prompts/") for name in copied}

    def note_if_outside(self, named_by: Path, path: Path) -> None:
        """Notes that consent is needed if a project's file leads outside, by a link or by `extends`.

        It could lead to any file of the user's, which would then be sent to a model.
        """
        homes = (*self.folders, starter_folder())
        if any(map(named_by.is_relative_to, self.folders)) and not any(map(path.resolve().is_relative_to, homes)):
            action = "have a file outside the project read as a prompt"
            self.read_outside.add(Permission(self.project.name_of(named_by), action, (str(path.resolve()),)))

    def _path_under_prompts(self, name: str) -> Path | None:
        places = (self.own / name, self.built_in / name) if normalize_path(name) else ()
        is_withdrawn = name in _WITHDRAWN and digest_file(self.own / name) == _WITHDRAWN[name]
        is_a_mere_copy = name.startswith("views/") and name in self._unedited_views
        return next(filter(os.path.isfile, places[1:] if is_withdrawn or is_a_mere_copy else places), None)

    def _read(self, path: Path) -> Source:
        built_in = path.is_relative_to(self.built_in)
        self.note_if_outside(Path(os.path.normpath(path)), path)
        name = f"prompts/{path.relative_to(self.built_in).as_posix()}" if built_in else self.project.name_of(path)
        return Source(name, discovery.read_instructions(path, name))

    def _find_prompt(self, name: str, blame: Blame, folders: Iterable[Path]) -> Path:
        by_name = self._path_under_prompts(f"{name.removeprefix('prompts/').removesuffix('.md')}.md")
        if by_name and not name.endswith(".md"):
            return by_name
        paths = [folder / name for folder in (*folders, self.project.root)]
        self.paths_tried.update(paths)
        by_path = next(filter(os.path.isfile, paths), None)  # Path.is_file would raise for a task typed as the name
        if name.endswith(".md") and (path := by_path or by_name):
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

    def _load(self, path: Path, children: tuple[Path, ...]) -> Prompt:
        """Loads a prompt's file. `children` are the files being loaded that extend it."""
        if path in self._prompts:
            return self._prompts[path]
        source = self._read(path)
        head, body = source.split()
        own = read_header(head) if head else Header()
        parent = self._parent(own, path, children)
        header = _inherit(parent.header, own) if parent else own
        part = PromptBody(body, "inputs" in header.values)
        if part.is_template:
            with part.blamed():
                templates.validate(body.text, header.values["inputs"])
        name = str(own.values.get("name") or discovery.agent_name(path))
        parts = (*(parent.parts if parent else ()), part)
        self._prompts[path] = Prompt(name, source.name, header, parts, self._output(header))
        return self._prompts[path]

    def _parent(self, own: Header, path: Path, children: tuple[Path, ...]) -> Prompt | None:
        if "extends" not in own.values:
            return None

        def blame(message: str, hint: str) -> Problem:
            return own.sources["extends"].problem(["extends"], message, hint)

        parent = self._find_prompt(own.values["extends"], blame, [path.parent])
        self.note_if_outside(Path(os.path.normpath(path)), parent)
        if parent.resolve() in (one.resolve() for one in (*children, path)):
            raise BadInput(blame(f"extending '{own.values['extends']}' leads back to this prompt", "Remove one link."))
        return self._load(parent, (*children, path))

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
