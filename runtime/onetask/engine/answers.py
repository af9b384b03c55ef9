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
from itertools import product, zip_longest
from string import ascii_uppercase

import regex

from onetask.checks import section
from onetask.errors import BadInput, Problem
from onetask.project.content import NoSuchField, Selection, flatten, select
from onetask.project.files import digest
from onetask.project.source import Source, dump_yaml
from onetask.typeset import questions
from onetask.workflow.expand import ToSolve

WHOLE_SHEET = "all"  # The name of a sheet that is posed as one exercise, since its numbers cannot be told apart.

_FIGURE = re.compile(r"(?ims)^([^\n`~]*(`{3,}|~{3,}) *figure[^\n]*\n)(.*?)(?=^[ \t>]*\2|\Z)")
_COMMENT = re.compile(r"(?s)<!--.*?-->")
# Such as "3.", "(3)", "3a.", "**Exercise 3.**", "### Q3" and, in a key, "4 and 5."
_NUMBERED = regex.compile(
    r"(?m)^ {0,2}(?P<heading>#+ +)?(?P<bold>\*\*)?(?P<word>\p{Lu}\p{L}* ?)?\(?(?P<first>\d{1,3})a?"
    r"(?: ?(?:,|\p{L}{1,3}|\p{Pd}) ?(?P<last>\d{1,3}))?(?: ?[.):\u3001](?!\d)|(?=\*\*)|(?(heading)$|(?!)))"
)
_PART = re.compile(r"(?<![^\s*])\(?([a-h])[.)](?=[\s*])")
_TEX_AND_POWERS = re.compile(r"\^\{?-?\d+\}?|[²³]|\\[,;!]|\\[a-zA-Z]+|\{(?=,\})|(?<=\{,)\}")
_CLAUSE_END = re.compile(r"[;\n]|[.,:](?=\s)")
_NUMBER = re.compile(r"(?<![\w.,])-?\d+(?:[.,]\d+)*")
_WORD_OR_SIGN = re.compile(r"[^\W\d]+|[<>≤≥%]")
_MOST_ROUNDED_OFF = Decimal("0.02")  # As a share of the number.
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


def sheet_of(source: ToSolve) -> str:
    """Return a sheet as a learner gets it. Its answers may stand under a heading of the same file."""
    text = source.file.body.text
    if source.key.path == source.file.path and (answers := _under_its_heading(source)):
        before, _, after = text.rpartition(answers)
        text = before + after
    return as_a_learner_sees(text)


def _exercises(source: ToSolve) -> Iterator[Posed]:
    sheet, key = sheet_of(source), _key_text(source)
    exercises, entries = _numbered(sheet), _numbered(key)
    if not entries or entries.keys() - exercises.keys():
        yield Posed(WHOLE_SHEET, sheet, sheet, key, key.strip().partition("\n")[0], lambda part, answer: False, False)
        return
    for number, (start, _, end) in exercises.items():
        entry = key[slice(*entries[number][1:])].removeprefix("**").strip() if number in entries else ""
        text, seen = sheet[start:end].strip(), sheet[:end].strip()
        yield Posed(str(number), text, seen, entry, entry.partition("\n")[0], partial(_agrees, entry), False)


def _numbered(text: str) -> dict[int, tuple[int, int, int | None]]:
    """Return where each numbered item begins, where its number ends, and where it ends. If a number recurs, none.

    A text may also number its parts and steps. The items are in the style that is bold, or else in the commonest.
    """
    styles: dict[tuple[bool, bool, str], list[regex.Match[str]]] = {}
    for found in _NUMBERED.finditer(text):
        styles.setdefault((bool(found["bold"]), bool(found["heading"]), found["word"] or ""), []).append(found)
    chosen = max(styles, key=lambda style: (style[0] and len(styles[style]) > 1, len(styles[style])), default=None)
    starts = styles[chosen] if chosen else []
    items = [
        (number, (found.start(), found.end(), end))
        for found, end in zip_longest(starts, [one.start() for one in starts[1:]])
        for number in range(int(found["first"]), int(found["last"] or found["first"]) + 1)
    ]
    return dict(items) if len(dict(items)) == len(items) else {}


def _key_text(source: ToSolve) -> str:
    if source.key_field:
        return source.key.part(source.key_field)
    return _under_its_heading(source) or source.key.body.text


def _under_its_heading(source: ToSolve) -> str:
    return "\n".join(section(source.key, source.under)[1]) if source.under else ""


def _agrees(entry: str, part: str, answer: str) -> bool:
    """Return whether a key in prose bears out an answer.

    Its numbers must be among the key's results, in order, and its units and other words in the key too. With no number,
    a letter must open the key, and one word a sentence, since a key also speaks of the wrong answers.
    """
    pieces = _PART.split(entry)
    entry = dict(zip(pieces[1::2], pieces[2::2], strict=True)).get(part.strip("(). ").lower(), entry)
    entry, answer = (_TEX_AND_POWERS.sub("", one.replace("\u2212", "-").casefold()) for one in (entry, answer))
    words = _WORD_OR_SIGN.findall(answer)
    if wanted := list(_numbers(answer)):
        results = (one for clause in _CLAUSE_END.split(entry) for one in _numbers(clause.rpartition("=")[2]))
        has_them = all(any(_is_rounded(one, other) for other in results) for one in wanted)
        return has_them and set(words) <= set(_WORD_OR_SIGN.findall(entry))
    if not words:
        return False
    before = r"(?<!not )\b" if words[1:] else r"(?:^|[.!?])[^\w.!?]*(?:the )?" if words[0][1:] else r"^\W*"
    return bool(re.search(before + r"\W+".join(words) + r"\b", entry))


def _numbers(text: str) -> Iterator[set[Decimal]]:
    """Yield the values that each number may have, since 1,500 is read in two ways."""
    for number in _NUMBER.findall(text):
        grouped = re.sub(r",(?=\d{3}\b)", "", number)
        readings = grouped, number.replace(".", "").replace(",", ".") if "," in number else grouped
        yield {Decimal(one) for one in readings if re.fullmatch(r"-?\d{1,20}(\.\d{1,8})?", one)}


def _is_rounded(answer: set[Decimal], key: set[Decimal]) -> bool:
    """Return whether the key is the answer, rounded to as many decimals as it has, and not by much."""
    return any(
        abs(exact - given) <= min(Decimal("0.5").scaleb(int(given.as_tuple().exponent)), abs(exact) * _MOST_ROUNDED_OFF)
        for exact, given in product(answer, key)
    )
