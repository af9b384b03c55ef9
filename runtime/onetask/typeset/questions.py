"""The kinds of question that a test may hold, and the reading of one from a file's data.

Reading refuses whatever could not be marked fairly, so the checks and the exports agree on what a sound question is.
Texts are still Markdown, except those that a learner types.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, ClassVar, Self, get_args

from onetask.errors import suggest
from onetask.typeset.delimiters import formulas_in

_MARKUP = re.compile(r"\\[A-Za-z]{2,}|[\^_]\{|`.+`|\*\*\w.*\*\*|\n")
_NUMBER = re.compile(r"[-+]?(?:[0-9]{1,40}(?:\.[0-9]{0,40})?|\.[0-9]{1,40})(?:[eE][-+]?[0-9]{1,2})?")
_RAISED, _LEVEL = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻", "0123456789+-"
_ON_A_KEYBOARD = str.maketrans(
    f"{_RAISED}₀₁₂₃₄₅₆₇₈₉\u2212\u2013\u2018\u2019“”\u00b5·\xa0\u202f", f"{_LEVEL}0123456789--''\"\"u   "
)
_MOST_CHOICES = 26  # Each has a letter.
_MOST_TICK_BOXES = 10  # Moodle has no grade for an eleventh of a question.
_MOST_MARKS = 99  # A cartridge takes no more.


class BadQuestion(ValueError):
    """A question cannot be marked. The message is a clause about one of its fields, and the hint is its mend."""

    def __init__(self, field: str, problem: str, hint: str) -> None:
        super().__init__(f"{field} {problem}")
        self.field, self.hint = field, hint


@dataclass(frozen=True)
class _Asked:
    kind: ClassVar[str]  # Its name in a file.
    fields: ClassVar[tuple[str, ...]]  # Those that it may have, beside the ones that every kind has.

    text: str
    explanation: str
    marks: int


@dataclass(frozen=True)
class MultipleChoice(_Asked):
    kind, fields = "multiple-choice", ("options", "answer")

    options: Sequence[str]
    answer: int  # The index of the right option.

    @classmethod
    def read(cls, data: dict[str, Any]) -> Self:
        options = _texts(data, "options", least=2)
        return cls(*_common(data), options, _place_of(_text(data, "answer"), options, "answer"))


@dataclass(frozen=True)
class MultipleAnswer(_Asked):
    kind, fields = "multiple-answer", ("options", "answers")

    options: Sequence[str]
    answers: frozenset[int]  # The indexes of the right options.

    @classmethod
    def read(cls, data: dict[str, Any]) -> Self:
        options = _texts(data, "options", least=3, most=_MOST_TICK_BOXES)
        answers = frozenset(_place_of(one, options, "answers") for one in _texts(data, "answers", least=1))
        if len(answers) == len(options):
            raise BadQuestion("answers", "has every option, so ticking them all gets full marks", "Add a wrong option.")
        return cls(*_common(data), options, answers)


@dataclass(frozen=True)
class TrueFalse(_Asked):
    kind, fields = "true-false", ("is_true",)

    is_true: bool

    @classmethod
    def read(cls, data: dict[str, Any]) -> Self:
        if not isinstance(data.get("is_true"), bool):
            raise BadQuestion("is_true", "is neither true nor false", "Give it as true or false, without quotes.")
        return cls(*_common(data), data["is_true"])


@dataclass(frozen=True)
class Numeric(_Asked):
    kind, fields = "numeric", ("value", "tolerance", "unit", "unit_spellings", "working")

    value: Decimal
    tolerance: Decimal  # An amount, even if it was given as a percentage.
    units: Sequence[str]  # The unit, and then its other spellings. It is empty for a plain number.

    @classmethod
    def read(cls, data: dict[str, Any]) -> Self:
        value = _number(_text(data, "value"), "value", "Give the number alone, such as 2.5 or 3e8.")
        return cls(*_common(data), value, _tolerance(data, value), _units(data))

    @property
    def key(self) -> str:
        """The answer as a teacher reads it, such as `2.5 ± 0.05 m/s²`."""
        margin = [f"± {_printed(self.tolerance.normalize())}"] if self.tolerance else []
        return " ".join([_printed(self.value), *margin, *self.units[:1]])


@dataclass(frozen=True)
class ShortAnswer(_Asked):
    kind, fields = "short-answer", ("accepted",)

    accepted: Sequence[str]

    @classmethod
    def read(cls, data: dict[str, Any]) -> Self:
        return cls(*_common(data), [_typed(one, "accepted") for one in _texts(data, "accepted", least=1)])


@dataclass(frozen=True)
class Matching(_Asked):
    kind, fields = "matching", ("pairs",)

    pairs: Sequence[tuple[str, str]]  # Several may have the same right side, as when things are sorted into groups.
    shown: Sequence[str]  # Each right side once, in the order in which a learner sees them.

    @classmethod
    def read(cls, data: dict[str, Any]) -> Self:
        rows = _rows(data, "pairs", ("left", "right"), least=3)
        lefts = _distinct([_text(row, "left") for row in rows], "pairs")
        rights = [_one_line(_text(row, "right"), "pairs") for row in rows]
        if len(set(rights)) == 1:
            raise BadQuestion("pairs", "all have the same right side", "Give at least two to choose from.")
        return cls(*_common(data), list(zip(lefts, rights, strict=True)), _shown(data, rights))


@dataclass(frozen=True)
class Ordering(_Asked):
    kind, fields = "ordering", ("sequence",)

    sequence: Sequence[str]
    shown: Sequence[str]  # The same items, in the order in which a learner sees them.

    @classmethod
    def read(cls, data: dict[str, Any]) -> Self:
        sequence = [_one_line(one, "sequence") for one in _texts(data, "sequence", least=3)]
        return cls(*_common(data), sequence, _shown(data, sequence))


@dataclass(frozen=True)
class Open(_Asked):
    kind, fields = "open", ("mark_scheme",)

    mark_scheme: Sequence[tuple[str, int]]  # Each point, with its marks. They may add up to more than the question's.

    @classmethod
    def read(cls, data: dict[str, Any]) -> Self:
        rows = _rows(data, "mark_scheme", ("point",), least=1)
        points, marks = _distinct([_text(row, "point") for row in rows], "mark_scheme"), list(map(_marks, rows))
        question = cls(*_common(data, sum(marks)), list(zip(points, marks, strict=True)))
        if question.marks > sum(marks):
            problem = f"is {question.marks}, but the mark scheme gives only {sum(marks)}"
            raise BadQuestion("marks", problem, "Add points to the mark scheme, or leave marks out.")
        return question


Question = MultipleChoice | MultipleAnswer | TrueFalse | Numeric | ShortAnswer | Matching | Ordering | Open
KINDS: dict[str, type[Question]] = {one.kind: one for one in get_args(Question)}


def read_question(data: Any) -> Question:
    """Read one question, or raise BadQuestion. One that names no kind is multiple choice."""
    if not isinstance(data, dict):
        raise BadQuestion("question", "is not a set of fields", "Give it an id, a question and its answer.")
    data = {key: value for key, value in data.items() if value not in (None, "", [])}
    name = str(data.get("kind", MultipleChoice.kind))
    if (kind := KINDS.get(name)) is None:
        raise BadQuestion("kind", f"cannot be '{name[:60]}'", suggest(name, KINDS))
    for field in data:
        owners = [other for other, one in KINDS.items() if field in one.fields]
        if owners and name not in owners:
            hint = f"Leave it out, or make the kind {' or '.join(owners)}."
            raise BadQuestion(field, f"does not belong in a question of the kind {name}", hint)
    return kind.read(data)


def spellings(texts: Iterable[str]) -> list[str]:
    """Return typed answers, and then each as a plain keyboard gives it, such as m/s^2 for m/s² and CO2 for CO₂."""
    given = list(texts)
    plain = [re.sub(f"[{_RAISED}]+", r"^\g<0>", one).translate(_ON_A_KEYBOARD) for one in given]
    return list(dict.fromkeys([*given, *plain]))


def digits(number: Decimal) -> str:
    """Write a number with no exponent, and with no zeros at the end of its decimals."""
    return f"{number.normalize():f}"


def _printed(number: Decimal) -> str:
    if not number or -6 <= number.adjusted() < 7:
        return f"{number:f}"
    power = str(number.adjusted()).translate(str.maketrans(_LEVEL, _RAISED))
    return f"{digits(number.scaleb(-number.adjusted()))} \u00d7 10{power}"


def _common(data: dict[str, Any], marks: int = 1) -> tuple[str, str, int]:
    _text(data, "question")
    return str(data["question"]), str(data.get("explanation", "")), _marks({"marks": marks, **data})


def _marks(data: dict[str, Any]) -> int:
    marks = data.get("marks", 1)
    if isinstance(marks, bool) or marks not in range(1, _MOST_MARKS + 1):
        raise BadQuestion("marks", f"cannot be '{marks}'", f"Give a whole number from 1 to {_MOST_MARKS}.")
    return int(marks)


def _text(data: dict[str, Any], field: str) -> str:
    if field not in data:
        raise BadQuestion(field, "is missing", "Add it.")
    return _words(data[field], field)


def _words(value: Any, field: str) -> str:
    if isinstance(value, dict | list):
        raise BadQuestion(field, "has a list or a set of keys where text belongs", "Put the text in single quotes.")
    if value is None or not str(value).strip():
        raise BadQuestion(field, "has an empty text", "Fill it in.")
    text = unicodedata.normalize("NFC", str(value))
    return text.strip("\n").rstrip() if "\n" in text.strip() else text.strip()  # Lines of code keep their indentation.


def _list(data: dict[str, Any], field: str, least: int, most: int = _MOST_CHOICES) -> list[Any]:
    members = data.get(field, [])
    if not isinstance(members, list) or not least <= len(members) <= most:
        problem = f"is not a list of {least} to {most}" if members else "is missing"
        raise BadQuestion(field, problem, f"List at least {least}, and at most {most}.")
    return members


def _texts(data: dict[str, Any], field: str, least: int, most: int = _MOST_CHOICES) -> list[str]:
    return _distinct([_words(one, field) for one in _list(data, field, least, most)], field)


def _rows(data: dict[str, Any], field: str, keys: Sequence[str], least: int) -> list[dict[str, Any]]:
    rows = _list(data, field, least)
    if not all(isinstance(row, dict) and row.get(key) not in (None, "") for row in rows for key in keys):
        raise BadQuestion(field, "has one that is not complete", f"Give each its {' and its '.join(keys)}.")
    return rows


def _distinct(texts: list[str], field: str) -> list[str]:
    if repeated := next((one for one in texts if texts.count(one) > 1), None):
        raise BadQuestion(field, f"has '{repeated}' more than once", "Make each one different.")
    return texts


def _place_of(answer: str, options: list[str], field: str) -> int:
    if answer not in options:
        raise BadQuestion(field, f"has '{answer}', which is not among options", suggest(answer, options))
    return options.index(answer)


def _typed(text: str, field: str) -> str:
    if _MARKUP.search(text) or any(formulas_in(text)):
        hint = "Write it as a learner would type it, on one line and with no markup, such as m/s² or 3/4."
        raise BadQuestion(field, f"has '{text}', which no learner could type", hint)
    return text


def _one_line(text: str, field: str) -> str:
    if "\n" in text or re.search(r"!\[.*\]\(", text):
        hint = "Put figures in the question, with labels, and name them here by their labels."
        raise BadQuestion(field, "has a choice that is not one line of text, so no drop-down list can hold it", hint)
    return text


def _shown(data: dict[str, Any], choices: list[str]) -> list[str]:
    """Return the order that the question was given for showing. Until it has one, the alphabet's will do."""
    shown, alphabetical = data.get("shown"), sorted(set(choices))
    return shown if isinstance(shown, list) and sorted(shown, key=str) == alphabetical else alphabetical


def _number(text: str, field: str, hint: str) -> Decimal:
    if not _NUMBER.fullmatch(text):
        raise BadQuestion(field, f"is '{text[:60]}', which is not a number", hint)
    return Decimal(text)


def _tolerance(data: dict[str, Any], value: Decimal) -> Decimal:
    text, hint = _words(data.get("tolerance", 0), "tolerance"), "Give an amount such as 0.05, or a share such as 2%."
    amount = _number(text.removesuffix("%").strip(), "tolerance", hint)
    if amount < 0:
        raise BadQuestion("tolerance", "is negative", hint)
    if text.endswith("%"):
        if not value:
            raise BadQuestion("tolerance", "is a percentage of zero", "Give an amount such as 0.05, or leave it out.")
        amount *= abs(value) / 100
    if value and amount >= abs(value):
        raise BadQuestion("tolerance", "is as large as the value, so that 0 would be marked right", hint)
    return amount


def _units(data: dict[str, Any]) -> list[str]:
    if not data.keys() & {"unit", "unit_spellings"}:
        return []
    unit, others = _typed(_text(data, "unit"), "unit"), _texts(data, "unit_spellings", least=0)
    if unicodedata.category(unit[0]) in ("Sc", "Nd"):
        hint = "Give only what follows the number. For money, name the currency in the question and give no unit."
        raise BadQuestion("unit", f"is '{unit}', which cannot be typed after a number", hint)
    return list(dict.fromkeys([unit, *(_typed(one, "unit_spellings") for one in others)]))
