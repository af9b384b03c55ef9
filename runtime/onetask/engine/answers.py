"""Poses questions as a learner meets them, with no key, and compares an answer with the key. There is no model here.

A question comes from a list in a data file, where its key is exact, or is a numbered exercise on a sheet, whose key is
prose. Prose is compared with caution: whatever code cannot confirm counts as a disagreement, which a judge settles.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from itertools import zip_longest
from string import ascii_uppercase
from typing import Any

import regex

from onetask.checks import section_lines
from onetask.errors import BadInput, Problem
from onetask.project.content import NoSuchField, Selection, flatten, select
from onetask.project.files import digest
from onetask.project.source import Source, dump_yaml
from onetask.typeset import questions
from onetask.workflow.expand import ToSolve

_FIGURE = re.compile(r"(?ims)^([ \t>]*(`{3,}|~{3,}) *figure[^\n]*\n)(.*?)(?=^[ \t>]*\2|\Z)")
_COMMENT = re.compile(r"(?s)<!--.*?-->")
_MARKED_EXERCISE = regex.compile(r"(?m)^(?:#+ +|\*\*)+(?:\p{L}+ )?(\d{1,3})[.):](?!\d)")
_PLAIN_EXERCISE = regex.compile(r"(?m)^(\d{1,3})[.)]\s")
_KEY_ENTRY = regex.compile(
    r"(?m)^ {0,2}(?:#+ +|\*\*|- )*(?:\p{Lu}\p{L}+ )?(\d{1,3})"
    r"(?: ?(?:,|\p{L}{1,3}|\p{Pd}) ?(\d{1,3}))?[.):](?![\d\p{L}])"
)
_PART = re.compile(r"(?<![^\s*])\(?([a-h])[.)](?=[\s*])")
_NOT_A_NUMBER = re.compile(r"\^\{?-?\d+\}?|\\[,;!]|\{(?=,\})|(?<=\{,)\}")
_NUMBER = re.compile(r"(?<![\w.,])-?\d+(?:[.,]\d+)*")
_OPERATOR = r"(?:[+\xd7\xf7*]|\\times|\\div|\\cdot|- )"
_BEFORE_AN_OPERAND = re.compile(rf"(?<!\*){_OPERATOR}\s*$")
_AFTER_AN_OPERAND = re.compile(rf"%?\s*(?:{_OPERATOR}(?!\*)|=)")
_TYPED_NUMBER = re.compile(r"\s*([-+]?(?:\d{1,40}\.?\d{0,40}|\.\d{1,40})(?:[eE][-+]?\d{1,2})?)(.*)", re.S)

_Marking = tuple[list[str], str, Callable[[str, str], bool]]  # A question's choices, its key, and `Posed.accepts`.


@dataclass(frozen=True)
class Posed:
    """One question or exercise."""

    name: str  # Its id or its number.
    text: str
    seen: str  # What a learner has seen by the end of it. While that stays the same, so does a blind answer.
    key: str  # With its working, for a judge to read.
    quotation: str  # Words of the key's file that mark its place.
    accepts: Callable[[str, str], bool]  # Whether the key agrees with an answer to the part of that letter.
    is_definite: bool = True  # If false, the solver may find that it has no one answer.

    @property
    def digest(self) -> str:
        return digest([self.name, self.seen])


def posed_in(source: ToSolve, say: Callable[..., str]) -> list[Posed]:
    """Return a file's questions. One that cannot be read is left out, since a check reports it.

    `say` words the message of a name. Raises BadInput if the questions or their key are not where the workflow says.
    """
    try:
        return list(_questions(source, say) if source.field else _exercises(source))
    except NoSuchField as error:
        hint = f"{error.hint} Mend the file, or the gate's `solve`.".strip()
        raise BadInput(Problem(source.key.path, None, str(error), hint)) from error


def as_a_learner_sees(text: str) -> str:
    """Return markdown without its comments, and without the answers that its figures hold."""

    def without_answer(figure: re.Match[str]) -> str:
        block = re.sub(r"(?m)^[ \t]*>", "", figure[3])
        with suppress(BadInput):
            if isinstance(data := Source("figure", block).load(is_work=True), dict):
                data = {key: value for key, value in data.items() if key != "answer"}
                return figure[1] + (dump_yaml(data) if "answer" in block else block)
        return figure[1]

    return _FIGURE.sub(without_answer, _COMMENT.sub("", text))


def _questions(source: ToSolve, say: Callable[..., str]) -> Iterator[Posed]:
    for number, one in enumerate(flatten(select(Selection(source.file.data), source.field)), 1):
        try:
            question = questions.read_question(one.value)
        except questions.BadQuestion:
            continue
        if isinstance(question, questions.Open):
            continue
        choices, key, accepts = _marking(question)
        items = [left for left, _ in question.pairs] if isinstance(question, questions.Matching) else []
        lettered = list(zip(ascii_uppercase, choices, strict=False))
        seen = as_a_learner_sees(say("question", kind=question.kind, text=question.text, items=items, choices=lettered))
        name, first_line = str(one.value.get("id", number)), question.text.strip().partition("\n")[0]
        yield Posed(name, seen, seen, f"{key}. {question.explanation}", first_line, accepts)


def _marking(question: questions.Question) -> _Marking:
    match question:
        case questions.MultipleChoice():
            return _by_letters(question.options, [question.options[question.answer]])
        case questions.MultipleAnswer():
            return _by_letters(question.options, [question.options[index] for index in question.answers])
        case questions.Matching():
            return _by_letters(question.shown, [right for _, right in question.pairs], is_ordered=True)
        case questions.Ordering():
            return _by_letters(question.sequence, question.sequence, is_ordered=True)
        case questions.Numeric():
            return [], question.key, lambda part, answer: _is_the_number(answer, question)
        case questions.TrueFalse():
            accepted: Sequence[str] = [str(question.is_true).lower()]
        case _:
            assert isinstance(question, questions.ShortAnswer)
            accepted = question.accepted
    return [], " / ".join(accepted), lambda part, answer: _is_among(answer, accepted)


def _by_letters(choices: Sequence[str], right: Sequence[str], is_ordered: bool = False) -> _Marking:
    """Mark a question that is answered with letters. Its choices are sorted, so that their order tells nothing."""

    def arranged(letters: list[str]) -> list[str]:
        return letters if is_ordered else sorted(letters)

    shown = sorted(choices)
    key = arranged([ascii_uppercase[shown.index(one)] for one in right])
    return shown, ", ".join(key), lambda part, answer: arranged(re.findall(r"\b[A-Z]\b", answer)) == key


def _is_among(typed: str, accepted: Sequence[str]) -> bool:
    given, known = ({"".join(one.casefold().split()) for one in questions.spellings(x)} for x in ([typed], accepted))
    return bool(given & known)


def _is_the_number(answer: str, question: questions.Numeric) -> bool:
    if not (found := _TYPED_NUMBER.fullmatch(answer.replace("\u2212", "-"))):
        return False
    has_the_unit = _is_among(found[2], question.units) if question.units else not re.match(r"[,/]\d", found[2])
    return has_the_unit and abs(Decimal(found[1]) - question.value) <= question.tolerance


def _exercises(source: ToSolve) -> Iterator[Posed]:
    sheet, key = as_a_learner_sees(source.file.body.text), _key_text(source)
    entries: dict[int, str] = {}
    for found, text in _pieces(_KEY_ENTRY, key):
        for number in range(int(found[1]), int(found[2] or found[1]) + 1):
            entries.setdefault(number, text)
    # Where some numbers are bold or in headings, the plain ones are only steps within those exercises.
    starts = list(_MARKED_EXERCISE.finditer(sheet)) or list(_PLAIN_EXERCISE.finditer(sheet))
    ends = [one.start() for one in starts[1:]]
    for number, (start, end) in {int(one[1]): (one.start(), end) for one, end in zip_longest(starts, ends)}.items():
        entry = entries.get(number, key).strip()
        text, seen = sheet[start:end].strip(), sheet[:end].strip()
        yield Posed(str(number), text, seen, entry, entry.partition("\n")[0], partial(_agrees, entry), False)


def _key_text(source: ToSolve) -> str:
    if source.under:
        return "\n".join(line.removeprefix("  ") for line in section_lines(source.key, source.under))
    return source.key.part(source.key_field) if source.key_field else source.key.body.text


def _pieces(pattern: Any, text: str) -> Iterator[tuple[Any, str]]:
    """Yield each match of a pattern, with the text from its end to the next match."""
    matches = list(pattern.finditer(text))
    for found, end in zip_longest(matches, [one.start() for one in matches[1:]]):
        yield found, text[found.end() : end].removeprefix("**")


def _agrees(entry: str, part: str, answer: str) -> bool:
    """Return whether a key in prose has an answer's numbers among its results, in order, or else has its words.

    A letter must open the key, and one word a sentence, since a key also speaks of the wrong answers.
    """
    entry = next((text for found, text in _pieces(_PART, entry) if found[1] == part.strip("(). ").lower()), entry)
    if wanted := list(_numbers(answer, are_results=False)):
        results = _numbers(entry, are_results=True)
        return all(any(_is_rounded(one, other) for other in results) for one in wanted)
    if not (words := re.findall(r"\w+", answer)):
        return False
    before = r"\b" if words[1:] else r"(?:^|[.!?])\W*(?:the )?" if words[0][1:] else r"^\W*"
    return bool(re.search(before + r"\W+".join(words) + r"\b", entry, re.I))


def _numbers(text: str, are_results: bool) -> Iterator[set[Decimal]]:
    """Yield the values that each number may have, since 1,500 is read in two ways. A result is no part of a sum."""
    text = _NOT_A_NUMBER.sub("", text.replace("\u2212", "-"))
    for found in _NUMBER.finditer(text):
        before = text[max(found.start() - 10, 0) : found.start()]
        if not (are_results and (_BEFORE_AN_OPERAND.search(before) or _AFTER_AN_OPERAND.match(text, found.end()))):
            grouped = re.sub(r",(?=\d{3}\b)", "", found[0])
            readings = grouped, found[0].replace(".", "").replace(",", ".") if "," in found[0] else grouped
            yield {Decimal(one) for one in readings if re.fullmatch(r"-?\d{1,20}(\.\d{1,8})?", one)}


def _is_rounded(answer: set[Decimal], key: set[Decimal]) -> bool:
    """Return whether the answer is the key, when it is rounded to as many decimals as that has."""
    return any(
        abs(one - other) * 2 <= Decimal(1).scaleb(int(other.as_tuple().exponent)) for one in answer for other in key
    )
