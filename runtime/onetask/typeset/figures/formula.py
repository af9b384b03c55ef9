"""Turns a formula in x, as it is written in school, into a function."""

import math
import re
from collections.abc import Callable

from onetask.typeset.expression import CONSTANTS, FUNCTIONS, SIGNS, parse
from onetask.typeset.figures.errors import BadFigure

Function = Callable[[float], float]

_POWERS = str.maketrans({"²": "^2", "³": "^3"})
_TOKEN = re.compile(rf"\d+\.?\d*|\.\d+|{'|'.join([*FUNCTIONS, 'pi'])}|\*\*|\S")


def compiled(formula: str, name: str) -> Function:
    """Returns the function, which gives NaN where it has no value. `name` is what an error calls the formula."""
    source = ""
    ends_a_value = False
    written = re.sub(r"^\s*\w(\(\w\))?\s*=", "", formula.strip("$"))
    for token in _TOKEN.findall(written.translate(SIGNS).translate(_POWERS)):
        is_value = token[0].isalnum() or token[0] == "."
        source += f"*{token}" if ends_a_value and (is_value or token == "(") else f" {token}"  # as in 2x
        ends_a_value = token == ")" or (is_value and token not in FUNCTIONS)
    try:
        if "," in source or "( )" in source:  # Each function takes one value.
            raise ValueError(source)
        expression = parse(source, {"x", "t", *CONSTANTS}, FUNCTIONS)
    except ValueError as error:
        hint = f"Use x, numbers, + - * / ^, brackets, pi, e and {', '.join(FUNCTIONS)}, as in `2x^2 - sin(x)`."
        raise BadFigure(f"{name}.formula cannot be read", hint) from error

    def value(x: float) -> float:
        try:
            return float(expression({**CONSTANTS, **FUNCTIONS, "x": float(x), "t": float(x)}))
        except (ArithmeticError, ValueError):
            return math.nan

    return value
