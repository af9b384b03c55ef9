"""An edition of the work, as pages that any format can lay out."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import groupby

from onetask.errors import BadInput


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
