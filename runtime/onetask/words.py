"""Puts numbers, lists and money into words for a person."""

from __future__ import annotations

from collections.abc import Sequence

_MOST_NAMES = 3


def count(number: int, thing: str) -> str:
    """Returns a number with its noun, such as `1 call` or `1,200 tokens`."""
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def some(names: Sequence[str]) -> str:
    """Returns the first few names, and how many more there are."""
    more = f" and {len(names) - _MOST_NAMES} more" if names[_MOST_NAMES:] else ""
    return ", ".join(names[:_MOST_NAMES]) + more


def dollars(usd: float | None) -> str:
    """Returns an amount of money. One below ten cents has four decimals."""
    if usd is None:
        return "price unknown"
    return f"${usd:.4f}" if usd and usd < 0.1 else f"${usd:.2f}"
