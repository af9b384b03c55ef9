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

from onetask.project.files import digest

# An option that speaks of the others, such as "all of the above".
_ABOUT_THE_REST = re.compile(
    r"""(?ix)
    \b(?:all|none|any|both|neither|either|each|one|two|three)\b .{0,30} \b(?:above|these|them|listed|preceding|previous
        |foregoing|options|choices|answers)\b
    | ^\W*(?:both|neither|all|none|ambos|ambas|ningun[oa]|nenhuma?|tod[ao]s|beides?|keine[rs]?|aucune?|les[ ]deux)\W*$
    | ^\W*(?:both|neither|all[ ](?:three|four))\b .{0,12} \b(?:true|false|correct|right|wrong)\b
    | anteriores | \b(?:ningun|nenhum|tod)\w*[ ]d?[ea]s?[ ](?:est|ell|opç|opc|alternat|respo|respue) | \bacima\W*$
    | ci-dessus | \b(?:aucune?|toutes|tous)\b .{0,12} \b(?:réponses|propositions|choix) | precedenti
    | genannten | obigen | \b(?:alle|keine)\b .{0,8} \b(?:antworten|davon) | bovenstaande | ovanstående | ovenstående
    | powyższ | перечисленн | перелічен | yukar\u0131daki | hepsi | hiçbiri
    | παραπάνω | \bsemua\b .{0,20} (?:atas|benar)
    | tất[ ]cả .{0,30} (?:trên|đúng) | उपरोक्त | उपर्युक्त | इनमें[ ]से
    | ما[ ]سبق | ما[ ]ذكر | مما[ ]سبق | موارد | התשובות | הנ.ל
    | ^\W*(?:以上|上述|上記) | いずれ(?:も|でも) | 위의?[ ].{0,8}(?:모두|없) | ถูกทุกข้อ | ไม่มีข้อ
    """
)
_LETTER = r"(?<![A-Za-z\u00c0-\u024f\d'\u2019°-]){}(?![A-Za-z\u00c0-\u024f\d'\u2019-])"
_CAPITAL = re.compile(_LETTER.format("[A-E]"))
# Words that name an option by its place, such as "option b", "(c)" or "the last answer".
_BY_PLACE = re.compile(
    r"""(?x)
    (?i: \b(?:options?|choices?|opci[oó]n|opção|alternativa) [ ] (?:[b-e1-5]|(?-i:A)) \b (?![.,]\d) )
    | (?i: \banswer[ ](?:is[ ])?(?-i:A)\b | (?<![\w)])\([a-e]\) )
    | (?i: \b(?:first|second|third|fourth|fifth|last) [ ] (?:two[ ]|three[ ])? (?:option|choice|answer)s? \b )
    | (?<!\S) A (?: \) | [ ]is\b )
    """
)
_LABELLED = re.compile(r"\(?[A-Ea-e1-5][.):]\s")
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
    free = next((place for place, text in enumerate(texts) if _ABOUT_THE_REST.search(text)), len(texts))
    is_ordered = free == 2 or _are_ordered_numbers(texts[:free])
    if key >= free or _names_places(data, texts) or (is_ordered and free < len(texts)):
        places = []
    else:
        places = [free - 1 - key] if is_ordered else list(range(free))
    return _Question(str(data.get("id", number)), list(data["options"]), key, places, is_ordered)


def _names_places(data: dict[str, Any], options: list[str]) -> bool:
    """Whether any of the question's words would become untrue, or look odd, if its options moved."""
    question, why = str(data.get("question", "")), str(data.get("explanation", ""))
    own_letters = {"A", *_CAPITAL.findall(" ".join([question, *options]))}  # as in "vitamin C" or "point B"
    return (
        any(_BY_PLACE.search(text) for text in (why, *options))
        or all(map(_LABELLED.match, options))
        or options == list("ABCDE"[: len(options)])
        or any(len({*_CAPITAL.findall(text)} - {*_CAPITAL.findall(question)[1:]}) > 1 for text in options)
        or any(re.search(r"\b[a-e] (?:and|or|&) [a-e]\b", text) for text in options)
        or not own_letters.issuperset(_CAPITAL.findall(why))
    )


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
