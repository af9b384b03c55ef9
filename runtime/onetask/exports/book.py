"""Builds a book from a workspace: one edition of the work, as pages that any format can lay out."""

from __future__ import annotations

import io
import re
import unicodedata
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from onetask.engine.snapshot import Snapshot
from onetask.engine.status import Status
from onetask.errors import BadInput, Problem
from onetask.project.content import Content
from onetask.project.misreadings import find_misreadings
from onetask.reports.progress import Readiness
from onetask.schema import find_violations
from onetask.views import Reader
from onetask.views.markup import phrase, writable
from onetask.views.quiz_order import balanced, exactly
from onetask.views.reader import Names


class NothingYet(BadInput):
    """The work holds nothing for this edition or this format."""


@dataclass(frozen=True)
class Question:
    html: str
    options: list[str]  # HTML too, each a paragraph: Moodle takes a bare 0 for nothing, and %5% for a weight
    answer: int  # its place among the options
    explanation: str  # HTML


@dataclass(frozen=True)
class Quiz:
    title: str
    questions: list[Question]

    def named(self) -> list[tuple[str, Question]]:
        """By names that sort in order in a question bank."""
        return [(f"{self.title[:200]} ({number:02})", one) for number, one in enumerate(self.questions, 1)]


@dataclass(frozen=True)
class Page:
    name: str  # unique in the book, and only of a-z, 0-9 and '-'
    title: str  # plain text; the HTML does not repeat it, and its headings begin at h2
    section: str  # pages that follow one another in one section belong together; it may be empty
    html: str
    is_teachers: bool = False  # learners must not see it
    is_wide: bool = False  # it prints best across the sheet
    quiz: Quiz | None = None  # the same questions with their key, which only the teacher's edition has


@dataclass(frozen=True)
class Book:
    """No text in it holds a character that XML forbids."""

    name: str  # of its workspace
    title: str
    edition: str  # its name, for readers
    is_teachers: bool
    language: str  # a BCP 47 tag
    is_rtl: bool
    cover: str  # HTML for under the title. It holds `open_points` too
    contents: str  # the word for a table of contents
    whole: str  # and for all the pages as one
    pages: list[Page]
    open_points: list[str]  # gates that are open, and approved files that have gone stale
    credit: str = ""  # who or what made it, in plain text. The cover holds it too

    @property
    def sections(self) -> list[tuple[str, list[Page]]]:
        return [(section, list(pages)) for section, pages in groupby(self.pages, lambda page: page.section)]


def zipped(files: Mapping[str, bytes]) -> bytes:
    made = io.BytesIO()
    with zipfile.ZipFile(made, "w") as archive:
        for name, raw in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o644 << 16
            archive.writestr(member, raw, zipfile.ZIP_DEFLATED)
    return made.getvalue()


def bind(state: Snapshot, is_teachers: bool) -> Book:
    name = state.workflow.name
    reader = Reader(state.session.library, name, state.files, balanced)
    if "book" not in reader.settings:
        raise BadInput(
            f"The workflow '{name}' does not say how to export it. Name a `book` in prompts/views/{name}.yaml."
        )
    survey = Status(state)
    binder, points = _Binder(state, survey, reader, is_teachers), Readiness(state, survey).open_points(Names(reader))
    reader.run(
        reader.settings["book"],
        teacher=is_teachers,
        open_points=points,
        credit=(credit := _line(reader.said("credit"))),
        **{"has": binder.has, "part": reader.part, "cover": binder.cover, "page": binder.page},
    )
    if not binder.pages:
        go_on = f"agents run {name} --workspace {state.workspace.name}"
        edition = "teacher's" if is_teachers else "student's"
        raise NothingYet(
            f"There is nothing for the {edition} edition in '{state.workspace.name}' yet. Go on first: {go_on}"
        )
    language, is_rtl = reader.language
    return Book(
        state.workspace.name,
        _line(reader.said("title")) or state.workspace.name,
        _line(reader.label("Teacher's edition" if is_teachers else "Student's edition")),
        is_teachers,
        language,
        is_rtl,
        binder.front,
        _line(reader.label("Contents")),
        _line(reader.label("Everything on one page, for printing")),
        binder.pages,
        list(map(_line, points)),
        credit,
    )


class _Binder:
    """What the `book` view calls."""

    def __init__(self, state: Snapshot, survey: Status, reader: Reader, is_teachers: bool) -> None:
        self._state, self._survey, self._reader, self._is_teachers = state, survey, reader, is_teachers
        self.pages: list[Page] = []
        self.front = ""

    def has(self, path: str) -> bool:
        """A file that has lost its shape stops the export: its view could leave a part out, or show a hidden one."""
        writer, content = self._survey.writer_of(path), self._state.files.get(path)
        if content is None:
            return False
        if writer and (problems := self._misshapen(content, writer.unit.schema or {})):
            raise BadInput(*problems)
        for doubt in find_misreadings(content):
            problem = replace(doubt.problem, file=self._state.workspace.file_name(path))
            if doubt.is_likely:
                raise BadInput(problem)
            self._state.session.warn(problem)
        return True

    def cover(self, caller: Callable[[], str]) -> str:
        self.front = writable(caller())
        return ""

    def page(
        self,
        name: str,
        title: str,
        caller: Callable[[], str],
        section: str = "",
        teacher: bool = False,
        wide: bool = False,
        quiz: str | None = None,
    ) -> str:
        if teacher and not self._is_teachers:
            return ""
        taken, plain = (
            {page.name for page in self.pages} | {"index", "all"},
            re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-"),
        )
        unique = next(
            one for n in range(1, len(taken) + 2) if (one := f"{plain or 'page'}{f'-{n}' * (n > 1)}") not in taken
        )
        key = self._quiz(quiz, _line(title)) if quiz and self._is_teachers else None
        html = self._reader.directed(writable(caller()))
        self.pages.append(Page(unique, _line(title), _line(section), html, teacher, wide, key))
        return ""

    def _misshapen(self, content: Content, schema: dict[str, Any]) -> list[Problem]:
        name = self._state.workspace.file_name(content.path)
        if content.text is None:
            return [Problem(name, None, "is not a text file", "Save it as plain text, in UTF-8.")]
        found = find_violations(content.data, _shape(schema))[:5]
        return [Problem(name, content.line(fault.where), fault.message, fault.hint) for fault in found]

    def _quiz(self, path: str, title: str) -> Quiz | None:
        questions = []
        for number, one in enumerate(self._reader.values(f"{path}#questions"), 1):
            options = [exactly(option) for option in one["options"]]
            if options.count(exactly(one["answer"])) != 1 or len(options) < 2:
                message = f"the answer to question {number} is not just one of its options"
                raise BadInput(
                    Problem(self._state.workspace.file_name(path), None, message, "Mend it, so that it has a key.")
                )
            question, why, *shown = map(self._alone, (one["question"], one.get("explanation"), *one["options"]))
            questions.append(Question(question, shown, options.index(exactly(one["answer"])), why))
        return Quiz(title, questions) if questions else None

    def _alone(self, text: object) -> str:
        """HTML for an LMS, whose own page may run the other way."""
        html = str(self._reader.directed(phrase(text))).strip()
        return f'<div dir="rtl">{html}</div>' if html and self._reader.language[1] else html


def _shape(schema: Any) -> dict[str, Any]:
    """Its structure, without the bounds that a person may have waived."""
    if not isinstance(schema, dict):
        return {}
    kept = {key: schema[key] for key in ("required",) if key in schema}
    kept |= {"type": schema["type"]} if schema.get("type") in ("object", "array", "string") else {}
    kept |= {"items": _shape(schema["items"])} if "items" in schema else {}
    return kept | {"properties": {name: _shape(inner) for name, inner in schema.get("properties", {}).items()}}


def _line(value: object) -> str:
    return " ".join(unicodedata.normalize("NFC", writable(str(value))).split())
