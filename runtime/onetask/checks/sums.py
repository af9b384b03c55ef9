"""The `sums` check, which works out the arithmetic that is written in prose, such as "½ * 4 * 8 = 16 m".

A false alarm costs more than a miss. So a sum is checked only if it clearly begins and ends, and is not said to be
wrong. It is reported only if no fair reading makes it right.
"""

import math
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from functools import cache
from itertools import pairwise
from typing import Any

import regex

from onetask.checks import section
from onetask.checks.units import with_carets
from onetask.errors import Problem
from onetask.project.content import Content, Selection, flatten, select
from onetask.typeset import expression
from onetask.typeset.delimiters import formulas_in
from onetask.typeset.lint import texts_of

_compiled = cache(regex.compile)
_LONGEST = 200  # characters in a sum
_OVER = "\u2044"  # the bar of a fraction, which binds before any sign
_SHOWN = str.maketrans({_OVER: "/", "*": "\xd7"})
_GROUP = r"\{([^{}]*)\}"
_FROM_TEX = (
    (r"(?<=\d)(?:\{,\})", ","),
    (r"\\\\|\\q?quad|\\(?:begin|end)\{\w+\*?\}", "; "),
    (r"\\(?:left|right|displaystyle|!)|&", ""),
    (r"\\[,;: ]|~", " "),
    (r"\\(?:times|cdot)(?![a-z])", " * "),
    (r"\\div", " ÷ "),
    (r"\\approx", "≈"),
    (r"\\([%$])", r"\1"),
    (r"\\[dt]?frac(?:\{(\d+)\}|(\d))(?:\{(\d+)\}|(\d))(?!\^)", rf" \1\2{_OVER}\3\4"),
    *(
        (r"\^\{(-?\d+)\}", r"^\1"),
        (rf"\\(?:text|textbf|mathrm|mathbf|boxed){_GROUP}", r"\1"),
        (rf"\\sqrt{_GROUP}", r"√(\1)"),
        (rf"(?<!\d ?)\\[dt]?frac{_GROUP}{_GROUP}", r"((\1)/(\2))"),
    )
    * 3,  # They nest.
)
_FROM_PROSE = (
    (r"(?<=\d) ?\*\* ?(?=\d)", "^"),
    (r"^[\s>]*(?:[-*] +)?(?:\**\d+[.)]\** )?|\*\*", ""),
    (r"[^\S\n]+", " "),
    (r"[\u2212\u2013]", "-"),
    (r"[\xd7\u22c5]|\\\*| · |(?<=[\d)%]) x (?=[\d(\p{Sc}])|(?<=%) of (?=[\d\p{Sc}])", " * "),
    (r" +", " "),
)
_CODE = regex.compile(r"(?s)(`++|~~~++).*?\1")
_NUMBER = r"(?:\d{1,3}(?: \d{3})++(?![\d/\u2044])|\d++|(?=\.\d))(?:[.,]\d++)*+"
_SYMBOL = r"(?:[kcm]?m|[km]?g|min|s|h|m?[lL]|k?[NJW])(?:\^-?\d)?"
_UNIT = rf" ?{_SYMBOL}(?:/{_SYMBOL})?(?![\w'\u2019])"
_FRACTION = rf"(?: \d+)?[/{_OVER}]\d+(?![\d.,]?\d)"
_VALUE = rf"(?:[(√] ?|-(?! )){{0,8}}+\p{{Sc}}?{_NUMBER}(?:{_FRACTION})?(?: ?%|{_UNIT})?(?: ?\))*+"
_SIDE = rf"{_VALUE}(?:(?: ?[-+*/÷^] ?|(?=\()){_VALUE})*+"
_CHAIN = regex.compile(rf"{_SIDE}(?: ?= ?{_SIDE})*+")
_LINKS = r"(?:and|so|then|or|but|because|since|is|gives)"
_OPERATES = r"(?:times|plus|minus|over|half|root|sqrt|log|ln|sin|cos|tan|pi)"
# What may stand before a sum, and after it. Anything else could be a part of it, as in "half of 6 + 2" or "3 r 2".
_OPENS = regex.compile(
    rf"""(?xi) (?<= ^[ ]? | (?: [;,.=≈|→] | (?<!\d[ ]): | \b{_LINKS} | (?:^|[ ])\(?[a-z]\) ) [ ] )
    | (?<= = | (?<![\w)][ ]?)\( )
    | (?<= \p{{L}}{{2}}[ ] ) (?![-(])
      (?<! (?: [\d%)][ ]?\p{{L}}+(?:[ ]\p{{L}}+)? | \\\w+ | \b{_OPERATES} ) [ ] )
      (?<! \b(?: of | by | from | to | than | twice | double | triple | negative | de | von | di | van ) [ ] )
      (?! (?<= (?-i:\p{{Lu}})\w{{3,}}[ ] ) \d\d?[ ]-[ ]\d+[ ]?[-+*/÷] )  # a label, as in "Step 2 - 3 + 4"
    """
)
_CLOSES = regex.compile(
    rf"""(?xi) [ ]?(?: $ | [.,;](?![.\d]|[ ]?(?:r|rem\w*|rest\w*)\b) | [|≈→=] ) | :[ ]\D | [ ]\(\p{{L}}{{2}}
    | [ ] {_LINKS} [ ] (?! an?[ ] | \d+[/{_OVER}] )
    | [ ] (?! (?: {_OPERATES} | squared | cubed | dozen | am | pm | lots | groups | less | more )\b )
      (?! (?: tens | ones | hundreds | halves | thirds? | quarters? | \w+ths? )\b )
      \p{{L}}{{2,}}+ (?! (?:[ ]of)? [ ]?[-+*/÷^\d(\p{{Sc}}] )"""
)
_SENTENCE_END = regex.compile(r"(?<=[.!?]) (?=\p{Lu})(?!(?:This|That|It|No|Wrong|False)\b)")
_QUOTED = regex.compile(r"""["“„«][^"“”„«»]*+["”“»]|(?<!\w)['\u2018][^'\u2018\u2019]*+['\u2019]|~~[^~]*+~~""")
# A sentence with one of these may give a wrong sum on purpose, or one that follows other rules.
_DOUBTS = regex.compile(
    r"""(?xi) [?≠✗✘❌] | n['\u2019]t\b
    | \b(?: not | no | never | if | who | instead | would | might | may | slips? | writes? | wrote | writing | says?
      | said | saying | thinks? | thinking | claims? | mod | modulo | base[ -]?(?:\d+|two)
      | nicht | pas | não | non | niet | nie )\b
    | \b(?: wrong | mis[tcprau] | err[oeaó] | incorrect | fals | faux | fehler | fout | bł[ęą]d | ошиб | forg[eo]t
      | confus | contradict | impossib | binar | hex(?!ag) | octal | boolean | clock | xor )
    | \d[ ](?: is[ ]an? | \w+s[ ](?:the|from|only|both|first|out) | adds | ignores | treats | comes )\b"""
)
_ROUNDS = regex.compile(r"(?i)about|approx|roughly|round|nearest|estimat|signific|s\.? ?f\b")
_CONVERSIONS = (7, 12, 16, 24, 60, 3600, 3.6, *(10.0**n for n in (1, 2, 3, 4, 6, 9)))
# The marks that group thousands, and the one before decimals. 1,200 and 1.200 can each be read both ways.
_STYLES = (("[, ]", "."), ("[. ]", ","))


def check_sums(content: Content, settings: dict[str, Any]) -> Iterator[Problem]:
    texts: list[tuple[tuple[str | int, ...] | int, str]] = []  # each with its keys, or its first line
    if "field" in settings:
        found = flatten(select(Selection(content.data), settings["field"], strict=False))
        texts += [(one.where, one.value) for one in found if isinstance(one.value, str)]
    if "section" in settings:
        first, lines = section(content, settings["section"])
        texts.append((first, "\n".join(lines)))
    wrong = [(place, *one) for place, text in texts for one in wrong_sums(text)]
    posed = _posed(content, [text for _, text in texts]) if wrong else set()
    for place, offset, written, result in wrong:
        if written.replace(" ", "") not in posed:
            line = place + offset if isinstance(place, int) else content.line(place)
            message = f"says {written.translate(_SHOWN)}, but that comes to {result:.10g}"
            hint = "Correct it, and what follows from it. If it is wrong on purpose, put it in quotation marks."
            yield Problem(content.path, line, message, hint)


def _posed(content: Content, checked: list[str]) -> set[str]:
    """Returns the sums in the rest of a file. An answer may repeat the wrong one that its exercise sets."""
    own = {line.strip() for text in checked for line in text.split("\n")}
    rest = (line for _, text in texts_of(content) for line in text.split("\n") if line.strip() not in own)
    chains = (found[0].replace(" ", "") for line in rest for found in _CHAIN.finditer(_plain(line)))
    return {f"{left}={right}" for chain in chains for left, right in pairwise(chain.split("="))}


def wrong_sums(text: str) -> Iterator[tuple[int, str, float]]:
    """Yields each wrong sum, with the index of its line and the value of its left side."""
    for index, written, result in worked_sums(text):
        if result is not None:
            yield index, written, result


def worked_sums(text: str) -> Iterator[tuple[int, str, float | None]]:
    """Yields each sum that can be checked, as `wrong_sums` does. One that is right has no value."""
    lines = _CODE.sub(lambda found: "`" + "\n" * found[0].count("\n"), text).split("\n")
    for index, (before, line, after) in enumerate(zip(["", *lines], lines, [*lines[1:], ""], strict=False)):
        runs_on = regex.search(r"[-+\xd7÷\u2212]$", before.strip()) or regex.match(r"\s*[+\xd7÷\u2212]", after)
        for sentence in _SENTENCE_END.split(_QUOTED.sub("`", _plain(line))) if "=" in line and not runs_on else ():
            if not _DOUBTS.search(sentence):
                yield from ((index, *one) for one in _sums_in(sentence))


def _plain(line: str) -> str:
    """Returns a line with its TeX and its signs in one plain form. Unknown commands stay, and end any sum."""
    parts, at = [], 0
    for found in formulas_in(line):
        parts += [line[at : found.start], _replaced(found.tex, _FROM_TEX)]
        at = found.end
    line = with_carets("".join([*parts, line[at:]]))
    line = regex.sub("[¼-¾⅐-⅞]", lambda found: " " + unicodedata.normalize("NFKC", found[0]), line)
    return _replaced(line, _FROM_PROSE)


def _replaced(text: str, rules: tuple[tuple[str, str], ...]) -> str:
    for pattern, replacement in rules:
        text = _compiled(pattern).sub(replacement, text)
    return text


def _sums_in(sentence: str) -> Iterator[tuple[str, float | None]]:
    is_rough = bool(_ROUNDS.search(sentence))
    for chain in _CHAIN.finditer(sentence):
        sides = [one.strip() for one in chain[0].split("=")]
        opens, closes = _OPENS.match(sentence, chain.start()), _CLOSES.match(sentence, chain.end())
        if sides[0].count("(") > sides[0].count(")") and sides[-1].count(")") > sides[-1].count("("):
            sides[0], sides[-1] = sides[0].removeprefix("("), sides[-1].removesuffix(")")
            opens = closes = chain
        has_word = bool(regex.match(r" \p{L}", sentence, pos=chain.end()))
        for left, right in pairwise(sides[0 if opens else 1 : None if closes else -1]):
            has_unit = has_word or bool(regex.search(r"[\p{L}\p{Sc}]", right))
            if _is_a_sum(left, right, has_unit) and (readings := list(_readings(left, right))):
                is_right = any(_agrees(left, right, *one, has_unit, is_rough) for one in readings)
                yield f"{left} = {right}", None if is_right else readings[0][0]


def _is_a_sum(left: str, right: str, has_unit: bool) -> bool:
    """False for what only looks like one: a conversion, a range, a date, a share of something, or binary."""
    both = f"{left} = {right}"
    if len(both) > _LONGEST or not regex.search(rf"[\d)%\p{{L}}] ?[-+*/÷^({_OVER}]|√", regex.sub(_UNIT, "", left)):
        return False
    if not regex.search("[2-9]", both) or regex.search(r"(?<![\d.,]|\d )0\d|\d/\d+/\d|\d-\d+-\d{4}|[÷/] ?\d+\(", both):
        return False
    if pair := regex.fullmatch(rf"(\d+)(-|/|{_OVER})(\d+)", left):
        first, second, is_whole = int(pair[1]), int(pair[3]), bool(regex.fullmatch(r"\p{Sc}?[\d,]+ ?\p{L}*", right))
        if first < second and (right[0] != "-" if pair[2] == "-" else is_whole or (has_unit and "%" not in right)):
            return False
    if "%" in left and regex.search("[-+]", left) and left.count("%") != len(regex.findall(_NUMBER + r"(?<=\d)", left)):
        return False  # 80 + 10% = 88
    inner, outer = (set(regex.findall(r"\p{L}+", side)) for side in (left, right))
    if not inner:  # The m of 3 m + 1 may be an unknown.
        return not regex.search(rf"{_UNIT}\)* ?[-+*/÷](?!\p{{L}})", right)
    return inner == outer and (len(inner) == 1 or "+" not in left)


def _readings(left: str, right: str) -> Iterator[tuple[float, float, str]]:
    """Yields the values of both sides, and the right side's plain form, in each style of number that fits them."""
    for style in _STYLES:
        with suppress(ValueError, ArithmeticError):
            sources = [_source(side, *style) for side in (left, right)]
            first, second = (expression.parse(one, (), ["sqrt"])(expression.FUNCTIONS) for one in sources)
            if math.isfinite(first + second):
                yield first, second, sources[1]


def _source(side: str, thousands: str, point: str) -> str:
    def number(found: regex.Match[str]) -> str:
        if not regex.fullmatch(rf"(?:[1-9]\d{{0,2}}(?:{thousands}\d{{3}})+|\d*)(?:[{point}]\d+)?", found[0]):
            raise ValueError(found[0])
        return regex.sub(thousands, "", found[0]).replace(point, ".")

    side = regex.sub(_NUMBER, number, regex.sub(rf"{_UNIT}|\p{{Sc}}", "", side))
    side = regex.sub(rf"(\d+) (\d+)[/{_OVER}](\d+)", r"(\1+\2/\3)", side)
    bar = f"[/{_OVER}]" if regex.search("÷| / ", side) else _OVER
    side = regex.sub(rf"(?<![\d.^])(\d+){bar}(\d+)(?![\d.^])", r"(\1/\2)", side)
    side = regex.sub(r"([\d.]+) ?%", r"(\1/100)", regex.sub(r"√ ?([\d.]+)", r"√(\1)", side))
    return regex.sub(r"(?<=[\d)])\(", "*(", side).replace("√", "sqrt").replace("÷", "/")


def _agrees(left: str, right: str, found: float, said: float, source: str, has_unit: bool, is_rough: bool) -> bool:
    """True if the left side's value is what the right side says, once rounded or put in another unit."""
    if math.isclose(found, said, rel_tol=1e-9, abs_tol=0 if said else 1e-9):
        return True
    if not (number := regex.match(r"\(?(-?[\d.]+)(/100\)$| ?\* ?10\^-?\d+$|$)?", source)):
        return False
    shown = Decimal(number[1])
    if number[2] is None:  # A calculation may run on, as in 3 + 4 = 7 * 2 = 14.
        is_fraction = regex.fullmatch(rf"-?\d+{_FRACTION}\D*", right)
        return _is_rounded(found, shown, False) if not is_fraction else _adds_across(left, said)
    scales = [said / float(shown) if shown else 1.0, *([1.0] if "%" in right else [])]
    if any(_is_rounded(found / scale, shown, is_rough) for scale in scales):
        return True
    if regex.search(r"[.,]\d\d", left) and regex.search("[*/÷^]", left) and math.isclose(found, said, rel_tol=0.006):
        return True  # Its own numbers were rounded.
    return has_unit and any(math.isclose(found * one, said) or math.isclose(found / one, said) for one in _CONVERSIONS)


def _is_rounded(exact: float, shown: Decimal, is_rough: bool) -> bool:
    """True if a number is another that was rounded either way. 70 is not 72 rounded, unless the sentence says so."""
    step, coarse = (10.0 ** int(one.as_tuple().exponent) for one in (shown, shown.normalize()))
    gap, is_exact = abs(exact - float(shown)), round(exact / step, 6) % 1 == 0
    return gap < step * (1 - 1e-6) or ((is_rough or not is_exact or coarse >= 100) and gap <= coarse / 2)


def _adds_across(left: str, said: float) -> bool:
    """True for the like of 1/2 + 1/3 = 2/5, which is only ever written to show the mistake."""
    found = regex.fullmatch(rf"(\d+)[/{_OVER}](\d+) ?\+ ?(\d+)[/{_OVER}](\d+)", left)
    return bool(found and math.isclose(int(found[1]) + int(found[3]), said * (int(found[2]) + int(found[4]))))
