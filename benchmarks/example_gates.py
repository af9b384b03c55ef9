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

# These come from a trial in which a model answered each request, so they are model-authored.
# In characters:
QUOTATION = 55
SOLVERS_WORKING = 42  # for each answer
RULING = 187  # the judge's working, for each disagreement
ACCOUNT = 129  # why an earlier finding is mended, or is not
PARTED_EXERCISES = 0.38  # The share that get two answers, since they have parts.
# The shares on which code finds no agreement between the solver and the key:
DISPUTED_QUESTIONS = 0  # of a quiz
DISPUTED_EXERCISES = 0.26  # of a handout or a task
# Today's judge is asked for fewer minor findings than the stored one was. On the same files, it gave one finding at
# each of these gates and none at the others, and only its verdicts at the first two were close.
CLOSE = ("unit-closure-m3/u2", "between-modules/u2-m3")
WITH_A_FINDING = (
    *CLOSE,
    *("outline-to-structure", "planning-to-generation", "between-modules/u1-m1", "between-modules/u2-m1"),
    *("unit-closure-m4/u1", "unit-closure-m4/u2", "final-sign-off"),
)
_CLEAR_SCORE = 8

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


def as_judged_today(key: str, reply: Json) -> Json:
    """Return a stored reply that passed with as many findings as today's judge gave at that gate, and as close."""
    if any(one["severity"] != "minor" for one in reply["findings"]):
        return reply
    scores = {name: score if key in CLOSE else max(score, _CLEAR_SCORE) for name, score in reply["scores"].items()}
    return {**reply, "scores": scores, "findings": reply["findings"][: key in WITH_A_FINDING]}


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
            given = [_IN_NO_KEY if _is_picked(path, name, DISPUTED_QUESTIONS) else _right_letter(asked, path, name)]
        else:
            given = [_IN_NO_KEY if _is_picked(path, name, DISPUTED_EXERCISES) else ""]
            given += [""] * _is_picked(f"{path} parts", name, PARTED_EXERCISES)
        answers += [{**solution(name, one), "working": Prose(path + name).line(SOLVERS_WORKING)} for one in given]
    return {"answers": answers}


def _listed(asked: Asked) -> dict[str, str]:
    """Return the line in which a request names each finding, by its id."""
    return dict(re.findall(r"(?m)^- (f\w{6})\b(.*)", asked.text))


def _is_picked(path: str, name: str, share: float) -> bool:
    """Pick that share of a file's questions, evenly spaced, and the same ones each time."""
    reached = random.Random(path).random() + int(re.sub(r"\D", "", name) or 0) * share
    return math.floor(reached) > math.floor(reached - share)


def _right_letter(asked: Asked, path: str, name: str) -> str:
    [answer] = (one["answer"] for one in example.file_data(path)["questions"] if one["id"] == name)
    return str(re.findall(rf"(?m)^([A-Z])\. {re.escape(answer)}$", asked.text.partition(f"## {name}\n")[2])[0])
