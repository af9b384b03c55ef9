"""Scores out of 10 as columns of text, which a terminal and a markdown file show alike."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

_EIGHTHS = " ▁▂▃▄▅▆▇█"
_ROWS, _WIDTH = 5, 96


def chart(scores: Mapping[str, Sequence[float | None]], numbers: Sequence[int]) -> list[str]:
    """A panel for each name, side by side as far as they fit. A missing score is a cross."""
    cell = max(2, len(str(max(numbers))))
    panels = [_panel(" ".join(name.split()), values, numbers, cell) for name, values in scores.items()]
    width = max(len(row) for panel in panels for row in panel) + 2
    across, rows = max(_WIDTH // width, 1), list[str]()
    for start in range(0, len(panels), across):
        beside = zip(*panels[start : start + across], strict=True)
        rows += ["", *("".join(one.ljust(width) for one in row).rstrip() for row in beside)]
    return rows[1:]


def _panel(name: str, values: Sequence[float | None], numbers: Sequence[int], cell: int) -> list[str]:
    rows = [f"    {name}"]
    for level in reversed(range(_ROWS)):
        eighths = (None if one is None else round(one / 10 * _ROWS * 8) - 8 * level for one in values)
        marks = (("" if level else "x") if one is None else _EIGHTHS[min(max(one, 0), 8)] * cell for one in eighths)
        rows.append(f"{(level + 1) * 10 // _ROWS:>2} │{' '.join(mark.rjust(cell) for mark in marks)}")
    return [*rows, f"    {' '.join(str(number).rjust(cell) for number in numbers)}"]
