"""What the formats for a learning management system (LMS) share: names, pictures as files, and the nearest kinds."""

import base64
import hashlib
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from onetask.exports.book import Book, NothingToExport, Page
from onetask.typeset import maths
from onetask.typeset.delimiters import formulas_in
from onetask.typeset.document import Picture
from onetask.typeset.markup import phrase, writable
from onetask.typeset.pictures import as_pixels
from onetask.typeset.questions import Matching, MultipleAnswer, Numeric, Open, Ordering, Question

_DATA_URI = re.compile(r'(?P<start><img\b[^>]*?\bsrc=")data:(?P<type>image/[\w+]+);base64,(?P<data>[^"]*)')


@dataclass(frozen=True)
class Entry:
    """One question of a quiz, with the list in which its export notes what it had to change."""

    quiz: Page
    number: int
    question: Question
    notes: list[str]

    @property
    def name(self) -> str:
        """A name that keeps the questions in order in a question bank."""
        return f"{self.quiz.title[:200]} ({self.number:02})"

    def note(self, change: str) -> None:
        self.notes.append(change)


def quizzes_of(book: Book, form: str) -> list[Page]:
    """Return the quizzes, with their formulas made ready, for a format that holds nothing else."""
    if not (quizzes := [page for page in book.pages if page.questions]):
        raise NothingToExport(f"{form} holds only quizzes, and there is none yet.")
    maths.prepare_html(page.html for page in book.pages)
    return quizzes


def entries_of(quiz: Page) -> list[Entry]:
    return [Entry(quiz, number, question, []) for number, question in enumerate(quiz.questions, 1)]


def report_on(entries: Sequence[Entry]) -> list[str]:
    """Return a sentence for each question that had to be changed."""
    return [f"{one.quiz.title}, question {one.number}: {'; '.join(one.notes)}." for one in entries if one.notes]


def header_of(book: Book) -> list[str]:
    """Return the lines that say what a file of questions is, since it has no cover."""
    return [f"{book.title}: {book.edition}", *filter(None, [book.credit]), *book.open_points]


def category_of(book: Book, quiz: Page) -> str:
    """Return a quiz's path in Moodle's question bank. Moodle reads no escapes there, and / and $ have meanings."""
    names = (" ".join(re.sub(r"[/\\$<>]", " ", title).split()) for title in (book.title, quiz.title))
    return "/".join(name[:200] or "-" for name in names)


def with_pixels(html: str, address_of: Callable[[str, bytes], str]) -> str:
    """Turn each picture into a PNG or a JPEG, and point to it by the address given for its file's name and bytes."""

    def moved(found: re.Match[str]) -> str:
        raw, ending = as_pixels(Picture(base64.b64decode(found["data"]), found["type"], "", 0, 0))
        return found["start"] + address_of(f"{hashlib.sha256(raw).hexdigest()[:16]}.{ending}", raw)

    return _DATA_URI.sub(moved, str(html))


def drop_down(entry: Entry, question: Matching) -> dict[str, str]:
    """Return each of a matching question's choices as plain text, which is all that a drop-down list can show."""
    if any(any(formulas_in(choice)) for choice in question.shown):
        entry.note("the formulas in its drop-down lists are plain text")
    return {choice: maths.with_text(phrase(choice)).striptags() for choice in question.shown}


def as_matching(question: Ordering) -> Matching:
    """Return the question that asks for the item at each place."""
    pairs = [(str(place), item) for place, item in enumerate(question.sequence, 1)]
    return Matching(question.text, question.explanation, question.marks, pairs, question.shown)


def as_open(question: Question, key: str) -> Open:
    return Open(question.text, question.explanation, question.marks, [(key, question.marks)])


def with_unit_given(entry: Entry, question: Numeric) -> Numeric:
    """Return the question for a format that marks only the number. The learner is told which unit to use."""
    if not question.units:
        return question
    entry.note(f"its unit, {question.units[0]}, is shown to the learner and is not marked")
    return replace(question, text=f"{question.text}\n\n________ {question.units[0]}")


def mark_scheme_html(quiz: Page, question: Open) -> str:
    rows = (
        f"<tr><td>{quiz.show(point, answers=True)}</td><td>[{marks}]</td></tr>" for point, marks in question.mark_scheme
    )
    return f"<table>{''.join(rows)}</table>"


def feedback_html(entry: Entry, question: Question) -> str:
    """Return the explanation, for a format that has no other place for a mark scheme than after it."""
    html = str(entry.quiz.show(question.explanation, answers=True))
    if isinstance(entry.question, Open):
        entry.note("its mark scheme is in its feedback, which learners may be shown")
    return html + mark_scheme_html(entry.quiz, question) if isinstance(question, Open) else html


def moodle_grades(question: MultipleAnswer) -> Iterator[str]:
    """Yield each option's percentage. The wrong ones take away all that the right ones give."""
    right, wrong = len(question.answers), len(question.options) - len(question.answers)
    for index in range(len(question.options)):
        yield f"{100 / right if index in question.answers else -100 / wrong:.5f}".rstrip("0").rstrip(".")


def moodle_pattern(answer: str) -> str:
    """Return a typed answer as Moodle matches it, where a bare star would stand for any text."""
    return writable(answer).replace("*", "\\*")
