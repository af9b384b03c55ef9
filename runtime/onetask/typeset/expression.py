"""Turns an arithmetic expression into a function, by walking its syntax tree. Nothing in it is run as code."""

import ast
import math
import operator
from collections.abc import Callable, Collection, Mapping
from typing import Any

Names = Mapping[str, Any]  # What each name stands for: a value or a function.
Expression = Callable[[Names], Any]

CONSTANTS = {"pi": math.pi, "e": math.e}
FUNCTIONS: dict[str, Callable[[float], float]] = {
    **{name: getattr(math, name) for name in ("sin", "cos", "tan", "sqrt", "exp")},
    **{"abs": abs, "ln": math.log, "log": math.log10},
}
SIGNS = str.maketrans({"\u2212": "-", "\xd7": "*", "·": "*", "\u22c5": "*", "÷": "/", "π": "pi", "{": "(", "}": ")"})


def _power(base: Any, exponent: Any) -> Any:
    """Raises floats and never integers, so that 9^9^9 overflows at once."""
    return math.pow(base, exponent) if isinstance(base, float | int) else base ** float(exponent)


_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    **{ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv},
    ast.Pow: _power,
}


def parse(source: str, values: Collection[str], functions: Collection[str]) -> Expression:
    """Reads numbers, + - * / ^, brackets, and these values and functions. Raises ValueError for anything else."""

    def walk(node: ast.expr) -> Expression:
        match node:
            case ast.Constant(value=int() | float() as number):
                return lambda names: float(number)
            case ast.Name(id=word) if word in values:
                return lambda names: names[word]
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
                inner, factor = walk(operand), -1 if isinstance(sign, ast.USub) else 1
                return lambda names: factor * inner(names)
            case ast.BinOp(left=left, op=sign_between, right=right) if type(sign_between) in _OPERATORS:
                first, combine, second = walk(left), _OPERATORS[type(sign_between)], walk(right)
                return lambda names: combine(first(names), second(names))
            case ast.Call(func=ast.Name(id=word), args=given, keywords=[]) if word in functions:
                arguments = list(map(walk, given))
                return lambda names: names[word](*(one(names) for one in arguments))
        raise ValueError(source)

    try:
        return walk(ast.parse(source.replace("^", "**").strip(), mode="eval").body)
    except (SyntaxError, RecursionError) as error:
        raise ValueError(source) from error
