"""A value that a workflow or a prompt declares, from the text that a person typed."""

from __future__ import annotations

import math
import re

import click

from onetask.errors import BadInput
from onetask.project.files import storable


def option_value(name: str, value: str, default: object) -> object:
    """Of its default's type. With no default, a plain whole number is a number and all else is text."""
    if default is None and re.fullmatch(r"0|-?[1-9][0-9]{0,14}", value):
        return int(value)
    if not isinstance(default, bool | int | float):
        return storable(value)
    if not isinstance(default, bool) and re.fullmatch(r"-?[0-9]+\.[0-9]+", value):
        return float(value)
    hint = f"Give a value like its default, {default}."
    try:
        converted = click.types.convert_type(type(default)).convert(value, None, None)
    except click.BadParameter as error:
        raise BadInput(f"{name}: {error.message} {hint}") from error
    if isinstance(converted, float) and not math.isfinite(converted):
        raise BadInput(f"{name}: '{value}' is not a number. {hint}")
    return converted
