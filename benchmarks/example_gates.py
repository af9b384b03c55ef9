"""What the scripted model adds for a strict gate: quotations, blind answers, rulings and word of earlier findings."""

from __future__ import annotations

import math
import random
import re
from collections.abc import Collection
from functools import cache

from benchmarks import example
from benchmarks.example_edits import passages, unchanging_end
from support.prose import Prose
from support.wire import Asked, Json, accounts, solution, to_solve

# These are guesses, until a trial in which a model answers each request replaces them.
# In characters:
QUOTATION = 60
SOLVERS_WORKING = 80  # for each answer
RULING = 200  # the judge's working, for each disagreement
ACCOUNT = 80  # why an earlier finding is mended, or is not
ANSWERS_TO_AN_EXERCISE = 2  # since many have several parts
# The shares on which code finds no agreement between the solver and the key:
DISPUTED_QUESTIONS = 0.05  # of a quiz
DISPUTED_EXERCISES = 0.25  # of a handout or a task

_IN_NO_KEY = "987654"


@cache
def quotations() -> dict[str, str]:
    """Return words of its file for each stored finding, by its problem. No two are from the same passage."""
    found: dict[str, str] = {}
    findings = [one for rounds in example.verdicts().values() for reply in rounds for one in reply["findings"]]
    for path in {one["file"] for one in findings}:
        ends = (unchanging_end(line, QUOTATION) for _, line in passages(example.file_data(path)))
        problems = [one["problem"] for one in findings if one["file"] == path]
        quotes = random.Random(path).sample([one for one in ends if len(one) > QUOTATION / 3], len(problems))
        found |= dict(zip(problems, quotes, strict=True))
    return found


def is_strict(asked: Asked) -> bool:
    return "earlier" in asked.schema["properties"]


def strict_verdict(asked: Asked, reply: Json, mended: Collection[str]) -> Json:
    """Return a stored reply as a strict gate wants it. Every key is right, and only those problems are mended."""
    said, listed = accounts(asked), _listed(asked)
    for one in said["earlier"]:
        is_mended = any(problem in listed[one["id"]] for problem in mended)
        one.update(why=Prose(one["id"]).line(ACCOUNT), is_mended=is_mended)
    for one in said.get("rulings", ()):
        one.update(working=Prose(one["id"]).line(RULING))
    findings = [{**one, "quote": quotations()[one["problem"]]} for one in reply["findings"]]
    return {**reply, **said, "findings": findings}


def quotes(asked: Asked) -> Json:
    """Return the quotations of findings that were stored without any."""
    lines = _listed(asked).items()
    found = ((name, quote) for name, line in lines for problem, quote in quotations().items() if problem in line)
    return {"quotes": [{"id": name, "quote": quote} for name, quote in found]}


def solutions(asked: Asked) -> Json:
    """Return the solver's answers. To agree with a key in prose, it calls the exercise open, at the same length."""
    [path] = re.findall(r'<file path="(\S+)">', asked.text)
    answers = []
    for name in to_solve(asked):
        if path.endswith(".yaml"):
            given = [_IN_NO_KEY if _is_disputed(path, name, DISPUTED_QUESTIONS) else _right_letter(asked, path, name)]
        else:
            given = [_IN_NO_KEY if _is_disputed(path, name, DISPUTED_EXERCISES) else ""]
            given += [""] * (ANSWERS_TO_AN_EXERCISE - 1)
        answers += [{**solution(name, one), "working": Prose(path + name).line(SOLVERS_WORKING)} for one in given]
    return {"answers": answers}


def _listed(asked: Asked) -> dict[str, str]:
    """Return the line in which a request names each finding, by its id."""
    return dict(re.findall(r"(?m)^- (f\w{6})\b(.*)", asked.text))


def _is_disputed(path: str, name: str, share: float) -> bool:
    """Pick that share of a file's questions, evenly spaced, and the same ones each time."""
    reached = random.Random(path).random() + int(name.lstrip("q")) * share
    return math.floor(reached) > math.floor(reached - share)


def _right_letter(asked: Asked, path: str, name: str) -> str:
    [answer] = (one["answer"] for one in example.file_data(path)["questions"] if one["id"] == name)
    return str(re.findall(rf"(?m)^([A-Z])\. {re.escape(answer)}$", asked.text.partition(f"## {name}\n")[2])[0])
