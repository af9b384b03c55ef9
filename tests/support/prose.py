"""Filler text of a given size. It is the same for the same seed, and different for any other."""

from __future__ import annotations

import random

_WORDS = (
    *("the", "a", "of", "and", "to", "in", "each", "why", "how", "their", "with", "from", "before", "then", "what"),
    *("learners", "teacher", "pairs", "class", "light", "shadow", "torch", "screen", "card", "ruler", "angle", "noon"),
    *("predict", "measure", "compare", "explain", "record", "draw", "move", "ask", "notice", "test", "share", "check"),
    *("longer", "shorter", "straight", "opaque", "closer", "evidence", "pattern", "distance", "table", "reason"),
)


class Prose:
    def __init__(self, seed: str) -> None:
        self._random = random.Random(seed)

    def line(self, size: int) -> str:
        words = " ".join(self._random.choices(_WORDS, k=size // 2))
        return words[: size - 1].strip().capitalize() + "."

    def markdown(self, size: int) -> str:
        """Paragraphs and numbered lists by turns, each of about 300 characters."""
        return "\n\n".join(self._list() if number % 2 else self.line(298) for number in range(max(size // 300, 1)))

    def _list(self) -> str:
        return "\n".join(f"{number}. **{self.line(12)}** {self.line(78)}" for number in (1, 2, 3))
