"""Writes a book's quizzes in GIFT, a text format that Moodle's question bank imports."""

import base64
import re
from html import escape

from onetask.exports import question_bank as bank
from onetask.exports.book import Book
from onetask.typeset import maths
from onetask.typeset import questions as kinds
from onetask.typeset.markup import writable


def write_gift(book: Book) -> tuple[bytes, list[str]]:
    """Return the file, and a sentence for each question that had to be changed."""
    blocks, written = ["\n".join(f"// {line}" for line in bank.header_of(book))], []
    for quiz in bank.quizzes_of(book, "GIFT"):
        entries = bank.entries_of(quiz)
        blocks += [f"$CATEGORY: {bank.category_of(book, quiz)}", *map(_question, entries)]
        written += entries
    return writable("\n\n".join(blocks) + "\n").encode(), bank.report_on(written)


def _question(entry: bank.Entry) -> str:
    question = _nearest(entry)
    lines = _answers(entry, question)
    if feedback := _html(bank.feedback_html(entry, question)):
        lines.append(f"####{feedback}")
    if question.marks > 1:
        entry.note(f"it is worth 1 mark, not {question.marks}")
    opening = f"::{_escaped(entry.name)}::[html]{_html(entry.quiz.show(question.text))} {{"
    return "\n".join([opening, *(f"  {line}" for line in lines), "}"])


def _nearest(entry: bank.Entry) -> kinds.Question:
    match question := entry.question:
        case kinds.Ordering():
            entry.note("ordering became matching each place to its item")
            return bank.as_matching(question)
        case kinds.Numeric():
            return bank.with_unit_given(entry, question)
        case kinds.ShortAnswer() if any("->" in one for one in question.accepted):  # GIFT has no escape for it.
            entry.note("it became an open question for you to mark, since an answer has -> in it")
            return bank.as_open(question, " / ".join(question.accepted))
    return question


def _answers(entry: bank.Entry, question: kinds.Question) -> list[str]:
    def shown(text: str) -> str:
        return _html(entry.quiz.show(text))

    match question:
        case kinds.MultipleChoice():
            return [f"{'=' if at == question.answer else '~'}{shown(one)}" for at, one in enumerate(question.options)]
        case kinds.MultipleAnswer():
            grades = zip(bank.moodle_grades(question), question.options, strict=True)
            return [f"~%{grade}%{shown(option)}" for grade, option in grades]
        case kinds.TrueFalse():
            return ["TRUE" if question.is_true else "FALSE"]
        case kinds.Numeric():
            return [f"#{kinds.digits(question.value)}:{kinds.digits(question.tolerance)}"]
        case kinds.ShortAnswer():
            return [f"=%100%{_escaped(bank.moodle_pattern(one))}" for one in kinds.spellings(question.accepted)]
        case kinds.Matching():
            plain = bank.drop_down(entry, question)
            return [
                f"={shown(left)} -> {_escaped(escape(plain[right], quote=False))}" for left, right in question.pairs
            ]
    return []


def _html(html: str) -> str:
    """Return HTML as GIFT holds it. The format has no files, so each picture stays in the text."""

    def data_uri(name: str, raw: bytes) -> str:
        return f"data:image/{name.partition('.')[2]};base64,{base64.b64encode(raw).decode()}"

    return _escaped(bank.with_pixels(maths.with_tex(html), data_uri))


def _escaped(text: str) -> str:
    """Escape GIFT's own signs, and line breaks: a blank line would end the question, and // would begin a comment."""
    return re.sub(r"[\\~=#{}:]", r"\\\g<0>", text.strip()).replace("\n", "\\n")
