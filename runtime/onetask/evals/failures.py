"""Failures, grouped by their error, so that one that recurs stands out."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from onetask.evals.score import BOOT, Score

_ERROR_LINE = re.compile(r"\w(Error|Exception)\b|\[(uncaught|unloaded)\]|(?i:\b(error|fatal|fail(ed)?)\b)")
_PARTICULARS = (
    (r"(?<!\w)'[^'\n]*'(?!\w)|\"[^\"\n]*\"", "'…'"),
    (r"(?<=Error: )[\w$.]+(?= is not )", "…"),
    (r"(?<![\w`])(?:[\w.@-]*/)+(?=[\w.@-]+)", ""),  # folders, which hold an item's id
    (r"(?<=\w)(:\d+)+", ""),
    (r"\b0x[0-9a-f]+\b|\b[0-9a-f]{8,}\b|(?<![A-Za-z\d])\d+([.,]\d+)*", "N"),
)
_LONGEST = 300


@dataclass
class Group:
    stage: str
    error: str  # as it stands, if it is the same in every run
    example: str
    arms: dict[str, int] = field(default_factory=dict)  # runs that met it
    runs: list[str] = field(default_factory=list)


def failures_of(score: Score) -> Iterator[tuple[str, str]]:
    """Each stage's name, and what it said."""
    if score.is_nothing:
        yield "the run", "It has nothing to show."
    for tried in score.tried:
        yield from ((tried.name, problem) for problem in tried.problems)
    yield from (("the judge", why) for why in score.dropped)


def grouped(runs: Iterable[tuple[str, str, Iterable[tuple[str, str]]]]) -> list[Group]:
    """Of each run's name, arm and failures. The commonest comes first."""
    groups: dict[tuple[str, str], Group] = {}
    for name, arm, failures in runs:
        for stage, said in failures:
            line = telling_line(stage, said)
            group = groups.setdefault((stage, kind := _masked(line)), Group(stage, line, said))
            group.error = line if group.error == line else kind
            if name not in group.runs:
                group.runs.append(name)
                group.arms[arm] = group.arms.get(arm, 0) + 1
    return sorted(groups.values(), key=lambda group: -len(group.runs))


def telling_line(stage: str, said: str) -> str:
    said = re.sub(r"(?s)^.*?: the command `.*?` (exited with -?\d+|ran past \d+ seconds)\. ?", "\\1\n", said)
    lines = [line.strip() for line in said.strip().split("\n") if line.strip()] or [""]
    errors = [line for line in lines[1:] if _ERROR_LINE.search(line)]
    # A browser or a build names the cause first, and a traceback or a test runner names it last.
    line = errors[0 if stage == BOOT else -1] if errors else lines[0 if stage == BOOT else -1]
    return line.removeprefix("[uncaught] ")[:_LONGEST]


def _masked(line: str) -> str:
    """Without what differs from one run to the next, and without a second sentence, which is a hint."""
    for pattern, plain in _PARTICULARS:
        line = re.sub(pattern, plain, line)
    return re.split(r"\.(?: (?=[A-Z])|$)", line)[0]
