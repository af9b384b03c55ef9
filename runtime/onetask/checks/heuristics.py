"""Rules of thumb for a model's fresh work. Each finds a likely fault that would otherwise cost a verdict."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import regex

from onetask.checks.working import copied_from_figure, working_of
from onetask.errors import Problem
from onetask.project.content import Content, Selection, flatten, select
from onetask.typeset import questions
from onetask.typeset.lint import texts_of
from onetask.typeset.questions import BadQuestion, Question, read_question

_MOST_COMPARED = 200  # Each text is compared with at most so many others, so that time grows with the input.
_TOKEN = regex.compile(r"\d+(?:[.,]\d+)*|[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[\p{L}\p{M}]+|[+\xd7÷<>%]|-(?=\d)")
_EXERCISE = re.compile(r"^ *(?:#+ +)?(?:\*\*(?:\w+ )?)?(\d{1,3})[.)](?:\*\*)?\s")
_BLOCK_END = re.compile(r"\n(?=\n|[ #*]*\d{1,3}[.)])")
_PART = re.compile(r"\s|[-*] +\(?[a-zA-Z][.)]|\(?[a-zA-Z][.)] |\||```")  # A paragraph that goes on with an exercise.
_FIGURE = re.compile(r"(?s)```.*?```|~~~.*?~~~")
_FIGURE_SETTING = re.compile(r"(?m)^\s*(?:```.*|(?:kind|size|id|alt|x|y): .*)")


def problems(kind: str, content: Content, settings: Any, read: Callable[[str], Content | None]) -> Iterator[Problem]:
    """Yields what the check of this kind finds."""
    if kind in ("differs", "keeps_numbers"):
        compare, key = (check_differs, "from") if kind == "differs" else (check_numbers, "of")
        for other in filter(None, map(read, settings[key])):
            yield from compare(content, other)
    else:
        check = {"worked": check_worked, "option_lengths": check_option_lengths, "distinct": check_distinct}[kind]
        yield from check(content, list(_questions(flatten(select(Selection(content.data), settings, strict=False)))))


@dataclass(frozen=True)
class _Listed:
    number: int
    place: Selection
    question: Question


def _questions(members: list[Selection]) -> Iterator[_Listed]:
    for number, one in enumerate(members, 1):
        with suppress(BadQuestion):  # The check `questions` reports it.
            yield _Listed(number, one, read_question(one.value))


def check_worked(content: Content, listed: list[_Listed]) -> Iterator[Problem]:
    """Checks that each numeric question has a working, and that this reads the figure rather than copy from it."""
    for one in listed:
        if not isinstance(one.question, questions.Numeric):
            continue
        working, line = working_of(one.place.value), content.line(one.place.where)
        words = _tokens(_FIGURE.sub("", one.question.text))
        stated = [float(word.replace(",", ".")) for word in words if re.fullmatch(r"\d+([.,]\d+)?", word)]
        if not working:
            hint = "Give the calculation as its working, such as 18 m / 6 s. If there is none, give the number."
            yield Problem(content.path, line, f"question {one.number} has no working", hint)
        elif (copied := copied_from_figure(working, one.question, stated)) is not None:
            message = f"the working of question {one.number} copies {copied:g} from its figure"
            hint = 'Read it from the figure, as in y(4), x(10), slope(4, 9), area(0, 4), bar("May") or max(values).'
            yield Problem(content.path, line, message, hint)


def check_option_lengths(content: Content, listed: list[_Listed]) -> Iterator[Problem]:
    """Checks that a learner who always picks a clearly longest option is not right half of the time."""
    asked = [(one, one.question) for one in listed if isinstance(one.question, questions.MultipleChoice)]
    told = [one for one, question in asked if _is_key_longest(question)]
    if len(told) >= max(3, len(asked) / 2):
        message = f"the right option is clearly the longest in questions {', '.join(str(one.number) for one in told)}"
        hint = "Shorten those options, or give the wrong ones as much detail."
        yield Problem(content.path, content.line(told[0].place.where), message, hint)


def _is_key_longest(question: questions.MultipleChoice) -> bool:
    lengths = [len(re.sub(r"\\[A-Za-z]+|[${}]", "", one)) for one in question.options]
    key = lengths.pop(question.answer)
    return key >= max(1.25 * max(lengths), max(lengths) + 10)


@dataclass(frozen=True)
class _Text:
    text: str

    @cached_property
    def tokens(self) -> list[str]:
        return _tokens(_FIGURE_SETTING.sub("", self.text))

    @cached_property
    def numbers(self) -> list[str]:
        return [one for one in self.tokens if not one[0].isalpha()]

    @cached_property
    def pairs(self) -> set[tuple[str, str]]:
        return set(pairwise(self.tokens))

    def share_in(self, other: "_Text") -> float:
        """Returns the share of its pairs of neighbouring words that the other has too."""
        return len(self.pairs & other.pairs) / max(len(self.pairs), 1)


def _tokens(text: str) -> list[str]:
    """Returns the words and numbers of a text, with each number in one form: 1,200.50 is 1200.5."""
    plain = regex.sub(r"\\[A-Za-z]+|(?<=\d)(?:,|\{,\}|\\,|[\xa0\u202f])(?=\d{3}(?!\d))", "", text).replace(
        "\u2212", "-"
    )
    found = _TOKEN.findall(regex.sub(r"(?<=\w)-", " ", plain).casefold())
    return [one.rstrip("0").rstrip(".") if one.count(".") == 1 else one for one in found]


def check_distinct(content: Content, listed: list[_Listed]) -> Iterator[Problem]:
    """Checks that no two questions have the same numbers, the same answer and nearly the same words."""
    earlier: dict[object, list[tuple[int, _Text]]] = defaultdict(list)
    for one in listed:
        text, key = _Text(one.question.text), _key(one.question)
        alike = earlier[tuple(text.numbers), key]
        # A drill may change one word and keep an answer such as "a noun". Few answers of several words recur so.
        least = 0.7 if len(key.split()) > 3 or len(text.numbers) > 1 else 1
        for number, other in alike[-_MOST_COMPARED:]:
            if text.text == other.text or min(text.share_in(other), other.share_in(text)) >= least:
                message = f"question {one.number} is nearly the same as question {number}"
                yield Problem(content.path, content.line(one.place.where), message, "Ask about another case.")
                break
        alike.append((one.number, text))


def _key(question: Question) -> str:
    match question:
        case questions.MultipleChoice():
            return question.options[question.answer].casefold()
        case questions.MultipleAnswer():
            return str(sorted(question.options[index] for index in question.answers))
        case questions.Numeric():
            return questions.digits(question.value)
        case questions.ShortAnswer():
            return question.accepted[0].casefold()
    return str([getattr(question, name) for name in question.fields])


def _exercises(content: Content) -> Iterator[tuple[int, str, _Text]]:
    """Yields the line, the number and the text of each numbered exercise, with its lettered parts and its tables."""
    line, open_at, parts = content.body.first_line, None, list[str]()
    for block in _BLOCK_END.split(content.body.text + "\n\n."):
        words = block.lstrip("\n")
        found = _EXERCISE.match(words)
        if open_at and words and (found or not _PART.match(words)):
            yield *open_at, _Text("\n".join(parts))
            open_at = None
        if found:
            open_at, parts = (line + len(block) - len(words), found[1]), []
        parts.append(words[found.end() :] if found else words)
        line += block.count("\n") + 1


def check_differs(content: Content, test: Content) -> Iterator[Problem]:
    """Checks that no numbered exercise has the numbers and most of the words of something that a test asks."""
    asked = list(_asked(test))[:_MOST_COMPARED]
    for line, number, exercise in _exercises(content):
        if name := next((name for name, one in asked if _repeats(exercise, one)), None):
            message = f"exercise {number} nearly repeats {name} of {test.path}"
            yield Problem(content.path, line, message, "Give the exercise another case, with other numbers.")


def _repeats(exercise: _Text, asked: _Text) -> bool:
    """True if an exercise has all of a question's numbers, and enough of its words.

    Numbers up to 5 are everywhere, as in the rows of a table. With few others, it takes a long question, word for word.
    """
    numbers = {one for one in asked.numbers if one[0].isdigit()}
    if not numbers <= set(exercise.numbers):
        return False
    if (telling := len(numbers - set("012345"))) > 1:
        return len(asked.tokens) >= 8 and asked.share_in(exercise) >= (0.4 if telling > 2 else 0.6)
    is_other_case = any(numbers.intersection(pair) for pair in asked.pairs - exercise.pairs)
    return len(asked.tokens) >= 15 and asked.share_in(exercise) >= 0.8 and not is_other_case


def _asked(test: Content) -> Iterator[tuple[str, _Text]]:
    """Yields the paragraphs of a document, or else each `question` in a file of data, with what to call it."""
    if test.path.endswith(".md"):
        for paragraph in re.split(r"\n\n|\n(?=\W*\d+[.)])", test.body.text):
            if not re.search(r"\.\.\.|…|\| *\|", paragraph):  # Sentence starters and blank tables are meant to recur.
                words = _EXERCISE.sub("", paragraph)
                yield f"'{' '.join(words.split()[:8])}…'", _Text(words)
        return
    texts = (text for where, text in texts_of(test) if where[-1:] == ("question",))
    yield from ((f"question {number}", _Text(text)) for number, text in enumerate(texts, 1))


# How many words before and after a number make its setting, from the surest match to the least sure.
_SETTINGS = (((8, 8),), ((4, 4),), ((6, 1), (1, 6), (3, 3)), ((5, 0), (0, 5), (2, 1), (1, 2)))


def check_numbers(content: Content, original: Content) -> Iterator[Problem]:
    """Checks that where a file has the words of an original around a number, it has the number too."""
    known: dict[object, dict[str, None]] = defaultdict(dict)
    anywhere = set()
    for _, number, levels in _numbers_of(original):
        anywhere.add(number)
        for setting in (setting for level in levels for setting in level):
            known[setting][number] = None
    for line, number, levels in _numbers_of(content):
        sure = levels[:-1] if number in anywhere else levels  # A few words may stand around another of its numbers.
        theirs = next(filter(None, ([known[one] for one in level if one in known] for level in sure)), [])
        if theirs and not any(number in some for some in theirs):
            before, after = levels[1][0]
            words = " ".join([*before, number, *after])
            message = f"has {number} in '{words}', where {original.path} has {next(iter(theirs[0]))}"
            yield Problem(content.path, line, message, "Copy the number exactly.")


def _numbers_of(content: Content) -> Iterator[tuple[int, str, list[list[tuple[tuple[str, ...], ...]]]]]:
    """Yields each number with its line and its settings. The number that an exercise begins with is left out."""
    rows = enumerate(content.body.text.split("\n"), content.body.first_line)
    placed = [(line, one) for line, row in rows for one in _tokens(_EXERCISE.sub("", row))]
    tokens = tuple(one for _, one in placed)
    for at, (line, token) in enumerate(placed):
        if token[0].isdigit():
            yield (
                line,
                token,
                [[(tokens[max(at - a, 0) : at], tokens[at + 1 : at + 1 + b]) for a, b in level] for level in _SETTINGS],
            )
