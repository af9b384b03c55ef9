"""VALIDATION.md: what a skill asserts and the project contradicts. It runs nothing, and blocks nothing."""

from __future__ import annotations

import json
import re
import shlex
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from markdown_it import MarkdownIt

from onetask.errors import BadInput, nearest
from onetask.evals.bundles import Bundle, kept_in
from onetask.evolve.ledger import Change
from onetask.evolve.shapes import Shapes
from onetask.evolve.targets import SKILL, VALIDATION, draft_of
from onetask.library import Library
from onetask.library.header import read_keys
from onetask.library.skills import STEPS, steps_in
from onetask.project.files import decode, write_atomic
from onetask.project.paths import is_glob, matches, overlap, walk
from onetask.project.source import Source
from onetask.review.comments import as_text
from onetask.words import count
from onetask.workflow.load import load_workflow
from onetask.workflow.spec import Step, Workflow, flag_of

Commands = Mapping[str, Collection[str]]  # each of `agents`, with its flags
_SHELLS, _DATA = ("sh", "bash", "shell", "zsh", "console"), ("yaml", "yml", "json")
_BUILT_IN = {"cd", "export", "set", "source", ".", "exit", "if", "then", "else", "fi", "for", "while", "do", "done"}
_WELL_KNOWN = {"agents", "make", "npm", "npx", "node", "git", "python", "python3", "pytest", "pip", "bash", "sh"}
_ENDINGS = "md|ya?ml|json|txt|csv|html|css|[cm]?jsx?|tsx?|py|sh|toml|pdf|docx|xlsx|png|svg"
_PATH = re.compile(rf"(?:\./)?(?:[\w*.-]+/)*[\w*.-]+\.(?:{_ENDINGS})|(?:[\w*.-]+/)+")
_BLANK = re.compile(r"<[\w -]+>|\{\{.*?\}\}|\{\w+\}|\$\{?\w+\}?")


@dataclass(frozen=True)
class Claim:
    place: str  # a file and a line
    kind: str
    text: str
    objection: str | None

    def __str__(self) -> str:
        return f"{self.place}, {self.kind} {self.text}" + (f": {self.objection}" if self.objection else "")


def validate(change: Change, library: Library, commands: Commands) -> list[Claim]:
    """Of the draft as it stands. Returns the claims that are contradicted."""
    files = draft_of(change)
    claims = list(dict.fromkeys(Validator(library, change.opening["step"], files, commands).claims()))
    wrong = [one for one in claims if one.objection]
    parts = [
        f"# What the project says of {as_text(change.name)}",
        f"{count(len(claims), 'claim')} checked, and {len(wrong)} contradicted. This is advice, and blocks nothing: "
        "the skill may name a thing in order to warn of it. Nothing was run, and its reasoning was not checked.",
    ]
    for title, listed in (("Contradicted", wrong), ("Not contradicted", [one for one in claims if one not in wrong])):
        parts += [f"## {title}", "\n".join(f"- {as_text(str(one))}" for one in listed)] if listed else []
    write_atomic(change.folder / VALIDATION, "\n\n".join(parts) + "\n")
    return wrong


@dataclass
class Validator:
    library: Library
    step_name: str
    files: Bundle
    commands: Commands

    def __post_init__(self) -> None:
        self._workflow: Workflow | None = None
        name, _, step = self.step_name.partition("/")
        with suppress(BadInput):
            self._workflow = load_workflow(self.library, name)
        entries = self._workflow.entries if self._workflow else []
        steps = [one for one in entries if isinstance(one, Step)]
        self._step = next((one for one in steps if one.name == step), None)
        read = (one.pattern(shown) for one in entries for shown in one.shown)
        self._patterns = [one for one in read if not is_glob(one.rstrip("/"))]  # a pattern would let anything by
        self._patterns += [pattern for one in steps for pattern in one.write_patterns]
        self._shapes = Shapes(
            [one.schema.value for one in sorted(steps, key=lambda one: one is not self._step) if one.schema]
        )

    def claims(self) -> Iterator[Claim]:
        yield Claim(f"{SKILL}:1", "the step", self.step_name, self._objection_to_the_header())
        for path, text in ((path, one.text) for path, one in self.files.items() if path.endswith(".md") and one.text):
            for token in MarkdownIt(options_update={"html": False}).parse(text):
                start, rows = (token.map or [0])[0] + 1, token.content.split("\n")
                if token.type == "fence":
                    yield from self._of_block(path, start, token.info.strip().lower(), token.content)
                for child in token.children or ():
                    said = str(child.attrs.get("href", child.content))
                    place = f"{path}:{start + next((n for n, row in enumerate(rows) if said in row), 0)}"
                    yield from (Claim(place, *one) for one in self._of_phrase(child.type, said.strip()))

    def _objection_to_the_header(self) -> str | None:
        try:
            head = Source(SKILL, self.files[SKILL].text or "").split()[0]
            steps = steps_in(read_keys(head).values if head else {})
        except BadInput as error:
            return f"no run can load it: {error}"
        if self.step_name not in steps:
            return f"it will not be given the skill, whose frontmatter lacks metadata: {{{STEPS}: {self.step_name}}}"
        return None if self._step else "there is no such step"

    def _of_block(self, path: str, start: int, language: str, text: str) -> Iterator[Claim]:
        if language in _DATA and self._step and self._step.schema:
            objections: list[str | None] = [*self._shapes.of_example(text, language)]
            yield from (Claim(f"{path}:{start}", "the data", f"in {language}", one) for one in objections or [None])
        for number, row in enumerate(text.replace("\\\n", " ").split("\n") if language in _SHELLS else (), 1):
            if language != "console" or row.startswith("$ "):
                yield from (Claim(f"{path}:{start + number}", *one) for one in self._of_line(row.removeprefix("$ ")))

    def _of_phrase(self, kind: str, text: str) -> Iterator[tuple[str, str, str | None]]:
        first, plain = text.partition(" ")[0], _BLANK.sub("*", text).partition("#")[0]
        if kind == "text":  # in prose, only a path with a folder and an ending is surely one
            words = (word.strip("().,;:'\"") for word in text.split())
            yield from (
                self._file(one) for one in words if "/" in one.rstrip("/") and "." in one and _PATH.fullmatch(one)
            )
        elif kind not in ("code_inline", "link_open"):
            return
        elif _PATH.fullmatch(plain):
            yield self._file(plain)
        elif " " in text and (
            first in _WELL_KNOWN or first.startswith("./") or re.match(r"[a-z][\w-]* --?[a-z]", text)
        ):
            yield from self._of_line(text)
        elif re.match(r"--[a-z]", first):
            yield self._flag(first, self._all_flags, "no command of onetask's, and no check of the step,")
        elif self._step and self._step.schema and self._shapes.names_a_field(text):
            yield "the field", text, self._shapes.of_field(text)

    def _of_line(self, line: str) -> Iterator[tuple[str, str, str | None]]:
        for part in re.split(r"&&|\|\||[;|]", _BLANK.sub("*", line)):
            with suppress(ValueError):
                words = [one for one in shlex.split(part, comments=True) if not re.match(r"[A-Z_]+=", one)]
                if words and words[0] not in _BUILT_IN:
                    yield "the command", part.strip(), self._objection_to(words)
                    yield from self._flags_of(words)
                    yield from (
                        self._file(one) for one in words[1:2] if words[0] in _WELL_KNOWN and _PATH.fullmatch(one)
                    )

    def _objection_to(self, words: list[str]) -> str | None:
        program, first = words[0], next((one for one in words[1:] if not one.startswith("-")), "*")
        if program == "agents":
            return _lacking(first, self.commands, "onetask has no such command")
        if "/" in program:
            return self._file(program)[2] or self._lack_of_shell
        if program == "make" and "*" not in first:
            targets = [one for text in self._texts("Makefile") for one in re.findall(r"(?m)^([\w.-]+) *:", text)]
            return _lacking(first, targets, "no Makefile has that target") or self._lack_of_shell
        if program == "npm" and first == "run" and words[2:]:
            return _lacking(words[2], self._npm_scripts(), "no package.json has that script") or self._lack_of_shell
        return self._lack_of_shell if shutil.which(program) else f"{program} is not on this machine's PATH"

    @property
    def _lack_of_shell(self) -> str | None:
        has_none = self._step and "Bash" not in self._step.grant.tools
        return "the step's agent has no shell to run it in" if has_none else None

    def _flags_of(self, words: list[str]) -> Iterator[tuple[str, str, str | None]]:
        """Those of onetask's commands and the project's scripts. Another program would have to be run."""
        flags, script = (
            [one for one in words if re.match(r"--[a-z]", one)],
            "".join(words[:2][-(words[0] in _WELL_KNOWN) :][:1]),
        )
        if words[0] == "agents" and (command := "".join(words[1:2])) in self.commands:
            known = [*self.commands[command], *(self._options if command == "run" else ())]
            yield from (self._flag(one, known, f"`agents {command}` never") for one in flags)
        elif texts := self._texts(re.sub(r"^(\.\.?/)+", "", script)):
            known = re.findall(r"--[\w-]+", " ".join(texts))
            yield from (self._flag(one, known, f"{script} never") for one in flags)

    def _flag(self, given: str, known: Collection[str], who: str) -> tuple[str, str, str | None]:
        return "the flag", given, _lacking(given.partition("=")[0], known, f"{who} names it")

    def _file(self, given: str) -> tuple[str, str, str | None]:
        path = re.sub(r"^(\.\.?/)+", "", given)
        tails = (path, f"**/{path}")
        is_there = any(matches(tail, one) for tail in tails for one in self._paths)
        is_to_come = any(
            overlap(path, one) or one.rpartition("/")[2] == path for one in self._patterns if not one.endswith("/")
        )
        is_to_come = is_to_come or any(path == one for one in self._patterns)
        known = [*self._patterns, *self.files]
        return (
            "the file",
            given,
            None if is_there or is_to_come else _lacking(path, known, "it is nowhere in the project"),
        )

    @cached_property
    def _paths(self) -> list[str]:
        project = self.library.project
        own = (one for one in kept_in(project.root, project) if not one.startswith(("evolve/", ".onetask/")))
        work = (
            f"workspaces/{name}/{one}"
            for name in project.workspace_names()
            for one in kept_in(project.workspace(name).folder, project)
        )
        return [*self.files, *own, *work, *(f"prompts/{one}" for one in walk(self.library.built_in))]

    def _texts(self, name: str) -> list[str]:
        root, named = self.library.project.root, [one for one in self._paths if f"/{one}".endswith(f"/{name}")]
        raws = [
            self.files[one].raw if one in self.files else (root / one).read_bytes()
            for one in named
            if one in self.files or (root / one).is_file()
        ]
        return [text for raw in raws if (text := decode(raw))]

    def _npm_scripts(self) -> list[str]:
        found: list[str] = []
        for text in self._texts("package.json"):
            with suppress(ValueError, AttributeError, TypeError):
                found += json.loads(text).get("scripts", ())
        return found

    @property
    def _options(self) -> list[str]:
        names = self._workflow.options if self._workflow else ()
        return ["--source", *(flag_of(one) for name in names for one in (name, f"no_{name}"))]

    @cached_property
    def _all_flags(self) -> list[str]:
        own = re.findall(r"--[\w-]+", f"{self._step.placed.value} {self._step.agent.body}") if self._step else []
        return [*own, *self._options, *(flag for flags in self.commands.values() for flag in flags)]


def _lacking(name: str, known: Collection[str], objection: str) -> str | None:
    if name in known or name == "*":
        return None
    return f"{objection}; the nearest is {close}" if (close := nearest(name, known, 0.75)) else objection
