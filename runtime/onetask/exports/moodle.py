"""Writes a book's quizzes in Moodle XML, which has every kind of question."""

import base64
import re
import unicodedata
from collections.abc import Iterator
from html import escape

from lxml import etree
from lxml.builder import E

from onetask.exports import question_bank as bank
from onetask.exports.book import Book
from onetask.typeset import maths
from onetask.typeset import questions as kinds
from onetask.typeset.markup import writable

_TYPES = {
    kinds.MultipleChoice: "multichoice",
    kinds.MultipleAnswer: "multichoice",
    kinds.TrueFalse: "truefalse",
    kinds.Numeric: "numerical",
    kinds.ShortAnswer: "shortanswer",
    kinds.Matching: "matching",
    kinds.Ordering: "ordering",
    kinds.Open: "essay",
}


def write_moodle(book: Book) -> tuple[bytes, list[str]]:
    """Return the file, and a sentence for each question that had to be changed."""
    header = re.sub(r"-(?=-)", "- ", "\n".join(bank.header_of(book)))  # A comment cannot hold two dashes.
    root, written = E.quiz(etree.Comment(f" {header} ")), []
    for quiz in bank.quizzes_of(book, "Moodle XML"):
        entries = bank.entries_of(quiz)
        root.append(E.question(E.category(E.text(f"$course$/top/{bank.category_of(book, quiz)}")), type="category"))
        root.extend(map(_question, entries))
        written += entries
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8", pretty_print=True), bank.report_on(written)


def _question(entry: bank.Entry) -> etree._Element:
    question = entry.question
    return E.question(
        E.name(E.text(entry.name)),
        _html("questiontext", entry.quiz.show(question.text)),
        _html("generalfeedback", entry.quiz.show(question.explanation, answers=True)),
        E.defaultgrade(str(question.marks)),
        *_marking(entry),
        type=_TYPES[type(question)],
    )


def _marking(entry: bank.Entry) -> Iterator[etree._Element]:
    show = entry.quiz.show
    match question := entry.question:
        case kinds.MultipleChoice():
            yield from _settings(single="true", shuffleanswers="false", answernumbering="ABCD")
            for index, option in enumerate(question.options):
                yield _html("answer", show(option), fraction="100" if index == question.answer else "0")
        case kinds.MultipleAnswer():
            yield from _settings(single="false", shuffleanswers="false", answernumbering="ABCD")
            for option, grade in zip(question.options, bank.moodle_grades(question), strict=True):
                yield _html("answer", show(option), fraction=grade)
        case kinds.TrueFalse():
            yield E.answer(E.text("true"), fraction="100" if question.is_true else "0")
            yield E.answer(E.text("false"), fraction="0" if question.is_true else "100")
        case kinds.Numeric():
            tolerance = E.tolerance(kinds.digits(question.tolerance))
            yield E.answer(E.text(kinds.digits(question.value)), tolerance, fraction="100")
            yield from _units(entry, question)
        case kinds.ShortAnswer():
            yield E.usecase("0")
            patterns = map(bank.moodle_pattern, kinds.spellings(question.accepted))
            yield from (E.answer(E.text(pattern), fraction="100") for pattern in patterns)
        case kinds.Matching():
            plain = bank.drop_down(entry, question)
            yield E.shuffleanswers("true")
            for left, right in question.pairs:
                row = _html("subquestion", show(left))
                row.append(E.answer(E.text(escape(plain[right], quote=False))))
                yield row
        case kinds.Ordering():
            count = str(len(question.sequence))
            yield from _settings(layouttype="VERTICAL", selecttype="ALL", selectcount=count)
            yield from _settings(gradingtype="ABSOLUTE_POSITION", showgrading="SHOW")
            yield from (_html("answer", show(item), fraction="100") for item in question.sequence)
        case kinds.Open():
            yield from _settings(responseformat="editor", responserequired="1", responsefieldlines="10")
            yield _html("graderinfo", bank.mark_scheme_html(entry.quiz, question))


def _units(entry: bank.Entry, question: kinds.Numeric) -> Iterator[etree._Element]:
    """Yield what makes Moodle ask for the unit after the number, and take half the marks for a wrong one or none."""
    if not question.units:
        yield E.showunits("3")
        return
    # Moodle takes the spaces out of a response before it looks the unit up. It stores a question's units under a unique
    # index, and MySQL holds two texts to be the same if they differ only as N and n do, or as ² and 2 do.
    kept: dict[str, str] = {}
    for unit in kinds.spellings(question.units):
        name = "".join(writable(unit).split())
        if kept.setdefault(unicodedata.normalize("NFKC", name).casefold(), name) != name and unit in question.units:
            entry.note(f"Moodle cannot store the spelling {unit} beside one so like it, and gives it half marks")
    yield E.units(*(E.unit(E.multiplier("1"), E.unit_name(name)) for name in kept.values()))
    yield from _settings(unitgradingtype="1", unitpenalty="0.5", showunits="0", unitsleft="0")


def _settings(**values: str) -> Iterator[etree._Element]:
    return (E(name, value) for name, value in values.items())


def _html(tag: str, html: str, **attributes: str) -> etree._Element:
    """Return a field of HTML, with the files of its pictures."""
    files: dict[str, etree._Element] = {}

    def embed(name: str, raw: bytes) -> str:
        files[name] = E.file(base64.b64encode(raw).decode(), name=name, path="/", encoding="base64")
        return f"@@PLUGINFILE@@/{name}"

    text = bank.with_pixels(maths.with_tex(html), embed)
    return E(tag, E.text(text.strip()), *files.values(), format="html", **attributes)
