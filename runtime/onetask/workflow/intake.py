"""What a person hands in to start from: a brief, and supporting files."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PureWindowsPath

import regex

from onetask.errors import BadInput, Problem
from onetask.project import limits
from onetask.project.content import Content
from onetask.project.documents import is_pdf
from onetask.project.files import digest, read_text, write_atomic
from onetask.project.layout import BRIEF, SOURCES, Workspace
from onetask.project.paths import matches
from onetask.workflow.state import State


def words_of(name: str, raw: bytes) -> str:
    """The text of a file that is handed in."""
    words = Content(name, raw).words()
    if words is None or words.startswith("{\\rtf"):
        hint = "Save it as .docx, as a PDF with no password, or as plain text."
        raise BadInput(Problem(name, None, "is not a text file, a .docx or a PDF", hint))
    return words


def source(name: str, raw: bytes) -> Content:
    """A supporting file, under a name that a pattern matches and that can be a label."""
    plain = regex.sub(r"[^\w .()-]", "_", PureWindowsPath(name).name).lstrip(". ").rstrip()
    content = Content(SOURCES + (plain.encode()[-200:].decode(errors="ignore").lstrip(". ") or "source"), raw)
    if not content.is_image and not words_of(name, raw).strip():
        raise BadInput(Problem(name, None, "is empty", "Leave it out, or choose another file."))
    return content


@dataclass(frozen=True)
class Intake:
    brief: str | None = None
    sources: list[Content] = field(default_factory=list)

    def suppose(self, state: State) -> None:
        """Have the state see it, though nothing is written."""
        self._vet(state)
        for content in (*self.sources, *([] if self.brief is None else [Content(BRIEF, self.brief.encode())])):
            state.files.suppose(content)

    def store(self, state: State) -> None:
        workspace = state.workspace
        workspace.folder.mkdir(parents=True, exist_ok=True)
        self._vet(state)  # again, now that no other run can write one
        if self.brief is not None and not stored_brief(workspace):
            write_atomic(workspace.folder / BRIEF, self.brief.strip("\n") + "\n")
        for content in (one for one in self.sources if state.files.latest(one.path) is None):
            state.files.require_inside(content.path)
            write_atomic(workspace.folder / content.path, content.raw)

    def _vet(self, state: State) -> None:
        brief, stored, name = self.brief, stored_brief(state.workspace), state.workspace.file_name(BRIEF)
        if brief is not None and not brief.strip():
            raise BadInput("The brief is empty. Say what you want made.")
        if brief is not None and stored and digest(stored) != digest(brief.strip()):
            hint = "Edit that file to change this work, or start other work with --workspace NAME."
            raise BadInput(f"{name} already holds a different brief, and it was not replaced. {hint}")
        if brief is None and not stored and is_read(state, BRIEF):
            raise BadInput(
                f"There is no brief. Give it in quotes after the workflow's name, as --brief FILE, or in {name}."
            )
        if problems := list(self._source_problems(state)):
            raise BadInput(*problems)

    def _source_problems(self, state: State) -> Iterator[str]:
        seen: dict[str, str] = {}
        for content in self.sources:
            name, there = state.workspace.file_name(content.path), state.files.latest(content.path)
            if not is_read(state, content.path):
                yield f"This workflow would not read {content.path}. Add {SOURCES} to the reads of a step."
            elif seen.setdefault(content.path.casefold(), content.digest) != content.digest:
                yield f"Two supporting files would both be {name}. Rename one."
            elif there and there.digest != content.digest:
                yield f"{name} is already there, and differs. Remove it first, or rename yours."


def is_read(state: State, path: str) -> bool:
    return any(matches(entry.pattern(one), path) for entry in state.workflow.entries for one in entry.shown)


def doubts(state: State) -> Iterator[Problem]:
    """Supporting files that no model can be shown, that may be misread, or that will cost much."""
    size = 0
    for path in (name for name in state.files.names() if name.startswith(SOURCES) and is_read(state, name)):
        name = state.workspace.file_name(path)
        try:
            if (content := state.files.get(path)) and not content.is_image:
                size += len(words := words_of(name, content.raw))
                if is_pdf(content.raw) and regex.search(r"[\p{Arabic}\p{Hebrew}]{3}", words):
                    message = "is a PDF with right-to-left text, whose words may be read out of order"
                    yield Problem(name, None, message, "Give it as .docx or as text, if you can.")
        except BadInput as error:
            yield from (cause for cause in error.causes if isinstance(cause, Problem))
    if size > limits.SOURCE_CHARACTERS:
        message = f"holds {size:,} characters, and each call that reads them pays for them"
        yield Problem(state.workspace.file_name(SOURCES), None, message, "Keep only the pages that matter.")


def stored_brief(workspace: Workspace) -> str:
    path = workspace.folder / BRIEF
    return read_text(path, workspace.file_name(BRIEF)).strip() if path.exists() else ""
