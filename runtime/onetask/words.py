"""Numbers, lists and money, as they are put to a person."""

from __future__ import annotations

from collections.abc import Sequence


def count(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def some(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if names[3:] else "")


def dollars(usd: float | None) -> str:
    return "price unknown" if usd is None else f"${usd:.2f}" if usd >= 0.1 or not usd else f"${usd:.4f}"
