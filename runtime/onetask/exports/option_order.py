"""Arranges a quiz for showing, so that the order of what a learner chooses from gives nothing away.

The keys of multiple-choice questions are spread evenly over the places, by moving as few of them as will do. The
choices of the other kinds are shuffled.

The order depends only on the file's path and data, so every view and every export gets the same one.

A key is not moved if any of the question's words depend on where its options stand. The patterns below err towards
finding such words: a key that stays put does less harm than a question that is made untrue.
"""
# ruff: noqa: RUF001

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import Any

import regex

from onetask.checks import comparable
from onetask.project.files import digest
from onetask.typeset import questions as kinds
from onetask.typeset.delimiters import formulas_in

# An option that speaks of the others, such as "all of the above", wherever it stands.
_ABOUT_THE_REST = re.compile(
    r"""(?ix)
    \b(?:all|none|any|both|neither|either|each|one|two|three)\b .{0,30} \b(?:above|these|them|listed|preceding|previous
        |foregoing|options|choices|answers)\b
    | anteriores | \bacima\W*$ | ci-dessus | precedenti | genannten | obigen | bovenstaande | ovanstående | ovenstående
    | powyższ | перечисленн | перелічен | yukar\u0131daki | παραπάνω | उपरोक्त | उपर्युक्त | इनमें[ ]से
    | ما[ ]سبق | ما[ ]ذكر | مما[ ]سبق | موارد | התשובות | הנ.ל
    | ^\W*(?:以上|上述|上記) | いずれ(?:も|でも) | 위의?[ ].{0,8}(?:모두|없) | ถูกทุกข้อ | ไม่มีข้อ
    """
)
# After two other options, one with such a word may speak of them too.
_ALL_OR_NONE = re.compile(
    r"""(?ix)
    \b(?: all | both | none | n?either | everything | amb[oa]s | ning[uú]n\w* | nenhuma? | tod[ao]s | tout?e?s | aucune?
        | les[ ]deux | beide\w? | alles? | keine?[rs]? | tutt[ei] | entramb[ei] | nessun\w? | geen | wszystkie | żadn\w+
        | вс[её] | об[ае] | ни[ ]од\w+ | усі | hepsi | hiçbiri | semua | tất[ ]cả | جميع | كلاهما | सभी | दोनों )(?!\w)
    | [都均全皆](?:不?[对對是]|不?正[确確]|[错錯]) | 全部 | すべて | 両方 | 모두
    """
)
# The letters that label options, in several scripts. The second set are also words, such as the English "a".
_LETTERS, _WORDS = "B-Db-dEБГДбгΒΓΔβγδأبجدאבגד", "AaeАВавΑα"
_ALONE = r"(?<![\p{Latin}\p{Cyrillic}\p{Greek}\p{Arabic}\p{Hebrew}\d'\u2019°/-])"
_ENDS = r"(?![\p{Latin}\p{Cyrillic}\p{Greek}\p{Arabic}\p{Hebrew}\d'\u2019/-]|[.,]\d|\.\w\.)"
_NO_ARTICLE = r"(?! [ ] (?! (?:is|and|or|es|est|ist|y|et|und|и)\b ) \w )"
_LABEL = rf"""(?: {_ALONE} (?: [{_LETTERS}] | [{_WORDS}] {_NO_ARTICLE} ) {_ENDS}
    | [①-⑤] | (?<!\p{{Katakana}}) [アイウエオ] (?![\p{{Katakana}}ー]) )"""
_ANY_LABEL = regex.compile(_LABEL, regex.X)
_AND = r"\)? (?: [ ]\p{L}{1,4}[ ] | ,[ ] | [ ]?[&、和与或とو][ ]? ) \(?"
_TWO_LABELS = regex.compile(
    rf"""(?x) {_ALONE} (?: [{_LETTERS}{_WORDS}] {_AND} [{_LETTERS}{_WORDS}] | [1-4] {_AND} [1-5] ) {_ENDS}
    | [①-⑤甲乙丙] (?:{_AND})? [①-⑤乙丙丁]"""
)
_OPTION = r"""(?i: op[ctzç]i?(?:[oó]n|ão|ões|e) | choi[cx] | alternati | answer | resp[uo]e?sta | réponse | antwoo?r[td]
    | risposta | вариант | ответ | відповід | odpowied | seçenek | خيار | [إا]جابة | विकल्प
    | [选選][项項択] | 答案 | 正解 | 보기 | 정답 )"""
_RIGHT = r"""(?i: \b (?: right | wrong | true | false | (?:in)?corr?e[ct] | richtig | falsch | bonne | верн | правильн )
    | 正[确確] )"""
_ORDINAL = r"""(?i: \b (?: first | second | third | fourth | fifth | last | final(?=[ ](?:opt|cho|one))
    | 1st | 2nd | 3rd | [45]th | (?: primei?r | segund | tercei?r | [cq]uart | [uú]ltim | prim | second | terz ) [ao]?s?
    | premi[eè]re? | (?:deux|trois|quatr)ième | derni[eè]re? | (?:ers|zwei|drit|vier|letz)te[nrs]?
    | eerste | tweede | derde | laatste | (?: перв | втор | трет | четв[её]рт | последн ) \w{2,3}
    | ال(?:[أا]ول|ثاني|ثالث|رابع|[أا]خير)\w? ) \b
    | 第[一二三四五1-5] | 最[后後] | 前[两二三] | [1-5一二三四](?:番目|つ目) | [첫두세네][ ]?번째 | 마지막 )"""
_NUMBERED_OPTION = rf"{_OPTION} \p{{Ll}}{{0,3}} [ ]?\#? (?: [1-5A] {_ENDS} | {_LABEL} )"
# Words that name an option by its place, such as "option 2", "the last one" or "the second is right".
_BY_PLACE = regex.compile(
    rf"""(?x) {_NUMBERED_OPTION} | (?<![\w)]) \([a-e1-5]\) | [1-5]번
    | {_ORDINAL} [^.,;:\n]{{0,12}}? (?: {_OPTION} | {_RIGHT} )
    | (?: {_OPTION} | {_RIGHT} ) [^.,;\n]{{0,12}}? {_ORDINAL}
    | {_ORDINAL} (?: [ ](?:ones?|two|three|is|are|es|est|ist|é|è)\b | [个個项項] )
    | (?i:\bthe[ ]) {_ORDINAL} (?:[.,;]|$)
    """
)
_NAMED_ANSWER = regex.compile(rf"(?x) {_OPTION} (?: [ ]\p{{L}}{{1,3}}[ ] | :[ ]? | [是为は] ) ([A-E1-5]) {_ENDS}")
_LABELLED = re.compile(r"[(\[\uff08]?(?:\w|[ivIV]{2,3}) ?[-.):\]、\uff09\uff0e\uff1a](?!\d)")
_NUMBER = re.compile(r"[-\u2212]?\d+(?:[.,]\d+)*(?:/[1-9]\d*)?")
_HALF_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_MOST_SHUFFLES = 100


@dataclass
class _Question:
    name: str
    options: list[Any]
    key: int  # The place of the right option.
    places: list[int]  # Where else its key may go.
    is_ordered: bool  # Its options can only be reversed.

    def move_key(self, place: int) -> None:
        options = self.options
        if self.is_ordered:
            options.reverse()
        else:
            options[self.key], options[place] = options[place], options[self.key]
        self.key, self.places = place, []


def balanced(data: Any, path: str) -> Any:
    """Return a quiz as it is to be shown, and any other data as it is.

    A quiz has `questions`. Their `options` may move. A matching or an ordering question gains `shown`, its choices in
    the learner's order, and a numeric one gains `key`, its answer in words.
    """
    if not (isinstance(data, dict) and isinstance(data.get("questions"), list)):
        return data
    read = [_read_question(one, number) for number, one in enumerate(data["questions"])]
    questions = [one for one in read if one]
    while move := _best_move(questions, path):
        move[0].move_key(move[1])
    pairs = zip(data["questions"], read, strict=True)
    arranged = [{**given, "options": one.options} if one else _arranged(given, path) for given, one in pairs]
    return {**data, "questions": arranged}


def _arranged(data: Any, path: str) -> Any:
    """Arrange a question that has no single key to spread. One that cannot be marked is left as it is."""
    try:
        question = kinds.read_question(data)
    except kinds.BadQuestion:
        return data
    seed = f"{path} {data.get('id')}"
    match question:
        case kinds.MultipleAnswer():
            options = list(question.options)
            movable = _count_movable(options)
            if not (_depends_on_order(data, options) or _are_ordered_numbers(options[:movable])):
                options[:movable] = _shuffled(options[:movable], seed)
            return {**data, "options": options}
        case kinds.Matching():
            rights = dict(question.pairs)
            is_in_groups = len(question.shown) < len(rights)  # A writer tends to list each group's members together.
            lefts = _shuffled(list(rights), seed) if is_in_groups else list(rights)
            pairs = [{"left": left, "right": rights[left]} for left in lefts]
            answer = list(dict.fromkeys(rights[left] for left in lefts))
            return {**data, "pairs": pairs, "shown": _disordered(answer, seed)}
        case kinds.Ordering():
            return {**data, "sequence": question.sequence, "shown": _disordered(question.sequence, seed)}
        case kinds.Numeric():
            return {**data, "key": question.key}
    return data


def _shuffled(texts: Sequence[str], seed: str) -> list[str]:
    """Return an order that depends on the texts and the seed, and not on the order in which they came."""
    return sorted(texts, key=lambda text: digest(f"{seed} {text}"))


def _disordered(answer: Sequence[str], seed: str) -> list[str]:
    """Return a shuffle that is not close to the answer, read from either end. Of two texts, any order will do."""

    def is_close(order: list[str]) -> bool:
        places = list(map(answer.index, order))
        steps = [after - before for before, after in pairwise(places)]
        in_place = sum(place == index for index, place in enumerate(places))
        return 2 * in_place >= len(places) or max(steps.count(1), steps.count(-1)) > max(len(steps) // 3, 1)

    shuffles = (_shuffled(answer, f"{seed} {attempt}") for attempt in range(_MOST_SHUFFLES))
    return next((one for one in shuffles if not is_close(one)), _shuffled(answer, seed))


def _best_move(questions: list[_Question], path: str) -> tuple[_Question, int] | None:
    """Return the move that evens the keys out most, with a digest to break ties, or None once they are even."""
    excess = defaultdict[int, Fraction](Fraction)  # The keys at each place, less its fair share.
    for one in questions:
        excess[one.key] += 1
        for place in range(len(one.options)):
            excess[place] -= Fraction(1, len(one.options))
    moves = [
        (one, place)
        for one in questions
        for place in one.places
        if excess[one.key] - excess[place] > 1 and (not one.is_ordered or _has_most_keys(one.key, questions))
    ]

    def rank(move: tuple[_Question, int]) -> tuple[bool, Fraction, str]:
        one, place = move
        return one.is_ordered, excess[place] - excess[one.key], digest(f"{path} {one.name} {place}")

    return min(moves, key=rank, default=None)


def _has_most_keys(place: int, questions: list[_Question]) -> bool:
    return 2 * sum(one.key == place for one in questions) > len(questions)


def _read_question(data: Any, number: int) -> _Question | None:
    """Read a question, with the places to which its key may move. Return None unless it has exactly one key."""
    if not (isinstance(data, dict) and isinstance(data.get("options"), list) and "answer" in data):
        return None
    texts, answer = list(map(comparable, data["options"])), comparable(data["answer"])
    if texts.count(answer) != 1:
        return None
    key = texts.index(answer)
    movable = _count_movable(texts)
    is_ordered = movable == 2 or _are_ordered_numbers(texts[:movable])
    if key >= movable or _depends_on_order(data, texts) or (is_ordered and movable < len(texts)):
        places = []
    else:
        places = [movable - 1 - key] if is_ordered else list(range(movable))
    return _Question(str(data.get("id", number)), list(data["options"]), key, places, is_ordered)


def _count_movable(options: list[str]) -> int:
    """Count the options that stand before any that speaks of the rest."""
    return next((place for place, text in enumerate(options) if _is_about_the_rest(text, place)), len(options))


def _are_ordered_numbers(options: list[str]) -> bool:
    """Return whether the options are amounts that rise or fall: each is short, or all have the same words."""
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


def _is_about_the_rest(option: str, place: int) -> bool:
    """Return whether the option may speak of those before it, as "all three" does."""
    is_short = len(option.split()) <= 6
    return bool(_ABOUT_THE_REST.search(option) or (place >= 2 and is_short and _ALL_OR_NONE.search(option)))


def _depends_on_order(data: dict[str, Any], options: list[str]) -> bool:
    """Return whether any of the question's words may become untrue, or look odd, if its options moved."""
    question, explanation = (str(data.get(key, "")).translate(_HALF_WIDTH) for key in ("question", "explanation"))
    for formula in reversed(list(formulas_in(explanation))):  # Its letters name no option.
        explanation = f"{explanation[: formula.start]}…{explanation[formula.end :]}"
    options = [text.translate(_HALF_WIDTH) for text in options]
    own_letters = set(_ANY_LABEL.findall("\n".join([question, *options])))  # Such as the C of "vitamin C".
    return (
        _have_labels(options)
        or 0 < sum(bool(_TWO_LABELS.search(text)) for text in options) < len(options)
        or any(_BY_PLACE.search(text) for text in (explanation, *options))
        or bool(regex.search(f"(?x){_NUMBERED_OPTION}", question))
        or not own_letters.issuperset(_ANY_LABEL.findall(explanation))
        or any(not any(text.startswith(named) for text in options) for named in _NAMED_ANSWER.findall(explanation))
    )


def _have_labels(options: list[str]) -> bool:
    """Return whether each option opens with a label: one with a mark after it, or the next letter of an alphabet."""
    firsts = [ord(text[0]) for text in options if re.match(r"[①-⑤]|\D(?!\w)", text)]
    is_alphabet = len(firsts) == len(options) and all(b - a == 1 for a, b in pairwise(firsts))
    return is_alphabet or (all(map(_LABELLED.match, options)) and len({text[:4] for text in options}) == len(options))
