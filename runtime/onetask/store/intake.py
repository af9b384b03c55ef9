"""The brief and the supporting files that a person hands in."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Self

import regex

from onetask.errors import BadInput, Problem, Remedy
from onetask.project import BRIEF, SOURCES, WorkspacePaths, documents, limits
from onetask.project.content import Content
from onetask.project.documents import DOCUMENT_ENDINGS
from onetask.project.files import (
    document_kind,
    encoding_warnings,
    guess_encoding,
    read_bytes,
    read_text,
    storable,
    unix_newlines,
    write_atomic,
)
from onetask.project.paths import glob_matches, is_clutter
from onetask.store.files import DiskFiles
from onetask.words import count, some

BRIEF_ENDINGS = (".md", ".markdown", ".txt", *DOCUMENT_ENDINGS)
_LIKELY_ENCODING = 0.1  # chardet's confidence


def text_of(name: str, raw: bytes, warn: Callable[[Problem], object] = lambda doubt: None) -> str:
    """Returns the text of a file that is handed in. `warn` is called if its encoding is in doubt."""
    content = Content(name, raw)
    if (words := content.words()) is None:
        message = f"is neither text nor a document ({', '.join(DOCUMENT_ENDINGS)})"
        raise BadInput(Problem(name, None, message, documents.RESAVE_HINT))
    for doubt in () if content.is_document else encoding_warnings(name, raw):
        warn(doubt)
    return words


def source(name: str, raw: bytes) -> Content:
    """Returns a supporting file, under a name that a pattern matches and that can be a label."""
    plain = regex.sub(r"[^\w .()-]", "_", PureWindowsPath(name).name).lstrip(". ").rstrip()
    content = Content(SOURCES + (plain.encode()[-200:].decode(errors="ignore").lstrip(". ") or "source"), raw)
    if is_clutter(content.path.removeprefix(SOURCES)):
        message = "is named like a backup or a system's file, which are not read"
        raise BadInput(Problem(name, None, message, "Rename it."))
    if not content.is_image and not text_of(name, raw).strip():
        raise BadInput(Problem(name, None, "is empty", "Leave it out, or choose another file."))
    return content


def read_source(file: str) -> Content:
    return source(file, read_bytes(Path(file), file))


@dataclass(frozen=True)
class Intake:
    """What one run is handed. It never replaces a brief or a supporting file that is already there."""

    brief: str | None = None
    sources: list[Content] = field(default_factory=list)
    brief_file: str | None = None  # the name of the file that the brief was read from

    @classmethod
    def read(
        cls,
        brief: str | os.PathLike[str] | None,
        sources: Sequence[str | os.PathLike[str] | Content],
        warn: Callable[[Problem], object],
    ) -> Self:
        """Reads what a caller hands in. A brief that is a `str` is the text itself, and a path names its file."""
        text, file = None, None
        if isinstance(brief, str):
            text = unix_newlines(storable(brief)).removeprefix("\N{BYTE ORDER MARK}")
            if len(words := text.split()) == 1 and words[0].lower().endswith(BRIEF_ENDINGS):
                remedy = Remedy("give_brief", "Give its text instead.", "To use its text, pass it as a Path.")
                raise BadInput(f"The brief '{words[0]}' looks like a file's name.", remedy=remedy)
        elif brief is not None:
            file = os.fspath(brief)
            text = text_of(file, read_bytes(Path(file), file), warn)
        return cls(text, [one if isinstance(one, Content) else read_source(os.fspath(one)) for one in sources], file)

    def preview(self, files: DiskFiles) -> None:
        """Checks it, and has `files` see it as if it were stored. Nothing is written."""
        self._validate(files)
        for content in (*self.sources, *([] if self.brief is None else [Content(BRIEF, self.brief.encode())])):
            files.suppose(content)

    def store(self, files: DiskFiles) -> None:
        """Writes it into the workspace. The caller holds the workspace's lock."""
        workspace = files.workspace
        workspace.folder.mkdir(parents=True, exist_ok=True)
        self._validate(files)  # again, now that no other run can store a brief
        for content in (one for one in _handed_in(files) if one.text and not one.is_document):
            encoding_warnings(workspace.file_name(content.path), content.raw)  # this raises if it cannot be read
        if self.brief is not None and not stored_brief(workspace):
            write_atomic(workspace.folder / BRIEF, self.brief.strip("\n") + "\n")
        for content in (one for one in self.sources if files.latest(one.path) is None):
            files.require_inside(content.path)
            write_atomic(workspace.folder / content.path, content.raw)

    def _validate(self, files: DiskFiles) -> None:
        brief, stored, name = self.brief, stored_brief(files.workspace), files.workspace.file_name(BRIEF)
        if brief is not None and not brief.strip():
            raise BadInput("The brief is empty. Say what you want made.")
        if brief is not None and stored and not documents.is_same_text(stored, brief.strip()):
            message = f"{name} already holds a different brief, and it was not replaced."
            if self.brief_file:
                message = f"{message} {misreading_hint(stored, brief, self.brief_file)}"
            advice = "Edit or delete that file to change this work, or start other work"
            remedy = Remedy("new_workspace", f"{advice} under another name.", f"{advice} with --workspace NAME.")
            raise BadInput(message, remedy=remedy)
        if brief is None and not stored and files.is_read(BRIEF):
            in_terminal = f"Give it in quotes after the workflow's name, as --brief FILE, or in {name}."
            raise BadInput("There is no brief.", remedy=Remedy("give_brief", f"Write one in {name}.", in_terminal))
        if problems := list(self._source_problems(files)):
            raise BadInput(*problems)

    def _source_problems(self, files: DiskFiles) -> Iterator[str]:
        seen: dict[str, str] = {}
        for content in self.sources:
            name, there = files.workspace.file_name(content.path), files.latest(content.path)
            if not files.is_read(content.path):
                yield f"This workflow would not read {content.path}. Add {SOURCES} to the reads of a step."
            elif seen.setdefault(content.path.casefold(), content.digest) != content.digest:
                yield f"Two supporting files would both be {name}. Rename one."
            elif there and there.digest != content.digest:
                yield f"{name} is already there, and differs. Remove it first, or rename yours."


def misreading_hint(stored: str, given: str, file: str) -> str:
    """Says where a stored brief differs from a file's text, and how that can be though nobody changed either."""
    old, new = documents.first_difference(stored, given)
    return f"It has '{old}' where {file} has '{new}'. If you changed neither, {file} was misread when it was stored."


def doubts(files: DiskFiles) -> Iterator[Problem]:
    """Yields what to warn of before any call: what is left out or may be misread, and what will cost much."""
    yield from reading_doubts(files)
    in_passages = files.patterns.in_passages
    sources = (content for content in _handed_in(files) if content.path.startswith(SOURCES))
    size = sum(len(one.shown_text) for one in sources if not (in_passages and glob_matches(in_passages, one.path)))
    if size > limits.SOURCE_CHARACTERS:
        message = f"holds {size:,} characters, and each call that reads them pays for them"
        yield Problem(files.workspace.file_name(SOURCES), None, message, "Keep only the pages that matter.")


def reading_doubts(files: DiskFiles) -> Iterator[Problem]:
    """Yields a problem for each file that was handed in and cannot be read, is read in part, or may be misread."""
    yield from garbled_brief(files)
    for content in _handed_in(files):
        name, found = files.workspace.file_name(content.path), list[Problem]()
        try:
            words = text_of(name, content.raw, found.append)
        except BadInput as error:
            yield from (cause for cause in error.causes if isinstance(cause, Problem))
            continue
        yield from found
        if pages := documents.POSSIBLE_SCAN.findall(words):
            message = f"may be a scan whose words were not read, on {'pages' if pages[1:] else 'page'} {some(pages)}"
            yield Problem(name, None, message, documents.OCR_HINT)
        # A brief is stored as text, with the marks of the document that it came from.
        if (content.is_document or content.path == BRIEF) and documents.OMISSION.search(words):
            listed = ", ".join(count(number, kind) for kind, number in documents.omissions(words).items())
            mend = "in place of its mark in that file" if content.path == BRIEF else "in the brief"
            hint = f"If any of it matters, put it into words {mend}."
            yield Problem(name, None, f"is read with these left out: {listed}", hint)
        if document_kind(content.raw) == "pdf" and regex.search(r"[\p{Arabic}\p{Hebrew}]{3}", words):
            message = "is a PDF with right-to-left text, whose words may be read out of order"
            yield Problem(name, None, message, "Give it as .docx or as text, if you can.")


def garbled_brief(files: DiskFiles) -> Iterator[Problem]:
    """Yields a problem if the brief is text in another script that was read as Windows-1252, and stored so."""
    lines = []
    with suppress(BadInput):  # it is too large, which the step that reads it reports
        if files.is_read(BRIEF) and (content := files.get(BRIEF)):
            lines = (content.text or "").split("\n")
    odd = {number: line for number, line in enumerate(lines, 1) if regex.search("[\xa1-\xff]{4}", line)}
    raw = "\n".join(odd.values()).encode("cp1252", "ignore")
    encoding, confidence = guess_encoding(raw)
    meant = raw.decode(encoding, "replace") if encoding and confidence >= _LIKELY_ENCODING else ""
    if regex.search(r"[^\P{L}\p{Latin}]{2}", meant):
        number, line = min(odd.items())
        message = f"looks like {encoding} text that was misread: '{line[:30]}' may be '{meant.splitlines()[0][:30]}'"
        hint = "Correct it, or delete it and give the original again with --brief."
        yield Problem(files.workspace.file_name(BRIEF), number, message, hint)


def _handed_in(files: DiskFiles) -> Iterator[Content]:
    """Yields the brief, the supporting files and any other documents that the workflow reads, but no image."""
    for path in files.names():
        # The documents in an app's repository are its assets.
        is_document = path.lower().endswith(DOCUMENT_ENDINGS) and not files.patterns.repository
        if (path == BRIEF or path.startswith(SOURCES) or is_document) and files.is_read(path):
            with suppress(BadInput):  # it is too large, which the step that reads it reports
                if (content := files.get(path)) and not content.is_image:
                    yield content


def stored_brief(workspace: WorkspacePaths) -> str:
    """Returns the brief that a workspace holds, which is empty if it has none."""
    path = workspace.folder / BRIEF
    return read_text(path, workspace.file_name(BRIEF)).strip() if path.exists() else ""
