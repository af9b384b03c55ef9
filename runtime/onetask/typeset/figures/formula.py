"""Turns a formula in x into a function, by walking its syntax tree. Nothing in it is run as code."""

import ast
import math
import operator
import re
from collections.abc import Callable

from onetask.typeset.figures.errors import BadFigure

Function = Callable[[float], float]

_FUNCTIONS: dict[str, Function] = {
    **{name: getattr(math, name) for name in ("sin", "cos", "tan", "sqrt", "exp")},
    **{"abs": abs, "ln": math.log, "log": math.log10},
}
_CONSTANTS = {"pi": math.pi, "e": math.e}
_OPERATORS: dict[type, Callable[[float, float], float]] = {
    **{ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv},
    ast.Pow: math.pow,  # on floats alone, so that 9^9^9 overflows at once
}
_SIGNS = str.maketrans(
    {"^": "**", "²": "**2", "³": "**3", "\u2212": "-", "\xd7": "*", "·": "*", "÷": "/", "π": "pi", "{": "(", "}": ")"}
)
_TOKEN = re.compile(rf"\d+\.?\d*|\.\d+|{'|'.join([*_FUNCTIONS, 'pi'])}|\*\*|\S")


def compiled(formula: str, name: str) -> Function:
    """Returns the function, which gives NaN where it has no value. `name` is what an error calls the formula."""
    source = ""
    ends_a_value = False
    for token in _TOKEN.findall(re.sub(r"^\s*\w(\(\w\))?\s*=", "", formula.strip("$")).translate(_SIGNS)):
        is_value = token[0].isalnum() or token[0] == "."
        source += f"*{token}" if ends_a_value and (is_value or token == "(") else f" {token}"  # as in 2x
        ends_a_value = token == ")" or (is_value and token not in _FUNCTIONS)
    try:
        function = _walk(ast.parse(source.strip(), mode="eval").body)
    except (SyntaxError, ValueError) as error:
        hint = f"Use x, numbers, + - * / ^, brackets, pi, e and {', '.join(_FUNCTIONS)}, as in `2x^2 - sin(x)`."
        raise BadFigure(f"{name}.formula cannot be read", hint) from error

    def value(x: float) -> float:
        try:
            return function(x)
        except (ArithmeticError, ValueError):
            return math.nan

    return value


def _walk(node: ast.expr) -> Function:
    match node:
        case ast.Constant(value=int() | float() as number):
            return lambda x: float(number)
        case ast.Name(id="x" | "t"):
            return float
        case ast.Name(id=word) if word in _CONSTANTS:
            return lambda x: _CONSTANTS[word]
        case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
            inner, factor = _walk(operand), -1 if isinstance(sign, ast.USub) else 1
            return lambda x: factor * inner(x)
        case ast.BinOp(left=left, op=sign_between, right=right) if type(sign_between) in _OPERATORS:
            first, combine, second = _walk(left), _OPERATORS[type(sign_between)], _walk(right)
            return lambda x: combine(first(x), second(x))
        case ast.Call(func=ast.Name(id=word), args=[argument], keywords=[]) if word in _FUNCTIONS:
            inner = _walk(argument)
            return lambda x: _FUNCTIONS[word](inner(x))
    raise ValueError(node)
