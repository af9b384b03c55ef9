"""A book's quizzes in GIFT, the text format that Moodle's question bank imports."""

from __future__ import annotations

import re

from onetask.exports.book import Book, NothingYet, Question


def write(book: Book) -> bytes:
    quizzes = [page.quiz for page in book.pages if page.quiz]
    if not quizzes:
        raise NothingYet("GIFT holds only quizzes, and there is none yet.")
    about = [f"{book.title}: {book.edition}", *filter(None, [book.credit]), *book.open_points]
    blocks = ["\n".join(f"// {line}" for line in about)]
    for quiz in quizzes:
        blocks.append(f"$CATEGORY: {_category(book.title)}/{_category(quiz.title)}")
        blocks += [_question(name, one) for name, one in quiz.named()]
    return ("\n\n".join(blocks) + "\n").encode()


def _question(name: str, question: Question) -> str:
    options = [
        f"  {'=' if index == question.answer else '~'}{_escaped(html)}" for index, html in enumerate(question.options)
    ]
    feedback = [f"  ####{_escaped(question.explanation)}"] if question.explanation else []
    return "\n".join([f"::{_escaped(name)}::[html]{_escaped(question.html)} {{", *options, *feedback, "}"])


def _escaped(text: str) -> str:
    """A blank line would end the question, and a line that opens with // would be a comment."""
    return re.sub(r"[\\~=#{}:]", r"\\\g<0>", text.strip()).replace("\n", "\\n")


def _category(title: str) -> str:
    """Moodle reads no escapes here: a slash would open a subcategory, and $ a context."""
    return " ".join(re.sub(r"[/\\$<>]", " ", title).split())[:200] or "-"
