"""Checks that a numeric question's working, such as `(3 m/s - 18 m/s) / 6 s`, comes to its answer.

Writers use units loosely, so a working is read in each way that it could fairly be meant, and one of them must agree.
"""

import math
import statistics
import unicodedata
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import regex

from onetask.checks import figure_values
from onetask.checks.units import HUNDREDTHS, SCALES, WORD, Reading, has_unit, is_symbol, powers, with_carets
from onetask.typeset import expression, markup
from onetask.typeset.questions import BadQuestion, Numeric

_LONGEST = 300
_CONVERSIONS = {3.6, 7, 10, 12, 24, 60, 100, 1e3, 3600, 1e4, 1e6}  # A working with one may convert its own units.
_CONSTANTS = {0.5, 1, 2, 3.6, 60, 100, 360, 1e3, 3600}  # A formula may have these, whatever its figure shows.
_ASKS_TO_ROUND = regex.compile(r"(?i)signific|s\.f\.|nearest|round|estimat|approx")
_HOW = "Use numbers with their units, + - * / ^, brackets and functions such as sqrt, as in (3 m/s - 18 m/s) / 6 s."


def _rounding(whole: Callable[[float], float]) -> Callable[..., Any]:
    def rounded(value: Any, places: float = 0.0) -> Any:
        unit = value.units if has_unit(value) and not value.dimensionless else 1.0
        return whole(round(float(value / unit) * 10.0**places, 9)) / 10.0**places * unit

    return rounded


def _of_many(function: Callable[[list[Any]], Any]) -> Callable[..., Any]:
    return lambda *given: function([one for some in given for one in (some if isinstance(some, list) else [some])])


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **expression.FUNCTIONS,
    **{name: getattr(math, name) for name in ("asin", "acos", "atan", "log10", "log2")},
    "sqrt": lambda value: value**0.5,
    "ceil": _rounding(math.ceil),
    "floor": _rounding(math.floor),
    "round": _rounding(lambda number: math.copysign(math.floor(abs(number) + 0.5), number)),
    **{one.__name__: _of_many(one) for one in (sum, max, min, statistics.median, statistics.mode)},
    "mean": _of_many(lambda values: sum(values) / len(values)),
    "count": _of_many(lambda values: float(len(values))),
}
_IN_DEGREES: dict[str, Callable[[float], float]] = {
    **{one: partial(lambda f, angle: f(math.radians(angle)), _FUNCTIONS[one]) for one in ("sin", "cos", "tan")},
    **{one: partial(lambda f, ratio: math.degrees(f(ratio)), _FUNCTIONS[one]) for one in ("asin", "acos", "atan")},
}
_CALLED = [*_FUNCTIONS, *figure_values.NAMES]
_TOKEN = regex.compile(
    rf"""(?x)
      (?P<call> \L<called> ) \s* (?=\() | (?P<constant> pi | e | values ) \b
    | ["'“] (?P<label> [^"'”]* ) ["'”]
    | (?<=\^\s*-?) (?P<exponent> [\d.]+ )
    | (?P<number> (?: \d+\.?\d* | \.\d+ ) (?: [eE][-+]?\d+ )? )
      (?: (?: \s*\*\s* 10\^ \(? (?P<tens> -?\d+ ) (?: (?<=\(-?\d+) \) )? )? \s* (?P<unit> (?&whole) ) )?
    | (?<=[\d)]\s*) (?P<unit> (?&whole) )
    | \S
    (?(DEFINE)
      (?P<word> (?! \L<called> \( | (?:pi|values)\b ) {WORD} (?: \^ (?: -?\d | \(-?\d\) ) (?![\d.]) )? )
      (?P<whole> (?&word) (?: \s*[/*]?\s* (?&word) | \s*/\s* \( (?&word) (?: \s*\*?\s* (?&word) )* \) )*+ )
    )""",
    called=_CALLED,
)
_SPELLINGS = (
    (r"^\s*\p{L}\w*\s*=|[=≈].*|\p{Sc}(?<!¢)", ""),  # a name before it, a result after it, and money
    (r"(?<!(?:slope|area|max|min|mean|median|sum)\([^()]*)(?<=\d),(?=\d{3}(?!\d))|(?<=\d) (?=\d{3}(?!\d))", ""),
    (r"(?<!\p{L}\(.*)(?<=\d),(?=\d)", "."),
    (r"\*\*", "^"),
    (r" x (?=[\d(.])", "*"),
    (r"(?<=%) of ", "*"),
    (r"√\s*([\d.]+)", r"sqrt(\1)"),
    (r"√", "sqrt"),
    (r"\barc(?=sin|cos|tan)", "a"),
    (r"\u2013", "-"),
)


def working_of(data: dict[str, Any]) -> str:
    """Returns a question's working, which is empty if it has none."""
    return "" if data.get("working") is None else str(data["working"]).strip()


@dataclass
class _Working:
    """A working as an expression, in which each number and each label has become a name."""

    source: str = ""
    numbers: dict[str, tuple[float, str]] = field(default_factory=dict)  # each with its unit
    labels: dict[str, str] = field(default_factory=dict)
    calls: set[str] = field(default_factory=set)

    def add(self, token: regex.Match[str]) -> None:
        name, piece = f"_{token.start()}", token[0].strip()
        if token["label"] is not None:
            self.labels[piece := name] = token["label"]
        elif token["number"] or token["unit"]:
            number = float(token["number"] or 1) * float(f"1e{token['tens'] or 0}")
            self.numbers[piece := name] = number, token["unit"] or ""
        elif piece in _CALLED:
            self.calls.add(piece)
            piece += "" if token["call"] else "()"
        last = self.source.rpartition(" ")[2]
        is_product = regex.search(r"[\d)]$|^(pi|e)$", last) and last not in _CALLED and regex.match(r"[\w(]", piece)
        self.source += f" * {piece}" if is_product else f" {piece}"


def _read(text: str) -> _Working:
    text = regex.sub(r"(\d*) ?([¼-¾⅐-⅞])", lambda found: f" {int(found[1] or 0) + unicodedata.numeric(found[2])}", text)
    text = with_carets(" ".join(text.split())).translate(expression.SIGNS)
    for pattern, replacement in _SPELLINGS:
        text = regex.sub(pattern, replacement, text)
    working = _Working()
    for token in _TOKEN.finditer(text):
        working.add(token)
    return working


def check_working(text: str, question: Numeric) -> None:
    """Raises BadQuestion if a working cannot be read, or does not come to the question's value in its unit."""
    if len(text) > _LONGEST:
        raise BadQuestion("working", f"has more than {_LONGEST} characters", "Give only the calculation.")
    working, unit = _read(text), next(iter(question.units), "")
    try:
        results = _Calculation(working, unit, _figures(question, working)).results()
    except BadQuestion:
        raise
    except ArithmeticError as error:
        raise BadQuestion("working", "divides by zero, or is too large to work out", "Correct it.") from error
    except (TypeError, ValueError) as error:
        raise BadQuestion("working", f"is '{text[:80]}', which cannot be worked out", _HOW) from error
    words = f"{text} {unit} {question.text}".lower()
    scales = (1, 100) if any(one in HUNDREDTHS for one in regex.findall(WORD, words)) else (1,)
    if not any(_agrees(result * scale, question) for result in results for scale in scales):
        problem = f"comes to {f'{results[0]:.6g} {unit}'.strip()}, but the answer is {question.key}"
        raise BadQuestion("working", problem, "Work it out again, and correct the value or the working.")


def copied_from_figure(text: str, question: Numeric, stated: Collection[float]) -> float | None:
    """Returns a number that a working has copied from its figure, if it reads nothing from that.

    `stated` has the numbers in the question's own words.
    """
    from onetask.typeset import figures

    working = _read(text[:_LONGEST])
    with suppress(figures.BadFigure):  # The check `renders` reports it.
        heights = figure_values.heights(list(map(figures.read, markup.figure_blocks(question.text))))
        if working.calls.isdisjoint(figure_values.NAMES):
            heights -= {*stated, *(_CONSTANTS if len(working.numbers) > 1 else ())}
            return next((number for number, _ in working.numbers.values() if number in heights), None)
    return None


def _figures(question: Numeric, working: _Working) -> list[dict[str, Any]]:
    if working.calls.isdisjoint(figure_values.NAMES):
        return []
    from onetask.typeset import figures

    try:
        return list(map(figures.read, markup.figure_blocks(question.text)))
    except figures.BadFigure as fault:
        raise BadQuestion("working", f"reads a figure that does not draw: {fault}", fault.hint) from fault


@dataclass(frozen=True)
class _Calculation:
    working: _Working
    unit: str  # the answer's
    figures: list[dict[str, Any]]

    def results(self) -> list[float]:
        """Returns each number that the working can be taken to give, in the answer's unit, the likeliest first."""
        numbers, plain = self.working.numbers.values(), Reading(has_units=False)
        typed = [word for _, unit in numbers for word, _ in powers(unit)]
        if set(typed) <= SCALES.keys() and not self.figures:
            return [*self._numbers(plain, self.unit), *self._numbers(plain, "")]
        words = [*typed, *(word for word, _ in powers(self.unit))]
        is_loose = not self.unit or not all(map(is_symbol, words))
        found = self._fitting(Reading()) or self._fitting(Reading(has_names=False))
        found += self._fitting(Reading(is_absolute=True)) if any(word[0] == "°" for word in words) else []
        is_partial = self.figures and regex.search(r"\) [-+*/^]|[*/] \w+ \(", self.working.source)  # area(0, 4) + 42
        may_convert = any(number in _CONVERSIONS and not unit for number, unit in numbers) and (typed or is_partial)
        if (found and may_convert) or (not found and (is_loose or is_partial)) or not self.unit:
            found += [*self._numbers(plain, ""), *self._numbers(plain, self.unit)]
        if not found:
            raise self._misfit()
        return found

    def _values(self, reading: Reading) -> Iterator[Any]:
        """Yields the working's value with its angles in degrees, and then in radians."""
        working, reader = self.working, figure_values.FigureValues(self.figures, reading)
        values = {name: reading.value(*one) for name, one in working.numbers.items()}
        values |= {**working.labels, **expression.CONSTANTS}
        names = {**values, **_FUNCTIONS, **{name: getattr(reader, name) for name in figure_values.NAMES}}
        calculate = expression.parse(working.source, values, _CALLED)
        yield calculate(names | _IN_DEGREES)
        if not working.calls.isdisjoint(_IN_DEGREES):
            with suppress(ValueError):
                yield calculate(names)

    def _numbers(self, reading: Reading, unit: str) -> Iterator[float]:
        for value in self._values(reading):
            if unit or not has_unit(value) or value.dimensionless:
                yield reading.number(value, unit)
            else:  # The question may name its unit in words.
                yield from (float(one.magnitude) for one in (value.to_reduced_units(), value.to_base_units()))

    def _fitting(self, reading: Reading) -> list[float]:
        try:
            return list(self._numbers(reading, self.unit))
        except BadQuestion:
            raise
        except (TypeError, ValueError):  # pint raises these where units do not fit
            return []

    def _misfit(self) -> BadQuestion:
        list(self._numbers(Reading(has_units=False), ""))  # This raises if the fault is not in the units.
        hint = "Give each number its own unit, or give none. Correct the unit or the working if either is wrong."
        try:
            value = next(self._values(Reading()))
        except (TypeError, ValueError):
            return BadQuestion("working", "puts together amounts whose units do not fit", hint)
        found = f"{value.units:~P}" if has_unit(value) else ""
        return BadQuestion("working", f"gives {found or 'no unit'}, which does not fit the unit {self.unit}", hint)


def _agrees(result: float, question: Numeric) -> bool:
    """True if a result is within the tolerance, or rounds to the value. 150 is not 154 rounded, unless asked."""
    value, place = float(question.value), int(question.value.normalize().as_tuple().exponent)
    if not math.isfinite(result):
        return False
    if round(result, 6) % 1 == 0 and abs(value) < 1e6 and not _ASKS_TO_ROUND.search(question.text):
        place = min(place, 0)
    return abs(result - value) <= max(float(question.tolerance), 10.0**place / 2) * (1 + 1e-9)
