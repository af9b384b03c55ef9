"""Reads the units in a working, with pint. A word that is no unit counts things, and stands for 1."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import regex

# These need no pint. An angle is a plain number here, since a working is tried in both degrees and radians.
HUNDREDTHS = ("%", "percent", "p", "pence", "¢", "cent", "cents")
SCALES = {
    **dict.fromkeys(HUNDREDTHS, 0.01),
    **dict.fromkeys(("°", "deg", "degree", "degrees", "rad", "radian", "radians"), 1.0),
    **{"dB": 1.0, "dozen": 12.0, "thousand": 1e3, "million": 1e6, "billion": 1e9},
}
_OTHER_NAMES = {"°C": "degC", "°F": "degF", "hrs": "hour", "Nm": "N*m", "Ns": "N*s", "mph": "mi/h", "kph": "km/h"}
WORD = r"(?:°[CF]|[°%¢]|\p{L}++)"
_PART = regex.compile(rf"({WORD})(?:\^\(?(-?\d)\)?|(-?\d))?|[/()]")
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")


def with_carets(text: str) -> str:
    """Writes each raised number after a caret, as in m/s^2."""
    return regex.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", lambda found: f"^{found[0].translate(_RAISED)}", text)


def powers(unit: str) -> list[tuple[str, int]]:
    """Returns each word of a unit with its power. All that follows a slash is below the line, as in J/kg °C."""
    found, sign = list[tuple[str, int]](), 1
    for part in _PART.finditer(regex.sub(r"\bper\b", "/", with_carets(unit.replace("\u2212", "-")))):
        if part[0] == "/":
            sign = -1
        elif word := part[1]:
            power = sign * int(part[2] or part[3] or 1)
            found += [("m", 1), ("s", power)] if word == "ms" and power < 0 < sign else [(word, power)]  # ms⁻¹
    return found


def is_symbol(word: str) -> bool:
    """True if a word can only be a unit. One such as "bags" or "points" is a unit to pint, but may count things."""
    is_short = len(word) < 3 or not word.islower() or word in ("min", "mol", "mph")
    return is_short and word[0] != "°" and word not in SCALES and _unit(word, False) is not None


@dataclass(frozen=True)
class Reading:
    """One way to take the words after a working's numbers."""

    has_units: bool = True  # If false, only the numbers count.
    has_names: bool = True  # If false, only symbols and °C are units.
    is_absolute: bool = False  # If true, 20 °C is a temperature. If false, it is a difference of temperatures.

    def value(self, number: float, unit: str) -> Any:
        """Returns a number with its unit, which is a plain float if no word of it is a unit."""
        value: Any = number
        for word, power in powers(unit):
            if word in SCALES:
                value = value * SCALES[word] ** power
            elif self.has_units and (self.has_names or word[0] == "°" or is_symbol(word)):
                known = _unit(word, self.is_absolute)
                value = value if known is None else value * (known if power == 1 else known**power)
        return value

    def number(self, value: Any, unit: str) -> float:
        """Returns how many of a unit a value is. Raises TypeError if they do not fit."""
        one = self.value(1.0, unit)
        return float(
            value.to(one.units).magnitude / one.magnitude if has_unit(value) and has_unit(one) else value / one
        )


def has_unit(value: Any) -> bool:
    return hasattr(value, "units")


@cache
def _registry() -> Any:
    import pint  # on first use: it takes half a second

    return pint.UnitRegistry(autoconvert_offset_to_baseunit=True)


def _unit(word: str, is_absolute: bool) -> Any:
    name = _OTHER_NAMES.get(word, word)
    try:
        return _registry().Unit(f"delta_{name}" if word[0] == "°" and not is_absolute else name)
    except (AttributeError, TypeError, ValueError):  # pint's errors derive from these
        return None
