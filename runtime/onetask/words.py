"""Puts numbers, lists, money and commands into words for a person."""

import os
import re
import shlex
import sys
from collections.abc import Iterable, Sequence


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


def shell_word(word: str) -> str:
    """Returns a word as the user must type it in their shell, in quotes if it needs them."""
    if sys.platform != "win32":
        return shlex.quote(word)
    if re.fullmatch(r"[\w./:=+-]+", word):
        return word
    # Only double quotes work in both of Windows' shells, but PowerShell acts on these signs there. Cmd sets PROMPT.
    if re.search('[$`"\u201c-\u201e]', word) and "PROMPT" not in os.environ:
        return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", word) + "'"
    return '"' + re.sub(r'\\+(?="|\Z)', r"\g<0>\g<0>", word).replace('"', '""') + '"'


def shell_line(words: Iterable[str]) -> str:
    """Returns these words as the user must type them in their shell."""
    return " ".join(map(shell_word, words))
