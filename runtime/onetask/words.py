"""Puts numbers, lists and money into words for a person."""

from collections.abc import Sequence


def count(number: int, thing: str) -> str:
    """Returns a number with its noun, such as `1 call` or `1,200 tokens`."""
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def some(names: Sequence[str], most: int = 3) -> str:
    """Returns the first few names, and how many more there are."""
    more = f" and {len(names) - most} more" if names[most:] else ""
    return ", ".join(names[:most]) + more


def dollars(usd: float | None) -> str:
    """Returns an amount of money. One below ten cents has four decimals."""
    if usd is None:
        return "price unknown"
    return f"${usd:.4f}" if usd and usd < 0.1 else f"${usd:.2f}"


def one_line(text: str, longest: int | None = None) -> str:
    """Returns a text with single spaces between its words, and cut short if it has more characters than `longest`."""
    line = " ".join(text.split())
    return line if longest is None or len(line) <= longest else f"{line[: longest - 3]}..."
