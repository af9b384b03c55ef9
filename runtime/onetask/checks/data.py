"""Checks on a file's data: ids, references, coverage and sums."""

from __future__ import annotations

import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from onetask.errors import BadInput, Problem, suggest
from onetask.project import limits
from onetask.project.content import Content, Found, NoSuchField, select, spread
from onetask.project.paths import SAFE_NAME_RULE, is_safe_name


@dataclass(frozen=True)
class Compared:
    """What a field is compared with, and where that came from."""

    values: list[Any]
    origin: str


@dataclass(frozen=True)
class Subject:
    """The part of a file that a check looks at: all of it, or one member of its `each`."""

    content: Content
    part: Found
    settings: dict[str, Any]
    strict: bool

    @property
    def found(self) -> list[Found]:
        return spread(select(self.part, self.settings["field"], self.strict))

    def compared(self, key: str) -> Compared:
        given = self.settings[key]
        if isinstance(given, str):  # '#field' of this same part; other files were looked up beforehand
            return Compared([one.value for one in spread(select(self.part, given[1:], self.strict))], given[1:])
        return given if isinstance(given, Compared) else Compared(given if isinstance(given, list) else [given], "")

    def problem(self, at: Found, message: str, hint: str) -> Problem:
        line = self.content.line(at.where) if at.where else None
        return Problem(self.content.path, line, f"{self.settings['field']} {message}", self.settings.get("hint", hint))


def _same(value: Any) -> str:
    return unicodedata.normalize("NFC", str(value)).strip()


def unique(subject: Subject) -> Iterator[Problem]:
    seen = set()
    for one in subject.found:
        if _same(one.value) in seen:
            yield subject.problem(one, f"has '{one.value}' more than once", "Make each one different.")
        seen.add(_same(one.value))


def resolve(subject: Subject) -> Iterator[Problem]:
    among = subject.compared("among")
    known = dict.fromkeys(map(_same, among.values))
    for one in subject.found:
        if _same(one.value) not in known:
            message = f"is '{one.value}', which is not among {among.origin or 'those allowed'}"
            yield subject.problem(one, message, suggest(one.value, known))


def cover(subject: Subject) -> Iterator[Problem]:
    wanted, present = subject.compared("all"), {_same(one.value) for one in subject.found}
    for value in wanted.values:
        if _same(value) not in present:
            origin = f" of {wanted.origin}" if wanted.origin else ""
            yield subject.problem(subject.part, f"leaves out '{value}'{origin}", "Cover it at least once.")


def total(subject: Subject) -> Iterator[Problem]:
    found = subject.found
    if (actual := _sum([one.value for one in found])) is None:
        yield subject.problem(found[0], "must hold only numbers", "Write each as a plain number.")
        return
    for key, words, signs in (("equals", "exactly", (0,)), ("min", "at least", (0, 1)), ("max", "at most", (0, -1))):
        if key not in subject.settings or not (bound := subject.compared(key)).values:
            continue
        origin = f" ({bound.origin})" if bound.origin else ""
        if (wanted := _sum(bound.values)) is None:
            yield subject.problem(subject.part, f"is compared with{origin} what is not a number", "Make it a number.")
        elif (actual > wanted) - (actual < wanted) not in signs:
            message = f"adds up to {actual:g}, and must be {words} {wanted:g}{origin}"
            yield subject.problem(found[0] if found else subject.part, message, "Change the numbers.")


def _sum(values: list[Any]) -> float | None:
    are_numbers = all(isinstance(value, int | float) and not isinstance(value, bool) for value in values)
    return round(sum(values), 6) if are_numbers else None


def id_problems(content: Content, selector: str, taken: Collection[str] = ()) -> tuple[list[Found], list[Problem]]:
    """The items of a list that an entry runs over, and what makes their ids unfit to name files.

    `taken` holds the folded ids of the same entry's items in other files.
    """
    try:
        items = spread(select(Found(content.data), selector))
    except BadInput as error:
        return [], [cause for cause in error.causes if isinstance(cause, Problem)]
    except NoSuchField as error:
        return [], [Problem(content.path, None, f"{error} to list items from", error.hint or "Add the list.")]
    if len(items) + len(taken) > limits.EACH_ITEMS:
        return [], [Problem(content.path, None, f"lists more than {limits.EACH_ITEMS:,} items", "Split the work.")]
    seen, problems = set(taken), []
    for item in items:
        name = item.value.get("id") if isinstance(item.value, dict) else None
        if not isinstance(name, str | int) or isinstance(name, bool):
            message, hint = f"an item of '{selector}' has no id", "Give it one, such as id: a1"
        elif not is_safe_name(str(name)):
            message, hint = f"the id '{str(name)[:80]}' is not safe as a file name", SAFE_NAME_RULE
        elif str(name).casefold() in seen:
            message, hint = f"the id '{name}' is used twice", "Give each item its own; case does not tell them apart."
        else:
            seen.add(str(name).casefold())
            continue
        problems.append((item.where, message, hint))
    return items, [Problem(content.path, content.line(where), message, hint) for where, message, hint in problems[:20]]
