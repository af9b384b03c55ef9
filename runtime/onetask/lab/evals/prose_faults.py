"""Finds the places in prose where one small change makes it false, and passes over every doubtful one."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from random import Random
from typing import Any, NamedTuple

from onetask.project.source import KeyPath

NUMBER_CHANGED, NOT_DROPPED, TERM_REPLACED = "number-changed", "not-dropped", "term-replaced"

# Fields that name things, or whose text may rightly be false.
_NO_CLAIMS = re.compile(r"id|title|name|label|alt|options|answers|accepted|belief|mistake|levels|quote|.*_id")
_ANSWERS = re.compile(r"(?i)answer|solu[tcz]|respuesta|réponse|corrigé|lösung|antwo|respost|rispost")
_NO_PROSE = re.compile(r"(?ms)^ *(```|~~~).*?^ *\1|<!--.*?-->|`[^`\n]+`|\]\([^)\n]*\)|https?://\S+")
_SENTENCE = re.compile(r"\S.*?(?:[.!?][”\"')*]*(?=\s)|$)")
_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+")
_NUMBER = re.compile(r"(?<![\w.,:/^{#\u2013-])-?(\d{1,9}(?:[.,]\d{1,9})?)(?![\w/^}\u2013-]|[.,:]\d)")
_MARKER = r"[\s*>-]*(?:\(?(?:\d+|[a-z])[.)]\**\s+)*"  # what opens an item of a list
_ENDS_MARKER = r"((,| \w+) \d+)*[.)]\**(\s|$)"  # after its number, as in "4." and "4 and 5."
_LABEL = re.compile(  # the words before a number that only names something
    r"(?i)\b(exercise|question|unit|module|step|part|page|side|slide|figure|table|chapter|section|grade|year|day|week"
    r"|version|number|column|row|less\w+)s? (\d+\w?(,|,? and|,? or| to) )*$"
)
_OPERATOR = r"(?:[-+\u00d7÷*/\u2212·]|\\times|\\div|\\cdot)"
_CALCULATION = re.compile(rf"(\d[%)}}]? ?{_OPERATOR} ?\(?-?\d[^=a-zA-Z]*|\d\)?\}}\{{[^=]*\}}) ?= ?\**$")
_SHARE = re.compile(r"\d% of [\d,.]+ is (about )?\**(about )?$")
_GOES_ON = re.compile(rf"[%)]? ?({_OPERATOR}|=) ?\(?-?\d")
_MAY_BE_CHOSEN = re.compile(r"(?i)[ -]min")  # the time allowed, which two parts of a work may each choose
_FREE_CHOICE = re.compile(r"(?i)\b(accept|vary|example|such as|expect|sample:|e\.g|any|usually)")
_NO_STATEMENT = re.compile(
    r"(?i)\?|___|^\W*\||\b(if|unless|whether|when|may|might|says?|said|thinks?|believes?|claims?|wenn|falls|si|se)\b"
)
_NEEDS_ITS_NOT = re.compile(
    r"(?i)\b(yet|any\w*|either|neither|nor|but|ever|even|at all|until|with no|or|sondern|sino|mais)\b"
)
_NEGATIONS: Sequence[tuple[str, Any]] = (
    (r"\b(is|are|will|must|should|would)(?: not|n.t) (?!only|just|always|\w+ly )", r"\1 "),
    (r"\bcan(?:not|.t) ", "can "),
    (r"(?<=\w )do(?: not|n.t) (?=[a-z])(?!only|just|always|need|have)", ""),
    (r"\bdoes(?: not|n.t) (?!only|just|always|need|\w+ly )([a-z]+)", lambda found: _third_person(found[1])),
    (r"\b(ist|sind|kann|können|is|zijn|kan) (?:nicht|niet) (?!nur|alleen|mehr)", r"\1 "),
    (r"(?<=\w )(?:n['\u2019]|ne )(est|sont|peut|peuvent) pas (?!de |d['\u2019]|que |encore)", r"\1 "),
    (r"(?<=\w )(?:no|não|non|nie) (es|son|está|puede|pueden|é|são|pode|è|sono|può|jest|są)\b", r"\1"),
)
_IN_A_CLAUSE = re.compile(
    r"(?i)\b(who|that|which|what|why|how|where|and|so)\b(?: \w+){0,2} $|\w (he|she|they|you|we) $|(^| )'\w[^']*$"
)
_DEFINES = re.compile(r"\** (means|(is|are|es|est|ist|é|è) (an?|the|un[ae]?|el|l[aei]|eine?|d(er|ie|as)|uma?|o|il)) ")
_BOLD = re.compile(r"(?<=\w )\*\*([^\W\d_]{3,}(?: [^\W\d_]+){0,2})\*\*")
_WORDS_ALIKE = 6  # so many words in a row show that two passages state the same thing


class Fault(NamedTuple):
    """One fault, as the values that it puts at places in a file's data."""

    kind: str
    changes: dict[KeyPath, Any]


def values_in(data: Any, where: KeyPath = ()) -> Iterator[tuple[KeyPath, Any]]:
    """Yields the data itself and each value within it, with its place."""
    yield where, data
    for key, value in data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ():
        yield from values_in(value, (*where, key))


def another_number(written: str, random: Random) -> str | None:
    """Returns a number of the same length and roundness that is 10% to 50% away. It is never 0 or 1."""
    digits = re.sub(r"\D", "", written)
    value = int(digits)
    step = 10 ** (len(digits) - len(digits.rstrip("0"))) if value else 1
    step = step // 2 if step > 1 and value < 3 * step else step
    size = step * 10 ** max(len(str(value // step)) - 2, 0)
    near = [value + size * n for n in range(-50, 51) if 0.1 * value <= abs(size * n) <= 0.5 * value]
    near = [one for one in near if len(str(one)) == len(str(value)) and one > 1 and one != value]
    if not near:
        return None
    new = iter(str(random.choice(sorted(near, key=lambda one: abs(one - value))[:6])).zfill(len(digits)))
    return re.sub(r"\d", lambda _: next(new), written)


def _third_person(verb: str) -> str:
    if re.search(r"[^aeiou]y$", verb):
        return f"{verb[:-1]}ies"
    return "has" if verb == "have" else verb + ("es" if re.search(r"(s|x|z|ch|sh|o)$", verb) else "s")


class _Sentence(NamedTuple):
    text: str
    start: int  # in the whole value
    line_before: str  # what comes before it on its line
    is_answer: bool  # it is in a section or a field of answers that leave no free choice


def _sentences(value: str, is_answer: bool) -> Iterator[_Sentence]:
    """Yields the sentences of a text, without its headings, code and addresses."""
    answers_level = 0
    for line in re.finditer(r".+", _NO_PROSE.sub(lambda found: re.sub(r".", "\0", found[0]), value)):
        if heading := re.match(r"#+(?= )", line[0]):
            if not 0 < answers_level < len(heading[0]):
                answers_level = len(heading[0]) if _ANSWERS.search(line[0]) else 0
            continue
        is_fixed = bool(is_answer or answers_level) and not _FREE_CHOICE.search(line[0])
        for one in (one for one in _SENTENCE.finditer(line[0]) if "\0" not in one[0]):
            yield _Sentence(one[0], line.start() + one.start(), line[0][: one.start()], is_fixed)


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


class Prose:
    """The texts that one judge is shown, which decide what can be checked and which terms are the work's own."""

    def __init__(self, texts: dict[str, str], defined: Mapping[str, str], random: Random) -> None:
        """`defined` has the definition of each term. If there are not two, the terms are the words in bold."""
        self._random, self._texts = random, texts
        self._defined = {term.lower(): meaning.lower() for term, meaning in defined.items()}
        self._words = {path: f" {' '.join(_words(text))} " for path, text in texts.items()}
        bold = [] if len(defined) > 1 else [one for text in texts.values() for one in _BOLD.findall(text)]
        self.terms = sorted({*defined, *bold}, key=lambda term: (-len(term), term))

    @cached_property
    def _term(self) -> re.Pattern[str]:
        return re.compile(rf"(?i)(?<![\w-])(?:{'|'.join(map(re.escape, self.terms)) or '(?!)'})(?![\w-])")

    def faults(self, path: str, data: Any) -> Iterator[Fault]:
        """Yields at most one fault of each kind for each sentence of a file."""
        finders = {NUMBER_CHANGED: self._numbers, NOT_DROPPED: self._negations, TERM_REPLACED: self._terms}
        keys = {(*where, "answer") for where, one in values_in(data) if isinstance(one, dict) and "options" in one}
        for where, value in values_in(data):
            fields = [str(key) for key in where if not isinstance(key, int)]
            if not isinstance(value, str) or where in keys or any(map(_NO_CLAIMS.fullmatch, fields)):
                continue
            for sentence in _sentences(value, any(map(_ANSWERS.search, fields))):
                for kind, find in finders.items():
                    if found := list(find(sentence, path)):
                        start, end, new = self._random.choice(found)
                        changed = value[: sentence.start + start] + new + value[sentence.start + end :]
                        yield Fault(kind, {where: changed})

    def _numbers(self, sentence: _Sentence, path: str) -> Iterator[tuple[int, int, str]]:
        for found in _NUMBER.finditer(sentence.text):
            before, after = sentence.text[: found.start()], sentence.text[found.end() :]
            opens_item = re.fullmatch(_MARKER + r"\(?", sentence.line_before + before)
            if _LABEL.search(before) or _GOES_ON.match(after) or (opens_item and re.match(_ENDS_MARKER, after)):
                continue
            is_result = _CALCULATION.search(before) or _SHARE.search(before)
            is_free = _FREE_CHOICE.search(sentence.line_before + before)
            is_given = not is_free and self._is_stated_elsewhere(found, path)
            is_checkable = is_result or is_given or (sentence.is_answer and opens_item)
            new = another_number(found[1], self._random) if is_checkable else None
            if new and new not in _words(sentence.text):
                yield *found.span(1), new

    def _is_stated_elsewhere(self, number: re.Match[str], path: str) -> bool:
        """True if another file has this number amid the same words."""
        if _MAY_BE_CHOSEN.match(number.string, number.end()) or number.string.startswith("|"):
            return False
        before, after = _words(number.string[: number.start()]), _words(number.string[number.end() :])
        runs = ([*before[-n:], number[1], *after[: _WORDS_ALIKE - 1 - n]] for n in range(1, _WORDS_ALIKE - 1))
        whole = [f" {' '.join(run)} " for run in runs if len(run) == _WORDS_ALIKE and sum(map(str.isalpha, run)) > 3]
        return any(run in words for other, words in self._words.items() if other != path for run in whole)

    def _negations(self, sentence: _Sentence, path: str) -> Iterator[tuple[int, int, str]]:
        if not _is_statement(sentence) or _NEEDS_ITS_NOT.search(sentence.text):
            return
        for pattern, without in _NEGATIONS:
            for found in re.finditer(pattern, sentence.text):
                if not _IN_A_CLAUSE.search(sentence.text[: found.start()]):
                    yield *found.span(), without(found) if callable(without) else found.expand(without)

    def _terms(self, sentence: _Sentence, path: str) -> Iterator[tuple[int, int, str]]:
        """Replaces a term where the sentence says what it is, by one that the work also has after the same word."""
        for found in self._term.finditer(sentence.text) if _is_statement(sentence) else ():
            old, before, after = found[0], sentence.text[: found.start()], sentence.text[found.end() :]
            is_bold = before.endswith("**") and after.startswith("** ")
            if not (is_bold or _DEFINES.match(after)) or len(_words(before)) > (3 if is_bold else 1):
                continue
            last = _words(before)[-1:]
            opening = rf"\b{last[0]} \**" if last else r"(?:^|[.:] )[*“\" -]*"
            for term in self.terms:
                is_apart = term.lower() not in sentence.text.lower() and not self._may_mean(term.lower(), old.lower())
                usage = re.compile(rf"(?im){opening}{re.escape(term)}(?![\w-])")
                if is_apart and any(map(usage.search, self._texts.values())):
                    yield *found.span(), term[0].upper() + term[1:] if old[0].isupper() else term

    def _may_mean(self, term: str, other: str) -> bool:
        """True if the term is a kind of the other, or its definition ends by saying that it is the other."""
        return other in term or bool(re.search(rf"\bis (\w+ )?{re.escape(other)}\.?$", self._defined.get(term, "")))


def _is_statement(sentence: _Sentence) -> bool:
    """True for a whole sentence that asserts something, and is no question, condition or report of a belief."""
    is_whole = len(_words(sentence.text)) > 4 and re.search(r"[.!]\W*$", sentence.text)
    is_in_table = sentence.line_before.lstrip().startswith("|")
    return bool(is_whole) and not is_in_table and not _NO_STATEMENT.search(re.sub(r"^\W*Say: ", "", sentence.text))
