"""Scripted replies to the requests that follow a change to the stored example."""

from __future__ import annotations

import re
from collections.abc import Callable

from support import course
from support.wire import Asked, Json, Reply, accounts, data, to_quote, to_solve, verdict

EXAMPLE = "workspaces/example"
BRIEF, GLOSSARY, QUIZ = (f"{EXAMPLE}/{path}" for path in ("brief.md", "glossary.yaml", "units/u1/quiz.yaml"))
LESSON, HANDOUT = "units/u1/u1-m2/lesson.md", "units/u1/u1-m2/materials.md"
RUN = ("run", "course", "--workspace", "example")
MARK = "Bring a ruler."


def kind_of(asked: Asked) -> str:
    """Returns the file that is asked for, or `triage`, `locate`, `solve`, `quote`, `review` or `judge`."""
    if to_solve(asked):
        return "solve"
    if to_quote(asked):
        return "quote"
    if course.triaged(asked):
        return "triage"
    if "The request:" in asked.text:
        return "locate"
    return course.target(asked) or ("review" if "You have already judged this work" in asked.text else "judge")


def marking(asked: Asked) -> list[Json]:
    """Returns an edit that adds a sentence to the end of the file that is being revised, unless it is there."""
    [text] = re.findall(rf'(?s)<file path="{course.target(asked)}">\n(.*?)\n</file>', asked.text)
    body = text.rpartition("\n---\n")[2]
    return [] if MARK in text else [{"at": ["body"], "find": body[-400:], "replace": f"{body[-400:]}\n\n{MARK}"}]


def model(
    affects: Callable[[str], bool] = lambda key: False, marks: tuple[str, ...] = (), **place: object
) -> Callable[..., Reply]:
    """A model whose triage `affects` some keys, whose writers mark some files, and which finds that `place`.

    Its judge calls the earlier findings mended only if it sees a mark.
    """

    def script(asked: Asked, number: int = 0) -> Reply:
        match kind_of(asked):
            case "triage":
                return data({"reason": "It is a small thing.", "affected": [*filter(affects, course.triaged(asked))]})
            case "locate":
                nowhere = {"reason": "It is there.", "brief_edits": [], "add_to_brief": "", "starts": [], "reaches": []}
                return data({**nowhere, **place})
            case "judge" | "review":
                return verdict(asked, 9, **accounts(asked, is_mended=MARK in asked.text))
            case "solve" | "quote":
                return course.sound(asked)
            case path:
                return data({"edits": marking(asked) if path in marks else []})

    return script
