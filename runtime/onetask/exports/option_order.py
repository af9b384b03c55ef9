"""Spreads a quiz's keys evenly over the places of its options, by moving as few of them as it can.

The order depends only on the file's path and data, so every view and every export gets the same one.
"""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import Any

from onetask.exports.option_places import is_about_the_rest, names_places
from onetask.project.files import digest

_NUMBER = re.compile(r"[-\u2212]?\d+(?:[.,]\d+)*(?:/[1-9]\d*)?")


@dataclass
class _Question:
    name: str
    options: list[Any]
    key: int
    places: list[int]  # where else its key may go
    is_ordered: bool  # its options can only be reversed

    def move_key(self, place: int) -> None:
        options = self.options
        if self.is_ordered:
            options.reverse()
        else:
            options[self.key], options[place] = options[place], options[self.key]
        self.key, self.places = place, []


def exactly(value: object) -> str:
    """Returns the form in which an answer is compared with the options."""
    return unicodedata.normalize("NFC", str(value)).strip()


def balanced(data: Any, path: str) -> Any:
    """Returns a quiz with its keys spread out, and any other data as it is.

    A quiz has `questions`, each with `options` and with the text of one of them as its `answer`.
    """
    if not (isinstance(data, dict) and isinstance(data.get("questions"), list)):
        return data
    read = [_question(one, number) for number, one in enumerate(data["questions"])]
    questions = [one for one in read if one]
    while move := _best_move(questions, path):
        move[0].move_key(move[1])
    pairs = zip(data["questions"], read, strict=True)
    return {**data, "questions": [{**given, "options": one.options} if one else given for given, one in pairs]}


def _best_move(questions: list[_Question], path: str) -> tuple[_Question, int] | None:
    """Returns the move that evens the keys out most, with a digest to break ties, or None once they are even."""
    excess = defaultdict[int, Fraction](Fraction)  # the keys at each place, less its fair share
    for one in questions:
        excess[one.key] += 1
        for place in range(len(one.options)):
            excess[place] -= Fraction(1, len(one.options))
    moves = [
        (one, place)
        for one in questions
        for place in one.places
        if excess[one.key] - excess[place] > 1 and (not one.is_ordered or _is_most(one.key, questions))
    ]

    def rank(move: tuple[_Question, int]) -> tuple[bool, Fraction, str]:
        one, place = move
        return one.is_ordered, excess[place] - excess[one.key], digest(f"{path} {one.name} {place}")

    return min(moves, key=rank, default=None)


def _is_most(place: int, questions: list[_Question]) -> bool:
    return 2 * sum(one.key == place for one in questions) > len(questions)


def _question(data: Any, number: int) -> _Question | None:
    if not (isinstance(data, dict) and isinstance(data.get("options"), list)):
        return None
    texts, answer = list(map(exactly, data["options"])), exactly(data.get("answer"))
    if texts.count(answer) != 1:
        return None
    key = texts.index(answer)
    free = next((place for place, text in enumerate(texts) if is_about_the_rest(text, place)), len(texts))
    is_ordered = free == 2 or _are_ordered_numbers(texts[:free])
    if key >= free or names_places(data, texts) or (is_ordered and free < len(texts)):
        places = []
    else:
        places = [free - 1 - key] if is_ordered else list(range(free))
    return _Question(str(data.get("id", number)), list(data["options"]), key, places, is_ordered)


def _are_ordered_numbers(options: list[str]) -> bool:
    """Whether the options are amounts that rise or fall: each is short, or all have the same words."""
    words = [_NUMBER.sub("", text) for text in options]
    if len(set(words)) > 1 and any(len(text.split()) > 3 for text in words):
        return False
    numbers = [_first_number(text) for text in options]
    if len(amounts := [one for one in numbers if one is not None]) < len(options):
        return False
    return all(a <= b for a, b in pairwise(amounts)) or all(a >= b for a, b in pairwise(amounts))


def _first_number(text: str) -> Fraction | None:
    if not (found := _NUMBER.search(text)):
        return next((Fraction(unicodedata.numeric(one)) for one in text if unicodedata.category(one) == "No"), None)
    digits = re.sub(r"(?<!\b0),(?=\d{3}\b)", "", found[0]).replace(",", ".").replace("\u2212", "-")
    try:
        return Fraction(digits)
    except ValueError:
        return None
