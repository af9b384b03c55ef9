"""A person's answers and remarks, which are comments on a change or on one of its questions."""

from __future__ import annotations

import re

from onetask.errors import BadInput
from onetask.evolve.ledger import Change, Ledger
from onetask.project.layout import EVOLVE
from onetask.project.lines import Line
from onetask.review import Comment, Comments


def addressed(ledger: Ledger, given: str) -> tuple[Change, int | None] | None:
    """The change, and any question's number, that `evolve/NAME` or `evolve/NAME/qN` means."""
    found = re.fullmatch(rf"(?:comments/)?{EVOLVE}/([^/]+)/?(.*)", given)
    project, names = ledger.project, ledger.project.workspace_names()
    is_a_workspaces = EVOLVE in names or any((project.workspace(name).folder / EVOLVE).exists() for name in names)
    if not found or (found[1] not in ledger.changes and is_a_workspaces):
        return None
    change, number = ledger.change(found[1]), re.fullmatch(r"[qQ]?([0-9]{1,6})/?", found[2])
    if not (number or found[2] in ("", "REPORT.md", "contract.yaml")):
        raise BadInput(f"'{found[2]}' is no question. Write {change.address}/q1, or {change.address} for a remark.")
    return change, int(number[1]) if number else None


def address_of(change: Change, number: int | None) -> str:
    return change.address if number is None else f"{change.address}/q{number}"


def say(change: Change, number: int | None, text: str, author: str) -> None:
    if not text.strip():
        raise BadInput('The note is empty. Say it with -m "...".')
    if change.is_draft:
        raise BadInput(f"No agent would read a comment on a draft. Edit {change.address}/SKILL.md, or discard it.")
    if change.is_closed or change.all("confirmed"):
        raise BadInput(f"{change.name} is past its diagnosis, so no comment can change it. Make a new request.")
    if number is not None and number not in (known := [one["number"] for one in questions(change)]):
        raise BadInput(f"{change.name} has no question {number}. It has asked {len(known)}.")
    Comments(change.ledger.project).add(address_of(change, number), "note", text, author)


def questions(change: Change) -> list[Line]:
    return [one for line in change.all("diagnosed") for one in line["asked"]]


def said_on(change: Change, number: int | None) -> list[Comment]:
    return Comments(change.ledger.project).on(address_of(change, number))


def all_said(change: Change) -> list[Comment]:
    return [one for number in (None, *(q["number"] for q in questions(change))) for one in said_on(change, number)]


def unheard(change: Change, comments: list[Comment]) -> list[Comment]:
    return [one for one in comments if one.key not in change.last("diagnosed").get("heard", ())]


def unanswered(change: Change) -> list[Line]:
    """A remark on the change as a whole is taken to answer the whole round."""
    asked = [] if unheard(change, said_on(change, None)) else change.last("diagnosed").get("asked", [])
    return [one for one in asked if not said_on(change, one["number"])]


def has_news(change: Change) -> bool:
    return bool(unheard(change, all_said(change))) and not unanswered(change)


def record(change: Change) -> None:
    """Each answer that is not in the ledger yet."""
    known, remarks = {line["number"]: line["answer"] for line in change.all("answered")}, said_on(change, None)
    for question in questions(change):
        number = question["number"]
        comments = said_on(change, number) or ([] if number in known else unheard(change, remarks))
        if comments and (answer := "\n\n".join(one.text for one in comments)) != known.get(number):
            about = {key: question[key] for key in ("number", "id", "field", "question", "could_alter")}
            change.add("answered", **about, answer=answer, author=comments[-1].author)
