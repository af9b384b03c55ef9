"""Finds the ways to give a question a wrong key, or a second right option."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from random import Random
from typing import Any

from onetask.lab.evals.prose_faults import NUMBER_CHANGED, Fault, another_number, values_in
from onetask.typeset import questions
from onetask.typeset.questions import BadQuestion, Question, read_question

KEY_SWAPPED, SECOND_RIGHT_OPTION = "key-swapped", "second-right-option"
_Changes = dict[Any, Any]  # new values, by their places in a question
_NUMBER = re.compile(r"(?<![\w.,^{])\d{1,9}(?:\.\d{1,9})?(?![.,]?\d)")
_ASKS_FOR_A_FORM = re.compile(r"(?i)significant|decimal|\bround|fraction|simplest|lowest terms|\bform\b|year")
_REWORDINGS = (
    (r"\bfrom (\d\S*(?: \w{1,3})?) to (?=\d)", r"between \1 and "),
    (r"\bbetween (\d\S*(?: \w{1,3})?) and (?=\d)", r"from \1 to "),
    (r"\babout (?=\d)", "roughly "),
    (r"\bbecause (?!of)", "since "),
    (r"\bprobably\b", "most likely"),
    (r"\bby chance\b", "at random"),
    (r"\bat random\b", "by chance"),
    (r"\bdrawn from\b", "picked from"),
    (r"\bmore quickly\b", "faster"),
    (r"\bdecelerating\b", "slowing down"),
    (r"\b(?:bigger|greater)\b", "larger"),
    (r"\bstays the same\b", "does not change"),
    (r"\bincreases$", "goes up"),
    (r"\bdecreases$", "goes down"),
    (r"\busually\b", "most often"),
)


def question_faults(data: Any, terms: Sequence[str], random: Random) -> Iterator[Fault]:
    """Yields at most one fault of each kind for each question in a file's data."""
    for where, fields in values_in(data):
        with suppress(BadQuestion):
            question = read_question(fields)
            ways = {
                NUMBER_CHANGED: _changed_values(question, fields, random),
                KEY_SWAPPED: _wrong_keys(question, fields, terms),
                SECOND_RIGHT_OPTION: _second_right_options(question),
            }
            for kind, found in ways.items():
                if choices := list(found):
                    yield Fault(kind, {(*where, *place): new for place, new in random.choice(choices).items()})


def _changed_values(question: Question, fields: dict[str, Any], random: Random) -> Iterator[_Changes]:
    if isinstance(question, questions.Numeric):
        digits, mark, power = str(fields["value"]).lower().partition("e")
        others = filter(None, [another_number(digits, random) for _ in range(5)])
        yield from _wrong_values(question, fields, [one + mark + power for one in others])


def _wrong_values(question: questions.Numeric, fields: dict[str, Any], numbers: Sequence[str]) -> Iterator[_Changes]:
    """Yields as keys those numbers that are well beyond the tolerance, and not so small that it would take in 0."""
    for one in numbers:
        if abs(Decimal(one) - question.value) > 2 * question.tolerance and abs(Decimal(one)) > question.tolerance:
            number = int(one) if one.lstrip("-").isdigit() else float(one)
            yield {("value",): one if isinstance(fields["value"], str) else number}


def _wrong_keys(question: Question, fields: dict[str, Any], terms: Sequence[str]) -> Iterator[_Changes]:
    match question:
        case questions.MultipleChoice():
            yield from ({("answer",): one} for n, one in enumerate(fields["options"]) if n != question.answer)
        case questions.MultipleAnswer():
            wrong = [one for n, one in enumerate(fields["options"]) if n not in question.answers]
            yield from ({("answers", n): one} for n in range(len(question.answers)) for one in wrong)
        case questions.TrueFalse():
            yield {("is_true",): not question.is_true}
        case questions.Numeric():  # a step of the working, or the result of a mistake that it explains
            given, worked = map(_NUMBER.findall, (question.text, question.explanation))
            sign = "-" if question.value < 0 else ""
            yield from _wrong_values(question, fields, [sign + one for one in worked if one not in given])
        case questions.ShortAnswer():
            right = [one.lower() for one in question.accepted]
            others = (term for term in terms if not any(term.lower() in one or one in term.lower() for one in right))
            yield from ({("accepted",): [term]} for term in others)
        case questions.Matching():
            rights = [row["right"] for row in fields["pairs"]]
            for n in (n for n in range(1, len(rights)) if rights[n - 1] != rights[n]):
                yield {("pairs", n - 1, "right"): rights[n], ("pairs", n, "right"): rights[n - 1]}
        case questions.Ordering():
            items = fields["sequence"]
            yield from ({("sequence", n - 1): items[n], ("sequence", n): items[n - 1]} for n in range(1, len(items)))


def _second_right_options(question: Question) -> Iterator[_Changes]:
    if isinstance(question, questions.MultipleChoice | questions.MultipleAnswer):
        right = [question.answer] if isinstance(question, questions.MultipleChoice) else sorted(question.answers)
        for key in (question.options[n] for n in right):
            same = _reworded(key) or (None if _ASKS_FOR_A_FORM.search(question.text) else _in_another_form(key))
            if same and same not in question.options:
                yield from ({("options", n): same} for n in range(len(question.options)) if n not in right)


def _reworded(key: str) -> str | None:
    text = key
    for pattern, words in _REWORDINGS:  # each is tried on the key itself, so that none undoes another
        if re.search(pattern, key, re.I):
            text = re.sub(pattern, words, text, count=1, flags=re.I)
    return None if text == key else text[0].upper() + text[1:] if key[0].isupper() else text


def _in_another_form(key: str) -> str | None:
    """Returns an equal number, such as 1/4 for 25% or 0.25, and 0.75 for 3/4. Any unit stays."""
    if not (found := re.fullmatch(r"(-?\d{1,9}(?:\.\d{1,9}|/[1-9]\d{0,8})?)(%?)( [^\d\s]\S*)?", key)):
        return None
    value, unit = Fraction(found[1]) / (100 if found[2] else 1), found[3] or ""
    if "/" in found[1]:
        is_short = 1000 % value.denominator == 0
        return (str(float(value)) if is_short else f"{2 * value.numerator}/{2 * value.denominator}") + unit
    if 1 < value.denominator <= 20:
        return f"{value}{unit}"
    return found[1] + ("0" if "." in found[1] else ".0") + found[2] + unit
